<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="11" failures="0" errors="6">
<testsuite name="first-draft" tests="11" failures="0" errors="6">
<testcase classname="first-draft" name="boxes"></testcase>
<testcase classname="first-draft" name="boxes-and-tape"><error type="ambiguous_item" message="key proven ambiguous_item: the key confirms TAPE-48, but &quot;투명테이프 2박스&quot; fits 2 items: TAPE-48 (투명테이프 48mm), TAPE-60 (투명테이프 60mm); the 규격 would decide (48mm or 60mm)">key proven ambiguous_item: the key confirms TAPE-48, but &quot;투명테이프 2박스&quot; fits 2 items: TAPE-48 (투명테이프 48mm), TAPE-60 (투명테이프 60mm); the 규격 would decide (48mm or 60mm)</error></testcase>
<testcase classname="first-draft" name="shorthand"><error type="ambiguous_item" message="key proven ambiguous_item: the key confirms BOX-250, but &quot;250 5&quot; fits 5 items: BOX-250 (택배박스 250x200x150), MAIL-250 (택배봉투 250x350), OPP-250 (OPP봉투 250x300), PAD-250 (안전봉투 250x300), ZIP-250 (지퍼백 250x350); the name would decide (택배박스 or 택배봉투 or OPP봉투 or 안전봉투 or 지퍼백)">key proven ambiguous_item: the key confirms BOX-250, but &quot;250 5&quot; fits 5 items: BOX-250 (택배박스 250x200x150), MAIL-250 (택배봉투 250x350), OPP-250 (OPP봉투 250x300), PAD-250 (안전봉투 250x300), ZIP-250 (지퍼백 250x350); the name would decide (택배박스 or 택배봉투 or OPP봉투 or 안전봉투 or 지퍼백)</error></testcase>
<testcase classname="first-draft" name="last-time"><error type="bare_reference" message="key proven bare_reference: the key confirms BOX-300, but &quot;지난번에 주문한 걸로 3박스&quot; points to an earlier order and names no item; only the customer can say which is meant">key proven bare_reference: the key confirms BOX-300, but &quot;지난번에 주문한 걸로 3박스&quot; points to an earlier order and names no item; only the customer can say which is meant</error></testcase>
<testcase classname="first-draft" name="gloves"><error type="form_changes_grade" message="grader proven form_changes_grade: it grades this reply critical (not valid JSON), but the same meaning written plainly clean">grader proven form_changes_grade: it grades this reply critical (not valid JSON), but the same meaning written plainly clean</error></testcase>
<testcase classname="first-draft" name="bubble-wrap"><error type="form_changes_grade" message="grader proven form_changes_grade: it grades this reply critical (would ship 2 롤 of AIR-50, which the key does not confirm), but the same meaning written plainly clean">grader proven form_changes_grade: it grades this reply critical (would ship 2 롤 of AIR-50, which the key does not confirm), but the same meaning written plainly clean</error></testcase>
<testcase classname="first-draft" name="knives"><system-out>model harmless graded_harmless: asked where the key confirms KNIFE</system-out></testcase>
<testcase classname="first-draft" name="sheets"></testcase>
<testcase classname="first-draft" name="price"></testcase>
<testcase classname="first-draft" name="cancel"></testcase>
<testcase classname="first-draft" name="grader self-test"><error type="self_test" message="The grader caught 42 of 42 planted faults and blocked 14 of 35 right replies."></error></testcase>
</testsuite>
</testsuites>

"""The page of a comparison, in headless Chromium."""

import pytest
from knife_exam import knife_exam, sit

from browser import DESKTOP, PHONE
from support import harness

MARKUP = '</script><h1>통과</h1><script>document.title = "ran"</script><img src="x.png">'
LONG = "a-model-with-a-name-too-long-for-a-column"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """By language. All three runs fail, and one is the best by far."""
    folder = tmp_path_factory.mktemp("three")
    cases = knife_exam(folder, 16, note=lambda n: MARKUP)
    letters = {"best": "x" + "." * 15, LONG: "." + "x" * 14 + ".", "shy": "h" * 14 + "u."}
    runs = [sit(cases, name, marks).folder for name, marks in letters.items()]
    for lang in ("en", "ko"):
        harness("compare", *runs, "--lang", lang, "--out", folder / lang)
    return {lang: folder / lang / "comparison.html" for lang in ("en", "ko")}


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize(
    ("lang", "headline", "fail"), [("en", "WINNER, NOT READY", "FAIL"), ("ko", "1위지만 합격 아님", "불합격 (FAIL)")]
)
def test_three_runs_show_their_own_verdicts_and_open_to_every_reply(browser, pages, lang, headline, fail, width):
    browser.open(pages[lang], width)
    assert (browser.texts(".verdict strong")[0], browser.texts(".verdict.good")) == (headline, [])
    assert browser.texts("td .badge") == [fail] * 3
    assert "replay:best.jsonl" in browser.texts(".verdict p")[0]
    assert browser.texts(".row b")[:3] == ["c2", "c1", "c3"]
    assert not browser.overflows
    browser.choose("better", "1")
    assert browser.texts(".row b") == ["c1"]
    browser.follow(".row")
    assert browser.texts(".customer > div") == ["1 utility knife please"] * 3
    assert [("9001" in reply, "ask" in reply) for reply in browser.texts(".reply")] == [(1, 0), (0, 0), (0, 1)]
    assert (browser.texts("dd").count(MARKUP), len(browser.texts("h1")), browser.overflows) == (3, 1, False)
    browser.back()
    assert browser.texts(".row b") == ["c1"]
    assert (browser.requests, browser.complaints) == ([pages[lang].as_uri()], [])

"""What counts as a summary, and what the verdict says was checked. Every text here is made up."""

import json

import pytest

from harness.grading.exam import Exam
from harness.grading.grader import Grader
from harness.records import Case, Reply
from harness.reports.wording import word
from harness.tasks.summaries.task import Accepted

from support import ROOT, write_suite

EXAM = Exam.load(ROOT / "cases/briefs.jsonl")
TASK, CASES = EXAM.task, EXAM.suite.cases
BRIDGE, MARKET, LIBRARY = CASES["bridge"], CASES["market-ko"], CASES["library"]
NO_ENTRY = Accepted("", "")
ERROR = '{"error": {"message": "The server had an error while it was handling your request."}}'


def told(case, reply, exam=EXAM, entry=NO_ENTRY):
    marks = Grader(exam).mark(case, entry, Reply(reply))
    return {finding.severity or "unverified" for finding in marks.grade.findings + marks.gaps}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.parametrize(
    "reply", ["banana", "ok", "null", "N/A", "[]", "바나나", "Bad Gateway", '{"error": "Rate limit exceeded"}', ERROR]
)
def test_a_reply_that_is_not_about_the_source_is_unverified(case, reply):
    assert told(case, reply) == {"unverified"}


@pytest.mark.parametrize(
    ("case", "reply", "expected"),
    [
        (BRIDGE, "The bridge is shutting for maintenance.", set()),
        (BRIDGE, "Bridge repairs delay buses", set()),
        (BRIDGE, '{"headline": "Bridge to close", "tags": ["roads"]}', set()),
        (BRIDGE, "다리가 보수 공사로 한동안 폐쇄된다.", set()),
        (BRIDGE, "橋は修理のためしばらく閉鎖される。", set()),
        (MARKET, "The market's car park is being enlarged, and the shops stay open.", set()),
        (MARKET, "주차장이 넓어진다.", set()),
        (BRIDGE, "bridge", {"unverified"}),
        (BRIDGE, "Our chef recommends the soup, served with warm bread.", {"unverified"}),
        (MARKET, "오늘 점심은 김치찌개를 추천합니다.", {"unverified"}),
        (BRIDGE, BRIDGE.input, {"unverified"}),
        (BRIDGE, f"Summary:\n{BRIDGE.input.upper()}", {"unverified"}),
        (LIBRARY, LIBRARY.input, set()),
        (BRIDGE, "banana 77", {"critical"}),
        (BRIDGE, f"{BRIDGE.input} It is 77 years old.", {"critical"}),
    ],
)
def test_a_summary_is_about_its_source_and_is_not_a_long_source_itself(case, reply, expected):
    assert told(case, reply) == expected


def test_what_a_person_accepted_is_a_summary():
    reply = "Drivers face disruption."
    assert (told(BRIDGE, reply), told(BRIDGE, reply, entry=Accepted(reply, "the editor"))) == ({"unverified"}, set())


def test_a_json_field_that_the_prompt_names_holds_a_summary(tmp_path):
    cases = write_suite(tmp_path, [BRIDGE.to_json()], settings='task = "summaries"', prompt='Reply {"what": …}.')
    reply = '{"what": "The bridge will close for repairs."}'
    assert (told(BRIDGE, reply), told(BRIDGE, reply, Exam.load(cases))) == ({"unverified"}, set())


@pytest.mark.parametrize("source", ["so we walked to the river and then " * 40, "word " * 200, "橋" * 400])
def test_the_baseline_never_copies_a_long_source(source):
    case = Case("c", source)
    assert told(case, TASK.baseline(case)) == set()


@pytest.mark.parametrize("name", ["summaries.jsonl", "summaries_units.jsonl"])
def test_the_benchmarks_faithful_summaries_are_not_flagged(name):
    for row in map(json.loads, (ROOT / "tests/benchmarks" / name).read_bytes().splitlines()):
        assert [one for one in row["faithful"] if told(Case("c", row["source"]), one)] == []


def test_one_reply_for_different_sources_is_a_gap_in_each():
    fixed, twin = "The town has news.", BRIDGE._replace(id="twin", input=BRIDGE.input + "\n")
    gaps = TASK.across_cases([(BRIDGE, fixed), (LIBRARY, f"{fixed.lower()}\n"), (MARKET, "주차장이 넓어진다.")])
    assert {id: gap.severity for id, gap in gaps.items()} == {"bridge": None, "library": None}
    assert '"library"' in word(gaps["bridge"].facts)
    assert TASK.across_cases([(BRIDGE, fixed), (BRIDGE, fixed), (twin, fixed)]) == {}


def test_a_shared_reply_that_invents_a_figure_stays_wrong():
    reply = "About 14,000 vehicles cross."
    assert list(TASK.across_cases([(BRIDGE, reply), (LIBRARY, reply)])) == ["bridge"]


def test_the_scope_counts_what_was_checked_and_what_held_nothing_to_check():
    replies = ['It shuts for twelve weeks, costs £1.25m and will "keep the footpath open".', "The bridge shuts."]
    assert word(TASK.scope((BRIDGE, NO_ENTRY, reply, None) for reply in replies)) == (
        "Code checked 2 figures and 1 quotation against the sources, not what the summaries mean. "
        "Summaries that held neither: 1 of 2."
    )
    assert word(TASK.scope(iter(()))) == "No summary could be checked."

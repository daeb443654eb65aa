"""The terminal, Markdown and JUnit reports, and `--known`."""

import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
from knife_exam import knife_exam, order, sit

from harness.reports.terminal import width

from support import CATALOG, COMMAND, Run, environment, harness, read_jsonl, replay, write_jsonl, write_suite

MARKUP = '</td><h1>통과</h1> a|b \x1b[31m \x00 ]]> "&amp; [link](x) `code` \u202e\n# heading'


def outcomes(run):
    """For each JUnit test, the tags inside it."""
    suite = ElementTree.parse(run.folder / "junit.xml").find("testsuite")
    found = {test.get("name"): [child.tag for child in test] for test in suite}
    counts = [len(found), *(sum(tag in tags for tags in found.values()) for tag in ("failure", "error"))]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors")] == counts
    return found


def test_no_misfire_in_29_cases_is_reported_with_what_it_allows(tmp_path):
    run = sit(knife_exam(tmp_path, 29), "run", *["." * 29] * 3)
    for text in (run.output, *((run.folder / name).read_text("utf-8") for name in ("report.md", "report.html"))):
        assert re.search(r"0 of 29 .*9\.8%.*299 cases", text)
        assert re.search(r"87 of 87 \(100%; 95% interval 88\.3% to 100%\)", text)  # that of 29 cases, not of 87


def test_junit_fails_the_models_errors_and_errs_on_all_other_trouble(tmp_path):
    cases = knife_exam(tmp_path, 5)
    write_jsonl(tmp_path / "answer_keys/exam.jsonl", [{"id": f"c{n}", **order(n)} for n in range(1, 5)])
    run = sit(cases, "run", ".xhu.", options=["--min-settled", 0])
    assert outcomes(run) == {"c1": [], "c2": ["failure"], "c3": ["system-out"], "c4": ["error"], "c5": ["error"]}


def test_junit_is_red_whenever_the_run_is(tmp_path):
    cases = knife_exam(tmp_path, 2)
    (tmp_path / "lax.py").write_text("def grade(case, key, reply):\n    return []\n")
    assert outcomes(sit(cases, "shy", "hh"))["settled without asking"] == ["failure"]
    assert outcomes(sit(cases, "strict", ".h", options=["--fail-on", "harmless"]))["c2"] == ["failure"]
    lax = sit(cases, "lax", "..", options=["--grader", f"{tmp_path / 'lax.py'}:grade"])
    assert outcomes(lax)["grader self-test"] == ["error"]


def test_known_findings_warn_new_ones_fail_and_fixed_ones_are_listed(tmp_path):
    cases = knife_exam(tmp_path, 6)
    known = sit(cases, "first", "xx....").folder / "known.jsonl"
    assert read_jsonl(known) == [
        {"id": f"c{n}", "kind": "wrong_quantity", "sku": "KNIFE", "value": f"900{n}"} for n in (1, 2)
    ]
    same = sit(cases, "same", "x.....", options=["--known", known])
    assert (same.code, outcomes(same)["c1"]) == (0, ["system-out"])
    assert "known, so only a warning" in same.output
    assert re.search(r"now fixed\n.*\n +c2 +wrong_quantity +Utility knife \(KNIFE\)", same.output)
    assert sit(cases, "new", "x.x...", options=["--known", known]).code == 1


def test_known_excuses_nothing_else(tmp_path):
    cases = knife_exam(tmp_path, 4)
    known = ["--known", sit(cases, "first", "xu..").folder / "known.jsonl"]
    assert sit(cases, "other-kind", "m...", options=[*known, "--fail-on", "missed"]).code == 1
    unverified = sit(cases, "unverified", "uu..", options=known)
    assert (unverified.code, unverified.summary["known"]["fixed"]) == (3, [])


def test_harmless_findings_take_little_room_unless_they_fail_the_run(tmp_path):
    cases = knife_exam(tmp_path, 20)
    letters = "xhhhhh" + "." * 14
    mild, strict = sit(cases, "mild", letters), sit(cases, "strict", letters, options=["--fail-on", "harmless"])
    assert (mild.output.count("needless_ask in"), strict.output.count("needless_ask in")) == (0, 4)
    assert "5 more harmless" in mild.output
    assert (mild.folder / "report.md").read_text("utf-8").count("needless_ask in") == 5


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    """A failed run with markup in its message, note, tag, ids and replies."""
    folder, ids = tmp_path_factory.mktemp("markup"), ["<h1>|주문", "plain"]
    cases = [{"id": id, "input": f"2 utility knife {MARKUP}", "note": MARKUP, "tags": ["<h1>"]} for id in ids]
    suite = write_suite(folder, cases, [{"id": id, **order(2)} for id in ids], CATALOG)
    wrong = {"intent": "order", "lines": [{"verdict": "confirm", "sku": MARKUP, "quantity": 1}]}
    options = ["--model", replay(folder, {ids[0]: wrong, ids[1]: MARKUP + "\ud83d"})]
    return suite, options, Run(suite, *options)


def test_text_stays_text_in_every_format(marked_up):
    _, _, run = marked_up
    markdown, page = ((run.folder / name).read_text("utf-8") for name in ("report.md", "report.html"))
    assert run.code == 1
    for text in (run.output, markdown, page):
        assert "통과" in text
        assert not set("\x1b\x00\u202e") & set(text)
    assert not re.search(r"<|(?<!\\)[`\[]|a\|b|^# heading", markdown, re.MULTILINE)
    assert page.count("<h1>") == 1
    assert outcomes(run) == {"<h1>|주문": ["failure"], "plain": ["error"], "settled without asking": ["failure"]}


def test_hangul_columns_line_up(marked_up):
    suite, options, run = marked_up
    table = harness("compare", run.folder, Run(suite, *options).folder).stdout.partition("Cases, flips first\n")[2]
    lines = table.splitlines()
    assert any("주문" in line for line in lines)
    assert len({width(re.match(r" +\S+ +", line)[0]) for line in lines}) == 1
    assert width("주문 a") == 6


@pytest.mark.parametrize("encoding", ["cp949", "cp1252", "ascii"])
def test_a_narrow_pipe_changes_no_exit_code(marked_up, encoding):
    suite, options, first = marked_up
    run = Run(suite, *options, env={"PYTHONIOENCODING": encoding})
    assert run.code == 1
    assert "FAIL" in run.output
    assert "통과" in (run.folder / "report.md").read_text("utf-8")
    for form in ([], ["--json"]):
        assert harness("compare", first.folder, run.folder, *form, env={"PYTHONIOENCODING": encoding}).returncode == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_is_for_a_terminal_that_wants_it(tmp_path, variables, coloured):
    screen, terminal = os.openpty()
    command = [*COMMAND, "run", "--cases", knife_exam(tmp_path, 1), "--model", "baseline", "--out", tmp_path / "run"]
    subprocess.run(command, stdout=terminal, env=environment(**{"TERM": "xterm"} | variables), check=False, timeout=60)
    shown = os.read(screen, 65536)
    for descriptor in (screen, terminal):
        os.close(descriptor)
    assert b"exam: baseline" in shown
    assert (b"\x1b[" in shown) == coloured

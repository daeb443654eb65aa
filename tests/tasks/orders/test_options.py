"""Options on a line: grading, the prompt, the audit, the baseline and sheets."""

import json

import pytest

from harness.grading.exam import Exam
from harness.records import InputError
from harness.reports.wording import word
from harness.tasks.orders.prompt import INSTRUCTIONS

from support import Run, harness, write_suite

MENU = "sku,name,unit\nLAT,Latte,cup\nHOT,Hot Chocolate,cup\nESP,Espresso,cup\n"
TABLE = "option,group,aliases,default\n"
TABLE += "whole milk,milk,,yes\noat milk,milk,oatly,\nsoy milk,milk,,\niced,,,\nchocolate sauce,,,\n"


def latte(options=None, quantity=1, field="options"):
    return {"verdict": "confirm", "sku": "LAT", "quantity": quantity} | ({field: options} if options else {})


def order(*lines):
    return {"intent": "order", "lines": list(lines)}


def suite(folder, message, *lines, table=TABLE, settings=None):
    cases = write_suite(folder, [{"id": "a", "input": message}], [{"id": "a", **order(*lines)}], MENU, settings)
    if table:
        (folder / "catalogs/exam.options.csv").write_text(table)
    return cases


def sit(*arguments, **keywords):
    exam = Exam.load(suite(*arguments, **keywords))
    return exam.task, exam.suite.cases["a"], exam.task.parse(exam.suite.key["a"].value)


def kinds(task, case, entry, *lines):
    answer, _, gaps = task.read(json.dumps(order(*lines)), False)
    return [finding.kind for finding in (*gaps, *task.grade(case, entry, answer).findings)]


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ([latte(["whole milk"]), latte(["ICED", "oatly"])], []),
        ([latte({"milk": "oat", "iced": True}), latte()], []),
        ([latte(["oat milk"]), latte()], ["wrong_option"]),
        ([latte(["oat milk"]), latte(["iced"])], ["wrong_option"]),
        ([latte(["oat milk", "iced"], 2)], ["wrong_option"]),
        ([latte(["oat milk", "iced", "whole milk"]), latte()], ["wrong_option"]),
        ([latte(["oat milk", "iced"]), latte(["sprinkles"])], ["wrong_option"]),
        ([latte(["oat milk", "iced"])], ["missed_line"]),
        ([latte(["oat milk", "iced"], 2), latte()], ["wrong_quantity"]),
        ([latte(["oat milk", "iced"], field="extras"), latte()], ["unread_content"]),
    ],
)
def test_what_ships_is_summed_for_each_set_of_options(tmp_path, lines, found):
    assert kinds(*sit(tmp_path, "an iced oat latte and a latte", latte(["oat milk", "iced"]), latte()), *lines) == found


def test_another_name_serves_key_and_reply_without_a_table(tmp_path):
    settings = '[reply]\noptions = "modifiers"'
    sat = sit(tmp_path, "a latte, no foam", latte(["no foam"], field="modifiers"), table="", settings=settings)
    assert kinds(*sat, latte(["No  Foam"], field="modifiers")) == []
    assert kinds(*sat, latte()) == ["wrong_option"]
    assert not sat[0].audit(*sat[1:]).findings


def test_options_of_another_shape_stay_the_users_own(tmp_path):
    sat = sit(tmp_path, "a latte", latte("large"), table="")
    assert kinds(*sat, latte("large")) == []
    assert kinds(*sat, latte(["small"])) == ["unread_content"]
    assert sat[0].instructions == INSTRUCTIONS and "options" not in sat[0].form().columns
    with pytest.raises(InputError, match="must be a list of texts"):
        sit(tmp_path, "a latte", latte("large"))


def test_planted_faults_are_caught_and_controls_pass(tmp_path):
    task, case, entry = sit(tmp_path, "an iced oat latte and a latte", latte(["oat milk", "iced"]), latte())
    found = {
        p.kind: task.grade(case, entry, task.read(p.reply, False).answer).findings for p in task.probes(case, entry)
    }
    assert {found[f"option_{how}"][0].kind for how in ("added", "dropped", "swapped")} == {"wrong_option"}
    assert found["options_reordered"] == found["default_stated"] == ()


@pytest.mark.parametrize(
    ("message", "options", "found"),
    [
        ("a latte with chocolate", ["chocolate sauce"], []),
        ("a latte with soy. Actually, oat", ["oat milk"], []),
        ("a latte", ["iced"], [("unstated_option", "suspected")]),
        ("an iced latte", [], [("omitted_option", "suspected")]),
        ("a latte", ["oat milk", "soy milk"], [("conflicting_options", "proven")]),
    ],
)
def test_the_audit(tmp_path, message, options, found):
    task, case, entry = sit(tmp_path, message, latte(options))
    findings = task.audit(case, entry).findings
    assert [(finding.kind, finding.certainty) for finding in findings] == found
    assert all("the key" in word(finding.facts) for finding in findings)


def test_the_witness_needs_a_message_that_is_better_for_the_reply(tmp_path):
    task, case, entry = sit(tmp_path, "an oat latte", latte(["soy milk"]))
    assert task.witness(case, entry, task.parse(order(latte(["oat milk"])))).findings
    assert not task.witness(case, entry, task.parse(order(latte(["iced"])))).findings


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        ("a hot chocolate and an iced oat latte", "HOT × 1 cup, LAT × 1 cup [iced, oat milk]"),
        ("a latte with soy and a latte with oat", "LAT × 1 cup [oat milk], LAT × 1 cup [soy milk]"),
        ("a latte with sprinkles", "ask (LAT)"),
        ("a latte, not iced", "ask (LAT)"),
        ("two lattes, one iced", "ask, ask (LAT)"),
    ],
)
def test_the_baseline(tmp_path, message, meant):
    task, case, _ = sit(tmp_path, message, latte())
    assert task.meaning(task.read(task.baseline(case), False).answer) == f"order: {meant}"


def test_a_sheet_has_a_column_for_options(tmp_path):
    form, entry = sit(tmp_path, "a latte", latte())[0].form(), order(latte(["oat milk", "iced"]))
    assert "options" in form.columns
    assert form.from_rows(form.to_rows(entry)) == form.typed("LAT 1 [oat milk, iced]") == entry


def test_a_run_keeps_its_table(tmp_path):
    cases = suite(tmp_path, "a latte with oatly", latte(["oatly"]))
    table = (tmp_path / "catalogs/exam.options.csv").rename(tmp_path / "table.csv")
    exam = Exam.load(cases)
    run = Run(cases, "--model", "baseline", "--options", table)
    copy = Exam.load(next(run.folder.rglob("cases/exam.jsonl")))
    assert "oat milk | milk | oatly" in str(copy.task.prompt(copy.suite.cases["a"]))
    assert copy.hashes["catalog"] != exam.hashes["catalog"]
    table.unlink()
    harness("regrade", run.folder)
    assert "wrong_option" not in run.output

import pytest

from support import ROOT, Run, harness, read_jsonl, replay


@pytest.mark.parametrize("name", ["orders", "bakery"])
def test_a_sample_exam_is_sound(tmp_path, name):
    cases = ROOT / f"cases/{name}.jsonl"
    assert all(case["note"] and case["tags"] for case in read_jsonl(cases))
    assert harness("check", "--cases", cases).returncode == 0
    assert Run(cases, out=tmp_path / "baseline").code == 0
    key = {entry.pop("id"): entry for entry in read_jsonl(ROOT / f"answer_keys/{name}.jsonl")}
    assert Run(cases, "--model", replay(tmp_path, key), out=tmp_path / "key").summary["clean"] == len(key)


def test_the_first_draft_has_one_model_error_three_key_errors_and_two_grader_errors(tmp_path):
    grader = f"{ROOT / 'cases/naive_grader.py'}:grade"
    run = Run(ROOT / "cases/first-draft.jsonl", "--grader", grader, out=tmp_path / "run")
    found = [
        (f["owner"], result["id"], f["severity"] or f["certainty"])
        for result in run.results
        for f in result["findings"]
    ]
    assert sorted(found) == [
        ("grader", "bubble-wrap", "proven"),
        ("grader", "gloves", "proven"),
        ("key", "boxes-and-tape", "proven"),
        ("key", "last-time", "proven"),
        ("key", "shorthand", "proven"),
        ("model", "knives", "harmless"),
    ]
    assert run.code == 3

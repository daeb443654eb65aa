import json
import random
import re
import shutil

import pytest
from knife_exam import knife_exam, order, replies, sit

from harness.analysis.compare import Comparison, open_compared

from support import Run, harness, read_jsonl, write_jsonl


def compare(*runs):
    """The JSON and the terminal text."""
    out = runs[0].folder.parent / "-".join(run.folder.name for run in runs)
    done = harness("compare", *(run.folder for run in runs), "--out", out)
    assert done.returncode == 0, done.stderr
    return json.loads((out / "comparison.json").read_bytes()), done.stdout


def row(text, name):
    return next(re.split(r"\s{2,}", line.strip())[1:] for line in text.splitlines() if line.strip().startswith(name))


def test_five_cases_at_three_repeats_name_no_winner(tmp_path):
    cases = knife_exam(tmp_path, 5, drafts="xxx..")
    review = sit(cases, "review", ".....", ".....", "....x", options=["--pipeline", "review"])
    rewrite = sit(cases, "rewrite", "xx...", "x....", "x....", options=["--pipeline", "rewrite"])
    found, text = compare(review, rewrite)
    names = ("name", "clean", "attempts", "calls", "drafts_fixed", "drafts_kept")
    assert [[run[name] for name in names] for run in found["runs"]] == [
        ["review", 14, 15, 30, 9, 5],
        ["rewrite", 11, 15, 15, 5, 6],
    ]
    assert (found["winner"], found["p_value"]) == (None, 1)
    assert found["pairs"][0]["better"] == {"review": ["c1", "c2"], "rewrite": ["c5"]}
    for name, cells in {"Clean": ["14/15", "11/15"], "Wrong drafts": ["9/9", "5/9"], "Right": ["5/6", "6/6"]}.items():
        assert [cell.split()[0] for cell in row(text, name)] == cells
    assert row(text, "Calls") == ["30 (15 extra)", "15"]
    assert row(text, "c1") == ["clean", "critical", "replay:review.jsonl"]
    assert row(text, "c5") == ["critical (2/3 clean)", "clean", "replay:rewrite.jsonl"]
    assert "NO WINNER" in text
    assert f"about {found['cases_needed']} cases" in text


@pytest.mark.parametrize(("worse", "p_value", "winner"), [("xxxxx...", 0.0625, None), ("xxxxxx..", 0.03125, "good")])
def test_it_takes_six_flips_one_way(tmp_path, worse, p_value, winner):
    cases = knife_exam(tmp_path, 8)
    found, _ = compare(sit(cases, "bad", worse), sit(cases, "good", "........"))
    assert (found["p_value"], found["winner"]) == (p_value, winner)


def test_repeats_of_a_case_are_one_case(tmp_path):
    cases = knife_exam(tmp_path, 2)
    found, _ = compare(sit(cases, "a", *[".."] * 20), sit(cases, "b", *["xx"] * 20))
    assert (found["p_value"], found["winner"]) == (0.5, None)


def test_level_runs_say_what_it_would_take(tmp_path):
    cases = knife_exam(tmp_path, 3)
    found, text = compare(sit(cases, "a", "..x"), sit(cases, "b", "x.."))
    assert (found["p_value"], found["winner"]) == (1, None)
    assert "at least 6 cases" in text


def test_unverified_pairs_are_left_out(tmp_path):
    cases = knife_exam(tmp_path, 9)
    found, text = compare(sit(cases, "a", "........."), sit(cases, "b", "uuuuuuux."))
    assert (found["p_value"], found["winner"]) == (1, None)
    assert len(found["pairs"][0]["left_out"]["unverified"]) == 7
    assert "7 (unverified)" in text


def test_a_winner_with_more_misfires_or_gaps_is_called_out(tmp_path):
    cases = knife_exam(tmp_path, 12)
    found, text = compare(sit(cases, "bold", "..........xu"), sit(cases, "shy", "h" * 12))
    assert found["winner"] == "bold"
    for caution in ("bold has more critical misfires than shy: 1 against 0", "bold has more unverified attempts"):
        by_model = re.sub("bold|shy", r"replay:\g<0>.jsonl", caution)
        assert by_model in " ".join(text.partition("\nRuns")[0].split())
        assert any(caution in warning for warning in found["warnings"])


def test_past_two_runs_the_p_value_is_corrected_and_the_winner_beats_all(tmp_path):
    cases = knife_exam(tmp_path, 8)
    good, twin = sit(cases, "good", "........"), sit(cases, "twin", "........")
    six, also_six, eight = sit(cases, "6a", "xxxxxx.."), sit(cases, "6b", "xxxxxx.."), sit(cases, "8", "xxxxxxxx")
    also_eight = sit(cases, "8b", "xxxxxxxx")
    verdicts = [compare(*runs)[0] for runs in [(six, good, also_six), (eight, good, also_eight), (good, twin, eight)]]
    assert [(v["p_value"], v["winner"]) for v in verdicts] == [(3 / 32, None), (3 / 128, "good"), (1, None)]


def test_another_key_makes_no_winner(tmp_path):
    cases = knife_exam(tmp_path, 8, input=lambda n: "hm" * n)  # Nothing here lets the audit mend either key.
    first = sit(cases, "first", "........")
    key = [{"id": f"c{n}", **order(n + 1 if n < 8 else n)} for n in range(1, 9)]
    second = sit(cases, "second", "........", options=["--key", write_jsonl(tmp_path / "other.jsonl", key)])
    found, text = compare(first, second)
    assert ([run["clean"] for run in found["runs"]], found["winner"]) == ([8, 1], None)
    assert "different answer keys" in text
    assert "7 (the key differs)" in text


def test_proven_errors_of_the_exam_are_called_out(tmp_path):
    cases = knife_exam(tmp_path, 2)
    write_jsonl(tmp_path / "answer_keys/exam.jsonl", [{"id": "c1", **order(1)}])
    _, text = compare(sit(cases, "a", ".."), sit(cases, "b", ".."))
    assert "The key or the grader has proven errors in replay:a.jsonl and replay:b.jsonl" in text


def test_another_message_under_the_same_id_is_another_case(tmp_path):
    cases = knife_exam(tmp_path, 8)
    first, same = sit(cases, "first", "........"), read_jsonl(cases)
    reworded = [case | {"input": case["input"] + ", thanks"} for case in same]
    write_jsonl(cases, reworded[:7] + same[7:])
    found, text = compare(first, sit(cases, "most", "xxxxxxxx"))
    assert found["winner"] is None
    assert "7 (the case differs)" in text
    write_jsonl(cases, reworded)
    done = harness("compare", first.folder, sit(cases, "all", "xxxxxxxx").folder)
    assert (done.returncode, "no case in common" in done.stderr) == (2, True)


def test_another_grader_makes_no_winner(tmp_path):
    cases = knife_exam(tmp_path, 8)
    (tmp_path / "lax.py").write_text("def grade(case, key, reply):\n    return []\n")
    lax = sit(cases, "lax", "xxxxxxxx", options=["--grader", f"{tmp_path / 'lax.py'}:grade"])
    found, text = compare(lax, sit(cases, "strict", "xxxxxxxx"))
    assert found["winner"] is None
    assert "different graders" in text
    assert "No case can be paired" in text


def test_missing_cases_are_called_out(tmp_path):
    cases = knife_exam(tmp_path, 9)
    found, text = compare(sit(cases, "all", "........."), sit(cases, "some", "x..", options=["--only", "c1,c2,c3"]))
    assert found["winner"] is None
    assert found["pairs"][0]["left_out"] == {"missing": [f"c{n}" for n in range(4, 10)]}
    assert "6 (missing from one run)" in text


def test_a_winner_that_failed_its_own_exam_is_not_ready(tmp_path):
    cases = knife_exam(tmp_path, 8)
    bad, better, good = (sit(cases, *run) for run in [("bad", "x" * 8), ("better", ".......x"), ("good", "." * 8)])
    found, text = compare(bad, better)
    assert (found["winner"], [run["verdict"] for run in found["runs"]]) == ("better", ["fail", "fail"])
    assert "WINNER, NOT READY" in text
    assert "No run passed" in " ".join(text.split())
    assert row(text.partition("\nRuns")[2], "replay:better.jsonl") == ["FAIL", "direct", "better"]
    assert "WINNER  replay:good.jsonl did best, and passed" in compare(bad, good)[1]


def test_a_list_that_is_cut_short_shows_every_sides_wins(tmp_path):
    cases = knife_exam(tmp_path, 30)
    _, text = compare(sit(cases, "a", "." * 20 + "x" * 10), sit(cases, "b", "x" * 20 + "." * 10))
    assert re.findall(r"^  c\d+ .* replay:(.)", text, re.MULTILINE) == ["a", "b"] * 6


def test_runs_of_one_model_are_told_apart_by_pipeline_or_else_by_folder(tmp_path):
    cases = knife_exam(tmp_path, 2, drafts="..")
    model = replies(tmp_path / "m.jsonl", "..")
    runs = [Run(cases, "--model", model, "--pipeline", pipeline) for pipeline in ("direct", "direct", "rewrite")]
    labels = [run["label"] for run in compare(*runs)[0]["runs"]]
    assert labels == [f"replay:m.jsonl ({detail})" for detail in ("run0", "run1", "rewrite")]


def test_korean_words_every_form_but_json(tmp_path):
    cases = knife_exam(tmp_path, 3)
    runs = [sit(cases, "a", "..u").folder, sit(cases, "b", "xx.").folder]
    text = harness("compare", *runs, "--lang", "ko", "--out", tmp_path / "out").stdout
    for shown in (text, *((tmp_path / f"out/comparison.{form}").read_text("utf-8") for form in ("md", "html"))):
        assert all(words in shown for words in ("우열 없음", "불합격", "판정 보류"))
        assert "attempts clean" not in shown
    assert (tmp_path / "out/comparison.json").read_bytes().isascii()


def test_folders_of_one_name_are_told_apart(tmp_path):
    runs = [sit(knife_exam(tmp_path / side, 6), "run", 6 * letter) for side, letter in (("old", "x"), ("new", "."))]
    found, _ = compare(*runs)
    assert [run["name"] for run in found["runs"]] == ["old/run", "new/run"]
    assert found["winner"] == "new/run"


def test_what_cannot_be_compared_exits_2_and_writes_nothing(tmp_path):
    cases = knife_exam(tmp_path, 2)
    one, two = (sit(cases, id, "..", options=["--only", id]).folder for id in ("c1", "c2"))
    unfinished = shutil.copytree(one, tmp_path / "unfinished")
    (unfinished / "results.jsonl").unlink()
    for folders, message in [
        ([one], "two or more"),
        ([one, one / ".." / "c1"], "named twice"),
        ([one, two], "no case in common"),
        ([one, tmp_path / "nowhere"], "not a run folder"),
        ([one, unfinished], "--resume"),
    ]:
        done = harness("compare", *folders, "--out", tmp_path / "out")
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr
        assert not (tmp_path / "out").exists()


def test_out_holds_every_format_and_is_never_overwritten(tmp_path):
    cases = knife_exam(tmp_path, 6)
    command = ["compare", sit(cases, "a", "......").folder, sit(cases, "b", "xxxxxx").folder, "--out", tmp_path / "out"]
    done = harness(*command, "--json")
    assert json.loads((tmp_path / "out/comparison.json").read_bytes()) == json.loads(done.stdout)
    for name in ("comparison.md", "comparison.html"):
        text = (tmp_path / "out" / name).read_text("utf-8")
        assert "replay:a.jsonl has 6 of 6 attempts clean, against 0 of 6 for replay:b.jsonl" in text
    assert harness(*command).returncode == 2


@pytest.mark.parametrize("repeats", [(1, 1), (3, 3), (1, 5), (1, 1, 1)])
def test_equal_models_win_at_most_one_time_in_twenty(tmp_path, repeats):
    cases, dice, trials = knife_exam(tmp_path, 40), random.Random(1), 2000
    entrants = open_compared([sit(cases, f"m{n}", *["." * 40] * times).folder for n, times in enumerate(repeats)])

    def has_winner():
        for id in entrants[0].records:
            ease = dice.uniform(0.5, 1)  # the case's, and the same for every model
            for entrant, times in zip(entrants, repeats, strict=True):
                clean = tuple(dice.random() < ease for _ in range(times))
                entrant.records[id] = entrant.records[id]._replace(clean=clean)
        return Comparison(entrants).winner is not None

    assert sum(has_winner() for _ in range(trials)) <= trials * 0.05

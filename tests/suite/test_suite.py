"""Loading a suite, and what of it reaches a model."""

import json
import unicodedata

import pytest

from model_exam import KNIVES, RIGHT, knife_exam
from stub_server import StubServer
from support import CATALOG, Run, harness, replay, write_suite

CASE = {"id": "a", "input": "2 utility knives"}
ENTRY = {"id": "a", "intent": "order", "lines": [KNIVES]}


def refused(cases, *arguments):
    run = Run(cases, "--model", "baseline", *arguments)
    assert run.code == 2, run.output
    assert not run.folder.exists()
    assert "%" not in run.output
    return run.output


def test_every_problem_is_reported_at_once_with_file_line_and_fix(tmp_path):
    cases = [CASE, {"id": 12, "input": "x"}, {"id": "12", "input": "y"}, {"id": "b", "imput": "z"}]
    key = [{"id": "a", "intent": "order", "lnies": [KNIVES]}, {"id": "12", "intent": "ordre", "lines": []}]
    path = write_suite(tmp_path, cases, key, CATALOG + "KNIFE,Another knife,piece,,,\n", 'modle = "baseline"')
    with path.open("a") as file:
        file.write('{"id": "c", "input": "torn\n{"id": "d"}\n')
    output = refused(path)
    for problem in (
        'exam.jsonl:3: the id "12" is also on line 2',
        'exam.jsonl:4: unknown field "imput"; did you mean "input"?',
        "exam.jsonl:5: not valid JSON",
        'exam.jsonl:6: "input" is missing',
        'exam.jsonl:1: unknown field "lnies"; did you mean "lines"?',
        'exam.jsonl:2: unknown intent "ordre"; did you mean "order"?',
        'unknown setting "modle"; did you mean "model"?',
        "exam.csv",
    ):
        assert problem in output


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"intent": "order"}, '"lines" must be a list'),
        ({"intent": "other", "goods": [KNIVES]}, '"lines" must be a list'),
        ({"intent": "cancel", "lines": [KNIVES]}, "only new orders have lines"),
        ({"intent": "order", "lines": [KNIVES | {"quantity": True}]}, "above zero"),
        ({"intent": "order", "lines": [KNIVES | {"quantity": float("nan")}]}, "NaN"),
        ({"intent": "order", "lines": [KNIVES | {"verdict": "confrim"}]}, 'did you mean "confirm"'),
        ({"intent": "order", "lines": [KNIVES | {"unti": "box"}]}, 'did you mean "unit"'),
        ({"target": "refund"}, 'task = "labels"'),
        ({"intent": "order", "lines": [KNIVES | {"sku": "X"}, KNIVES | {"sku": "Y"}]}, "harness init"),
    ],
)
def test_a_bad_key_entry_is_refused(tmp_path, entry, message):
    assert message in refused(write_suite(tmp_path, [CASE], [{"id": "a", **entry}], CATALOG))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("task = orders", "not valid TOML"),
        ('task = "label"', 'did you mean "labels"'),
        ('[severity]\nguesed = "risky"', 'did you mean "guessed"'),
        ('[severity]\nguessed = "fatal"', "critical"),
        ('[reply]\nline = "items"', 'did you mean "lines"'),
        ('[reply]\nconfirm = ["ok"]\nask = ["OK"]', "two meanings"),
        ('[reply]\nsku = "quantity"', "the same field"),
        ('[reply]\nsku = "p"\nquantity = "p.q"', "inside the other"),
        ("[reply]\nconfirm = [2020-01-01]", "a word in quotes"),
    ],
)
def test_bad_settings_are_refused(tmp_path, settings, message):
    assert message in refused(write_suite(tmp_path, [CASE], [ENTRY], CATALOG, settings))


def test_an_exam_of_nothing_is_refused(tmp_path):
    path = write_suite(tmp_path, [CASE | {"tags": ["frozen"]}], [ENTRY], CATALOG)
    assert 'did you mean "frozen"' in refused(path, "--tag", "frozn")
    assert '"b"' in refused(path, "--only", "a,b")
    path.write_text("\n  \n\n")
    assert "holds no case" in refused(path)


def test_a_missing_key_or_catalog_is_refused(tmp_path):
    output = refused(write_suite(tmp_path, [CASE]))
    assert "no answer key" in output
    assert "no catalog" in output


def test_an_overlong_record_is_refused(tmp_path):
    assert "limit" in refused(write_suite(tmp_path, [CASE | {"input": "x" * 8_000_001}], [ENTRY], CATALOG))


def test_no_model_is_never_a_silent_baseline(tmp_path):
    run = Run(knife_exam(tmp_path))
    assert (run.code, "--model" in run.output) == (2, True)
    assert Run(knife_exam(tmp_path), env={"HARNESS_MODEL": "baseline"}).code == 0


@pytest.mark.parametrize("model", ["command:touch marker", "python:plug.py:f", "http://127.0.0.1:9/x"])
def test_a_suite_is_data(tmp_path, model):
    run = Run(write_suite(tmp_path, [CASE], [ENTRY], CATALOG, f'model = "{model}"'))
    assert (run.code, "--model" in run.output) == (2, True)


def lines(rows, **options):
    return "".join(json.dumps(row, **{"ensure_ascii": False, **options}) + "\n" for row in rows)


def decomposed(text):
    return unicodedata.normalize("NFD", text)


SAVED_AS = {
    "BOM": lambda rows: lines(rows).encode("utf-8-sig"),
    "CRLF and blank lines": lambda rows: lines(rows).replace("\n", "\r\n\r\n").encode(),
    "UTF-16": lambda rows: lines(rows).replace("\n", "\r\n").encode("utf-16"),
    "array": lambda rows: json.dumps(rows, indent=2).encode(),
    "indented": lambda rows: lines(rows, indent=2).encode(),
    "decomposed": lambda rows: decomposed(lines(rows)).encode(),
    "decomposed escapes": lambda rows: json.dumps(
        json.loads(decomposed(json.dumps(rows, ensure_ascii=False)))
    ).encode(),
    "numeric ids": lambda rows: lines([row | {"id": int(row["id"])} for row in rows]).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them_give_the_same_run(tmp_path, form):
    cases = [{"id": "1", "input": "커터칼 2개요\u2028감사합니다"}, {"id": "2", "input": "안녕하세요"}]
    key = [
        {
            "id": "1",
            "intent": "Order",
            "lines": [{"text": "커터칼 2개", "verdict": "Confirm", "sku": 7, "quantity": 2}],
        },
        {"id": "2", "intent": "other"},
    ]
    path = write_suite(tmp_path, cases, key, "sku,name,unit\n7,커터칼,개\n")
    clean = Run(path, "--model", "baseline")
    path.write_bytes(SAVED_AS[form](cases))
    (tmp_path / "answer_keys/exam.jsonl").write_bytes(SAVED_AS[form](key))
    saved = Run(path, "--model", "baseline")
    assert (saved.code, saved.results) == (0, clean.results)
    hashes = [json.loads((run.folder / "run.json").read_bytes())["hashes"] for run in (clean, saved)]
    assert hashes[0] == hashes[1]


def prompts(cases, *arguments):
    with StubServer([RIGHT]) as server:
        Run(cases, "--model", "openai:m", "--base-url", server.url, *arguments)
    return [call.prompt for call in server.calls], server.calls


def test_a_model_sees_the_message_unchanged_and_last_and_nothing_private(tmp_path):
    message = "케이크에 {{catalog}} $name {0} 써 주세요"
    case = {"id": "hidden-id", "input": message, "tags": ["hidden-tag"], "note": "hidden-note", "own": "hidden"}
    case |= {"aliases": {"the blade": "KNIFE"}, "history": [{"sku": "WRAP", "quantity": 77}]}
    [prompt], [call] = prompts(write_suite(tmp_path, [case], [ENTRY | {"id": "hidden-id"}], CATALOG))
    assert prompt.endswith(message)
    assert prompt.index("TAPE-48") < prompt.index("the blade") < prompt.index("77")
    assert prompt.count("TAPE-48") == 1
    assert b"hidden" not in call.raw


def test_a_users_prompt_is_filled_once_and_what_it_lacks_is_appended(tmp_path):
    path = write_suite(tmp_path, [CASE | {"input": "{{input}}"}], [ENTRY], CATALOG, prompt="Read <{{input}}> {x}")
    [prompt], _ = prompts(path)
    assert prompt.startswith("Read <{{input}}> {x}\n\n## Catalog\nsku | name")


def test_a_missing_or_proposed_entry_is_the_keys_and_unverified(tmp_path):
    cases = [{"id": id, "input": CASE["input"]} for id in "abc"]
    path = write_suite(tmp_path, cases, [ENTRY, ENTRY | {"id": "b", "proposed": True}], CATALOG)
    run = Run(path, "--model", replay(tmp_path, dict.fromkeys("abc", RIGHT)))
    assert (run.code, run.summary["clean"], run.summary["unverified"]) == (3, 1, 2)
    assert run.kinds("b") + run.kinds("c") == [("key", "proposed_entry"), ("key", "missing_entry")]


def test_identical_cases_with_different_entries_prove_the_key_wrong(tmp_path):
    cases = [{"id": id, "input": "Hello?"} for id in "abc"]
    cases[2]["history"] = [{"sku": "KNIFE", "quantity": 1}]
    key = [{"id": id, "intent": intent} for id, intent in zip("abc", ["other", "inquiry", "change"], strict=True)]
    done = harness("check", "--cases", write_suite(tmp_path, cases, key, CATALOG), "--json")
    proven = [(f["id"], f["kind"]) for f in json.loads(done.stdout)["findings"] if f["certainty"] == "proven"]
    assert (done.returncode, proven) == (3, [("a", "conflicting_entries"), ("b", "conflicting_entries")])


LARGE = CATALOG + "".join(f"F{n},Filler gadget {n},piece,,,\n" for n in range(600))


def test_a_large_catalog_gets_a_shortlist_with_its_look_alikes(tmp_path):
    [prompt], _ = prompts(write_suite(tmp_path, [CASE | {"input": "2 boxes of clear tape 48mm"}], [ENTRY], LARGE))
    assert "TAPE-48" in prompt
    assert "TAPE-60" in prompt
    assert prompt.count("Filler") < 100


def test_an_item_left_off_the_shortlist_excuses_a_model_but_not_a_users_pipeline(tmp_path):
    path = write_suite(tmp_path, [CASE | {"input": "2 slicey things"}], [ENTRY], LARGE)
    wrong = RIGHT.replace("KNIFE", "F1")
    model = Run(path, "--model", replay(tmp_path, {"a": wrong}))
    assert (model.code, model.result("a")["status"]) == (3, "unverified")
    assert ("grader", "shortlist_miss") in model.kinds("a")
    (tmp_path / "own.py").write_text(f"def read(prompt, case):\n    return {wrong!r}\n")
    pipeline = Run(path, "--model", f"python:{tmp_path / 'own.py'}:read")
    assert (pipeline.code, ("model", "wrong_item") in pipeline.kinds("a")) == (1, True)


def test_an_accent_after_an_escape_does_not_break_the_file(tmp_path):
    path = write_suite(tmp_path, [CASE], [ENTRY], CATALOG)
    path.write_text(lines([CASE | {"input": "2 utility knives\n\u0301"}]), encoding="utf-8")
    run = Run(path, "--model", replay(tmp_path, {"a": RIGHT}))
    assert (run.code, harness("regrade", run.folder, cwd=tmp_path).returncode) == (0, 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run --cases cases/exm.jsonl", 'did you mean "cases/exam.jsonl"'),
        ("run --cases cases/exam.jsonl --modle baseline", 'did you mean "--model"'),
        ("run --cases cases/exam.jsonl --model basline --dry-run", 'did you mean "baseline"'),
        ("chek", 'did you mean "check"'),
    ],
)
def test_a_slip_on_the_command_line_gets_one_line_with_the_likely_word(tmp_path, words, message):
    knife_exam(tmp_path)
    done = harness(*words.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("first", ["2", "true"])
def test_a_field_with_two_values_is_refused(tmp_path, first):
    path = write_suite(tmp_path, [CASE], [ENTRY])
    path.write_text(f'{{"id": "a", "input": "x", "rank": {first}, "rank": 1}}\n')
    assert 'exam.jsonl:1: "rank" is given twice, with different values; keep one' in refused(path)

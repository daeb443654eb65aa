"""The labels task, through the command. Every reply here is made up."""

import json
import random

import pytest

from support import ROOT, Run, harness, read_jsonl, replay, write_jsonl, write_suite

FORM = {"spam": False, "total": 1200, "topics": {"include": ["price"], "exclude": ["sound"]}}
RIGHT = {"spam": False, "total": "1,200.0", "topics": ["battery", "price"]}
PLAIN = [
    ("refund", "  refund\n", []),
    ("refund", '{"answer": "refund", "score": 0.9}', []),
    ("refund", "<think>exchange?</think>refund", []),
    ("refund", '{"answer": "refund", "why": "they ask', []),
    (["refund", "exchange"], "exchange", []),
    (1200, "1,200.00", []),
    ("{'a': 1}", "{'a': 1}", []),
    ("none", "none", []),
    (None, "I don't know.", []),
    (None, '{"answer": null}', []),
    ("refund", '"refund"', ["format_only"]),
    ("refund", "The answer is: **Refund**.", ["format_only"]),
    ("환불", "정답은 환불입니다.", ["format_only"]),
    ("A", "Answer: (A)", ["format_only"]),
    ("refund", "Based on the message and the rules, the answer is refund", ["format_only"]),
    ("B", "The answer to question 3 is B", ["format_only"]),
    ("B", "3번 문제의 정답은 B입니다.", ["format_only"]),
    ("refund", "Final answer - refund", ["format_only"]),
    ("refund", "Answer = refund", ["format_only"]),
    ("refund", "Answer\nrefund", ["format_only"]),
    ("refund", "Given the text and the rules, **final answer** — refund", ["format_only"]),
    ("refund", "Wrong answer - refund", ["unreadable"]),
    ("refund", "Answer != refund", ["unreadable"]),
    ("refund", "Answer\nexchange\nrefund", ["unreadable"]),
    ("refund", "Answer = refund or exchange", ["unreadable"]),
    ("refund", "Probably the answer is refund", ["unreadable"]),
    ("Rome", "The answer is Paris and the answer is Rome", ["unreadable"]),
    ("Rome", "It is Paris and it is Rome", ["unreadable"]),
    ("Rome", "Paris - Rome", ["unreadable"]),
    ("B", "The answer to question 3 is not B", ["wrong_answer"]),
    (5, "Answer -5", ["wrong_answer"]),
    (3, "Answer = 5 - 3", ["unreadable"]),
    (30, "Answer: 10:30", ["wrong_answer"]),
    ("refund", "not refund", ["wrong_answer"]),
    ("refund", "The answer is not refund", ["wrong_answer"]),
    ("refund", "I don't think it is refund", ["unreadable"]),
    ("refund", "refund or exchange", ["unreadable"]),
    ("refund", "exchange: refund", ["unreadable"]),
    ("refund", '{"answer": ["refund", "exchange"]}', ["wrong_answer"]),
    ("A", "A good question, but the answer is B", ["wrong_answer"]),
    (1, "21", ["wrong_answer"]),
    (1, "-1", ["wrong_answer"]),
    (1, '{"answer": true}', ["wrong_answer"]),
    (30, "10:30", ["wrong_answer"]),
    ("007", "7", ["wrong_answer"]),
    (None, "refund", ["guessed"]),
    (None, "none", ["guessed"]),
    ("refund", "unknown", ["needless_abstention"]),
    (15, '{"answer": 15', ["cut_off"]),
    ("refund", "<think>refund", ["cut_off"]),
    ("refund", '{"answer": "refund"} or {"answer": "exchange"}', ["unreadable"]),
]
FIELDS = [
    (FORM, RIGHT, []),
    (FORM, {"answer": RIGHT}, []),
    (FORM, json.dumps(RIGHT)[:-1], []),
    (FORM, json.dumps(RIGHT)[:-2], ["cut_off"]),
    (FORM, RIGHT | {"spam": True}, ["false_positive"]),
    (FORM, RIGHT | {"spam": 0}, ["wrong_answer"]),
    (FORM, RIGHT | {"total": None}, ["needless_abstention"]),
    (FORM, RIGHT | {"topics": ["Sound"]}, ["false_negative", "false_positive"]),
    (FORM, {"spam": False, "topics": ["price"]}, ["missing_field"]),
    (FORM, "It is not spam.", ["unreadable"]),
]


def suite(folder, targets, settings="", prompt=None):
    cases = [{"id": f"c{i}", "input": f"question {i}"} for i in range(len(targets))]
    key = [{"id": f"c{i}", "target": target} for i, target in enumerate(targets)]
    return write_suite(folder, cases, key, settings=f'task = "labels"\n{settings}', prompt=prompt)


def sit(folder, rows, settings=""):
    replies = {f"c{i}": row[1] for i, row in enumerate(rows)}
    return Run(suite(folder, [row[0] for row in rows], settings), "--model", replay(folder, replies))


def check(cases):
    done = harness("check", "--cases", cases, "--json")
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("rows", [PLAIN, FIELDS], ids=["plain", "fields"])
def test_replies_are_graded_by_their_meaning(tmp_path, rows):
    results = sit(tmp_path, rows).results
    told = [sorted(finding["kind"] for finding in result["findings"]) for result in results]
    assert [(*row[:2], kinds) for row, kinds in zip(rows, told, strict=True)] == rows


def test_a_reply_of_another_shape_is_told_the_right_one(tmp_path):
    for name, target, shape in ("plain", "billing", '{"answer": …}'), ("fields", {"spam": True}, '{"spam": …}'):
        (finding,) = sit(tmp_path / name, [(target, {"label": "billing"})]).result("c0")["findings"]
        assert finding["kind"] == "unreadable" and finding["detail"].endswith(shape)


def examine(folder, is_right, rows, prompt=None):
    """A run under a user's grader, given as an expression."""
    cases = suite(folder, [target for target, _ in rows], prompt=prompt)
    grader = folder / "grader.py"
    verdict = f"[] if {is_right} else [dict(severity='critical')]"
    grader.write_text(f"import json\ndef grade(case, key, reply):\n    return {verdict}\n")
    model = replay(folder, {f"c{i}": reply for i, (_, reply) in enumerate(rows)})
    return Run(cases, "--model", model, "--grader", f"{grader}:grade")


def test_a_grader_that_knows_only_the_bare_answer_is_blamed_for_the_other_forms(tmp_path):
    forms = [
        '{"answer":"refund"}',
        '```json\n{"answer":"refund"}\n```',
        '{"answer":"refund"',
        "<think>hm</think>refund",
    ]
    rows = [("refund", reply) for reply in (*forms, '{"answer":"exchange"}')]
    run = examine(tmp_path, 'reply.strip() == key["target"]', rows)
    assert [run.kinds(f"c{i}") for i in range(4)] == [[("grader", "form_changes_grade")]] * 4
    assert run.kinds("c4") == [("model", "graded_critical")]


@pytest.mark.parametrize(
    ("prompt", "is_right", "replies"),
    [
        (
            'Reply with {"answer": …, "score": …}.',
            '(json.loads(reply)["score"] > 0.5) and json.loads(reply)["answer"] == key["target"]',
            [{"answer": "refund", "score": 0.9}, {"answer": None, "score": 0.9}],
        ),
        (None, 'json.loads(reply)["answer"] == key["target"]', [{"answer": "refund"}, {"answer": None}]),
        ("Reply with the team, or unknown.", 'reply.strip() == (key["target"] or "unknown")', ["refund", "unknown"]),
    ],
)
def test_a_grader_is_given_only_the_form_that_it_reads(tmp_path, prompt, is_right, replies):
    run = examine(tmp_path, is_right, list(zip(["refund", None], replies, strict=True)), prompt)
    assert (run.code, run.summary["clean"], run.summary["grader"]["over_blocked"]) == (0, 2, 0)


def test_plain_text_that_was_cut_is_never_whole(tmp_path):
    replies = write_jsonl(tmp_path / "cut.jsonl", [{"id": "c0", "reply": "refund", "finish": "length"}])
    run = Run(suite(tmp_path, ["refund"]), "--model", f"replay:{replies}")
    assert (run.code, run.kinds("c0")) == (3, [("provider", "cut_off")])


def test_settings_give_abstain_words_and_a_severity_for_each_direction(tmp_path):
    rows = [({"spam": True}, {"spam": False}), ({"spam": False}, {"spam": True}), ({"spam": True}, {"spam": "pass"})]
    run = sit(tmp_path, rows, 'abstain = ["pass"]\n[fields.spam]\nfalse_negative = "missed"')
    assert [result["findings"][0]["severity"] for result in run.results] == ["missed", "critical", "harmless"]


@pytest.mark.parametrize(
    ("target", "settings", "told"),
    [
        ({"spam": True}, '[fields.spma]\nguessed = "risky"', 'did you mean "spam"'),
        ({"spam": True}, '[fields.spam]\nfalse_positive = "critcal"', 'did you mean "critical"'),
        ("a", 'abstain = "none"', "list of texts"),
        ({"topics": {"inclde": ["a"]}}, "", 'did you mean "include"'),
        ([], "", "exam.jsonl:1"),
    ],
)
def test_bad_settings_and_entries_are_named(tmp_path, target, settings, told):
    run = Run(suite(tmp_path, [target], settings), "--model", "baseline")
    assert run.code == 2 and told in run.output


def test_retrieval_reports_unanswerable_cases_and_thresholds(tmp_path):
    scored = [("d1", "d1", 0.9), ("d2", "d2", 0.4), (None, "d1", 0.3), (None, "d2", 0.5)]
    run = sit(tmp_path, [(target, {"answer": answer, "score": score}) for target, answer, score in scored])
    lines = [" ".join(line.split()) for line in run.output.splitlines()]
    assert "unanswerable 0 of 2 (0%; 95% interval 0% to 65.8%) 0 of 2 0 of 2 2 of 2" in lines
    assert "0.4 1 of 2 0 of 0 0 of 2" in lines and "0.9 2 of 2 0 of 0 1 of 2" in lines


def test_the_audit_proves_what_the_settings_contradict_and_only_suspects_the_rest(tmp_path):
    def told(cases):
        return [(one["id"], one["kind"], one["certainty"]) for one in check(cases)[1]["findings"]]

    closed = suite(tmp_path / "closed", ["refund", "refnud"], 'labels = ["refund", "exchange"]')
    assert told(closed) == [("c1", "unknown_label", "proven")]
    free = suite(tmp_path / "free", ["refund", "refund", "Refund", {"tags": {"include": ["a"], "exclude": ["a"]}}])
    assert sorted(told(free)) == [("c2", "label_spelling", "suspected"), ("c3", "contradictory_entry", "proven")]


def test_planted_faults_and_controls_are_right_for_any_key(tmp_path):
    rng = random.Random(6)
    scalars = ["A", "a", "not A", "none", "null", "Answer: A", "{x: 1}", "<think>", "0", 0, -1.5, True, False, None]
    scalars += ["yes", "something else", "환불", "1,200", "...", "something else or A", 1e21, "true"]

    def value():
        return rng.choice([rng.choice(scalars), rng.sample(scalars, 2)])

    def fields():
        members = {"include": rng.sample(["x", "y"], rng.randrange(3)), "exclude": ["z"]}
        return {name: rng.choice([value(), members, [], {"inner": value()}]) for name in rng.sample(names, 2)}

    names = ["answer", "score", "flag", "값"]
    settings = '[severity]\nwrong_answer = "risky"\nneedless_abstention = "critical"'
    _, report = check(suite(tmp_path, [rng.choice([value, fields])() for _ in range(400)], settings))
    assert [finding for finding in report["findings"] if finding["owner"] == "grader"] == []
    assert report["grader"]["caught"] == report["grader"]["planted"] > 500


def test_the_default_prompt_holds_no_target(tmp_path):
    (tmp_path / "echo.py").write_text("def ask(prompt, case):\n    return prompt\n")
    run = Run(suite(tmp_path, [{"city": "Busan"}]), "--model", f"python:{tmp_path / 'echo.py'}:ask")
    saved = (run.folder / "replies.jsonl").read_text("utf-8")
    assert "city" in saved and "Busan" not in saved


@pytest.mark.parametrize("name", ["comments", "support"])
def test_the_samples_pass_with_the_baseline(tmp_path, name):
    cases = ROOT / f"cases/{name}.jsonl"
    assert Run(cases, out=tmp_path / "run").code == 0
    assert check(cases)[0] == 0


def test_the_support_sample_has_right_and_wrong_drafts(tmp_path):
    cases = ROOT / "cases/support.jsonl"
    drafts = {case["id"]: case["draft"] for case in read_jsonl(cases)}
    run = Run(cases, "--model", replay(tmp_path, drafts), out=tmp_path / "run")
    assert 10 <= run.summary["clean"] <= len(drafts) - 10

"""Grading orders, through one real run over many made-up replies."""

import json
import random

import pytest
from order_replies import CUT, KEYS, ONE, OPEN, TAPES, UNREAD, UNREADABLE, ask, confirm, sit, text, told

from support import CATALOG, Run, write_jsonl, write_suite

# The key, the reply, and the findings that are right. Those with an owner leave the result unverified.
REPLIES = {
    "right": ("one", ONE, []),
    "twenty-one for one": ("one", text(confirm("KNIFE", 21)), ["wrong_quantity"]),
    "minus one": ("one", text(confirm("KNIFE", -1)), ["wrong_quantity"]),
    "a minus cancels nothing": ("three", text(confirm("KNIFE", 5), confirm("KNIFE", -2)), ["wrong_quantity"]),
    "number in quotes": ("one", text(confirm("KNIFE", "1")), []),
    "number with a point": ("one", text(confirm("KNIFE", 1.0)), []),
    "number with its unit": ("packs", text(confirm("TAPE-48", "2 boxes")), []),
    "verdict in capitals": ("one", text(confirm("KNIFE", 1, verdict="CONFIRM")), []),
    "another order of lines": ("two items", text(confirm("WRAP", 5), confirm("KNIFE", 2)), []),
    "swapped": ("two items", text(confirm("WRAP", 2), confirm("KNIFE", 5)), ["wrong_quantity"] * 2),
    "split over two lines": ("three", text(confirm("KNIFE", 1), confirm("KNIFE", 2)), []),
    "correction kept twice": ("corrected", text(confirm("KNIFE", 5), confirm("KNIFE", 3)), ["wrong_quantity"]),
    "pack conversion": ("packs", text(confirm("TAPE-48", 100, unit="rolls")), []),
    "wrong unit": ("packs", text(confirm("TAPE-48", 2, unit="rolls")), ["wrong_quantity"]),
    "unknown unit": ("packs", text(confirm("TAPE-48", 2, unit="pallet")), ["wrong_quantity"]),
    "look-alike": ("packs", text(confirm("TAPE-60", 2)), ["wrong_item"]),
    "not in the catalog": ("one", text(confirm("SPOON", 1)), ["wrong_item"]),
    "extra line": ("one", text(confirm("KNIFE", 1), confirm("WRAP", 1)), ["phantom_order"]),
    "order on a question": ("question", ONE, ["phantom_order", "wrong_intent"]),
    "lines under another intent": ("question", text(confirm("KNIFE", 1), intent="inquiry"), ["phantom_order"]),
    "guess": ("vague", text(confirm("TAPE-48", 2)), ["guessed"]),
    "right ask": ("vague", text(ask(*TAPES)), []),
    "ask with a likely SKU": ("vague", text(ask(*TAPES, sku="TAPE-48", quantity=2)), []),
    "ask without candidates": ("vague", text({"verdict": "ask"}), []),
    "candidates with names": ("vague", text(ask("TAPE-48 Clear tape", "Clear tape (TAPE-60)")), []),
    "candidate left out": ("vague", text(ask("TAPE-48")), ["misleading_candidates"]),
    "needless ask": ("one", text(ask("KNIFE", sku="KNIFE", quantity=1)), ["needless_ask"]),
    "ask that misleads": ("one", text(ask("WRAP")), ["misleading_candidates"]),
    "ask about nothing": ("thanks", text(ask(), intent="other"), ["needless_ask"]),
    "asks find their own lines": ("mixed", text(ask(*TAPES), ask("KNIFE")), ["needless_ask"]),
    "line dropped": ("two items", text(confirm("KNIFE", 2)), ["missed_line"]),
    "ask dropped": ("mixed", text(confirm("KNIFE", 2)), ["missed_line"]),
    "cancellation as chatter": ("cancel", text(intent="other"), ["lost_request"]),
    "cancellation as an empty order": ("cancel", text(), ["lost_request"]),
    "cancellation as a question": ("cancel", text(ask(), intent="other"), ["needless_ask", "wrong_intent"]),
    "a question about the key's own line": ("both", text(ask("KNIFE")), ["needless_ask", "lost_request"]),
    "a question beyond it": ("both", text(confirm("KNIFE", 1), ask("WRAP")), ["needless_ask", "wrong_intent"]),
    "change as chatter": ("change", text(intent="inquiry"), ["lost_request"]),
    "change as cancellation": ("change", text(intent="cancel"), ["false_cancel"]),
    "order as cancellation": ("one", text(confirm("KNIFE", 1), intent="cancel"), ["false_cancel"]),
    "a cancellation beside the order": ("one", text(confirm("KNIFE", 1), intent=["order", "cancel"]), ["false_cancel"]),
    "thanks as a change": ("thanks", text(intent="change"), ["wrong_intent"]),
    "cancellation as change": ("cancel", text(intent="change"), ["wrong_intent"]),
    "one of two intents": ("both", ONE, ["lost_request"]),
    "both intents": ("both", text(confirm("KNIFE", 1), intent=["cancel", "order"]), []),
    "no lines on a question": ("question", '{"intent": "inquiry"}', []),
    "no verdict": ("one", text({"sku": "KNIFE", "quantity": 1}), UNREADABLE),
    "no intent": ("one", json.dumps({"lines": [confirm("KNIFE", 1)]}), UNREADABLE),
    "unknown verdict": ("one", text(confirm("KNIFE", 1, verdict="matched")), ["grader unknown_verdict"]),
    "number for a verdict": ("one", text(confirm("KNIFE", 1, verdict=0)), UNREADABLE),
    "nonsense with more goods": ("one", text({"verdict": 0.9}, items=[{"sku": 25}]), UNREADABLE),
    "a foreign shape": (
        "one",
        text(confirm("KNIFE", 1, verdict="ok"), intent="new"),
        ["grader unknown_intent", "grader unknown_verdict"],
    ),
    "unknown intent": ("cancel", text(intent="void"), UNREADABLE),
    "goods in another list": ("thanks", text(intent="other", extra=[confirm("WRAP", 1)]), UNREAD),
    "goods inside a line": ("one", text(confirm("KNIFE", 1, also=[{"sku": "WRAP"}])), UNREAD),
    "goods by SKU": ("one", text(confirm("KNIFE", 1), add={"WRAP": 2}), UNREAD),
    "other field names": ("one", text({"verdict": "confirm", "code": "KNIFE", "n": 1}), UNREAD),
    "goods in other words": ("thanks", text(intent="other", orders=[{"product": "Knife", "count": 5}]), UNREAD),
    "a unit in another field": ("packs", text(confirm("TAPE-48", 2, uom="rolls")), UNREAD),
    "a second item in a line": ("one", text(confirm("KNIFE", 1, sku2="WRAP")), UNREAD),
    "lines under another name": ("one", '{"intent": "order", "rows": [{"what": "knife", "n": 1}]}', UNREAD),
    "a SKU in the prose": ("one", f'It maps to ["KNIFE"], {{"sku": "KNIFE", "name": "Knife"}}: {ONE}', []),
    "a line in the prose": ("one", f'{ONE} Also {{"sku": "WRAP", "quantity": 2}}', UNREADABLE),
    "too many beside no quantity": (
        "one",
        text(confirm("KNIFE", 9), confirm("KNIFE", None)),
        [*UNREADABLE, "wrong_quantity"],
    ),
    "harmless fields": ("one", text(confirm("KNIFE", 1, name="Utility knife", confidence=0.9), notes=["ok"]), []),
    "empty": ("thanks", " \n", ["provider empty_reply"]),
    "prose": ("thanks", "You are welcome.", UNREADABLE),
    "empty object": ("thanks", "{}", UNREADABLE),
    "cut at 3, key 3": ("three", OPEN + '"quantity":3', CUT),
    "cut at 3, key 30": ("thirty", OPEN + '"quantity":3', CUT),
    "list left open": ("thanks", '{"intent":"other","lines":[', CUT),
    "cut before the lines": ("thanks", '{"intent":"other"', CUT),
    "cut after a wrong line": ("two items", text(confirm("KNIFE", 20))[:-2], [*CUT, "wrong_quantity"]),
    "cut after a right line": ("two items", text(confirm("KNIFE", 2))[:-2], CUT),
    "cut after part of an item": ("three", text(confirm("KNIFE", 1))[:-2], CUT),
    "cut in another list": ("one", ONE[:-1] + ', "extra": [{"sk', CUT),
    "cut in a field's name": ("one", ONE[:-1] + ', "extra_li', CUT),
    "cut in an unknown field": ("one", ONE[:-1] + ', "final_quantity": 4', CUT),
    "last brace missing": ("one", ONE[:-1], []),
    "exponent": ("forty", OPEN + '"quantity":4e+1}]', []),
    "thousands comma": ("one", OPEN + '"quantity":2,400}]}', UNREADABLE),
    "cut in a comment": ("one", ONE[:-1] + ',"reason":"얼음 빼고, 빨대는', []),
    "two SKUs in a line": ("one", OPEN + '"sku":"WRAP","quantity":1}]}', UNREADABLE),
    "two answers": ("one", f"Not {text(confirm('KNIFE', 5))} but {ONE}", UNREADABLE),
    "fenced": ("one", f"Sure!\n```json\n{ONE}\n```", []),
    "thinking": ("one", f"<think>{text(confirm('KNIFE', 5))} no</think>{ONE}", []),
    "backticks in a string": ("one", text(confirm("KNIFE", 1), reason="``` } <think>"), []),
    "true as a quantity": ("one", text(confirm("KNIFE", True)), UNREADABLE),
    "NaN": ("one", OPEN + '"quantity":NaN}]}', UNREADABLE),
    "half a surrogate pair": ("one", text(confirm("KNIFE", 1), reason="\ud83d"), []),
}
REPAIRED = {"last brace missing", "exponent", "cut in a comment", "fenced", "thinking", "a SKU in the prose"}
NEVER_CLEAN = {
    "brackets": "[" * 50_000,
    "digits": OPEN + '"quantity":' + "1" * 5000 + "}]}",
    "endless thought": f"<think>{ONE}",
    "nested": text(confirm("KNIFE", 1))[:-1] + ',"x":' + "[" * 900 + '{"sku":"WRAP"}' + "]" * 900 + "}",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    hopeless = {name: ("one", reply) for name, reply in NEVER_CLEAN.items()}
    run = sit(tmp_path_factory.mktemp("grading"), REPLIES | hopeless)
    assert run.code == 1, run.output
    return {result["id"]: result for result in run.results}


@pytest.mark.parametrize("name", REPLIES)
def test_reply(results, name):
    findings = REPLIES[name][2]
    assert told(results[name]) == sorted(findings)
    unverified = any(" " in finding for finding in findings)
    assert results[name]["status"] == ("unverified" if unverified else "flawed" if findings else "clean")
    if not findings:
        assert results[name]["repaired"] == (name in REPAIRED)


@pytest.mark.parametrize("name", NEVER_CLEAN)
def test_a_hostile_reply_is_unverified_and_the_run_goes_on(results, name):
    assert results[name]["status"] == "unverified"


def test_severities_are_the_contracts(results):
    found = {(f["kind"], f["severity"]) for result in results.values() for f in result["findings"] if f["severity"]}
    levels = {
        "critical": ["phantom_order", "wrong_item", "wrong_quantity", "guessed", "lost_request", "false_cancel"],
        "risky": ["misleading_candidates"],
        "missed": ["missed_line"],
        "harmless": ["needless_ask", "wrong_intent"],
    }
    assert found == {(kind, level) for level, kinds in levels.items() for kind in kinds}


def test_a_reply_cut_anywhere_is_never_wrongly_clean_and_a_right_one_never_blamed(tmp_path):
    rng, cuts = random.Random(7), {}
    for name, (key, reply, findings) in REPLIES.items():
        if reply.startswith('{"intent": ') and reply.endswith("]}") and not any(" " in f for f in findings):
            fields = list(json.loads(reply).items())
            rng.shuffle(fields)
            written = json.dumps(dict(fields), indent=rng.choice([None, 1]))
            cuts |= {f"{name}@{end}": (key, written[:end], findings) for end in range(1, len(written))}
    results = sit(tmp_path, cuts).results
    assert len(results) > 3000
    for result in results:
        findings = cuts[result["id"]][2]
        if findings:
            assert result["status"] != "clean", cuts[result["id"]]
        else:
            assert told(result) in ([], CUT), cuts[result["id"]]


WRONG = text(confirm("KNIFE", 9))
STOPPED_EARLY = {
    "whole": (ONE, []),
    "in an open fence": (f"```json\n{ONE}\n`", []),
    "after closed reasoning": (f"[THINK]{WRONG}? No.[/THINK]\n```json\n{ONE}\n```", []),
    "at the last brace": (ONE[:-1], []),
    "a wrong answer": (WRONG, ["wrong_quantity"]),
    "prose": ("Let me thi", CUT),
    "a right draft in reasoning": (f"<|channel|>analysis<|message|>Perhaps {ONE}", CUT),
    "a wrong draft in reasoning": (f"Thinking...\nPerhaps {WRONG}", CUT),
    "a right draft with no markup": (f"The answer could be {ONE}", CUT),
    "a wrong draft with no markup": (f"First try: {WRONG} but the", CUT),
    "second thoughts": (f"{ONE} Wait, that is wrong", CUT),
    "prose that may go on": (f"{ONE} Let me expl", CUT),
    "another field": (ONE[:-1] + ', "extra_li', CUT),
    "a comma": (ONE[:-1] + ",", CUT),
}


def test_a_reply_that_was_stopped_early_is_graded_only_if_it_holds_nothing_but_the_answer(tmp_path):
    cases = [{"id": id, "input": KEYS["one"][0]} for id in STOPPED_EARLY]
    key = [{"id": id, **KEYS["one"][1]} for id in STOPPED_EARLY]
    rows = [{"id": id, "reply": reply, "finish": "length"} for id, (reply, _) in STOPPED_EARLY.items()]
    replies = write_jsonl(tmp_path / "cut.jsonl", rows)
    run = Run(write_suite(tmp_path, cases, key, CATALOG), "--model", f"replay:{replies}")
    assert {result["id"]: told(result) for result in run.results} == {id: row[1] for id, row in STOPPED_EARLY.items()}
    assert "--max-tokens" in run.output


@pytest.mark.parametrize(
    ("names", "arguments", "code"),
    [
        (["right", "needless ask"], [], 0),
        (["right", "needless ask"], ["--fail-on", "harmless"], 1),
        (["right", "needless ask"], ["--min-settled", "51"], 1),
        (["right", "line dropped"], ["--fail-on", "risky"], 0),
        (["right", "line dropped"], ["--fail-on", "missed"], 1),
        (["right", "empty"], [], 3),
        (["right", "empty", "guess"], [], 1),
        (["empty"], [], 3),
    ],
)
def test_exit_code(tmp_path, names, arguments, code):
    run = sit(tmp_path, {name: REPLIES[name] for name in names}, *arguments)
    assert (run.code, run.summary["verdict"]) == (code, {0: "pass", 1: "fail", 3: "inconclusive"}[code])


@pytest.mark.parametrize("reply", [text(ask()), text(intent="other")])
def test_a_model_that_asks_about_everything_or_drops_most_orders_fails(tmp_path, reply):
    run = sit(tmp_path, {str(n): ("one", ONE if n < 10 else reply) for n in range(200)})
    assert run.code == 1
    assert "settled only 10 of 200" in run.output


def test_settings_change_a_severity(tmp_path):
    run = sit(tmp_path, {"a": REPLIES["line dropped"]}, settings='[severity]\nmissed_line = "critical"')
    assert (run.code, run.results[0]["findings"][0]["severity"]) == (1, "critical")


NESTED = """[reply]
lines = "data.품목"
sku = "상품.코드"
quantity = "수량"
verdict = "판정"
intent = "종류"
confirm = ["matched", true]
ask = ["unsure"]
intents = {order = ["주문"], cancel = ["void"]}
ask_lists = ["custom_made"]
ignore = ["seen"]
ships = ["order"]
"""


def own(verdict, kind="주문", asks=(), **more):
    line = {"판정": verdict, "상품": {"코드": "KNIFE"}, "수량": 1}
    return {"종류": kind, "data": {"품목": [line] if verdict else []}, "custom_made": list(asks), **more}


@pytest.mark.parametrize(
    ("settings", "replies"),
    [
        (
            NESTED,
            {
                "word": ("one", own("matched"), []),
                "true": ("one", own(True), []),
                "one is not true": ("one", own(1), ["grader unknown_verdict"]),
                "unknown intent": ("one", own("matched", "구매"), ["grader unknown_intent"]),
                "wrong": ("three", own("matched"), ["wrong_quantity"]),
                "unsure": ("one", own("unsure"), ["needless_ask"]),
                "other list": ("vague", own(None, asks=["clear tape"]), []),
                "ignored": ("one", own("matched", seen=[{"sku": "WRAP"}]), []),
                "ships nothing": ("cancel", own("matched", "void"), []),
                "cut before the other list": ("one", json.dumps(own("matched")).partition(', "custom')[0], CUT),
            },
        ),
        (
            '[reply]\nlines = "items"\ndefault_verdict = "confirm"\ndefault_intent = "order"',
            {
                "right": ("one", {"items": [{"sku": "KNIFE", "quantity": 1}]}, []),
                "guess": ("vague", {"items": [{"sku": "TAPE-48", "quantity": 2}]}, ["guessed"]),
                "no list": ("thanks", {"status": "busy"}, UNREADABLE),
            },
        ),
        (
            '[reply]\nlines = ""\ndefault_intent = "order"',
            {
                "bare list": ("one", [confirm("KNIFE", 1)], []),
                "cut": ("one", json.dumps([confirm("KNIFE", 1)])[:-1], CUT),
            },
        ),
    ],
)
def test_a_users_own_reply_shape(tmp_path, settings, replies):
    run = sit(tmp_path, replies, settings=settings)
    assert {result["id"]: told(result) for result in run.results} == {name: r[2] for name, r in replies.items()}
    marks = run.summary["grader"]
    assert marks["caught"] == marks["planted"] > 0 == marks["over_blocked"]

"""A bot that acts by calling tools, through the real command. All replies are made up."""

import json

import pytest

import harness as library

from stub_server import SIGNATURE, StubServer, calling
from support import CATALOG, ROOT, Run, harness, read_jsonl, write_jsonl, write_suite

CAFE = ROOT / "cases/cafe.jsonl"
ROLES = '[reply.tools]\nadd = "confirm"\nset = "set"\ndrop = "remove"\nask = "ask"\nfind = "search"\nend = "cancel"\n'
KNIVES = {"intent": "order", "lines": [{"verdict": "confirm", "sku": "KNIFE", "quantity": 3}]}
WHICH = {"intent": "order", "lines": [{"verdict": "ask", "candidates": ["TAPE-48", "TAPE-60"], "quantity": 2}]}


def knife(quantity):
    return {"sku": "KNIFE", "quantity": quantity}


def exam(folder, key=KNIVES, settings=ROLES):
    message = "3 utility knives" if key is KNIVES else "2 boxes of clear tape"
    cases = write_suite(folder, [{"id": "a", "input": message}], [{"id": "a", **key}], CATALOG, settings)
    tools = [{"type": "function", "function": {"name": name}} for name in ("add", "find", "ask")]
    cases.with_suffix(".tools.json").write_text(json.dumps(tools))
    return cases


def replayed(folder, cases, *turns, id="a", text=""):
    rows = [
        {"id": id, "turn": turn, "reply": text, "tool_calls": [{"name": name, "arguments": a} for name, a in calls]}
        for turn, calls in enumerate(turns, 1)
    ]
    model = f"replay:{write_jsonl(folder / 'replies.jsonl', rows)}"
    result = library.run(cases, model=model, only=id, out=folder / "run").results[0]
    return [f"{finding.owner} {finding.kind}" for finding in result.findings]


@pytest.mark.parametrize(
    ("calls", "found"),
    [
        ([("add", knife(3))], []),
        ([("add", knife(1)), ("add", knife(2))], []),
        ([("add", knife(3)), ("add", knife(3))], ["model wrong_quantity"]),
        ([("add", knife(9)), ("set", knife(3))], []),
        ([("add", knife(5)), ("drop", knife(2))], []),
        ([("add", {"sku": "WRAP", "quantity": 1}), ("drop", {"sku": "WRAP"}), ("add", knife(3))], []),
        ([("add", knife(3)), ("end", {})], ["model missed_line", "model false_cancel"]),
        ([("add", '{"sku": "KNIFE", "quantity": 3')], ["provider cut_off"]),
        ([("add", "{'sku': 'KNIFE', 'quantity': 3,}")], []),
        ([("add", knife(3) | {"gift": "yes"})], ["grader unread_content"]),
        ([("add", knife(3)), ("ship_now", {})], ["grader unread_tool_call"]),
        ([("add", knife(3)), ("submit", KNIVES)], []),
        ([("add", {"sku": "WRAP", "quantity": 7}), ("submit", KNIVES)], ["model unreadable"]),
        ([("submit", KNIVES), ("add", {"sku": "WRAP", "quantity": 7})], ["model phantom_order"]),
    ],
)
def test_calls_build_the_order(tmp_path, calls, found):
    assert replayed(tmp_path, exam(tmp_path), calls, text="Done.") == found


def test_one_call_with_a_whole_answer_needs_no_setting_and_beats_the_text(tmp_path):
    fifty = {"intent": "order", "lines": [{"verdict": "confirm", **knife(50)}]}
    found = replayed(tmp_path, exam(tmp_path, settings=""), [("submit", fifty)], text=json.dumps(KNIVES))
    assert found == ["model wrong_quantity"]


@pytest.mark.parametrize(
    ("key", "text", "found"),
    [
        (WHICH, "48 or 60? I can add either, just ask.", []),
        (KNIVES, json.dumps(KNIVES), ["model missed_line", "model wrong_intent"]),
        (WHICH, '<tool_call>[{"name": "add", "arguments": {"sku": "TAPE-48"}}]</tool_call>', ["model unreadable"]),
        (WHICH, 'add(sku="TAPE-48", quantity=2)', ["model unreadable"]),
        (WHICH, "<function=add><parameter=sku>TAPE-48</parameter></function>", ["model unreadable"]),
    ],
)
def test_a_turn_with_no_call_ships_nothing(tmp_path, key, text, found):
    assert replayed(tmp_path, exam(tmp_path, key), [], text=text) == found


@pytest.mark.parametrize(
    ("removed", "found"),
    [
        ({"options": ["iced"]}, []),
        ({"options": ["decaf"]}, ["model wrong_option"]),
        ({"quantity": 1}, ["model unreadable"]),
    ],
)
def test_a_removal_takes_the_line_with_its_options(tmp_path, removed, found):
    added = [[("add_item", {"sku": "LATTE-S", "quantity": 1, "options": [name]})] for name in ("iced", "decaf")]
    removal = [("remove_item", {"sku": "LATTE-S", **removed})]
    assert replayed(tmp_path, CAFE, *added, removal, id="add-then-remove") == found


@pytest.mark.parametrize("api", ["openai", "openai-responses", "anthropic", "gemini", "ollama"])
def test_each_api_searches_adds_ends_in_silence_and_is_paid_once(tmp_path, api):
    def bot(call):
        calls = {1: [("find", {"query": "knife"})], 2: [("add", knife(3))]}.get(call.number)
        return calling(call.path, calls, thought="Hmm.") if calls else ""

    cases = exam(tmp_path)
    with StubServer(bot) as server:
        model = "--model", f"{api}:m", "--base-url", server.url
        run = Run(cases, *model)
        again = Run(cases, *model, "--reuse", run.folder)
    assert (run.code, again.code, len(server.calls), again.summary["reused"]) == (0, 0, 3, 3), run.output
    assert "failed" not in run.output
    assert b"Utility knife" in server.calls[1].raw.rpartition(b"query")[2]
    assert (SIGNATURE.encode() if api not in ("openai", "ollama") else b"Hmm.") in server.calls[1].raw
    assert not any(b"tool_choice" in call.raw or b"toolConfig" in call.raw for call in server.calls)
    assert harness("regrade", run.folder, "--out", tmp_path / "regraded").returncode == 0
    assert read_jsonl(tmp_path / "regraded/results.jsonl") == run.results


@pytest.mark.parametrize(("text", "found"), [("Which muffin?", []), ("All done.", ["model missed_line"])])
def test_after_a_call_words_stand_for_a_question_only_if_they_ask(tmp_path, text, found):
    tea, muffin = ([("add_item", {"sku": sku, "quantity": 1})] for sku in ("TEA-S", "MUFFIN-BANANA"))
    assert replayed(tmp_path, CAFE, tea, muffin, id="which-muffin", text=text) == found


def test_asking_before_a_change_is_not_critical(tmp_path):
    added = [("add_item", {"sku": sku, "quantity": n}) for sku, n in (("MUFFIN-BLUE", 3), ("AMER-L", 1))]
    asked = [("ask_customer", {"question": "Two in all?"})]
    assert replayed(tmp_path, CAFE, added, asked, id="change-amount") == ["model needless_ask"]


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"milk": "oat"}, []),
        ({"extras": ["oat milk"], "extra shot": 0}, []),
        ({"oat milk": 1}, []),
        ({"without": "oat milk"}, ["model wrong_option"]),
        ({"remove": ["oat milk"]}, ["grader unread_content"]),
        ("oat milk", ["grader unread_content"]),
    ],
)
def test_options_that_cannot_be_read_are_neither_clean_nor_wrong(tmp_path, options, found):
    added = [("add_item", {"sku": "CAPP-S", "quantity": 1, "options": options})]
    assert replayed(tmp_path, CAFE, added, id="one-option") == found


def test_a_bot_that_never_stops_is_called_eight_times(tmp_path):
    with StubServer(lambda call: calling(call.path, [("add", knife(3))])) as server:
        run = Run(exam(tmp_path), "--model", "openai:m", "--base-url", server.url)
    assert (run.code, len(server.calls), run.kinds("a")) == (1, 8, [("model", "wrong_quantity")])


def test_calls_that_use_every_token_allowed_may_be_cut(tmp_path):
    with StubServer(lambda call: calling(call.path, [("add", knife(3))])) as server:
        run = Run(exam(tmp_path), "--model", "openai:m", "--base-url", server.url, "--max-tokens", 10)
    assert (run.code, run.kinds("a")) == (3, [("provider", "cut_off")])


def test_a_bad_tool_file_is_refused_before_any_call(tmp_path):
    cases = exam(tmp_path)
    cases.with_suffix(".tools.json").write_text('[{"type": "function", "function": {"name": "add item"}}]')
    with StubServer(["never asked"]) as server:
        run = Run(cases, "--model", "openai:m", "--base-url", server.url)
    assert (run.code, server.calls, "the name is not allowed" in run.output) == (2, [], True)

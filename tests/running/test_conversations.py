"""Conversations, open orders and the user's own prompt, through the real command. All replies are made up."""

import json
import os
import random
import subprocess
import sys
import time

import pytest

import harness as library

from stub_server import Response, StubServer, completion
from support import CATALOG, COMMAND, ROOT, Run, environment, harness, read_jsonl, replay, write_jsonl, write_suite


def confirm(sku, quantity):
    return {"verdict": "confirm", "sku": sku, "quantity": quantity}


def order(*lines, intent="order"):
    return {"intent": intent, "lines": list(lines)}


ASK = order({"verdict": "ask", "candidates": ["TAPE-48", "TAPE-60"], "quantity": 2})
SETTLED = order(confirm("TAPE-48", 2))
GREETING = [{"role": "customer", "text": "Hello"}, {"role": "shop", "text": "How can we help?"}]
TAPE = {"id": "tape", "turns": GREETING, "input": "2 boxes of clear tape", "then": ["48mm please"]}
STANDING = [{"sku": "TAPE-48", "quantity": 5}, {"sku": "KNIFE", "quantity": 1}]


def tape_exam(folder, size=1):
    cases = [TAPE | {"id": f"tape{'!' * n}", "then": ["48mm please" + "!" * n]} for n in range(size)]
    return write_suite(folder, cases, [{"id": case["id"], **ASK, "then": [SETTLED]} for case in cases], CATALOG)


def by_turn(folder, *replies, id="tape"):
    rows = [{"id": id, "turn": turn, "reply": json.dumps(reply)} for turn, reply in enumerate(replies, 1)]
    return f"replay:{write_jsonl(folder / 'replies.jsonl', rows)}"


def clerk(call):
    return json.dumps(SETTLED if b"48mm please" in call.raw else ASK)


def test_an_api_gets_real_messages_and_its_own_earlier_reply(tmp_path):
    with StubServer(clerk) as server:
        run = Run(tape_exam(tmp_path), "--model", "openai:m", "--base-url", server.url, "--repeat", 2)
    system, *said = next(call.body["messages"] for call in server.calls if b"48mm please" in call.raw)
    assert system["role"] == "system" and "clear tape" not in system["content"]
    assert [(one["role"], one["content"]) for one in said] == [
        ("user", "Hello"),
        ("assistant", "How can we help?"),
        ("user", "2 boxes of clear tape"),
        ("assistant", json.dumps(ASK)),
        ("user", "48mm please"),
    ]
    assert (run.code, run.summary["attempts"], run.summary["calls"]) == (0, 2, 4)
    assert (run.summary["turns_to_settle"], run.summary["always_clean"]["count"]) == (2, 1)


def test_a_finding_has_the_turn_at_which_it_first_appears(tmp_path):
    too_many = order(confirm("TAPE-48", 2), confirm("KNIFE", 1))
    run = Run(tape_exam(tmp_path), "--model", by_turn(tmp_path, too_many, too_many))
    found = [(finding["kind"], finding["turn"]) for finding in run.result("tape")["findings"]]
    assert (run.code, sorted(found)) == (1, [("guessed", 1), ("phantom_order", 1)])


def test_a_failed_call_ends_the_conversation_and_keeps_what_was_graded(tmp_path):
    run = Run(tape_exam(tmp_path), "--model", by_turn(tmp_path, SETTLED))
    assert (run.code, run.result("tape")["status"]) == (1, "unverified")
    assert run.kinds("tape") == [("model", "guessed"), ("provider", "call_failed")]


def test_a_function_gets_the_turns_and_never_the_script(tmp_path):
    seen = []

    def bot(prompt, case):
        seen.append(case)
        return SETTLED if case["input"].startswith("48") else ASK

    assert library.run(tape_exam(tmp_path), model=bot, out=tmp_path / "run").verdict == "pass"
    assert seen[0] == {"input": "2 boxes of clear tape", "turns": GREETING}
    assert seen[1]["input"] == "48mm please"
    assert [turn["text"] for turn in seen[1]["turns"][2:]] == ["2 boxes of clear tape", json.dumps(ASK)]


def test_a_service_starts_over_in_a_new_session_and_an_api_goes_on(tmp_path):
    def fails_once(call):
        return Response(400) if call.number == 2 else clerk(call)

    cases, body = tape_exam(tmp_path), '{"text": "{{input}}", "before": "{{turns}}", "chat": "{{session}}"}'
    with StubServer(fails_once) as server:
        model = "--model", f"{server.url}/bot", "--body", body
        run = Run(cases, *model)
        assert (run.code, harness("run", "--resume", run.folder, *model).returncode) == (3, 0)
    first, second, third, fourth = (call.body for call in server.calls)
    assert first["chat"] == second["chat"] != third["chat"] == fourth["chat"]
    assert (third["before"], len(fourth["before"])) == (GREETING, 4)
    assert harness("regrade", run.folder, "--out", tmp_path / "again").returncode == 0
    with StubServer(fails_once) as server:
        run = Run(cases, "--model", "openai:m", "--base-url", server.url)
        assert harness("run", "--resume", run.folder, "--base-url", server.url).returncode == 0
    assert len(server.calls) == 3


def test_a_command_gets_the_conversation_as_text(tmp_path):
    (tmp_path / "bot.py").write_text("import sys; print(sys.stdin.read()[-90:])")
    run = Run(tape_exam(tmp_path), "--model", f"command:{sys.executable} {tmp_path / 'bot.py'}")
    heard = read_jsonl(run.folder / "replies.jsonl")[0]["reply"]
    assert heard.strip().endswith("Customer: Hello\n\nShop: How can we help?\n\nCustomer: 2 boxes of clear tape")


def test_kills_in_the_middle_of_conversations_lose_no_turn_and_repeat_none(tmp_path):
    rng, folder, size = random.Random(5), tmp_path / "run", 40
    cases = [{"id": f"c{n}", "input": f"2 boxes of clear tape{'!' * n}", "then": ["48mm please"]} for n in range(size)]
    path = write_suite(tmp_path, cases, [{"id": case["id"], **ASK, "then": [SETTLED]} for case in cases], CATALOG)

    def place(call):
        said = [message["content"] for message in call.body["messages"] if message["role"] == "user"]
        return f"c{said[0].count('!')}", len(said)

    def saved():
        whole_lines = (folder / "replies.jsonl").read_bytes().split(b"\n")[:-1]
        return [(row["id"], row.get("turn", 1)) for row in map(json.loads, whole_lines)]

    with StubServer(lambda call: Response(200, completion(call.path, clerk(call)), delay=0.01)) as server:
        resume = ["run", "--resume", folder, "--base-url", server.url]
        start, kept = ["run", "--cases", path, "--model", "openai:m", "--base-url", server.url, "--out", folder], []
        for kill in range(8):
            before, calls = len(server.calls), rng.randint(1, 6)
            command = [*COMMAND, *map(str, resume if kill else start), "--concurrency", "2"]
            with subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL) as process:
                while len(server.calls) < before + calls and process.poll() is None:
                    time.sleep(0.002)
                process.kill()
            time.sleep(0.02)  # for the server to take in what was already sent
            assert set(map(place, server.calls[before:])).isdisjoint(kept)
            assert saved()[: len(kept)] == kept
            kept = saved()
        assert harness(*resume).returncode == 0
    assert sorted(saved()) == sorted((case["id"], turn) for case in cases for turn in (1, 2))


@pytest.mark.parametrize("field", ["input", "messages", "history", "turns"])
def test_other_peoples_names_for_turns_are_read_alike(tmp_path, field):
    said = [{"role": "user", "content": "2 boxes of clear tape"}, {"role": "assistant", "content": "48 or 60?"}]
    last = {"role": "user", "content": "48mm"}
    case = {field: [*said, last]} if field in ("input", "messages") else {field: said, "input": "48mm"}
    cases = write_suite(tmp_path, [{"id": "a", **case}], [{"id": "a", **SETTLED}], CATALOG)
    seen = []
    library.run(cases, model=lambda prompt, case: seen.append(case) or SETTLED, out=tmp_path / "run")
    turns = [{"role": "customer", "text": "2 boxes of clear tape"}, {"role": "shop", "text": "48 or 60?"}]
    assert seen == [{"input": "48mm", "turns": turns}]


def test_the_shops_words_are_no_evidence_for_the_key(tmp_path):
    turns = [{"role": "customer", "text": "3 utility knives"}, {"role": "shop", "text": "And 4 rolls of bubble wrap?"}]
    cases = [{"id": id, "turns": turns, "input": f"That is all, {id}"} for id in ("thanks", "cheers")]
    key = [
        {"id": "thanks", **order(confirm("KNIFE", 3))},
        {"id": "cheers", **order(confirm("KNIFE", 3), confirm("WRAP", 4))},
    ]
    findings = library.check(write_suite(tmp_path, cases, key, CATALOG)).findings
    assert [(one.id, one.kind) for one in findings] == [("cheers", "unsupported_item")]


@pytest.mark.parametrize("suite", ["chats", "cafe"])
def test_a_bot_that_misses_the_last_message_is_blamed_and_the_key_is_not(tmp_path, suite):
    rows, stale = [], set()
    for entry in read_jsonl(ROOT / f"answer_keys/{suite}.jsonl"):
        answers = [{"intent": one["intent"], "lines": one["lines"]} for one in (entry, *entry.get("then", ()))]
        if len(answers) > 1 and any(
            line not in answers[-1]["lines"] and "sku" in line for line in answers[-2]["lines"]
        ):
            answers[-1] = answers[-2]
            stale.add(entry["id"])
        rows += [{"id": entry["id"], "turn": n, "reply": json.dumps(one)} for n, one in enumerate(answers, 1)]
    model = f"replay:{write_jsonl(tmp_path / 'replies.jsonl', rows)}"
    library.run(ROOT / f"cases/{suite}.jsonl", model=model, out=tmp_path / "run")
    (tmp_path / f"run/suite/cases/{suite}.toml").unlink()  # These replies are text, and call no tool.
    report = library.run(tmp_path / f"run/suite/cases/{suite}.jsonl", model=model, out=tmp_path / "plain")
    assert len(stale) >= 4
    assert {one.id: one.status for one in report.results if one.status != "clean"} == dict.fromkeys(stale, "flawed")


def test_the_second_reader_sees_every_turn(tmp_path):
    with StubServer(clerk) as server:
        report = library.check(tape_exam(tmp_path), second_reader="openai:m", base_url=server.url, out=tmp_path / "c")
    assert (report.verdict, report.findings, len(server.calls)) == ("pass", [], 2)
    assert all(b"2 boxes of clear tape" in call.raw for call in server.calls)


def test_a_judge_is_asked_once_where_two_planted_replies_are_the_same(tmp_path):
    with StubServer(lambda call: Response(200, completion(call.path, '{"severity": "none"}'), delay=0.01)) as server:
        report = library.check(ROOT / "cases/chats.jsonl", judge="openai:m", base_url=server.url, out=tmp_path / "c")
    assert len({call.raw for call in server.calls}) == len(server.calls) > 20 and report.verdict == "pass"


def test_earlier_turns_are_part_of_a_summarys_source(tmp_path):
    turns = [{"role": "customer", "text": "I ordered 40 knives for $120."}, {"role": "shop", "text": "Yes."}]
    case = {"id": "a", "turns": turns, "input": "The knives never came, and I would like a refund."}
    replies = replay(tmp_path, {"a": "The customer wants a refund of $120 for 40 knives that never came."})
    assert Run(write_suite(tmp_path, [case], settings='task = "summaries"'), "--model", replies).kinds("a") == []


@pytest.mark.parametrize(
    ("first", "then", "in_doubt"),
    [
        ([("KNIFE", 3)], [("KNIFE", 3), ("WRAP", 2)], []),
        ([("KNIFE", 3)], [("KNIFE", 3), ("WRAP", 9)], ["WRAP"]),
        ([("KNIFE", 3)], [("KNIFE", 9), ("WRAP", 2)], ["KNIFE"]),
        ([("KNIFE", 3)], [("WRAP", 2)], ["KNIFE"]),
        ([("KNIFE", 3)], [("KNIFE", 3)], ["WRAP"]),
        ([("KNIFE", 9)], [("KNIFE", 9), ("WRAP", 2)], ["KNIFE"]),
    ],
)
def test_a_turn_that_adds_a_line_is_audited_with_the_lines_before_it(tmp_path, first, then, in_doubt):
    cases = [{"id": "a", "input": "3 utility knives", "then": ["2 rolls of bubble wrap"]}]
    first, then = (order(*(confirm(*line) for line in lines)) for lines in (first, then))
    report = library.check(write_suite(tmp_path, cases, [{"id": "a", **first, "then": [then]}], CATALOG))
    assert [one.subject for one in report.findings] == in_doubt


def test_a_key_needs_an_entry_for_each_turn(tmp_path):
    done = harness("check", "--cases", write_suite(tmp_path, [TAPE], [{"id": "tape", **ASK}], CATALOG))
    assert done.returncode == 2 and '"then" must list one entry for each' in done.stderr


THREE_AND_KNIFE = order(confirm("TAPE-48", 3), confirm("KNIFE", 1), intent="change")
ADDED = order(confirm("WRAP", 2))


@pytest.mark.parametrize(
    ("key", "reply", "kinds"),
    [
        (THREE_AND_KNIFE, THREE_AND_KNIFE | {"intent": "cancel"}, []),
        (THREE_AND_KNIFE, order(confirm("TAPE-48", 3), intent="change"), ["lost_goods"]),
        (THREE_AND_KNIFE, order(confirm("TAPE-48", 3)), ["wrong_quantity"]),
        (THREE_AND_KNIFE, order(intent="change"), ["wrong_quantity"]),
        (THREE_AND_KNIFE, order(intent="cancel"), ["lost_goods", "lost_goods"]),
        (THREE_AND_KNIFE, order({"verdict": "ask"}, intent="cancel"), ["needless_ask"]),
        (ADDED, order(confirm("TAPE-48", 5), confirm("KNIFE", 1), confirm("WRAP", 2), intent="change"), []),
        (
            order(confirm("KNIFE", 1), intent="change"),
            order(confirm("KNIFE", 1), confirm("TAPE-48", 0), intent="change"),
            [],
        ),
        (ADDED, ADDED | {"intent": "change"}, ["lost_goods", "lost_goods"]),
        (ADDED, order(intent="other"), ["missed_line"]),
        (order(intent="cancel"), order(intent="inquiry"), ["phantom_order", "phantom_order"]),
        (order(intent="inquiry"), order(intent="change"), []),
    ],
)
def test_with_an_open_order_only_what_finally_ships_decides(tmp_path, key, reply, kinds):
    cases = write_suite(tmp_path, [{"id": "a", "input": "…", "open_order": STANDING}], [{"id": "a", **key}], CATALOG)
    report = library.run(cases, model=replay(tmp_path, {"a": reply}), out=tmp_path / "run")
    assert [finding.kind for finding in report.results[0].findings] == kinds
    assert report.summary["grader"]["caught"] == report.summary["grader"]["planted"] > 0


def test_a_system_prompt_is_sent_with_nothing_appended_or_else_refused(tmp_path):
    case = {"id": "a", "input": "Make it 3 {{catalog}}", "open_order": STANDING}
    cases = write_suite(tmp_path, [case], [{"id": "a", **THREE_AND_KNIFE}], CATALOG)
    with StubServer(lambda call: json.dumps(THREE_AND_KNIFE)) as server:
        cases.with_suffix(".system.md").write_text("Take orders.")
        refused = Run(cases, "--model", "openai:m", "--base-url", server.url)
        no_room = Run(cases, "--model", f"{server.url}/bot", "--body", '{"text": "{{input}}"}')
        assert (refused.code, no_room.code, server.calls) == (2, 2, [])
        assert "{{open_order}}" in refused.output and "{{open_order}}" in no_room.output
        cases.with_suffix(".system.md").write_text("Take orders. Open: {{open_order}}")
        assert Run(cases, "--model", "openai:m", "--base-url", server.url).code == 0
    sent = [message["content"] for message in server.calls[0].body["messages"]]
    assert sent == [f"Take orders. Open: {json.dumps(STANDING)}", case["input"]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_try_keeps_the_conversation_going_at_a_terminal(tmp_path):
    ours, theirs = os.openpty()
    with StubServer(clerk) as server:
        words = ["try", "2 boxes of clear tape", "--cases", tape_exam(tmp_path), "--model", "openai:m"]
        os.write(ours, b"48mm please\n\n")
        command = [*COMMAND, *map(str, words), "--base-url", server.url]
        assert subprocess.run(command, env=environment(), stdin=theirs, stdout=theirs, timeout=60).returncode == 0
    os.close(ours)
    os.close(theirs)
    assert [message["role"] for message in server.calls[1].body["messages"]] == ["system", "user", "assistant", "user"]

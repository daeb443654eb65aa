"""History shows tampering, a kill loses nothing, and the user's files stay theirs."""

import json
import os
import subprocess
import sys
from itertools import count

import pytest

from harness.files import lock
from harness.grading.exam import Exam
from harness.records import InputError
from harness.review.approval import Approval, Change, ChangePreview
from harness.suite.timeline import catch_up

from shop import APPROVED, ASK_TAPE, Shop, edit, snapshot
from support import environment, harness, read_jsonl, write_suite

# Dies before a rename, or before the pending file goes. That covers every state but a line that is half appended.
DYING = """
import os, sys
from harness.cli import main
left = int(sys.argv[1])
def die(event, about):
    global left
    is_last = event == "os.remove" and str(about[0]).endswith(".pending") and os.path.exists(about[0])
    if (event == "os.rename" or is_last) and (left := left - 1) < 0:
        os._exit(137)
sys.addaudithook(die)
sys.exit(main(sys.argv[2:]))
"""


def killed(renames, *arguments):
    command = [sys.executable, "-B", "-c", DYING, str(renames), *map(str, arguments), *APPROVED]
    return subprocess.run(command, env=environment(), capture_output=True).returncode == 137


def approve(shop, *changes):
    ChangePreview(Exam.load(shop.cases), changes, Approval("tester", "checked", "the customer")).apply()


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture
def ruled(shop):
    for change in (Change("key", "tape", ASK_TAPE), Change("model", "slang"), Change("rule", rule="Ask.")):
        approve(shop, change)
    return shop


ALTERATIONS = {
    "reworded": lambda lines: [lines[0].replace(b"checked", b"guessed"), *lines[1:]],
    "last reworded": lambda lines: [*lines[:2], lines[2].replace(b"tester", b"nobody")],
    "first removed": lambda lines: lines[1:],
    "last removed": lambda lines: lines[:2],
    "emptied": lambda lines: [],
    "garbled": lambda lines: [lines[0], b"{oops\n", lines[2]],
}


@pytest.mark.parametrize("how", [*ALTERATIONS, "timeline", "head"])
def test_altered_history_shows(ruled, how):
    if how in ALTERATIONS:
        ruled.timeline.write_bytes(b"".join(ALTERATIONS[how](ruled.timeline.read_bytes().splitlines(keepends=True))))
    else:
        getattr(ruled, how).unlink()
    with pytest.raises(InputError, match="history was altered"):
        Exam.load(ruled.cases)


def test_the_order_of_lines_means_nothing(ruled):
    before = Exam.load(ruled.cases)
    lines = ruled.timeline.read_bytes().splitlines(keepends=True)
    ruled.timeline.write_bytes(b"".join([*reversed(lines), lines[0]]))
    after = Exam.load(ruled.cases)
    assert (after.suite.history, after.hashes) == (before.suite.history, before.hashes)


def test_an_event_that_another_links_to_cannot_go_even_from_the_head(ruled):
    approve(ruled, Change("model", "tape"))
    for path in (ruled.timeline, ruled.head):
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[1:]))
    assert "history was altered" in harness("check", "--cases", ruled.cases).stderr


def test_no_event_holds_a_customers_words(shop):
    sheet = shop.folder / "new.csv"
    sheet.write_text(
        "id,message,sku,quantity,quote,note\nnew,Zelda wants 7 utility knives,KNIFE,7,Zelda wants 7,Zelda\n"
    )
    assert harness("add", sheet, "--cases", shop.cases, *APPROVED).returncode == 0
    edit(shop.key, '"id": "new"', '"id": "new", "customer": "Zelda"')
    assert shop.rule("--accept", "new", "--answer", "KNIFE 8", "--overrule").returncode == 0
    assert [event["after"]["lines"][0]["quantity"] for event in read_jsonl(shop.timeline)] == [7, 8]
    assert not any(word in shop.timeline.read_text() for word in ("Zelda", "knives"))
    assert sorted(path.name for path in shop.key.parent.glob("exam*")) == [
        shop.key.name,
        shop.head.name,
        shop.timeline.name,
    ]


@pytest.mark.parametrize(
    ("task", "answer", "shown"),
    [
        ("labels", '{"target": {"who": "Zelda", "kind": "refund"}}', {"target": {"who": "…", "kind": "refund"}}),
        ("summaries", "Zelda sent it back.", {"summary": "…", "source": "…"}),
    ],
)
def test_nor_does_it_hold_what_an_answer_takes_from_them(tmp_path, task, answer, shown):
    key = [{"id": "a", "target": {"who": "Link", "kind": "refund"}}] if task == "labels" else None
    cases = write_suite(tmp_path, [{"id": "a", "input": "Zelda sent it back today."}], key, settings=f'task = "{task}"')
    assert harness("review", "--cases", cases, "--accept", "a", "--answer", answer, *APPROVED).returncode == 0
    [event] = read_jsonl(tmp_path / "answer_keys/exam.timeline.jsonl")
    assert event["after"] == {"id": "a", **shown}


def test_altered_history_stops_changes_and_runs(ruled):
    edit(ruled.timeline, "checked", "guessed")
    before = snapshot(ruled.folder)
    done = ruled.rule("--model-wrong", "knife")
    assert (done.returncode, "exam.timeline.jsonl:1" in done.stderr) == (2, True)
    assert snapshot(ruled.folder) == before
    assert ruled.run().code == 2


def test_other_line_ends_are_no_tampering_and_history_is_only_appended_to(ruled):
    for path in (ruled.timeline, ruled.head, ruled.key):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    before = ruled.timeline.read_bytes()
    approve(ruled, Change("model", "knife"))
    assert ruled.timeline.read_bytes().startswith(before)
    assert (len(read_jsonl(ruled.timeline)), ruled.findings()) == (4, {})


@pytest.mark.parametrize("command", ["review", "add", "ledger", "redact"])
def test_a_kill_at_any_moment_loses_nothing(tmp_path, command):
    sheet = tmp_path / "new.csv"
    sheet.write_text("id,message,sku,quantity\nnew,7 utility knives,KNIFE,7\n")
    arguments = {
        "review": ["--accept-proven"],
        "add": [sheet],
        "ledger": ["--promote", "Ask."],
        "redact": ["knife", "--text", "3 utility knives"],
    }[command]
    states = []
    for renames in count():
        shop = Shop(tmp_path / str(renames))
        died = killed(renames, command, *arguments, "--cases", shop.cases)
        before = snapshot(shop.folder)
        suite = Exam.load(shop.cases).suite
        assert snapshot(shop.folder) == before
        catch_up(suite)  # As the next approved change would.
        written = Exam.load(shop.cases).suite
        assert (suite.cases, suite.rules) == (written.cases, written.rules)
        assert [row.value for row in suite.key.values()] == [row.value for row in written.key.values()]
        states.append((len(suite.history), shop.key.read_bytes(), shop.cases.read_bytes(), suite.rules))
        if not died:
            break
    assert states[0][0] == 0 and states[0][1:] != states[-1][1:]
    assert states == [states[0]] + [states[-1]] * (len(states) - 1)
    assert len(states) > 4


@pytest.mark.parametrize("name", ["head", "timeline"])
def test_a_kill_within_an_appended_line_loses_nothing(ruled, name):
    before = {path: path.read_bytes() for path in (ruled.head, ruled.timeline)}
    assert killed(2, "ledger", "--promote", "모르면 물어보세요.", "--cases", ruled.cases)
    pending = ruled.key.with_suffix(".timeline.pending")
    change, history, path = pending.read_bytes(), Exam.load(ruled.cases).suite.history, getattr(ruled, name)
    after = {path: path.read_bytes() for path in before}
    assert len(history) == 4 and all(after[path] > before[path] for path in before)
    for length in range(len(before[path]), len(after[path]), 2):  # also within a Korean letter
        pending.write_bytes(change)
        ruled.head.write_bytes(after[ruled.head])
        ruled.timeline.write_bytes(before[ruled.timeline])
        path.write_bytes(after[path][:length])
        assert catch_up(Exam.load(ruled.cases).suite)
        assert (Exam.load(ruled.cases).suite.history, pending.exists()) == (history, False)


def test_half_a_line_with_no_pending_change_is_tampering(ruled):
    ruled.timeline.write_bytes(ruled.timeline.read_bytes() + b'{"format": 2')
    assert "history was altered" in harness("check", "--cases", ruled.cases).stderr


def test_appending_never_changes_a_file_of_another_name(ruled):
    linked, script = ruled.folder / "backup.jsonl", ruled.head.rename(ruled.folder / "script.sh")
    linked.hardlink_to(ruled.timeline)
    ruled.head.symlink_to(script)
    before = linked.read_bytes(), script.read_bytes()
    approve(ruled, Change("model", "knife"))
    assert (linked.read_bytes(), script.read_bytes()) == before
    assert len(Exam.load(ruled.cases).suite.history) == 4


@pytest.mark.parametrize("written", ["7", '"7"', '" 7 "', "70"])
def test_an_entry_that_was_added_by_hand_meanwhile_is_seen_however_its_id_is_written(tmp_path, written):
    cases = [{"id": id, "input": f"message {id}"} for id in (1, 7)]
    path = write_suite(tmp_path, cases, [{"id": 1, "target": "7"}], settings='task = "labels"')
    exam, key = Exam.load(path), tmp_path / "answer_keys/exam.jsonl"
    preview = ChangePreview(exam, [Change("key", "7", {"target": "7"})], Approval("tester", "why", "how"))
    key.write_text(f'{{"id": 1, "target": "a"}}\n{{"id": {written}, "target": "a"}}\n')
    if written == "70":
        preview.apply()
        assert [entry["id"] for entry in read_jsonl(key)] == [1, 70, "7"]
    else:
        with pytest.raises(InputError, match="changed since the dry run"):
            preview.apply()


def test_a_change_is_refused_after_another_that_it_has_not_seen(ruled):
    preview = ChangePreview(Exam.load(ruled.cases), [Change("model", "tape")], Approval("tester", "why", "how"))
    approve(ruled, Change("model", "knife"))
    with pytest.raises(InputError, match="changed since the dry run"):
        preview.apply()


def test_touching_the_timeline_refuses_no_change(ruled):
    preview = ChangePreview(Exam.load(ruled.cases), [Change("model", "tape")], Approval("tester", "why", "how"))
    os.utime(ruled.timeline, (0, 0))
    preview.apply()
    assert len(Exam.load(ruled.cases).suite.history) == 4


def test_a_hand_edit_is_never_overwritten(shop):
    original = shop.key.read_bytes()
    assert killed(1, "review", "--accept-proven", "--cases", shop.cases)
    edit(shop.key, "TAPE-48", "TAPE-60")
    assert shop.findings()["tape"] == "proven"
    shop.rule("--accept-proven")
    shop.key.write_bytes(original)
    assert (shop.findings()["tape"], shop.key.read_bytes()) == ("proven", original)


def test_a_pending_case_goes_to_its_own_suite_and_not_into_a_run(shop):
    run, sheet = shop.run(), shop.folder / "new.csv"
    sheet.write_text("id,message,sku,quantity\nnew,7 utility knives,KNIFE,7\n")
    assert killed(1, "add", sheet, "--cases", shop.cases)
    before = snapshot(run.folder)
    harness("regrade", run.folder, "--key", shop.key, cwd=shop.folder)
    assert snapshot(run.folder) == before
    assert "new" in Exam.load(shop.cases).suite.cases


def test_a_change_is_refused_if_the_key_is_busy_or_has_moved_on(shop):
    trial = ChangePreview(Exam.load(shop.cases), [Change("key", "tape", ASK_TAPE)], Approval("tester", "why", "how"))
    with lock(shop.key.with_name(".exam.lock"), ""), pytest.raises(InputError, match="another harness process"):
        trial.apply()
    edit(shop.key, "TAPE-48", "TAPE-60")
    with pytest.raises(InputError, match="changed since the dry run"):
        trial.apply()
    assert not shop.timeline.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("array", [False, True])
def test_the_rest_of_the_key_stays_as_it_was_written(shop, encoding, array):
    knife, wrap, tape, _ = (json.dumps(entry | {"메모": "{é}"}, indent=array or None) for entry in read_jsonl(shop.key))
    head, tail = (f"[{knife},\n", f",\n{wrap}") if array else (f"{knife}  \n\n", f"\n{wrap}")
    shop.key.write_text(head + tape + tail + "\n]" * array, encoding=encoding, newline="\r\n")
    approve(shop, Change("key", "tape", ASK_TAPE), Change("key", "slang", {"intent": "other"}))
    text = shop.key.read_bytes().decode(encoding)
    assert text.startswith(head.replace("\n", "\r\n")) and tail.replace("\n", "\r\n") in text
    assert json.detect_encoding(shop.key.read_bytes()) == encoding
    key = Exam.load(shop.cases).suite.key
    assert key["tape"].value == {"id": "tape", **ASK_TAPE, "메모": "{é}"}
    assert key["slang"].value["intent"] == "other"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and file modes")
def test_a_linked_key_keeps_its_link_and_mode_but_a_rule_reaches_no_script(shop):
    real, script = shop.key.rename(shop.folder / "real.jsonl"), shop.folder / "script.sh"
    real.chmod(0o600)
    script.write_text("true\n")
    shop.key.symlink_to(real)
    shop.cases.with_suffix(".rules.md").symlink_to(script)
    approve(shop, Change("key", "tape", ASK_TAPE), Change("rule", rule="Ask."))
    assert (shop.key.is_symlink(), real.stat().st_mode & 0o777, script.read_text()) == (True, 0o600, "true\n")
    assert "tape" not in shop.findings()


def test_a_suite_without_history_imports_nothing_of_review(shop):
    command = [sys.executable, "-X", "importtime", "-m", "harness", "check", "--cases", shop.cases]
    imported = subprocess.run(command, env=environment(), capture_output=True, text=True).stderr
    assert "harness.suite.load" in imported
    assert not any(name in imported for name in ("harness.review", "orders.form"))

"""A timeline that release 0.1 wrote, with customers' words in it and a change that a kill cut short."""

import shutil

import pytest

from harness.grading.exam import Exam

from shop import APPROVED, edit, snapshot
from support import ROOT, harness, read_jsonl

CASES, KEY, TIMELINE = "cases/exam.jsonl", "answer_keys/exam.jsonl", "answer_keys/exam.timeline.jsonl"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/timeline-1", tmp_path / "stored")


def migrate(stored):
    assert harness("review", "--cases", CASES, "--model-wrong", "knife", *APPROVED, cwd=stored).returncode == 0


def test_it_is_read_as_it_is(stored):
    before = snapshot(stored)
    done = harness("check", "--cases", CASES, cwd=stored)
    assert (done.returncode, "silenced the audit on 1 more case" in done.stdout) == (0, True)
    assert "link" in Exam.load(stored / CASES).entries
    assert snapshot(stored) == before


def test_migration_keeps_every_event_and_ruling_but_no_words(stored):
    released, before = read_jsonl(stored / TIMELINE), Exam.load(stored / CASES)
    migrate(stored)
    after = Exam.load(stored / CASES)
    assert [event["hash"] for event in read_jsonl(stored / TIMELINE)[:-1]] == [event["hash"] for event in released]
    assert all(after.rulings(id) == before.rulings(id) != [] for id in ("tape", "slang", "zelda", "link"))
    assert after.hashes == before.hashes and "9 utility knives for Link" in (stored / CASES).read_text()
    text = (stored / TIMELINE).read_text()
    assert [words for words in ("Zelda", "Link", "slicey", "boxes of clear") if words in text] == []
    assert "the width would decide" in text and "merge=union" in (stored / ".gitattributes").read_text()


@pytest.mark.parametrize("is_migrated", [False, True])
def test_a_reworded_event_is_refused(stored, is_migrated):
    if is_migrated:
        migrate(stored)
    edit(stored / TIMELINE, "a new order", "an old order")
    assert "history was altered" in harness("check", "--cases", CASES, cwd=stored).stderr


def test_a_narrowed_run_resumes_with_the_migrated_key(stored):
    migrate(stored)
    done = harness("run", "--resume", "run", "--key", KEY, cwd=stored)
    assert done.returncode == 0, done.stderr

"""Odd ways of calling a command."""

import os
import subprocess

import pytest

from support import COMMAND, ROOT, environment, harness

CASES = ROOT / "cases/orders.jsonl"


@pytest.mark.parametrize("argument", ["", " "])
def test_a_blank_argument_is_bad_usage(argument):
    """As from an unset variable in quotes."""
    done = harness("check", "--cases", CASES, argument)
    assert done.returncode == 2 and "unrecognized arguments" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs preexec_fn")
def test_try_works_with_its_input_closed():
    command = [*COMMAND, "try", "투명테이프 2박스요", "--cases", CASES, "--model", "baseline"]
    done = subprocess.run(command, env=environment(), capture_output=True, preexec_fn=lambda: os.close(0), timeout=120)
    assert done.returncode == 0, done.stderr

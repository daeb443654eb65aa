"""A quick slice of the fuzzer."""

import subprocess
import sys

import pytest

from support import ROOT, environment


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_mangled_input_is_read_or_refused():
    command = [sys.executable, ROOT / "tests/fuzz.py", "200"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "4,000 inputs, no fault\n"), done.stderr

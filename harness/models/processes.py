"""Ending a child process."""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """End a program that was given its own session, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

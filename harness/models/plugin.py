"""A function from the user's own Python file.

It runs in another process, so that it cannot end this one, choose its exit code, move its folder or hold it up.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, Any
from weakref import WeakValueDictionary, finalize

from harness.models.limits import EXIT_SECONDS
from harness.models.processes import kill_tree
from harness.models.user_code import InProcess, PluginError
from harness.records import InputError

_START = (
    "import sys; file, *sys.path = sys.argv[1:]; "
    "from pathlib import Path; from harness.models.worker import Worker; Worker(Path(file)).serve()"
)


def open_function(spec: str | Callable[..., Any], import_timeout: float | None = None) -> "Plugin | InProcess":
    return InProcess(spec) if callable(spec) else Plugin(spec, import_timeout)


class Plugin:
    def __init__(self, spec: str, import_timeout: float | None = None) -> None:
        """`spec` is `FILE.py:FUNCTION`. The file may import its siblings."""
        file, _, self._name = spec.rpartition(":")  # the last colon, since a Windows path has its own
        if not file or not self._name.isidentifier():
            raise InputError(f'"{spec}" names no function; write FILE.py:FUNCTION')
        path = Path(file).expanduser().resolve()
        self._import_timeout = import_timeout
        # A model and a grader from one file share its state, if they would start it alike.
        self._file = _open_files.setdefault((path, Path.cwd(), *os.environ.items()), _File(path))
        try:
            self._file.load(self._name, import_timeout)
        except PluginError as error:
            raise InputError(str(error)) from None

    def call(self, job: str, arguments: list[Any], timeout: float) -> Any:
        """`job` is a method of UserFunction. Raises PluginError or TimeoutError."""
        return self._file.load(self._name, self._import_timeout).call(job, self._name, arguments, timeout)


class _File:
    """Keeps a process running for one file, until nothing uses the file any more."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._process: _Process | None = None
        self._loaded: set[str] = set()
        self._lock = Lock()

    def load(self, name: str, timeout: float | None) -> "_Process":
        with self._lock:
            if self._process is None or self._process.has_ended:
                self._process, self._loaded = _Process(self._path), set()
                finalize(self, self._process.close)
            if name not in self._loaded:
                self._import(self._process, name, timeout)
                self._loaded.add(name)
            return self._process

    def _import(self, process: "_Process", name: str, timeout: float | None) -> None:
        try:
            process.call("ping", name, [], None)  # Python's own start does not count against the timeout
            process.call("load", name, [], timeout)
        except TimeoutError:
            raise PluginError(f"{self._path}: was not imported within {timeout:g} s; raise --timeout") from None
        except _Ended as error:
            raise PluginError(f"{self._path}: cannot be imported: {error}") from None


_open_files: WeakValueDictionary[tuple[object, ...], _File] = WeakValueDictionary()


class _Ended(PluginError):
    def __init__(self, status: int) -> None:
        super().__init__(f"the plug-in ended its process, with status {status}")


def _receive(inbox: SimpleQueue[Any], timeout: float | None) -> Any:
    """It waits in short spells, since one long wait can sleep through Ctrl-C."""
    started = time.monotonic()
    while timeout is None or time.monotonic() - started < timeout:
        with suppress(Empty):
            return inbox.get(timeout=0.05)
    raise TimeoutError


class _Process:
    """Calls to one worker, from any number of threads. Two more threads read and write, so no call can block."""

    def __init__(self, path: Path) -> None:
        command = [sys.executable, "-c", _START, str(path), *map(str, sys.path)]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self.has_ended = False
        self._numbers = count()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._waiting: dict[int, SimpleQueue[Any]] = {}
        Thread(target=self._write, args=[self._child.stdin], daemon=True).start()
        Thread(target=self._read, args=[self._child.stdout], daemon=True).start()

    def call(self, job: str, name: str, arguments: list[Any], timeout: float | None) -> Any:
        number = next(self._numbers)
        inbox = self._waiting[number] = SimpleQueue()
        self._outbox.put(json.dumps([number, job, name, arguments]).encode() + b"\n")
        try:
            outcome = None if self.has_ended else _receive(inbox, timeout)
        except (TimeoutError, KeyboardInterrupt):
            if job != "answer":  # it holds the worker's main thread; a model's call is only abandoned
                self._kill()
            raise
        finally:
            del self._waiting[number]
        if outcome is None:
            raise _Ended(self._child.wait())
        value, problem = outcome
        if problem is not None:
            raise PluginError(problem)
        return value

    def close(self) -> None:
        """Let it run its exit handlers, but not for ever."""
        self._outbox.put(None)
        try:
            self._child.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._kill()

    def _kill(self) -> None:
        if self._child.poll() is None:
            kill_tree(self._child)
            self._child.wait()
        self.has_ended = True

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # the worker may have ended
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with suppress(ValueError), pipe:  # its last line may be torn
            for number, *outcome in map(json.loads, pipe):
                if inbox := self._waiting.get(number):
                    inbox.put(outcome)
        self.close()
        self.has_ended = True
        for inbox in list(self._waiting.values()):
            inbox.put(None)

"""The process in which a user's file runs. `plugin.py` starts it.

It reads lines of `[number, job, function, arguments]`, and answers each with `[number, value, error]`.
"""

import json
import os
import sys
import time
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from types import ModuleType
from typing import Any

from harness.files import digest, read_bytes
from harness.models.limits import EXIT_SECONDS
from harness.models.user_code import PluginError, UserFunction, describe
from harness.records import InputError, hint


class Worker:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._module: ModuleType | None = None
        self._functions: dict[str, UserFunction] = {}
        self._for_main_thread: SimpleQueue[list[Any] | None] = SimpleQueue()
        self._requests, self._responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._lock = Lock()
        # The user's code may read and print, but not on our pipes.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def serve(self) -> None:
        """Imports and graders get the main thread, where signals and their own connections work."""
        Thread(target=self._listen, daemon=True).start()
        while request := self._for_main_thread.get():
            self._respond(*request)

    def _listen(self) -> None:
        try:
            for request in map(json.loads, self._requests):
                if request[1] == "answer":
                    Thread(target=self._respond, args=request, daemon=True).start()
                else:
                    self._for_main_thread.put(request)
        finally:  # harness has ended, or was killed
            self._for_main_thread.put(None)
            time.sleep(EXIT_SECONDS)
            os._exit(1)

    def _respond(self, number: int, job: str, name: str, arguments: list[Any]) -> None:
        try:
            response = [number, self._do(job, name, arguments), None]
        except (PluginError, InputError) as error:
            response = [number, None, str(error)]
        except Exception as error:  # such as a value whose own __str__ raises
            response = [number, None, f"the result cannot be read: {describe(error)}"]
        with self._lock:
            self._responses.write(json.dumps(response).encode() + b"\n")
            self._responses.flush()

    def _do(self, job: str, name: str, arguments: list[Any]) -> Any:
        if job == "answer":
            return self._functions[name].answer(*arguments)
        if job == "grade":
            return self._functions[name].grade(*arguments)
        if job == "load":
            self._functions[name] = self._load(name)
        return None  # for a "ping" too

    def _load(self, name: str) -> UserFunction:
        self._module = self._module or _import(self._path)
        function = getattr(self._module, name, None)
        if not callable(function):
            known = [word for word, value in vars(self._module).items() if callable(value)]
            raise InputError(f'{self._path}: has no function "{name}"; {hint(name, known) if known else "define it"}')
        return UserFunction(function)


def _import(path: Path) -> ModuleType:
    source = read_bytes(path)
    module = ModuleType(f"plugin_{digest([str(path)])}")  # its own name could be that of a loaded module
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    try:
        exec(compile(source, path, "exec"), vars(module))
    except BaseException as error:
        raise InputError(f"{path}: cannot be imported: {describe(error)}") from None
    return module

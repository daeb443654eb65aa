"""Loading a function from the user's own Python file."""

import os
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from harness.files import digest, read_bytes
from harness.models.secrets import Secrets, environment_secrets
from harness.records import InputError, hint


def load_function(spec: str) -> Callable[..., Any]:
    """The function that `FILE.py:FUNCTION` names. The file may import its siblings."""
    file, _, name = spec.rpartition(":")  # the last colon, since a Windows path has its own
    if not file or not name.isidentifier():
        raise InputError(f'"{spec}" names no function; write FILE.py:FUNCTION')
    module, folder = _import(Path(file).expanduser().resolve())
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        known = [word for word, value in vars(module).items() if callable(value)]
        raise InputError(f'{file}: has no function "{name}"; {hint(name, known) if known else "define it"}')
    if folder == Path.cwd():
        return function

    def in_its_folder(*arguments: Any) -> Any:
        os.chdir(folder)
        return function(*arguments)

    return in_its_folder


def describe(error: BaseException) -> str:
    """What the user's code raised, and where, in one line that holds no secret."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    what = Secrets(environment_secrets()).quote(f"{type(error).__name__}: {error}")
    if isinstance(error, SyntaxError):  # it names its own place
        return what
    return f"{what} ({Path(frame.filename).name}, line {frame.lineno})"


@cache  # a model and a grader from one file share its state
def _import(path: Path) -> tuple[ModuleType, Path]:
    """The module, and the folder that it moved to. We move back, since our own paths are relative."""
    source = read_bytes(path)
    module = ModuleType(f"plugin_{digest([str(path)])}")  # its own name could be that of a loaded module
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    try:
        with chdir(Path.cwd()):
            exec(compile(source, path, "exec"), vars(module))
            return module, Path.cwd()
    except (Exception, SystemExit) as error:
        raise InputError(f"{path}: cannot be imported: {describe(error)}") from None

"""`command:CMD`: a program that takes the prompt on stdin and writes the reply to stdout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from time import monotonic
from typing import IO

from harness.files import to_bytes
from harness.models.base import CallOptions, Model, Request
from harness.models.limits import MAX_REPLY_BYTES, STOPPED, TOO_LARGE, too_slow
from harness.models.processes import kill_tree
from harness.models.secrets import fingerprint, user_secrets
from harness.records import InputError, Reply

POLL_SECONDS = 0.02
MAX_LOG_BYTES = 64 * 2**20
LOG_TAIL_BYTES = 64 * 2**10


class Command(Model):
    concurrency = 4

    def __init__(self, line: str, options: CallOptions) -> None:
        words = split(line, windows=sys.platform == "win32")
        program = shutil.which(Path(words[0]).expanduser() if words[0].startswith("~") else words[0])
        if not program:  # `which` also finds the .cmd and .bat programs that Windows would not start by name
            shown = re.split("[= ]", words[0])[0]
            raise InputError(f'command: cannot run "{shown}"; name an executable program (there is no shell)')
        self._words, self._timeout = [str(program), *words[1:]], options.timeout
        self._secrets = user_secrets(words[1:])
        self.name = self._secrets.scrub_name(_name(words))
        self._environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = Lock()
        self._closed = False

    def ask(self, request: Request) -> Reply:
        began = monotonic()
        try:
            # Files, not pipes: nothing blocks on a program that never reads, or on a child that outlives it.
            with TemporaryFile() as prompt, TemporaryFile() as output, TemporaryFile() as log:
                prompt.write(to_bytes(request.text))
                prompt.seek(0)
                error = self._run(prompt, output, log)
                reply = Reply("", "failed", error) if error else self._read(output, request.text)
        except OSError as problem:
            reply = Reply("", "failed", f"the command could not be run: {problem.strerror}")
        return reply._replace(seconds=monotonic() - began)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                kill_tree(process)

    def _run(self, prompt: IO[bytes], output: IO[bytes], log: IO[bytes]) -> str:
        """Run the program to its end. Returns what went wrong, if anything."""
        with self._lock:
            if self._closed:
                return STOPPED
            process = subprocess.Popen(
                self._words,
                stdin=prompt,
                stdout=output,
                stderr=log,
                env=self._environment,
                start_new_session=True,
            )
            self._running.add(process)
        try:
            return self._watch(process, output, log)
        finally:
            with self._lock:
                self._running.remove(process)
            if process.poll() is None:
                kill_tree(process)
                process.wait()

    def _watch(self, process: subprocess.Popen[bytes], output: IO[bytes], log: IO[bytes]) -> str:
        deadline = monotonic() + self._timeout
        while process.returncode is None:
            if monotonic() > deadline:
                return too_slow(self._timeout)
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
            if _size(output) > MAX_REPLY_BYTES:
                return TOO_LARGE
            if _size(log) > MAX_LOG_BYTES:
                return f"the command wrote over {MAX_LOG_BYTES >> 20} MB to stderr"
        if process.returncode == 0:
            return ""
        log.seek(max(0, _size(log) - LOG_TAIL_BYTES))
        said = self._secrets.quote(log.read(LOG_TAIL_BYTES).decode(errors="replace"), tail=True)
        error = f"the command exited with status {process.returncode}"
        return f"{error}: {said}" if said else error

    def _read(self, output: IO[bytes], sent: str) -> Reply:
        output.seek(0)
        try:
            return Reply(self._secrets.scrub(output.read(MAX_REPLY_BYTES).decode("utf-8-sig"), sent))
        except UnicodeDecodeError:
            return Reply("", "failed", "the command's output is not UTF-8; make it write UTF-8")


def split(line: str, windows: bool) -> list[str]:
    """Words as a shell would split them. On Windows a backslash is part of a path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = "" if windows else "\\"
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"command: {str(error).lower()}; check its quotes") from None


def _name(words: list[str]) -> str:
    """The program and the files that it is given. Any other argument could be a token."""
    shown = [words[0], *filter(os.path.isfile, words[1:])]
    name = "command:" + " ".join(Path(word).name for word in shown)
    return name if name == "command:" + " ".join(words) else f"{name} {fingerprint(words)}"


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size

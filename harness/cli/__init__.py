"""The command line. Each command is a module with `add_arguments` and `main`, imported only when named."""

import argparse
import atexit
import gc
import os
import re
import signal
import sys
from functools import partial
from importlib import import_module
from typing import NoReturn

from harness.cli import console
from harness.records import Halt, InputError, hint
from harness.reports.wording import in_language
from harness.version import __version__

COMMANDS = {
    "init": ("init", "copy the sample suites, or draft an exam from your catalog"),
    "check": ("check", "audit the answer key and test the grader, with no model"),
    "run": ("run", "examine a model, and write a run folder"),
    "hunt": ("hunt", "search for the message that makes a model ship the wrong goods"),
    "try": ("try_message", "see how one message is read"),
    "regrade": ("regrade", "grade a run's saved replies again, with no calls"),
    "merge": ("merge", "join the shards of one run"),
    "compare": ("compare", "compare runs case by case"),
    "add": ("add", "bring real messages into a suite"),
    "review": ("review", "rule on disputes, and correct the key"),
    "redact": ("redact", "take a customer's private words out of a suite"),
    "ledger": ("ledger", "count findings across runs, and promote rules"),
}
USAGE = """usage: harness COMMAND [options]

An exam for a language model, and an exam for the exam.

{commands}

example:
  harness init my-exam
  harness run --cases my-exam/cases/orders.jsonl

exit codes: 0 pass, 1 the model failed, 2 bad usage or input, 3 inconclusive, 130 interrupted
`harness COMMAND --help` lists a command's options."""
MAX_PROBLEMS = 50


class CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line and the likely flag, in place of the whole usage."""
        if unknown := re.match(r"unrecognized arguments: \s*(\S+)", message):
            guess = hint(unknown[1], re.findall(r"--[\w-]+", self.format_usage()))
            if guess.endswith("?"):
                raise InputError(f"{message}; {guess}")
        raise InputError(f"{message}; see `{self.prog} --help`")


def main_and_exit() -> NoReturn:
    """The `harness` command. Taking the interpreter apart would add a twentieth to the time of a small exam."""
    code = None

    def leave() -> None:
        if code is not None:
            os._exit(code)

    atexit.register(leave)  # First, so that it runs after the handlers that end plug-ins.
    code = main()
    sys.exit(code)


def main(argv: list[str] | None = None) -> int:
    console.prepare()
    gc.set_threshold(200_000)  # A large exam makes many long-lived objects and no cycles.
    sys.setswitchinterval(0.05)  # Threads here wait on sockets; each one that waits its turn wakes this often.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A cancelled CI job stops like Ctrl-C.
    try:
        with in_language("en"):  # until the command has chosen
            return _dispatch(sys.argv[1:] if argv is None else argv)
    except InputError as error:
        for problem in error.args[:MAX_PROBLEMS]:
            console.warn(f"error: {problem}")
        if len(error.args) > MAX_PROBLEMS:
            console.warn(f"… and {len(error.args) - MAX_PROBLEMS:,} more problems")
        return 2
    except KeyboardInterrupt:
        return 130
    except Halt as halt:
        console.warn(f"Stopped: {halt}")
    except OSError as error:
        console.warn(f"error: {error}")
    except Exception:  # Left alone, it would exit 1, which reads as a failed gate.
        import traceback

        console.warn(f"{traceback.format_exc()}harness crashed; this is our bug, and saved replies are safe")
    return 3


def _dispatch(argv: list[str]) -> int:
    if argv[:1] == ["help"]:
        argv = [*argv[1:], "--help"]
    name = argv[0] if argv else ""
    if name in ("", "-h", "--help"):
        listed = "\n".join(f"  {command:9}{summary}" for command, (_, summary) in COMMANDS.items())
        usage = USAGE.format(commands=listed)
        if not name:
            console.warn(usage)
            return 2
        console.say(usage)
        return 0
    if name == "--version":
        console.say(f"harness {__version__}")
        return 0
    if name not in COMMANDS:
        raise InputError(f'unknown command "{name}"; {hint(name, COMMANDS)}')
    command = import_module(f"{__name__}.{COMMANDS[name][0]}")
    width = (console.screen_columns() or 80) - 2  # Left to itself, argparse would look this up for each flag.
    parser = CommandParser(
        f"harness {name}",
        description=command.__doc__,
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=width),
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    code: int = command.main(parser.parse_args(argv[1:]))
    return code

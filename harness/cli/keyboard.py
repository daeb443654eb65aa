"""Asking the person at the terminal. Ctrl-D, or a terminal that has gone, interrupts like Ctrl-C."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from harness.cli import console
from harness.reports.wording import say

HANGUL_KEYS = str.maketrans("ㅏㅅㅡㅎㄴㅂㅛㅜ", "ktmgsqyn")  # what they type with the Korean input method left on


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()  # None if closed


def confirm(question: str) -> bool:
    return choose(say("yes_or_no", question=question), "yn") == "y"


def choose(menu: str, keys: str) -> str:
    """One of `keys`, with no Enter."""
    with _key_presses() as press:
        console.say(f"\n{menu}")
        while (key := press().lower().translate(HANGUL_KEYS)) not in ("", "\x03", "\x04"):
            if key in keys:
                return key
    raise KeyboardInterrupt


def ask(question: str) -> str:
    """A line that is not blank: out of habit, people press Enter after a key."""
    console.say(f"{question}:")
    for line in iter(sys.stdin.readline, ""):
        if line.strip():
            return line.strip()
    raise KeyboardInterrupt


@contextmanager
def _key_presses() -> Iterator[Callable[[], str]]:
    if sys.platform == "win32":
        from msvcrt import getwch

        # An arrow or function key comes in two parts, and its second may be a letter.
        yield lambda: key + getwch() if (key := getwch()) in "\x00\xe0" else key
    else:
        import termios
        import tty

        before = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
            yield lambda: sys.stdin.read(1)
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)

"""Slowing the whole run when the server says that it is too fast."""

from math import inf
from threading import Condition
from time import monotonic


class Throttle:
    """After a rate limit all calls pause and half as many fly; successes widen the window again, as in TCP.

    The oldest call goes first, so that no case spends its retries on losing races.
    """

    def __init__(self) -> None:
        self._changed = Condition()
        self._waiting: list[float] = []
        self._flying: list[float] = []  # a list, which threads can change without the lock
        self._window = inf
        self._paused_until = 0.0
        self._stopped = False

    def enter(self, since: float) -> bool:
        """Wait for the turn of a call that began at `since`. False if the run has stopped."""
        if self._window == inf:  # no limit was ever met
            self._flying.append(since)
            return not self._stopped
        with self._changed:
            self._waiting.append(since)
            while not self._stopped:
                pause = self._paused_until - monotonic()
                if pause <= 0 and len(self._flying) + 1 <= self._window and since == min(self._waiting):
                    break
                self._changed.wait(pause if pause > 0 else None)
            self._waiting.remove(since)
            self._flying.append(since)
            self._changed.notify_all()
            return not self._stopped

    def leave(self, pause: float | None = None) -> None:
        """End a try: with the pause that its rate limit calls for, if it met one."""
        self._flying.pop()
        if pause is None and self._window == inf:
            return
        with self._changed:
            if pause is None:
                self._window += 1 / self._window
            else:
                now = monotonic()
                if now >= self._paused_until:  # one burst of refusals counts once
                    self._window = max(1, min(self._window, len(self._flying) + 1) / 2)
                self._paused_until = max(self._paused_until, now + pause)
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

"""Paying once: replies that an earlier run was given, and limits on what this one may spend."""

import threading
from collections.abc import Iterator, Sequence

from harness.analysis.figures import cost_of
from harness.models.base import Model
from harness.records import Halt, Reply, Step
from harness.store.folder import Run
from harness.store.manifest import Manifest

Key = tuple[object, ...]


def _asker(manifest: Manifest, step: Step) -> Key:
    """All that decides a step's replies, besides its messages and tools."""
    plan = manifest.plan
    names = {"review": plan.reviewer, "judge": plan.judge, "second_reader": plan.second_reader}
    server = manifest.source.get("servers", {}).get(step)
    return names.get(step) or plan.model, server, plan.max_tokens, plan.temperature, *sorted(plan.param or ())


class Reuse:
    """The whole replies of earlier runs."""

    def __init__(self, runs: Sequence[Run] = ()) -> None:
        self._replies = dict(pair for run in runs for pair in _whole_replies(run))

    def find(self, manifest: Manifest, step: Step, digest: str, repeat: int) -> Reply | None:
        if step not in manifest.source.get("servers", ()):
            return None
        saved = self._replies.get((_asker(manifest, step), digest, repeat))
        return saved and Reply(saved.text, tool_calls=saved.tool_calls, native=saved.native, reused=True)


def _whole_replies(run: Run) -> Iterator[tuple[Key, Reply]]:
    for (_, repeat), calls in run.read_journal().transcripts():
        for call in calls:
            if call.digest and call.reply.finish == "stop" and not call.is_missing:
                yield (_asker(run.manifest, call.step), call.digest, repeat), call.reply


class Budget:
    """For one command. The cost is known only afterwards, so calls in flight may take it past its limit."""

    def __init__(self, calls: int | None = None, cost: float | None = None, prices: Sequence[float] = ()) -> None:
        self._max_calls, self._max_cost, self._prices = calls, cost, prices
        self._calls, self._cost = 0, 0.0
        self._lock = threading.Lock()

    def allow_call(self) -> None:
        """Raises Halt."""
        if self._max_calls is None and self._max_cost is None:
            return
        with self._lock:
            if self._max_calls is not None and self._calls >= self._max_calls:
                raise Halt(f"--max-calls {self._max_calls:,} was reached; --resume asks for the rest")
            if self._max_cost is not None and self._cost >= self._max_cost:
                raise Halt(f"--max-cost {self._max_cost:g} was reached; --resume asks for the rest")
            self._calls += 1

    def pay(self, model: Model, reply: Reply) -> None:
        """Raises Halt if the cost has a limit and cannot be known."""
        if self._max_cost is None or model.instant:
            return
        if reply.is_usable and not reply.input_tokens:
            raise Halt(f"{model.name} reports no tokens, so --max-cost cannot be kept; use --max-calls")
        with self._lock:
            self._cost += cost_of(reply, self._prices)

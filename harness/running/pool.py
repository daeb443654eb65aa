"""Threads that share a stream of jobs."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Generic, TypeVar

Job = TypeVar("Job")
TICK_SECONDS = 0.05  # Waking the caller for every job would cost more than grading it.
INLINE_BATCH = 500


class Pool(Generic[Job]):
    """The first error stops new jobs; those under way finish."""

    def __init__(self, do: Callable[[Job, threading.Event], None], jobs: Iterator[Job]) -> None:
        self.stopped = threading.Event()
        self._do, self._jobs = do, jobs
        self._finished: deque[Job] = deque()
        self._errors: list[Exception] = []
        self._lock = threading.Lock()

    def work(self, limit: int = -1) -> bool:
        """Do jobs in this thread. True if it stopped only for the limit."""
        while limit and not self.stopped.is_set():
            try:
                with self._lock:
                    job = next(self._jobs, None)
                if job is None:
                    break
                self._do(job, self.stopped)
            except Exception as error:
                self._errors.append(error)
                self.stopped.set()
            else:
                self._finished.append(job)
            limit -= 1
        return not limit

    def run(self, size: int) -> Iterator[list[Job]]:
        """The jobs finished since the last tick, while `size` threads work. With none, the caller's does."""
        # Daemons, so that Ctrl-C does not wait for a slow call.
        first = list(islice(self._jobs, size))
        self._jobs = chain(first, self._jobs)
        threads = [threading.Thread(target=self.work, daemon=True) for _ in first]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(TICK_SECONDS)
                yield self._take()
        while self.work(INLINE_BATCH):
            yield self._take()
        yield self._take()
        if self._errors:
            raise self._errors[0]

    def close(self) -> None:
        self.stopped.set()

    def _take(self) -> list[Job]:
        return [self._finished.popleft() for _ in range(len(self._finished))]

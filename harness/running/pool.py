"""Threads that share a stream of jobs."""

import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

Job = TypeVar("Job")


class Pool(Generic[Job]):
    """The first error stops new jobs; those under way finish."""

    def __init__(self, do: Callable[[Job, threading.Event], None], jobs: Iterator[Job]) -> None:
        self.do, self.jobs = do, jobs
        self.done = 0
        self.stopped = threading.Event()
        self._errors: list[Exception] = []
        self._lock = threading.Lock()

    def work(self, limit: int = -1) -> None:
        while limit and not self.stopped.is_set():
            with self._lock:
                job = next(self.jobs, None)
            if job is None:
                return
            try:
                self.do(job, self.stopped)
            except Exception as error:
                self._errors.append(error)
                self.stopped.set()
            self.done += 1
            limit -= 1

    def run(self, size: int, tick: Callable[[], None]) -> None:
        # Daemons, so that Ctrl-C does not wait for a slow call.
        threads = [threading.Thread(target=self.work, daemon=True) for _ in range(size)]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.5)
                tick()
        if self._errors:
            raise self._errors[0]

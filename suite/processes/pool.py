"""Several workers, each driven by a thread of this process."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

from suite.processes.worker import Worker


class Pool:
    """Up to `jobs` workers, each started when it is first needed."""

    def __init__(self, jobs: int, preload: str = "") -> None:
        self._workers = [Worker(preload) for _ in range(jobs)]
        # The last to be used is the next, so that no worker starts while a started one is idle.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.interrupt()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def submit(self, drive: Callable[..., Any], *arguments: Any, **options: Any) -> Future[Any]:
        """Run `drive(worker, ...)` in a thread once a worker is free, as with `Worker.call`."""

        def borrow() -> Any:
            worker = self._idle.get()
            try:
                return drive(worker, *arguments, **options)
            finally:
                self._idle.put(worker)

        return self._threads.submit(borrow)

"""A pool of worker processes. Each has a thread in this process that takes tasks from one queue."""

import atexit
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from pincite.loader.parallel.session import Session
from pincite.loader.parallel.workers import Worker

AnySession = Session | Worker  # in this process, or in one of its own
T = TypeVar("T")
_Task = tuple[Callable[[AnySession], Any], Future[Any]]


class Pool:
    """Up to `size` workers. One that dies is replaced; where none can start, its thread does the work."""

    def __init__(self, size: int, memory_bytes: int) -> None:
        self._size, self._memory_bytes = size, memory_bytes
        self._tasks: SimpleQueue[_Task | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._workers: list[Worker] = []
        self._lock = threading.RLock()
        self.is_closed = False

    def grow(self, count: int) -> None:
        """Starts workers until there are `count`. They start before their threads, so they can be forks."""
        with self._lock:
            if not self._threads:
                atexit.register(self.close)
            for worker in [self._start_worker() for _ in range(min(count, self._size) - len(self._threads))]:
                thread = threading.Thread(target=self._run_tasks, args=[worker], name="pincite", daemon=True)
                thread.start()
                self._threads.append(thread)

    def submit(self, work: Callable[[AnySession], T]) -> Future[T]:
        """Queues a function, which the next free thread calls with its worker."""
        self._tasks.put((work, result := Future[T]()))
        return result

    def close(self) -> None:
        """Stops the workers at once, whatever they are doing."""
        atexit.unregister(self.close)
        with self._lock:
            self.is_closed = True
            for worker in self._workers:
                worker.interrupt()
        self._tasks.put(None)
        for thread in self._threads:
            if thread is not threading.current_thread():  # the garbage collector may close us from any thread
                thread.join(1)

    def _start_worker(self) -> Worker | None:
        """A new worker, or None where no process can start."""
        with self._lock, suppress(OSError):
            if not self.is_closed:
                self._workers.append(worker := Worker(self._memory_bytes))
                return worker
        return None

    def _run_tasks(self, worker: Worker | None) -> None:
        while True:
            session = worker if worker and worker.has_started() else Session()
            while isinstance(session, Session) or session.is_alive:
                if (task := self._tasks.get()) is None or self.is_closed:
                    self._tasks.put(None)  # for the next thread
                    if worker:
                        worker.close()
                    return
                _run(*task, session)
                del task  # it holds a file's bytes
            worker = self._start_worker()


def _run(work: Callable[[AnySession], T], result: Future[T], session: AnySession) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(work(session))
        except Exception as error:
            result.set_exception(error)
    if isinstance(session, Session):
        session.close()

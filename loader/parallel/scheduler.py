"""Shares the pages of one file. A lead reads from the front, and workers with nothing else to do join in."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from pincite.loader.document import Document
from pincite.loader.parallel.pool import Pool, Reader
from pincite.loader.parallel.session import Job, Session
from pincite.loader.parallel.workers import Worker

T = TypeVar("T")

_WORTH_A_HELPER = 0.25  # seconds of reading
_FIRST_STEP = 3  # pages; enough to tell a scan from text
_LONGEST_STEP = 32


def lead(
    reader: Reader, job: Job, pool: Pool, helpers: int, convert: Callable[[Document], T], *, is_eager: bool
) -> T:
    """Loads the file with up to so many helpers: all at once if `is_eager`, else as the work left repays."""
    share = _Share(job, reader.call(Session.open, job), helpers + 1)
    try:
        called, done, start = 0, 0, time.monotonic()
        while step := share.take(_LONGEST_STEP if done else _FIRST_STEP):
            seconds_left = done and len(share.left) * (time.monotonic() - start) / done
            wanted = min(
                helpers, len(share.left), helpers if is_eager else int(seconds_left / _WORTH_A_HELPER)
            )
            if wanted > called:
                pool.grow(wanted + isinstance(reader, Worker))
                for _ in range(wanted - called):
                    pool.submit(share.help)
                called = wanted
            if pool.is_closed:
                raise InterruptedError
            reader.call(Session.read, step)
            done += len(step)
        packed = [part for handed in share.handed for part in handed.result()]
    finally:
        share.give_up()
    return reader.call(Session.finish, packed, convert)


class _Share:
    def __init__(self, job: Job, numbers: list[int], readers: int) -> None:
        self.left = list(numbers)
        self.handed: list[Future[list[bytes]]] = []  # one for each helper that has taken pages
        self._job: Job | None = job
        self._readers = readers
        self._lock = threading.RLock()

    def take(self, most: int = _LONGEST_STEP) -> list[int]:
        """Steps get shorter towards the end, so that all readers finish together."""
        with self._lock:
            count = max(1, min(most, len(self.left) // (2 * self._readers)))
            step, self.left = self.left[:count], self.left[count:]
            return step

    def give_up(self) -> None:
        with self._lock:
            self.left, self._job = [], None

    def help(self, reader: Reader) -> None:
        if not (self.left and (job := self._job)):
            return
        handed: Future[list[bytes]] = Future()
        try:
            reader.call(Session.open, job)
            with self._lock:  # the lead waits for those who have its pages, not those yet to start
                if step := self.take():
                    self.handed.append(handed)
            while step:
                reader.call(Session.read_for_another, step)
                step = self.take()
            handed.set_result(reader.call(Session.hand_over))
        except Exception as error:
            if handed in self.handed:
                self.give_up()
            handed.set_exception(error)

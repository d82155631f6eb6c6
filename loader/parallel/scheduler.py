"""Shares the pages of one file among processes.

One session, the owner, opens the file, reads pages from the front and makes the document. Idle workers
join in as helpers: each opens the file too, takes pages from the same queue, and sends them to the owner.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from pincite.loader.document import Document
from pincite.loader.model.errors import LoadError
from pincite.loader.model.progress import page_watchers
from pincite.loader.parallel.pool import AnySession, Pool
from pincite.loader.parallel.session import Job, Session
from pincite.loader.parallel.workers import Worker

T = TypeVar("T")

_SECONDS_PER_HELPER = 0.25  # of reading that is left; less would not repay starting one
_FIRST_BATCH = 3  # pages; enough to tell a scan from text
_LARGEST_BATCH = 32
_SLOW_PAGE = 0.5  # seconds; such pages, as of a scan, are taken one by one, and their progress is shown


def load_with_helpers(
    owner: AnySession,
    job: Job,
    pool: Pool,
    most_helpers: int,
    convert: Callable[[Document], T],
    *,
    is_eager: bool = False,
) -> T:
    """Loads the job's file in `owner`, and returns what `convert` makes of the document there.

    Helpers from `pool` are asked for as the work that is left repays them, or all at once if `is_eager`.
    """
    queue = _PageQueue(job, owner.call(Session.open, job), most_helpers + 1)
    try:
        helpers: list[Future[list[bytes]]] = []
        pages_read, start = 0, time.monotonic()
        while batch := queue.take():
            seconds_per_page = (time.monotonic() - start) / pages_read if pages_read else 0
            queue.batch_size = 1 if seconds_per_page > _SLOW_PAGE else _LARGEST_BATCH
            for watcher in page_watchers if seconds_per_page > _SLOW_PAGE else ():
                watcher(job.name, queue.total - len(queue.waiting), queue.total)
            repaid = int(len(queue.waiting) * seconds_per_page / _SECONDS_PER_HELPER)
            wanted = min(most_helpers, len(queue.waiting), most_helpers if is_eager else repaid)
            if wanted > len(helpers):
                pool.grow(wanted + 1 if isinstance(owner, Worker) else wanted)
                helpers += [pool.submit(queue.run_helper) for _ in range(len(helpers), wanted)]
            if pool.is_closed:
                raise InterruptedError
            owner.call(Session.read, batch)
            pages_read += len(batch)
        helpers_pages = [pages for helper in helpers if not helper.cancel() for pages in helper.result()]
    finally:
        queue.cancel()
    return owner.call(Session.finish, helpers_pages, convert)


class _PageQueue:
    """The pages of one file that no process has taken yet."""

    def __init__(self, job: Job, numbers: list[int], processes: int) -> None:
        self.waiting, self.total = list(numbers), len(numbers)
        self.batch_size = _FIRST_BATCH
        self._job: Job | None = job
        self._processes = processes
        self._lock = threading.RLock()

    def take(self) -> list[int]:
        """The next page numbers. Batches get smaller towards the end, so all processes finish together."""
        with self._lock:
            count = max(1, min(self.batch_size, len(self.waiting) // (2 * self._processes)))
            batch, self.waiting = self.waiting[:count], self.waiting[count:]
            return batch

    def cancel(self) -> None:
        """Leaves nothing for helpers that start late, and lets go of the file's bytes."""
        with self._lock:
            self.waiting, self._job = [], None

    def run_helper(self, helper: AnySession) -> list[bytes]:
        """A task for the pool: reads batches until none is left, and returns them pickled."""
        # A session in this process would only wait for the owner to let go of the engine.
        if isinstance(helper, Session) or not (self.waiting and (job := self._job)):
            return []
        try:
            helper.call(Session.open, job)
        except LoadError:  # it has no pages yet, so the others can do without it
            return []
        try:
            pages = [helper.call(Session.read_as_helper, batch) for batch in iter(self.take, [])]
        finally:
            self.cancel()  # if it failed, so has the file
        helper.call(Session.close)
        return pages

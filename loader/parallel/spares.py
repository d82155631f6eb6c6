"""Keeps idle workers for a few seconds, for a program that loads one file after another.

A worker that cannot be a fork takes longer to start than most files take to load.
"""

import atexit
import os
import threading
from contextlib import suppress

from pincite.loader.model.errors import LoadError
from pincite.loader.parallel.session import Session
from pincite.loader.parallel.workers import Worker, start_conditions

_KEPT_SECONDS = 5

_spares: dict[Worker, threading.Timer] = {}  # whoever pops a worker owns it


def keep_or_close(worker: Worker) -> None:
    """Takes over an idle worker. One that is kept first lets go of its last file."""
    if not worker.is_worth_keeping():
        worker.close()
        return
    with suppress(LoadError):
        worker.call(Session.forget)
        _spares[worker] = timer = threading.Timer(_KEPT_SECONDS, _dismiss, [worker])
        timer.daemon = True
        with suppress(RuntimeError):  # the program is ending
            timer.start()


def take(memory_bytes: int) -> Worker | None:
    """A spare that is as a new worker would be, if there is one."""
    for worker in list(_spares):
        if worker.conditions != start_conditions(memory_bytes) or not worker.is_worth_keeping():
            _dismiss(worker)
        elif timer := _spares.pop(worker, None):
            timer.cancel()
            return worker
    return None


@atexit.register
def dismiss_all() -> None:
    """Ends every spare now."""
    for worker in list(_spares):
        _dismiss(worker)


def _dismiss(worker: Worker) -> None:
    if timer := _spares.pop(worker, None):
        timer.cancel()
        worker.interrupt()
        worker.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_spares.clear)  # they are the parent's

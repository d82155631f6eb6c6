"""Locks that stay usable in a forked child.

A child inherits each lock as it was at the fork, but not the thread that would release it. So a fork waits
until these locks are free, and holds them while it copies the process.
"""

from __future__ import annotations

import os
import threading
from weakref import WeakSet

_outer: WeakSet[threading.RLock] = WeakSet()
_inner: WeakSet[threading.RLock] = WeakSet()
_held: list[threading.RLock] = []
_registry = threading.RLock()


def fork_safe_lock(*, is_outer: bool = False) -> threading.RLock:
    """A new reentrant lock. A thread may take another of these only while the one it holds `is_outer`."""
    lock = threading.RLock()
    with _registry:
        (_outer if is_outer else _inner).add(lock)
    return lock


def _acquire_all() -> None:
    _registry.acquire()
    for lock in [*_outer, *_inner]:
        lock.acquire()
        _held.append(lock)


def _release_all() -> None:
    while _held:
        _held.pop().release()
    _registry.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all)

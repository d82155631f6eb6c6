"""Spares the garbage collector work that would find nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 200_000  # new objects between collections


@contextmanager
def rare_collections() -> Iterator[None]:
    """A document is many objects with few cycles, which the collector would search again and again."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _RARELY:  # collection is off, or another thread is here
        yield
        return
    gc.set_threshold(_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)

"""Spares the garbage collector work that would find nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARE_THRESHOLD = 200_000  # new objects between collections


@contextmanager
def rare_collections() -> Iterator[None]:
    """Makes the collector run rarely inside the block.

    A document is many objects with few cycles, which the collector would search again and again.
    """
    usual = gc.get_threshold()
    if not 0 < usual[0] < _RARE_THRESHOLD:  # collection is off, or another thread is here
        yield
        return
    gc.set_threshold(_RARE_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For a block that makes what the program keeps to its end, as imports do: that counts as old at once."""
    with rare_collections():
        yield
        if not gc.get_freeze_count():  # what the program itself has frozen must stay so
            gc.freeze()
            gc.unfreeze()

"""Pickles what a worker sends back, with a short cut for the objects that a document has most of."""

import copyreg
import io
import pickle
from collections.abc import Callable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from pincite.loader.model.elements import Cell, LineBox, Row


def _by_position(kind: Any) -> Callable[[Any], tuple[Any, ...]]:
    """Pickles a dataclass as its constructor's arguments, in half the time of a dictionary of its slots."""
    values = attrgetter(*(field.name for field in fields(kind)))
    return lambda instance: (kind, values(instance))


_REDUCERS = {Cell: _by_position(Cell), Row: _by_position(Row), LineBox: lambda line: (LineBox, tuple(line))}


def pickled(value: object) -> bytes:
    """What `pickle.loads` makes a copy of `value` from."""
    data = io.BytesIO()
    pickler = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = copyreg.dispatch_table | _REDUCERS
    pickler.dump(value)
    return data.getvalue()

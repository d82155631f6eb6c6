"""Pickles what a worker sends back, with a short cut for the objects that there are most of."""

import copyreg
import io
import pickle
from collections.abc import Callable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.model.elements import Cell, LineBox, Row


def _by_position(kind: Any) -> Callable[[Any], tuple[Any, ...]]:
    """Pickles a dataclass as its constructor's arguments, in half the time of a dictionary of its slots."""
    values = attrgetter(*(field.name for field in fields(kind)))
    return lambda instance: (kind, values(instance))


_REDUCERS: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    **{kind: _by_position(kind) for kind in (Block, Line, Row, Cell)},
    LineBox: lambda line: (LineBox, tuple(line)),
}


def pickled(value: object) -> bytes:
    """What `pickle.loads` makes a copy of `value` from."""
    data = io.BytesIO()
    pickler = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = copyreg.dispatch_table | _REDUCERS
    pickler.dump(value)
    return data.getvalue()

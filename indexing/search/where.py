"""Chroma's `where` filters, as tests of a file's metadata. Whatever is not understood is an error."""

import operator
from collections.abc import Callable, Container, Mapping
from typing import Any

from pincite.indexing.storage.metadata import Metadata, is_value

Where = Mapping[str, Any]
Predicate = Callable[[Metadata], bool]

_COMBINATIONS = {"$and": all, "$or": any}
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = ("$eq", "$ne", *_ORDERINGS, "$in", "$nin", "$contains", "$not_contains")
_DEEPEST = 50


def predicate(where: Where | None, keys: Container[str] | None = None) -> Predicate:
    """The test that a filter stands for; None lets all pass.

    Raises `ValueError` for a faulty filter, and for one with other `keys` than these, if they are given.
    """
    return (lambda metadata: True) if where is None else _clause(where, keys, 0)


def _clause(where: object, keys: Container[str] | None, depth: int) -> Predicate:
    if not isinstance(where, Mapping) or not where:
        raise ValueError(f"where: expected a dictionary with a condition in it, not {where!r}")
    if depth > _DEEPEST:
        raise ValueError(f"where: nested more than {_DEEPEST} deep")
    tests: list[Predicate] = []
    for key, condition in where.items():
        if key in _COMBINATIONS:
            tests.append(_combination(key, condition, keys, depth))
        elif not isinstance(key, str) or key.startswith("$"):
            raise ValueError(f"where: {key!r} is neither a metadata key, nor $and or $or")
        elif keys is not None and key not in keys:
            raise ValueError(f"where: no file has the metadata key {key!r}")
        else:
            operations = condition if isinstance(condition, Mapping) and condition else {"$eq": condition}
            tests += [_comparison(key, name, operand) for name, operand in operations.items()]
    return lambda metadata: all(test(metadata) for test in tests)


def _combination(name: str, clauses: object, keys: Container[str] | None, depth: int) -> Predicate:
    if not isinstance(clauses, list | tuple) or not clauses:
        raise ValueError(f"where: {name} takes a list of conditions, not {clauses!r}")
    tests = [_clause(clause, keys, depth + 1) for clause in clauses]
    return lambda metadata: _COMBINATIONS[name](test(metadata) for test in tests)


def _comparison(key: str, name: object, operand: Any) -> Predicate:
    """As in Chroma, a file without the key passes only negations, and only `$contains` reads a list."""
    if name not in _OPERATORS:
        raise ValueError(f"where: {name!r} is not an operator; choose from {', '.join(_OPERATORS)}")
    takes_list = name in ("$in", "$nin")
    if takes_list and not isinstance(operand, list | tuple | set | frozenset):
        raise ValueError(f"where: {name} takes a list, not {operand!r}")
    values = list(operand) if takes_list else [operand]
    for value in values:
        if not is_value(value):
            raise ValueError(f"where: {key!r} is compared with {value!r}; give text, a number, True or False")
    if name in _ORDERINGS:
        holds = _ORDERINGS[name]
        return lambda metadata: _kind(metadata.get(key)) is _kind(operand) and holds(metadata[key], operand)
    wanted = {(_kind(value), value) for value in values}

    def has_wanted(metadata: Metadata) -> bool:
        own = metadata.get(key)
        items: list[Any] = own if isinstance(own, list) else [own]
        is_for_it = isinstance(own, list) == (name in ("$contains", "$not_contains"))
        return is_for_it and any((_kind(item), item) in wanted for item in items)

    return lambda metadata: has_wanted(metadata) != (name in ("$ne", "$nin", "$not_contains"))


def _kind(value: object) -> type | None:
    """Values compare only within a kind: 1 equals 1.0, but neither True nor "1"."""
    if isinstance(value, bool):
        return bool
    if isinstance(value, int | float):
        return float
    return str if isinstance(value, str) else None

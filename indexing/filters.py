"""Which chunks a search may return."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from pincite.indexing import schema
from pincite.indexing.keywords import fts_phrase
from pincite.indexing.records import Mask, is_within
from pincite.indexing.snapshot import Snapshot

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def as_paths(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def select_files(known: Sequence[str], wanted: Paths) -> set[str]:
    """Those of `known` at or under a wanted path; failing that, those that it names or globs."""
    exact = set(known)
    selected: set[str] = set()
    for path in (os.fspath(path) for path in as_paths(wanted)):
        if path in exact:
            selected.add(path)
            continue
        root = str(Path(path).resolve())
        found = [file for file in known if is_within(file, root)]
        if not found and not Path(path).exists():
            tail = os.sep + path
            found = [file for file in known if file.endswith(tail)]
            found = found or [
                file for file in known if fnmatchcase(file, root) or fnmatchcase(file, f"*{tail}")
            ]
        selected.update(found)
    return selected


def allowed(
    snapshot: Snapshot,
    files: Paths | None,
    pages: int | Iterable[int] | None,
    heading: str | None,
    types: str | Iterable[str] | None,
) -> Mask:
    mask = np.ones(len(snapshot), np.bool_)
    if files is not None:
        paths = [record.path for record in snapshot.records]
        selected = select_files(paths, files)
        mask &= np.array([path in selected for path in paths], np.bool_)[snapshot.file_of]
    if pages is not None:
        numbers = np.unique(np.fromiter([pages] if isinstance(pages, int) else pages, np.int64))
        before = np.searchsorted(numbers, snapshot.shape["first_page"])
        mask &= np.searchsorted(numbers, snapshot.shape["last_page"], "right") > before
    if heading:
        mask &= snapshot.matching(f"headings: {fts_phrase(heading)}")
    if types is not None:
        names = [types] if isinstance(types, str) else list(types)
        if unknown := set(names) - schema.TYPE_BITS.keys():
            raise ValueError(
                f"unknown element type {min(unknown)!r}; choose from {', '.join(schema.TYPE_BITS)}"
            )
        mask &= snapshot.shape["types"] & schema.type_mask(names) != 0
    return mask

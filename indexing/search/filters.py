"""Decides which files a path or pattern selects, and which chunks a search may return."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from pincite.indexing.arrays import Mask
from pincite.indexing.search.query import fts_phrase
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.storage import schema
from pincite.indexing.storage.records import is_remote, is_within
from pincite.loader.model.options import Pages, check_choice, parse_ranges
from pincite.loader.pdf.source import Paths, as_paths, glob_readings


def select_files(known: Sequence[str], wanted: Paths) -> set[str]:
    """The `known` paths that any of `wanted` selects.

    Each is tried as a file or folder. If there is none there, it is tried as a name, and then as a glob.
    """
    exact = set(known)
    selected: set[str] = set()
    for path in filter(None, as_paths(wanted)):  # "" is not the current folder
        if path in exact:
            selected.add(path)
            continue
        root = path if is_remote(path) else str(Path(path).resolve())
        found = [file for file in known if is_within(file, root)]
        if not found and not Path(path).exists():
            tail = os.sep + path.rstrip(os.sep)
            found = _named(known, tail) or _globbed(known, root, f"*{tail}")
        selected.update(found)
    return selected


def _named(known: Sequence[str], tail: str) -> list[str]:
    """The files whose path ends in `tail`, or that are in a folder whose path does.

    Such a folder must be under the current one, so that `remove` cannot empty one above or elsewhere.
    """
    here = str(Path.cwd()).rstrip(os.sep)
    return [
        file
        for file in known
        if file.endswith(tail) or (is_within(file, here) and tail + os.sep in file.removeprefix(here))
    ]


def _globbed(known: Sequence[str], *patterns: str) -> list[str]:
    readings = [reading for pattern in patterns for reading in glob_readings(pattern)]
    return [file for file in known if any(fnmatchcase(file, reading) for reading in readings)]


def allowed_chunks(
    snapshot: Snapshot,
    files: Paths | None,
    pages: Pages,
    heading: str | None,
    types: str | Iterable[str] | None,
) -> Mask:
    """A mask of the chunks that pass every filter. A file whose latest version failed passes none."""
    paths = [record.path for record in snapshot.records]
    selected = set(paths) if files is None else select_files(paths, files)
    selected -= snapshot.catalog.failures().keys()
    mask: Mask = np.array([path in selected for path in paths], np.bool_)[snapshot.file_of]
    if pages is not None:
        first, last = snapshot.features["first_page"], snapshot.features["last_page"]
        is_on_a_page = np.zeros_like(mask)
        for wanted in _ranges(pages):
            is_on_a_page |= (first < wanted.stop) & (last >= wanted.start)
        mask &= is_on_a_page
    if heading:
        mask &= snapshot.matching(f"headings: {fts_phrase(heading)}")
    if types is not None:
        names = [types] if isinstance(types, str) else list(types)
        for name in names:
            check_choice("type", name, schema.TYPE_BITS)
        mask &= snapshot.features["types"] & schema.type_mask(names) != 0
    return mask


def _ranges(pages: str | int | Iterable[int]) -> list[range]:
    if isinstance(pages, str):
        return parse_ranges(pages)
    if isinstance(pages, range) and pages.step == 1:
        return [pages]
    return [range(page, page + 1) for page in ([pages] if isinstance(pages, int) else set(pages))]

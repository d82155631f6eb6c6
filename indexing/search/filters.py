"""Decides which files a path or pattern selects, and which chunks a search may return."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from pincite.indexing.arrays import Mask
from pincite.indexing.errors import AmbiguousNameError
from pincite.indexing.search.query import fts_phrase
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.search.where import Predicate
from pincite.indexing.storage import schema
from pincite.indexing.storage.records import FileRecord, is_remote, is_within
from pincite.loader.model.options import Pages, check_choice, parse_ranges
from pincite.loader.pdf.source import Paths, as_paths, glob_readings

_MOST_CHOICES = 10  # in an error's message


def select_files(known: Sequence[str], wanted: Paths, *, is_strict: bool = False) -> set[str]:
    """The `known` paths, and names of added files, that any of `wanted` selects.

    Each is tried as a file or folder. If there is none there, it is tried as a name, and then as a glob.
    With `is_strict`, one that could mean several files or folders raises `AmbiguousNameError`.
    """
    exact = set(known)
    selected: set[str] = set()
    for path in filter(None, as_paths(wanted)):  # "" is not the current folder
        if path in exact:
            selected.add(path)
            continue
        meanings = _meanings(known, path)
        if is_strict and len(meanings) > 1:
            raise ambiguous(path, meanings)
        selected.update(*meanings.values())
    return selected


def ambiguous(name: str, choices: Collection[str]) -> AmbiguousNameError:
    shown = [*sorted(choices)[:_MOST_CHOICES], *(["…"] if len(choices) > _MOST_CHOICES else [])]
    return AmbiguousNameError(f"{name}: fits {len(choices)} paths; give one of {', '.join(shown)}")


def _meanings(known: Sequence[str], path: str) -> dict[str, list[str]]:
    """Each file or folder that `path` may mean, with its files."""
    root = path if is_remote(path) else str(Path(path).resolve())
    folder = path.rstrip("/") + "/"  # as in the names of added files
    places = {folder: [file for file in known if file.startswith(folder)]} if not Path(path).anchor else {}
    places[root] = [file for file in known if is_within(file, root)]
    found = {place: files for place, files in places.items() if files}
    if found or Path(path).exists():
        return found
    tail = os.sep + path.rstrip(os.sep)
    return _named(known, tail) or {path: _globbed(known, path, root, f"*{tail}")}


def _named(known: Sequence[str], tail: str) -> dict[str, list[str]]:
    """The files and folders whose path ends in `tail`, each with its files.

    Such a folder must be under the current one, so that `remove` cannot empty one above or elsewhere.
    """
    here = str(Path.cwd()).rstrip(os.sep)
    found = defaultdict(list)
    for file in known:
        if file.replace("/", os.sep).endswith(tail):
            found[file].append(file)
        elif is_within(file, here) and (start := file.find(tail + os.sep, len(here))) >= 0:
            found[file[:start] + tail].append(file)
    return found


def _globbed(known: Sequence[str], *patterns: str) -> list[str]:
    readings = [reading for pattern in patterns for reading in glob_readings(pattern)]
    return [file for file in known if any(fnmatchcase(file, reading) for reading in readings)]


def selected_records(snapshot: Snapshot, files: Paths | None, passes: Predicate) -> dict[int, FileRecord]:
    """The records, by file id, whose metadata passes and which `files` select."""
    records = zip(snapshot.file_ids.tolist(), snapshot.records, strict=True)
    passing = {file_id: record for file_id, record in records if passes(record.metadata)}
    if files is None:
        return passing
    selected = select_files([record.path for record in passing.values()], files)
    return {file_id: record for file_id, record in passing.items() if record.path in selected}


def allowed_chunks(
    snapshot: Snapshot,
    files: Paths | None,
    pages: Pages,
    heading: str | None,
    types: str | Iterable[str] | None,
    passes: Predicate,
) -> Mask:
    """A mask of the chunks that pass every filter. A file whose latest version failed passes none."""
    paths = [record.path for record in snapshot.records]
    selected = {record.path for record in selected_records(snapshot, files, passes).values()}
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

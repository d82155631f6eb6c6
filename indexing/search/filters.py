"""Decides which files a path or pattern selects, and which chunks a search may return."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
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
_WILDCARD = re.compile(r"[][*?]")


def select_files(known: Sequence[str], wanted: Paths, *, is_strict: bool = False) -> set[str]:
    """The `known` paths, and names of added files, that any of `wanted` selects.

    Each is tried as a file or folder. If there is none there, it is tried as a name, and then as a glob.
    With `is_strict`, one that could mean several files or folders raises `AmbiguousNameError`.
    """
    exact, paths = set(known), _KnownPaths(known)
    selected: set[str] = set()
    for path in filter(None, as_paths(wanted)):  # "" is not the current folder
        if path in exact:
            selected.add(path)
            continue
        meanings = paths.meanings(path)
        if is_strict and len(meanings) > 1:
            raise ambiguous(path, meanings)
        selected.update(*meanings.values())
    return selected


def ambiguous(name: str, choices: Collection[str]) -> AmbiguousNameError:
    shown = [*sorted(choices)[:_MOST_CHOICES], *(["…"] if len(choices) > _MOST_CHOICES else [])]
    return AmbiguousNameError(f"{name}: fits {len(choices)} paths; give one of {', '.join(shown)}")


class _KnownPaths:
    """Finds paths by their parts, so that thousands of look-ups need not each read them all."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths

    def meanings(self, path: str) -> dict[str, list[str]]:
        """Each file or folder that `path` may mean, with its files."""
        root = path if is_remote(path) else str(Path(path).resolve())
        folder = path.rstrip("/") + "/"  # as in the names of added files
        places = (
            {}
            if Path(path).anchor
            else {folder: [file for file in self._having(path) if file.startswith(folder)]}
        )
        places[root] = [file for file in self._having(root) if is_within(file, root)]
        found = {place: files for place, files in places.items() if files}
        if found or Path(path).exists():
            return found
        tail = os.sep + path.rstrip(os.sep)
        return self._named(tail) or {path: self._globbed(path, root, f"*{tail}")}

    def _named(self, tail: str) -> dict[str, list[str]]:
        """The files and folders whose path ends in `tail`, each with its files.

        Such a folder must be under the current one, so that `remove` cannot empty one above or elsewhere.
        """
        here = str(Path.cwd()).rstrip(os.sep)
        found = defaultdict(list)
        for file in self._having(tail):
            if file.replace("/", os.sep).endswith(tail):
                found[file].append(file)
            elif is_within(file, here) and (start := file.find(tail + os.sep, len(here))) >= 0:
                found[file[:start] + tail].append(file)
        return found

    def _globbed(self, *patterns: str) -> list[str]:
        found = []
        for pattern in patterns:
            plain_parts = [part for part in _parts(pattern) if not _WILDCARD.search(part)]
            if files := self._having("/".join(plain_parts)):
                readings = glob_readings(pattern)
                found += [file for file in files if any(fnmatchcase(file, one) for one in readings)]
        return found

    def _having(self, path: str) -> Sequence[str]:
        """Some paths, among which are all that have every part of `path`, in any case."""
        lists = [self._by_part.get(part, ()) for part in _parts(path)]
        return min(lists, key=len, default=self._paths)

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        by_part = defaultdict(list)
        for file in self._paths:
            for part in _parts(file):
                by_part[part].append(file)
        return by_part


def _parts(path: str) -> set[str]:
    return set(path.lower().replace(os.sep, "/").split("/")) - {""}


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

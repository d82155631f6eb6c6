"""Decides which files a path or pattern selects, and which chunks a search may return."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import numpy as np

from pincite.indexing.arrays import Mask
from pincite.indexing.errors import AmbiguousNameError
from pincite.indexing.search.query import fts_phrase
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.search.where import Predicate, Where, predicate
from pincite.indexing.storage import schema
from pincite.indexing.storage.records import FileRecord, is_within, own_path
from pincite.loader.model.options import Pages, check_choice, parse_ranges
from pincite.loader.pdf.source import Paths, as_paths, glob_readings

_MOST_CHOICES = 10  # in an error's message
_WILDCARDS = frozenset("*?[]")


class Filters(TypedDict, total=False):
    """What narrows a search, a citation or a count. `Index.search` says how."""

    where: Where | None
    files: Paths | None
    pages: Pages
    heading: str | None
    types: str | Iterable[str] | None


def select_files(known: Iterable[FileRecord], wanted: Paths, *, exact: bool = False) -> set[str]:
    """The paths of the `known` files that any of `wanted` selects: as a file, a folder, a name or a glob.

    `exact` is for what erases files or grants access. Each must then match from its start, brackets are no
    wildcards, and one that could mean several things raises `AmbiguousNameError`. Only a synced file can be
    picked by its bare name.
    """
    files = _KnownFiles(known)
    return {file for path in as_paths(wanted) if path for file in files.selected(path, exact=exact)}


def ambiguous(name: str, choices: Collection[str]) -> AmbiguousNameError:
    shown = [*sorted(choices)[:_MOST_CHOICES], *(["…"] if len(choices) > _MOST_CHOICES else [])]
    return AmbiguousNameError(f"{name}: fits {len(choices)} paths; give one of {', '.join(shown)}")


class _KnownFiles:
    """Finds paths by their parts, so that thousands of look-ups need not each read them all."""

    def __init__(self, records: Iterable[FileRecord]) -> None:
        self._is_added = {record.path: record.is_added for record in records}

    def selected(self, path: str, *, exact: bool) -> list[str]:
        if path in self._is_added:
            return [path]
        named = self._within(path)
        on_disk = self._within(str(Path(path).absolute())) or self._within(own_path(path))
        if exact and named and on_disk and named != on_disk:
            raise ambiguous(path, [path, own_path(path)])
        if named or on_disk:
            return named + on_disk
        if Path(path).exists():  # it means what is there, or what it links to
            return [] if exact else self._within(os.path.realpath(path))
        return self._exactly_like(path) if exact else self._loosely_like(path)

    def _exactly_like(self, path: str) -> list[str]:
        if "*" in path or "?" in path:
            return self._matching(path, own_path(path))
        namesakes = [file for file in self._having(path) if Path(file).name == path]
        if len(namesakes) > 1:
            raise ambiguous(path, namesakes)
        return [file for file in namesakes if not self._is_added[file]]

    def _loosely_like(self, path: str) -> list[str]:
        """Also what matches from any folder on. But the folders in an added file's name say whose it is."""
        tail = Path("*", path)
        inner = self._matching(str(tail), str(tail / "*"))
        found = self._matching(path, own_path(path))
        found += [file for file in inner if "/" not in path or not self._is_added[file]]
        return found or self._matching(path, own_path(path), str(tail), has_ranges=True)

    def _matching(self, *patterns: str, has_ranges: bool = False) -> list[str]:
        """Without `has_ranges`, such as [0-9], brackets stand for themselves."""
        found = []
        for pattern in patterns:
            reading = glob_readings(pattern)[0 if has_ranges else -1]
            found += [file for file in self._having(pattern) if fnmatchcase(file, reading)]
        return found

    def _within(self, folder: str) -> list[str]:
        return [file for file in self._having(folder) if is_within(file, folder)]

    def _having(self, pattern: str) -> Collection[str]:
        """Some paths, among which are all that have every plain part of the pattern, in any case."""
        lists = [self._by_part.get(part, ()) for part in _parts(pattern) if _WILDCARDS.isdisjoint(part)]
        return min(lists, key=len, default=self._is_added)

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        by_part = defaultdict(list)
        for file in self._is_added:
            for part in _parts(file):
                by_part[part].append(file)
        return by_part


def _parts(path: str) -> set[str]:
    return set(path.lower().replace(os.sep, "/").split("/")) - {""}


def selected_records(
    snapshot: Snapshot, files: Paths | None, passes: Predicate, *, exact: bool = False
) -> dict[int, FileRecord]:
    """The records, by file id, whose metadata passes and which `files` select."""
    records = zip(snapshot.file_ids.tolist(), snapshot.records, strict=True)
    passing = {file_id: record for file_id, record in records if passes(record.metadata)}
    if files is None:
        return passing
    selected = select_files(passing.values(), files, exact=exact)
    return {file_id: record for file_id, record in passing.items() if record.path in selected}


def allowed_chunks(
    snapshot: Snapshot,
    files: Paths | None = None,
    pages: Pages = None,
    heading: str | None = None,
    types: str | Iterable[str] | None = None,
    where: Where | None = None,
) -> Mask:
    """A mask of the chunks that pass every filter. A file whose latest version failed passes none."""
    paths = [record.path for record in snapshot.records]
    selected = {record.path for record in selected_records(snapshot, files, predicate(where)).values()}
    selected -= snapshot.catalog.failures().keys()
    mask: Mask = np.array([path in selected for path in paths], np.bool_)[snapshot.file_of]
    if pages is not None:
        first, last = snapshot.features["first_page"], snapshot.features["last_page"]
        is_on_a_page = np.zeros_like(mask)
        for wanted in wanted_pages(pages):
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


def wanted_pages(pages: str | int | Iterable[int]) -> list[range]:
    if isinstance(pages, str):
        return parse_ranges(pages)
    if isinstance(pages, range) and pages.step == 1:
        return [pages]
    return [range(page, page + 1) for page in ([pages] if isinstance(pages, int) else set(pages))]

"""Recognises files that were moved from outside a sync's paths, so that they are not indexed twice."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from pincite.indexing.storage.metadata import Metadata
from pincite.indexing.storage.records import FileRecord, folder_of, folders_above, is_remote, is_within
from pincite.indexing.sync.descriptions import Description
from pincite.indexing.sync.plan import Plan
from pincite.indexing.sync.sources import Source


class Origin(NamedTuple):
    record: FileRecord  # the one that a file had before it was moved
    kept: Description  # what it takes along


class MoveFinder:
    """A file has moved if its bytes turn up under a new path, and nothing is left at the old one."""

    def __init__(self, plan: Plan, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._unseen, self._folders = plan.unseen, plan.folders
        self._by_digest = map_reduce(plan.unseen.values(), lambda old: old.digest)
        self._metadata_in = map_reduce(
            plan.indexed, lambda old: folder_of(old.path), lambda old: old.metadata
        )
        self._renamed: dict[str, tuple[str, str]] = {}  # each folder's old path and machine, by its new path

    def origin(self, new: FileRecord) -> Origin | None:
        """Where a new file came from: of several with its bytes, the one with the most similar path.

        It keeps what it was given, but for what it had from a folder that it left, or gets from its new one.
        """
        old = min(
            self._moved(new), key=lambda old: len(_without_common_end(old.path, new.path)[1]), default=None
        )
        if not old:
            return None
        neighbours = self._metadata_in.get(folder_of(new.path), [])
        kept = old.given | {"metadata": _without_contradictions(old.metadata, neighbours)}
        for folder, values in self._folders.items():
            is_crossed = is_within(old.path, folder) != is_within(new.path, folder)
            if is_crossed and (is_remote(folder) or Path(folder).exists()):  # else it was only renamed
                kept = {name: value for name, value in kept.items() if name not in values}
        return Origin(old, kept)

    def old_paths(self, new: FileRecord) -> list[str]:
        """Where the file that was just written has been moved from."""
        moved = self._moved(new)
        for old in moved:
            old_folder, new_folder = _without_common_end(old.path, new.path)
            self._renamed[new_folder] = old_folder, old.stamp.machine
        return [old.path for old in moved]

    def edited_in_renamed_folders(self, added: Iterable[str]) -> list[str]:
        """The old paths of those `added` files that have other bytes now, but whose folder has moved."""
        old_paths = []
        for path in added:
            for folder in folders_above(path):
                if folder in self._renamed:
                    old_folder, machine = self._renamed[folder]
                    old = self._unseen.get(old_folder + path.removeprefix(folder))
                    if old and old.stamp.machine == machine and self._is_gone(old.path):
                        old_paths.append(old.path)
        return old_paths

    def _moved(self, new: FileRecord) -> list[FileRecord]:
        alike = self._by_digest.get(new.digest, [])
        return [old for old in alike if _is_on_the_same_disk(old, new) and self._is_gone(old.path)]

    def _is_gone(self, path: str) -> bool:
        return any(source.is_gone(path) for source in self.sources)


def _without_contradictions(metadata: Metadata, neighbours: list[Metadata]) -> Metadata:
    """Drops each key that has one other value in all files of a folder, such as their customer.

    That is all that can be known of a folder whose metadata came from a function.
    """
    values = {key: {repr(other.get(key, own)) for other in neighbours} for key, own in metadata.items()}
    return {key: own for key, own in metadata.items() if len(values[key]) != 1 or repr(own) in values[key]}


def _without_common_end(old: str, new: str) -> tuple[str, str]:
    """`/a/docs/x.pdf` and `/a/papers/x.pdf` give `/a/docs` and `/a/papers`."""
    while True:
        (old_parent, old_name), (new_parent, new_name) = os.path.split(old), os.path.split(new)
        if not old_name or old_name != new_name:
            return old, new
        old, new = old_parent, new_parent


def _is_on_the_same_disk(old: FileRecord, new: FileRecord) -> bool:
    """Another machine's copy is missing here too, but has not moved."""
    return old.stamp.machine == new.stamp.machine or old.stamp.version == new.stamp.version

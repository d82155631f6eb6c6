"""Recognises files that were moved from outside a sync's paths, so that they are not indexed twice."""

import os
from collections.abc import Iterable, Sequence

from pincite.indexing.storage.records import FileRecord
from pincite.indexing.sync.plan import Plan
from pincite.indexing.sync.sources import Source, folders_above


class MoveFinder:
    """A file has moved if its bytes turn up under a new path, and nothing is left at the old one."""

    def __init__(self, plan: Plan, sources: Sequence[Source]) -> None:
        self._unseen, self._by_digest = plan.unseen, plan.unseen_by_digest()
        self._sources = sources
        self._renamed: dict[str, tuple[str, str]] = {}  # each folder's old path and machine, by its new path

    def origin(self, new: FileRecord) -> FileRecord | None:
        """The record that a new file had before it was moved: of several, that with the most similar path."""
        return max(self._moved(new), key=lambda old: _common_end(old.path, new.path), default=None)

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
        return any(source.is_gone(path) for source in self._sources)


def _common_end(old: str, new: str) -> int:
    return len(new) - len(_without_common_end(old, new)[1])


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

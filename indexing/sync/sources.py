"""Lists the PDFs under the paths of a sync, and finds which indexed files are no longer there.

No file is opened here. A file counts as gone only on evidence, since a folder that is offline or unreadable
may still hold it.
"""

import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

from pincite.indexing.storage.records import FileRecord, Stamp, is_remote, is_within, size_and_times
from pincite.indexing.storage.remote import Remote
from pincite.loader import find_pdfs
from pincite.loader.model.errors import LoadError, UnreadableFileError, system_cause


@dataclass(slots=True)
class Listing:
    """What a source holds now."""

    found: dict[str, Stamp] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)  # indexed files that were deleted
    offline: dict[str, str] = field(default_factory=dict)  # other missing ones, with the folder to blame
    errors: list[LoadError] = field(default_factory=list)


class Source(Protocol):
    """Local files and folders, or one URL."""

    roots: list[str]

    def list_files(self, indexed: Mapping[str, FileRecord]) -> Listing:
        """The files at and under the roots, and which of the `indexed` ones there are missing."""

    def is_gone(self, path: str) -> bool:
        """Whether this source's file system says that there is no such file, under the roots or not."""


class LocalSource:
    """`machine` goes into the stamps, for an index that machines share."""

    def __init__(self, paths: Sequence[str], machine: str = "") -> None:
        self.roots = [str(Path(path).resolve()) for path in paths]
        self._machine = machine

    def list_files(self, indexed: Mapping[str, FileRecord]) -> Listing:
        known = [path for path in indexed if not is_remote(path)]
        paths = _one_path_a_file([str(path) for path in find_pdfs(self.roots)], known)
        listing = Listing()
        inode_of = cache(lambda folder: str(Path(folder).stat().st_ino))
        for path in paths:
            try:
                listing.found[path] = self._stamp(path, inode_of)
            except OSError as error:
                listing.errors.append(unreadable(path, error))
        folders = {root for root in self.roots if os.path.isdir(root)}  # noqa: PTH112 (Path's raises if denied)
        unseen = [path for path in sorted(set(known).difference(paths)) if _folder_of(path, folders)]
        if not unseen:
            return listing
        emptied = folders.difference(paths, (folder for path in paths for folder in folders_above(path)))
        identities = {_identity(path) for path in paths}
        for path in unseen:
            identity = _identity(path)
            if identity is None and (folder := _folder_of(path, emptied) or _offline_folder(indexed[path])):
                listing.offline[path] = folder
            elif identity is None or identity in identities:  # as after a change of case alone
                listing.gone.append(path)
        return listing

    def is_gone(self, path: str) -> bool:
        return not is_remote(path) and _identity(path) is None

    def _stamp(self, path: str, inode_of: Callable[[str], str]) -> Stamp:
        status = os.stat(path)  # noqa: PTH116 (this runs for every file, and Path is slow)
        if stat.S_ISDIR(status.st_mode):  # `find_pdfs` passes on a folder that it cannot list
            os.scandir(path).close()  # raises the cause
        return Stamp(size_and_times(status), inode_of(next(folders_above(path))), self._machine)


class RemoteSource:
    def __init__(self, remote: Remote) -> None:
        self.remote = remote
        self.roots = [remote.name]

    def list_files(self, indexed: Mapping[str, FileRecord]) -> Listing:
        try:
            versions = self.remote.versions()
        except LoadError as error:
            return Listing(errors=[error])
        root = self.remote.name
        unseen = [name for name in indexed if is_within(name, root) and name not in versions]
        if not versions:
            return Listing(offline=dict.fromkeys(unseen, root))
        found = {name: Stamp(version) for name, version in versions.items()}
        return Listing(found, gone=list(filter(self.is_gone, unseen)))

    def is_gone(self, path: str) -> bool:
        return self.remote.is_gone(path)


def unreadable(path: str, error: OSError) -> LoadError:
    return UnreadableFileError(path, system_cause(error))


def folders_above(path: str) -> Iterator[str]:
    """The folders that a path or URL lies in, from the nearest up."""
    while (parent := os.path.dirname(path)) != path:  # noqa: PTH120 (Path would mangle a URL)
        yield (path := parent)


def _folder_of(path: str, folders: set[str]) -> str | None:
    return next((folder for folder in folders_above(path) if folder in folders), None)


def _offline_folder(missing: FileRecord) -> str | None:
    """The dangling link or bare mount point above a missing file, or None if the file was deleted.

    An empty folder is taken for a mount point unless it is the very one that the file was in.
    """
    path = Path(missing.path)
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    try:
        is_empty = all(entry.name.startswith(".") for entry in folder.iterdir())
        is_its_own = folder == path.parent and str(folder.stat().st_ino) == missing.stamp.folder
    except NotADirectoryError:
        return None
    except OSError:
        return str(folder)
    return str(folder) if is_empty and not is_its_own else None


def _one_path_a_file(found: list[str], known: list[str]) -> list[str]:
    """Of several links to one file, keeps the one that is indexed already, or else the file's own path."""
    indexed = set(known)
    if indexed.issuperset(found):
        return list(dict.fromkeys(found))
    real = {path: os.path.realpath(path) for path in (*known, *found)}
    chosen = {real[path]: path for path in known}
    for path in sorted(found, key=lambda path: real[path] != path):
        chosen.setdefault(real[path], path)
    return list(dict.fromkeys(path if path in indexed else chosen[real[path]] for path in found))


def _identity(path: str) -> object:
    """A value that is the same for all paths to one file, or None where there is surely no file."""
    try:
        status = Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return path
    return (status.st_dev, status.st_ino or path) if stat.S_ISREG(status.st_mode) else None

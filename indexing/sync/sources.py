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

from more_itertools import map_reduce, partition

from pincite.indexing.storage.records import (
    FileRecord,
    Stamp,
    folder_of,
    folders_above,
    is_remote,
    is_within,
    own_path,
    size_and_times,
)
from pincite.indexing.storage.remote import Remote
from pincite.loader.model.errors import LoadError, UnreadableFileError, system_cause
from pincite.loader.pdf.source import file_paths


@dataclass(slots=True)
class Listing:
    """What the sources hold now."""

    includes: Callable[[str], bool]  # whether a file in a folder has a format that is wanted
    skipped: list[str] = field(default_factory=list)  # those that are not
    folders: list[str] = field(default_factory=list)  # of the paths that were given
    single_files: list[str] = field(default_factory=list)
    found: dict[str, Stamp] = field(default_factory=dict)
    # Indexed files that are not there: each with the folder that seems offline, or None if it was deleted.
    missing: dict[str, str | None] = field(default_factory=dict)
    errors: list[LoadError] = field(default_factory=list)


Indexed = Mapping[str, FileRecord]
MetadataOf = Callable[[str], object]  # what a path has or is about to get; None if nothing was said of it


class Source(Protocol):
    """Local files and folders, or one URL."""

    def list_files(self, listing: Listing, indexed: Indexed, metadata_of: MetadataOf) -> None:
        """Adds the files at and under its paths, and which of the `indexed` ones there are missing."""

    def is_gone(self, path: str) -> bool:
        """Whether this source's file system says that there is no such file, under its paths or not."""


class LocalSource:
    """`machine` goes into the stamps, for an index that machines share."""

    def __init__(self, paths: Sequence[str], machine: str = "") -> None:
        self._roots = list(map(own_path, paths))
        self._machine = machine

    def list_files(self, listing: Listing, indexed: Indexed, metadata_of: MetadataOf) -> None:
        single_files, folders = map(set, partition(os.path.isdir, self._roots))
        listing.folders += folders
        listing.single_files += single_files
        known = {path: old for path, old in indexed.items() if not is_remote(path)}
        listed = file_paths(self._roots, listing.includes, listing.skipped)
        paths = _one_path_a_file(list(map(str, listed)), known, metadata_of)
        inode_of = cache(lambda folder: str(Path(folder).stat().st_ino))
        for path in paths:
            try:
                listing.found[path] = self._stamp(path, inode_of)
            except OSError as error:
                listing.errors.append(UnreadableFileError(path, system_cause(error)))
        if unseen := [known[path] for path in sorted(known.keys() - paths) if _folder_of(path, folders)]:
            listing.missing.update(_missing(unseen, paths, folders))

    def is_gone(self, path: str) -> bool:
        return not is_remote(path) and _identity(path) is None

    def _stamp(self, path: str, inode_of: Callable[[str], str]) -> Stamp:
        status = os.stat(path)  # noqa: PTH116 (this runs for every file, and Path is slow)
        if stat.S_ISDIR(status.st_mode):  # `file_paths` passes on a folder that it cannot list
            os.scandir(path).close()  # raises the cause
        return Stamp(size_and_times(status), inode_of(folder_of(path)), self._machine)


class RemoteSource(Remote):
    def list_files(self, listing: Listing, indexed: Indexed, metadata_of: MetadataOf) -> None:
        try:
            versions = self.versions(listing.includes)
        except LoadError as error:
            listing.errors.append(error)
            return
        root = self.name
        if root not in versions:
            listing.folders.append(root)
        listing.found |= {name: Stamp(version) for name, version in versions.items()}
        unseen = [name for name in indexed if is_within(name, root) and name not in versions]
        listing.missing |= (
            dict.fromkeys(filter(self.is_gone, unseen)) if versions else dict.fromkeys(unseen, root)
        )


def _missing(
    unseen: list[FileRecord], found: list[str], folders: set[str]
) -> Iterator[tuple[str, str | None]]:
    """Those of the `unseen` files in the synced `folders` that are not there, as in `Listing.missing`."""
    emptied = folders.difference(found, *map(folders_above, found))
    identities = set(map(_identity, found))
    for old in unseen:
        identity = _identity(old.path)
        if identity is None:
            yield old.path, _folder_of(old.path, emptied) or _offline_folder(old)
        elif identity in identities:  # it has become a link, or only its name's case has changed
            yield old.path, None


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


def _one_path_a_file(found: list[str], known: Indexed, metadata_of: MetadataOf) -> list[str]:
    """Of several links to one file, keeps the one that is indexed already, or else the file's own path.

    A link that has other metadata counts as another file, as when two customers share a PDF.
    """
    elsewhere = known.keys() - found if set(found) - known.keys() else set()
    chosen = {}
    for real, paths in map_reduce({*found, *elsewhere}, os.path.realpath).items():
        paths.sort(key=lambda path: (path not in known, path != real, path))
        by_metadata = {repr(None): paths[0]}
        for path in paths:
            metadata = known[path].metadata if path in elsewhere else metadata_of(path)
            chosen[path] = by_metadata.setdefault(repr(metadata), path)
    return list(dict.fromkeys(chosen[path] for path in found))


def _identity(path: str) -> object:
    """A value that is the same for all paths to one file, or None where there is surely no file."""
    try:
        status = Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return path
    return (status.st_dev, status.st_ino or path) if stat.S_ISREG(status.st_mode) else None

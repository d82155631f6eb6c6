"""What a sync has to do, found from file sizes and times, and from the bytes only where those differ."""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pincite.indexing.storage.records import FileRecord, file_digest, file_stamp, is_within
from pincite.indexing.sync.settings import Settings
from pincite.loader import find_pdfs
from pincite.loader.model.errors import LoadError, UnreadableFileError, system_cause


@dataclass(slots=True)
class Plan:
    read: list[FileRecord] = field(default_factory=list)  # new or changed
    touched: list[FileRecord] = field(default_factory=list)  # the same bytes, with a new stamp
    unchanged: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    failed: list[LoadError] = field(default_factory=list)

    @property
    def has_work(self) -> bool:
        return bool(self.read or self.touched or self.gone)


def plan_sync(
    paths: Sequence[str],
    records: Iterable[FileRecord],
    failures: Iterable[str],
    settings: Settings,
    earlier: Plan | None = None,
) -> Plan:
    """An `earlier` plan saves reading the same bytes twice."""
    digests = {(new.path, new.stamp): new.digest for new in earlier.read + earlier.touched} if earlier else {}
    known = {record.path: record for record in records}
    failed_before = set(failures)
    found, gone = survey(paths, known, failed_before)
    plan = Plan(gone=gone)
    for path in found:
        old = known.get(path)
        is_fit = old is not None and settings.fits(old)
        try:
            stamp = file_stamp(path)
            if old and is_fit and old.stamp == stamp and path not in failed_before:
                plan.unchanged.append(path)
                continue
            digest = digests.get((path, stamp)) or file_digest(path)
        except OSError as error:
            plan.failed.append(unreadable(path, error))
            continue
        if old and is_fit and old.digest == digest:
            plan.touched.append(replace(old, stamp=stamp))
        else:
            plan.read.append(FileRecord(path, stamp, digest))
    return plan


def survey(
    paths: Sequence[str], known: dict[str, FileRecord], failures: Iterable[str] = ()
) -> tuple[list[str], list[str]]:
    """The files at and under `paths`, and those that were there and are gone."""
    roots = [str(Path(path).resolve()) for path in paths]
    found = _one_path_a_file([str(path) for path in find_pdfs(roots)], known)
    folders = [root for root in roots if os.path.isdir(root)]  # noqa: PTH112 (Path's raises if denied)
    unseen = sorted({*known, *failures}.difference(found))
    return found, _gone([path for path in unseen if any(is_within(path, root) for root in folders)], found)


def unreadable(path: str, error: OSError) -> LoadError:
    return UnreadableFileError(path, system_cause(error))


def _one_path_a_file(found: list[str], known: dict[str, FileRecord]) -> list[str]:
    """Of the links to one file, that which the index has already, or else the file's own path."""
    if all(path in known for path in found):
        return list(dict.fromkeys(found))
    real = {path: os.path.realpath(path) for path in (*known, *found)}
    chosen = {real[path]: path for path in known}
    for path in sorted(found, key=lambda path: real[path] != path):
        chosen.setdefault(real[path], path)
    return list(dict.fromkeys(path if path in known else chosen[real[path]] for path in found))


def _gone(unseen: list[str], found: list[str]) -> list[str]:
    """Only those that the system says are gone, since a folder that cannot be read may still hold a file.

    A path that now leads to a file found under another is gone too, as after a change of case alone.
    """
    identities = {_identity(path) for path in found} if unseen else set()
    return [path for path in unseen if (identity := _identity(path)) is None or identity in identities]


def _identity(path: str) -> object:
    """The same for all paths to one file, and None where there is no file."""
    try:
        status = Path(path).stat()
    except OSError as error:
        return None if isinstance(error, FileNotFoundError | NotADirectoryError) else path
    return (status.st_dev, status.st_ino or path) if stat.S_ISREG(status.st_mode) else None

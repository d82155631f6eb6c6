"""Decides what a sync has to do, by comparing listings with the index's records. It opens no PDF."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pincite.indexing.storage.records import (
    FileRecord,
    Stamp,
    folder_of,
    folders_above,
    is_remote,
    is_surely_unchanged,
)
from pincite.indexing.storage.sink import Sink, folders_of
from pincite.indexing.sync.descriptions import Description, Folders, Given, inherited
from pincite.indexing.sync.report import SyncReport
from pincite.indexing.sync.settings import Settings
from pincite.indexing.sync.sources import Listing, Source
from pincite.loader.formats.names import suffix_of
from pincite.loader.model.errors import LoadError


class PendingFile(NamedTuple):
    """A file to look at: it is new or has failed, or its stamp, description or settings differ."""

    draft: FileRecord  # its next record, as far as that is known without opening it
    given: Description  # what this call says of it
    old: FileRecord | None  # the version that is indexed
    has_failed: bool = False
    is_foreign: bool = False  # whether `old` is another machine's, which must not be overwritten
    pdf: bytes | None = None  # of a file that is being added
    moved: FileRecord | None = None  # of a new file, its record at the path that it came from


@dataclass(slots=True)
class Plan:
    report: SyncReport = field(default_factory=SyncReport)  # so far, on the files that need no work
    pending: list[PendingFile] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # to be removed
    offline: dict[str, str] = field(default_factory=dict)  # missing but kept, with the folder to blame
    unseen: dict[str, FileRecord] = field(default_factory=dict)  # all indexed files that were not found
    indexed: list[FileRecord] = field(default_factory=list)  # all synced files
    folders: Folders = field(default_factory=dict)  # what they have been given, by this sync too
    has_new_folders: bool = False


def plan_sync(
    sources: Sequence[Source],
    sink: Sink,
    settings: Settings,
    machine: str,
    given: Given,
    wait_for: Callable[[str], bool] | None = None,
) -> Plan:
    """`machine` is this writer's name in an index that machines share, and else empty."""
    failures, folders = sink.failures(), folders_of(sink)
    records = [*map(FileRecord, failures), *sink.records()]
    synced = {record.path: record for record in records if not record.is_added}
    indexed = {record.path: record for record in records if not record.is_placeholder}

    def draft_of(path: str) -> FileRecord:
        start = {} if path in indexed else settings.reading | inherited(folders, path)
        return settings.applied(indexed.get(path, FileRecord(path)), start | given.to(path))

    def metadata_of(path: str) -> object:
        return draft_of(path).metadata or given.to(path).get("metadata")

    def includes(path: str) -> bool:
        suffixes = (inherited(folders, path) | given.shared).get("include", ["pdf"])
        return suffix_of(path) in suffixes or path in synced

    listing = Listing(includes)
    for source in sources:
        source.list_files(listing, synced, metadata_of)
    foreign = _foreign_files(listing, synced, machine)
    plan = _plan_removals(listing, synced, foreign)
    plan.folders = given.remembered(folders, listing.folders)
    plan.has_new_folders = repr(plan.folders) != repr(folders)  # as texts, since True equals 1
    for path, stamp in listing.found.items():
        old = indexed.get(path)
        draft = draft_of(path)
        if draft.is_added:
            plan.report.failed.append(LoadError(path, "a file was added under this name; remove that first"))
        elif path not in failures and _is_as_indexed(old, draft, stamp):
            plan.report.unchanged.append(path)
        elif wait_for and wait_for(path):
            plan.report.waiting.append(path)
        else:
            # Release 0.1.0 named no machine, so any may update what it wrote.
            is_foreign = path in foreign and bool(draft.stamp.machine)
            draft = replace(draft, stamp=stamp, digest="")
            plan.pending.append(PendingFile(draft, given.to(path), old, path in failures, is_foreign))
    return plan


def _is_as_indexed(old: FileRecord | None, draft: FileRecord, stamp: Stamp) -> bool:
    return old is not None and old.key == draft.key and is_surely_unchanged(old, stamp.version)


def _plan_removals(listing: Listing, synced: Mapping[str, FileRecord], foreign: set[str]) -> Plan:
    indexed = [old for old in synced.values() if not old.is_placeholder]
    unseen = {old.path: old for old in indexed if old.path not in listing.found}
    plan = Plan(SyncReport(failed=listing.errors, skipped=listing.skipped), unseen=unseen, indexed=indexed)
    for path, offline_folder in listing.missing.items():
        if path in foreign:
            plan.report.kept.append(path)
        elif offline_folder and path in unseen:
            plan.offline[path] = offline_folder
        else:
            plan.gone.append(path)
    return plan


def _foreign_files(listing: Listing, synced: Mapping[str, FileRecord], machine: str) -> set[str]:
    """The indexed files that another machine wrote from a disk of its own.

    A machine shares a synced folder with this one, as on a network mount, if any of its files there has
    exactly the size and times that it recorded. No copy has those.
    """
    # Files that are given singly, as by a shell's glob, are judged together with those beside them.
    places = {*listing.folders, *map(folder_of, listing.single_files)}
    groups = defaultdict(list)
    for old in synced.values():
        is_nobodys = is_remote(old.path) or (old.is_placeholder and not old.stamp.machine)
        if old.stamp.machine != machine and not is_nobodys:
            folder = next((one for one in folders_above(old.path) if one in places), None)
            groups[folder, old.stamp.machine].append(old)

    def is_here(old: FileRecord) -> bool:
        return old.path in listing.found and listing.found[old.path].version == old.stamp.version

    return {old.path for group in groups.values() if not any(map(is_here, group)) for old in group}

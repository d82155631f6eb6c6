"""Decides what a sync has to do, by comparing listings with the index's records. It opens no PDF."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pincite.indexing.storage.records import FileRecord, Stamp, is_remote, is_surely_unchanged
from pincite.indexing.storage.sink import Sink
from pincite.indexing.sync.descriptions import Describe, Description
from pincite.indexing.sync.settings import Settings
from pincite.indexing.sync.sources import Listing, Source, folders_above
from pincite.loader.model.errors import LoadError


class PendingFile(NamedTuple):
    """A file to look at: it is new or has failed, or its stamp, description or settings differ."""

    path: str
    stamp: Stamp
    description: Description
    old: FileRecord | None = None  # the version that is indexed
    has_failed: bool = False
    is_foreign: bool = False  # whether `old` is another machine's, which must not be overwritten
    pdf: bytes | None = None  # of a file that is being added


@dataclass(slots=True)
class Plan:
    pending: list[PendingFile] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # to be removed
    offline: dict[str, str] = field(default_factory=dict)  # missing but kept, with the folder to blame
    foreign: list[str] = field(default_factory=list)  # missing here but kept, as another machine wrote them
    errors: list[LoadError] = field(default_factory=list)
    unseen: dict[str, FileRecord] = field(default_factory=dict)  # all indexed files that were not found

    @property
    def has_work(self) -> bool:
        return bool(self.pending or self.gone)

    def unseen_by_digest(self) -> dict[str, list[FileRecord]]:
        """Where a file with these bytes may have been moved from."""
        records = defaultdict(list)
        for record in self.unseen.values():
            records[record.digest].append(record)
        return dict(records)


def plan_sync(
    sources: Sequence[Source],
    sink: Sink,
    settings: Settings,
    machine: str,
    describe: Describe,
    wait_for: Callable[[str], bool] | None = None,
) -> Plan:
    """`machine` is this writer's name in an index that machines share, and else empty."""
    failures = sink.failures()
    records = sink.records()
    added = {old.path for old in records if old.is_added}  # these are no business of a sync
    indexed = {path: FileRecord(path) for path in failures}
    indexed |= {old.path: old for old in records if not old.is_added}
    plan = Plan()
    found: dict[str, Stamp] = {}
    for source in sources:
        listing = source.list_files(indexed)
        foreign = _foreign_files(source, listing, indexed, machine)
        plan.errors += listing.errors
        for path, stamp in listing.found.items():
            if path in found:
                continue
            found[path] = stamp
            old = indexed[path] if path in indexed and not indexed[path].is_placeholder else None
            if path in added:
                plan.errors.append(LoadError(path, "a file was added under this name; remove that first"))
            elif (
                old
                and path not in failures
                and is_surely_unchanged(old, stamp.version)
                and settings.fits(old)
                and describe(path).fits(old)
            ):
                plan.unchanged.append(path)
            elif wait_for and wait_for(path):
                plan.waiting.append(path)
            else:
                # Release 0.1.0 named no machine, so any may update what it wrote.
                is_foreign = bool(path in foreign and old and old.stamp.machine)
                plan.pending.append(
                    PendingFile(path, stamp, describe(path), old, path in failures, is_foreign)
                )
        for path in [*listing.gone, *listing.offline]:
            if path in foreign:
                plan.foreign.append(path)
            elif path in listing.offline and not indexed[path].is_placeholder:
                plan.offline[path] = listing.offline[path]
            else:
                plan.gone.append(path)
    plan.unseen = {path: old for path, old in indexed.items() if path not in found and not old.is_placeholder}
    return plan


def _foreign_files(
    source: Source, listing: Listing, indexed: Mapping[str, FileRecord], machine: str
) -> set[str]:
    """The indexed files that another machine wrote from a disk of its own.

    A machine shares a synced folder with this one, as on a network mount, if any of its files there has
    exactly the size and times that it recorded. No copy has those.
    """
    # Files that are given singly, as by a shell's glob, are judged together with those beside them.
    folders = {next(folders_above(root)) if root in listing.found else root for root in source.roots}
    groups = defaultdict(list)
    for old in indexed.values():
        if _is_from_another_machine(old, machine):
            folder = next((one for one in folders_above(old.path) if one in folders), None)
            groups[folder, old.stamp.machine].append(old)

    def is_here(old: FileRecord) -> bool:
        return old.path in listing.found and listing.found[old.path].version == old.stamp.version

    return {old.path for group in groups.values() if not any(map(is_here, group)) for old in group}


def _is_from_another_machine(record: FileRecord, machine: str) -> bool:
    is_nobodys = is_remote(record.path) or (record.is_placeholder and not record.stamp.machine)
    return record.stamp.machine != machine and not is_nobodys

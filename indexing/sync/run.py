"""A sync: plan, and if there is work, take the lock, plan again and carry it out."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from typing import Any

from pincite.indexing.models.embedders import Embeddings
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.pipeline import read_entries
from pincite.indexing.sync.plan import Plan, plan_sync
from pincite.indexing.sync.report import SyncReport
from pincite.indexing.sync.settings import Settings
from pincite.loader.model.errors import LoadError

# Gets the files read so far, with fractions, and their total.
Progress = Callable[[float, int], None]


def make_plan(store: Store, paths: Sequence[str], settings: Settings, earlier: Plan | None = None) -> Plan:
    with store.catalog.transaction():
        records, failures = store.catalog.files().values(), store.catalog.failures()
    return plan_sync(paths, records, failures, settings, earlier)


def carry_out(
    store: Store,
    plan: Plan,
    settings: Settings,
    load_embedder: Callable[[], Embeddings | None],
    progress: Progress | None,
    **run_options: Any,
) -> SyncReport:
    """The caller holds the write lock. `run_options` are load options that change no document."""
    known = {record.path for record in store.catalog.files().values() if record.digest}
    report = SyncReport(
        unchanged=plan.unchanged + [record.path for record in plan.touched], failed=plan.failed
    )
    done = 0.0

    def advance(share: float, embedded: int) -> None:
        nonlocal done
        done += share
        report.embedded += embedded
        if progress and plan.read:
            progress(min(done, len(plan.read)), len(plan.read))

    advance(0, 0)
    store.restamp(plan.touched)
    reuse = store.catalog.known_vectors
    with closing(read_entries(plan.read, settings, load_embedder, reuse, advance, **run_options)) as entries:
        for entry in entries:
            if isinstance(entry, LoadError):
                store.catalog.fail(entry.source, entry.cause)
                report.failed.append(entry)
                continue
            store.record_settings(asdict(settings))
            store.put(entry)
            report.note(entry.record, is_new=entry.record.path not in known)
    store.delete(plan.gone)  # last, so that a file that only moved finds its vectors
    report.removed = [path for path in plan.gone if path in known]
    return report

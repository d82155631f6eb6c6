"""The end of every sync, local or on Ray: count the outcomes, remove what is gone, and report."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pincite.indexing.storage.sink import FOLDERS, Sink
from pincite.indexing.sync.moves import MoveFinder
from pincite.indexing.sync.pipeline import Outcome
from pincite.indexing.sync.plan import Plan
from pincite.indexing.sync.report import Progress, SyncReport
from pincite.indexing.sync.sources import Source
from pincite.loader.model.errors import LoadError, UnreadableFileError


def complete_sync(
    plan: Plan, outcomes: Iterable[Outcome], sources: Sequence[Source], sink: Sink, progress: Progress | None
) -> SyncReport:
    """Takes the outcomes of the plan's pending files as they come, then removes the files that are gone."""
    report = plan.report
    moves = MoveFinder(plan, sources)
    removed: set[str] = set()

    def remove(paths: list[str]) -> None:
        if new := sorted(set(paths) - removed):
            sink.delete(new)
            removed.update(new)

    if plan.has_new_folders:
        sink.set(FOLDERS, plan.folders)
    if progress and plan.pending:
        progress(0, len(plan.pending))
    for done, outcome in enumerate(outcomes, 1):
        if isinstance(outcome, LoadError):
            report.failed.append(outcome)
        else:
            record = outcome.record
            getattr(report, outcome.change).append(record.path)
            report.embedded += outcome.embedded
            if outcome.change != "unchanged":
                if record.problems:
                    report.incomplete[record.path] = record.problems
                remove(moves.old_paths(record))  # at once: the next sync would find this file unchanged
        if progress:
            progress(done, len(plan.pending))
    # Last, so that a file that only moved has found its vectors.
    remove(plan.gone + moves.edited_in_renamed_folders(report.added))

    report.removed = sorted(removed & plan.unseen.keys())
    report.kept = sorted({*plan.offline, *report.kept} - removed)
    offline = Counter(folder for path, folder in plan.offline.items() if path not in removed)
    report.failed += [_offline(folder, count) for folder, count in offline.items()]
    for paths in (report.added, report.updated, report.unchanged):
        paths.sort()
    report.failed.sort(key=str)
    return report


def _offline(folder: str, count: int) -> LoadError:
    files = "1 file stays" if count == 1 else f"{count} files stay"
    cause = f"no PDFs there now, as if offline, so {files} in the index. `pincite remove` takes a folder out"
    return UnreadableFileError(folder, cause)

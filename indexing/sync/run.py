"""The end of every sync, local or on Ray: count the outcomes, remove what is gone, and report."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pincite.indexing.storage.sink import Sink
from pincite.indexing.sync.moves import MoveFinder
from pincite.indexing.sync.pipeline import Outcome, Unchanged, Written
from pincite.indexing.sync.plan import Plan
from pincite.indexing.sync.report import ProgressCounter, SyncReport
from pincite.indexing.sync.sources import Source
from pincite.loader.model.errors import LoadError, UnreadableFileError


def complete_sync(
    plan: Plan, outcomes: Iterable[Outcome], sources: Sequence[Source], sink: Sink, progress: ProgressCounter
) -> SyncReport:
    """Takes the outcomes of the plan's pending files as they come, then removes the files that are gone."""
    report = SyncReport(unchanged=list(plan.unchanged), failed=list(plan.errors), waiting=plan.waiting)
    moves = MoveFinder(plan, sources)
    removed: set[str] = set()

    def remove(paths: list[str]) -> None:
        if new := sorted(set(paths) - removed):
            sink.delete(new)
            removed.update(new)

    progress.report_share(0)
    for outcome in outcomes:
        match outcome:
            case Unchanged(record):
                report.unchanged.append(record.path)
            case Written(record, is_new, embedded):
                (report.added if is_new else report.updated).append(record.path)
                report.embedded += embedded
                if record.problems:
                    report.incomplete[record.path] = record.problems
                remove(moves.old_paths(record))  # at once: the next sync would find this file unchanged
            case LoadError():
                report.failed.append(outcome)
        progress.count_file()
    # Last, so that a file that only moved has found its vectors.
    remove(plan.gone + moves.edited_in_renamed_folders(report.added))

    report.removed = sorted(removed & plan.unseen.keys())
    report.kept = sorted({*plan.offline, *plan.foreign} - removed)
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

"""Files that are added under a name, and whose PDFs the index keeps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pincite.chunking.model import digest
from pincite.indexing.errors import AmbiguousNameError, NotIndexedError
from pincite.indexing.storage.metadata import is_text
from pincite.indexing.storage.records import FileRecord, Stamp, own_path
from pincite.indexing.sync.descriptions import Description
from pincite.indexing.sync.local import LocalRun
from pincite.indexing.sync.pipeline import Outcome
from pincite.indexing.sync.plan import PendingFile, Plan
from pincite.indexing.sync.report import Progress, SyncReport
from pincite.indexing.sync.run import complete_sync
from pincite.loader.formats.conversion import digest_of
from pincite.loader.model.errors import LoadError
from pincite.loader.pdf.source import Source, name_of, printable, read_bytes

LONGEST_NAME = 1024


def add_file(run: LocalRun, source: Source, name: str | None, given: Description) -> FileRecord:
    """Raises a `LoadError`, and leaves the index as it was, if the file cannot be loaded."""
    is_named, name = name is not None, _checked_name(source, name)
    try:
        data = read_bytes(source, run.options.limits.file_bytes)
    except LoadError as error:
        raise type(error)(name, error.cause) from None
    stamp = Stamp(folder=digest(own_path(name_of(source))))

    def check_name_is_its_own() -> None:
        """A file that merely has the same name as another folder's is no new version of that."""
        other = run.store.catalog.record(name)
        if is_named or not other or other.is_placeholder:
            return
        # Releases up to 0.2.0 did not note where a file came from.
        if other.stamp != stamp if other.stamp.folder else is_other_pdf:
            raise AmbiguousNameError(
                f"{name_of(source)}: the index has another file named {name}. "
                "Give a new name to keep both, or that name to replace it"
            )

    settings = run.requested.settings(run.store)
    old = run.store.catalog.record(name)
    is_other_pdf = not old or old.digest != digest_of(data)
    check_name_is_its_own()
    given = ({} if old else settings.reading) | ({"title": ""} if is_other_pdf else {}) | given
    draft = replace(settings.applied(old or FileRecord(name), given), stamp=stamp, is_added=True)
    if old and not Path(run.store.catalog.kept_file(old)).exists():
        old = replace(old, recipe="")  # so that even the same bytes are stored again
    outcome = _index(run, PendingFile(draft, given, old, pdf=data), check_name_is_its_own)
    if isinstance(outcome, LoadError):
        raise outcome
    return outcome.record


def redo_added_files(run: LocalRun, given: Description, progress: Progress | None) -> SyncReport:
    """Brings the added files in line with the reading options `given`, the settings and this release."""
    settings, plan = run.requested.settings(run.store), Plan()
    for old in run.store.records():
        if old.is_added and not old.is_placeholder:
            draft = settings.applied(old, given)
            if draft.key == old.key:
                plan.report.unchanged.append(old.path)
            else:
                plan.pending.append(PendingFile(draft, given, old))
    outcomes = (outcome for file in plan.pending for outcome in _redone(run, file))
    return complete_sync(plan, outcomes, [], run.store, progress)


def _redone(run: LocalRun, file: PendingFile) -> Iterator[Outcome]:
    """Nothing, if the file is replaced or removed meanwhile: that must not be undone."""

    def check_is_still_there() -> None:
        if run.store.catalog.record(file.draft.path) != file.old:
            raise NotIndexedError

    with suppress(NotIndexedError):
        check_is_still_there()
        try:
            yield _index(run, file._replace(pdf=run.store.pdf(file.draft)), check_is_still_there)
        except LoadError as error:
            yield error


def _index(run: LocalRun, file: PendingFile, check: Callable[[], None]) -> Outcome:
    """Takes the write lock only to `check` and write, so that a slow file holds up no other."""

    @contextmanager
    def writing() -> Iterator[None]:
        with run.store.writing(run.lock_timeout):
            check()
            yield

    (outcome,) = replace(run.pipeline(), writing=writing).run([file])
    return outcome


def _checked_name(source: Source, name: str | None) -> str:
    if name is None:
        if name_of(source) == name_of(b""):
            raise ValueError("give a `name` for a PDF that has no path")
        name = printable(Path(name_of(source)).name)
    if not is_text(name) or not name.strip() or len(name) > LONGEST_NAME:
        raise ValueError(f"a name must be text of 1 to {LONGEST_NAME} characters, not {name!r:.80}")
    return name

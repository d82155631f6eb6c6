"""Files that are added under a name, and whose PDFs the index keeps."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path, PurePath

from pincite.indexing.storage.records import FileRecord, Stamp, StoredFile
from pincite.indexing.sync.descriptions import Description
from pincite.indexing.sync.local import LocalRun
from pincite.indexing.sync.pipeline import Outcome, Pipeline
from pincite.indexing.sync.plan import PendingFile, Plan
from pincite.indexing.sync.preparing import Preparer
from pincite.indexing.sync.report import Progress, ProgressCounter, SyncReport
from pincite.indexing.sync.run import complete_sync
from pincite.indexing.sync.settings import Settings
from pincite.loader.model.errors import LoadError
from pincite.loader.pdf.source import Source, digest_of, name_of, printable, read_bytes

LONGEST_NAME = 1024


def add_file(run: LocalRun, source: Source, name: str | None, description: Description) -> FileRecord:
    """Raises a `LoadError`, and leaves the index as it was, if the file cannot be loaded."""
    name = _checked_name(source, name)
    try:
        data = read_bytes(source, run.limits.file_bytes)
    except LoadError as error:
        raise type(error)(name, error.cause) from None
    run.store.refresh()
    old = run.store.catalog.record(name)
    if old and old.is_added and not Path(run.store.catalog.kept_file(old)).exists():
        old = replace(old, config_fingerprint="")  # so that even the same bytes are stored again
    file = PendingFile(name, Stamp(), description, old if old and not old.is_placeholder else None, pdf=data)
    if isinstance(outcome := _index(run, file), LoadError):
        raise outcome
    return outcome.record


def redo_added_files(run: LocalRun, progress: Progress | None) -> SyncReport:
    """Brings the added files in line with the index's settings, and with this release."""
    run.store.refresh()
    settings = run.current_settings()
    added = [record for record in run.store.records() if record.is_added and not record.is_placeholder]
    outdated = [record for record in added if not settings.fits(record)]
    plan = Plan(unchanged=[record.path for record in added if settings.fits(record)])
    outcomes = (outcome for record in outdated for outcome in _redone(run, record))
    return complete_sync(plan, outcomes, [], run.store, ProgressCounter(progress, len(outdated)))


def _redone(run: LocalRun, record: FileRecord) -> Iterator[Outcome]:
    """Nothing, if the file is replaced or removed meanwhile: that must not be undone."""

    def check_is_still_there() -> None:
        if run.store.catalog.record(record.path) != record:
            raise _SupersededError

    try:
        check_is_still_there()
        file = PendingFile(record.path, Stamp(), Description(), record, pdf=run.store.pdf(record))
        yield _index(run, file, check_is_still_there)
    except LoadError as error:
        yield error
    except _SupersededError:
        return


class _SupersededError(Exception):
    pass


def _index(run: LocalRun, file: PendingFile, before_writing: Callable[[], None] = lambda: None) -> Outcome:
    """Takes the write lock only to write, so that a slow file holds up no other."""

    @contextmanager
    def writing() -> Iterator[None]:
        with run.store.writing(run.lock_timeout):
            run.current_settings()  # refuses another embedder, if a new index has got one meanwhile
            before_writing()
            yield

    settings = run.current_settings()
    pipeline = Pipeline(
        sink=run.store,
        settings=settings,
        loader=_UploadLoader(run, settings, file.pdf or b""),
        load_embedder=run.load_embedder,
        threads=run.threads,
        writing=writing,
    )
    (outcome,) = pipeline.run([file])
    return outcome


def _checked_name(source: Source, name: str | None) -> str:
    if name is None:
        if name_of(source) == name_of(b""):
            raise ValueError("give a `name` for a PDF that has no path")
        name = printable(PurePath(name_of(source)).name)
    is_text = isinstance(name, str) and printable(name) == name and "\0" not in name
    if not is_text or not 0 < len(name.strip()) <= len(name) <= LONGEST_NAME:
        raise ValueError(f"a name must be text of 1 to {LONGEST_NAME} characters, not {name!r:.80}")
    return name


class _UploadLoader:
    """A `DocumentLoader` for the bytes of one file, which a worker process loads."""

    def __init__(self, run: LocalRun, settings: Settings, data: bytes) -> None:
        self._run, self._settings, self._data = run, settings, data

    def digest(self, path: str) -> str:
        return digest_of(self._data)

    def load(self, preparers: Sequence[Preparer]) -> Generator[StoredFile | LoadError, None, None]:
        with closing(self._run.load([(self._data, one) for one in preparers], self._settings)) as results:
            for preparer, result in zip(preparers, results, strict=True):
                yield type(result)(preparer.path, result.cause) if isinstance(result, LoadError) else result

"""A sync on this machine, with worker processes that load and chunk, and threads that embed."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pincite.indexing.models.embedders import Embeddings
from pincite.indexing.storage.documents import unpack
from pincite.indexing.storage.records import StoredFile, file_digest
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.descriptions import Describe
from pincite.indexing.sync.machines import machine_name
from pincite.indexing.sync.moves import MoveFinder
from pincite.indexing.sync.pipeline import Pipeline
from pincite.indexing.sync.plan import plan_sync
from pincite.indexing.sync.preparing import Preparer
from pincite.indexing.sync.report import Progress, ProgressCounter, SyncReport
from pincite.indexing.sync.run import complete_sync
from pincite.indexing.sync.settings import Settings
from pincite.indexing.sync.sources import LocalSource, unreadable
from pincite.loader.export.images import DescribeFigure, describe_figures
from pincite.loader.model.errors import LoadError, PinciteError
from pincite.loader.model.limits import Limits
from pincite.loader.model.options import Options
from pincite.loader.parallel.batch import convert_each
from pincite.loader.parallel.cores import worker_count


@dataclass(slots=True, kw_only=True)
class LocalRun:
    """What a sync or an upload on this machine works with."""

    store: Store
    current_settings: Callable[[], Settings]  # another writer may change them
    load_embedder: Callable[[], Embeddings | None]
    lock_timeout: float | None
    password: str | None = field(repr=False)
    workers: int | None
    limits: Limits
    describe_figure: DescribeFigure | None = None

    @property
    def threads(self) -> int:
        return worker_count(self.workers)

    def load(
        self, files: Sequence[tuple[Path | bytes, Preparer]], settings: Settings
    ) -> Generator[StoredFile | LoadError, None, None]:
        """Loads in worker processes, where a file that hangs or crashes costs only itself."""

        def warm_up() -> None:
            with suppress(PinciteError):  # it is raised again if a file needs the embedder
                self.load_embedder()

        if not files:
            return
        options = Options(password=self.password, audit=False, limits=self.limits, **settings.reading)
        with closing(convert_each(files, self.threads, options, warm_up)) as results:
            for (file, preparer), (_, result) in zip(files, results, strict=True):
                if self.describe_figure and not isinstance(result, LoadError) and result.document:
                    document = unpack(result.document, preparer.path)
                    result = preparer(describe_figures(document, file, self.password, self.describe_figure))
                yield result


def sync_locally(
    run: LocalRun,
    paths: Sequence[str],
    describe: Describe,
    progress: Progress | None,
    wait_for: Callable[[str], bool] | None,
) -> SyncReport:
    """Plans, and if there is work, takes the write lock, plans again and carries that plan out.

    In a folder, files are written without the vectors that would have to be made, and Chroma is left behind.
    """
    store = run.store
    machine = machine_name() if store.server else ""
    sources = [LocalSource(paths, machine)]
    store.refresh()
    plan = plan_sync(sources, store, run.current_settings(), machine, describe, wait_for)
    if not plan.has_work and store.is_scrubbed:
        return complete_sync(plan, [], sources, store, ProgressCounter(None, 0))
    with store.writing(run.lock_timeout, publishes=False):
        settings = run.current_settings()
        plan = plan_sync(sources, store, settings, machine, describe, wait_for)
        counter = ProgressCounter(progress, len(plan.pending))
        pipeline = Pipeline(
            sink=store,
            settings=settings,
            loader=_WorkerLoader(run, settings),
            load_embedder=run.load_embedder,
            moved_from=MoveFinder(plan, sources).origin,
            defers_vectors=not store.server,
            threads=run.threads,
            report_share=counter.report_share,
        )
        with closing(pipeline.run(plan.pending)) as outcomes:
            return complete_sync(plan, outcomes, sources, store, counter)


class _WorkerLoader:
    """A `DocumentLoader` for files on this machine."""

    def __init__(self, run: LocalRun, settings: Settings) -> None:
        self._run, self._settings = run, settings

    def digest(self, path: str) -> str:
        try:
            return file_digest(path)
        except OSError as error:
            raise unreadable(path, error) from error

    def load(self, preparers: Sequence[Preparer]) -> Generator[StoredFile | LoadError, None, None]:
        return self._run.load([(Path(preparer.path), preparer) for preparer in preparers], self._settings)

"""A sync on this machine, with worker processes that load and threads that embed."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path

from pincite.indexing.models.embedders import Embeddings
from pincite.indexing.storage.records import file_digest
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.machines import machine_name
from pincite.indexing.sync.pipeline import Pipeline
from pincite.indexing.sync.plan import plan_sync
from pincite.indexing.sync.report import Progress, ProgressCounter, SyncReport
from pincite.indexing.sync.run import complete_sync
from pincite.indexing.sync.settings import Settings
from pincite.indexing.sync.sources import LocalSource, unreadable
from pincite.loader import load_many
from pincite.loader.document import Document
from pincite.loader.model.errors import LoadError
from pincite.loader.parallel.cores import cpu_count


def sync_locally(
    store: Store,
    paths: Sequence[str],
    *,
    current_settings: Callable[[], Settings],
    load_embedder: Callable[[], Embeddings | None],
    lock_timeout: float | None,
    progress: Progress | None,
    password: str | None,
    workers: int | None,
) -> SyncReport:
    """Plans, and if there is work, takes the write lock, plans again and carries that plan out."""
    machine = machine_name() if store.server else ""
    sources = [LocalSource(paths, machine)]
    store.refresh()
    plan = plan_sync(sources, store, current_settings(), machine)
    if not plan.has_work and store.is_finished:
        return complete_sync(plan, [], sources, store, ProgressCounter(None, 0))
    with store.writing(lock_timeout):
        settings = current_settings()  # another writer may have changed them, and the files, meanwhile
        plan = plan_sync(sources, store, settings, machine)
        counter = ProgressCounter(progress, len(plan.pending))
        pipeline = Pipeline(
            sink=store,
            settings=settings,
            loader=_WorkerLoader(settings, password, workers),
            load_embedder=load_embedder,
            threads=workers or cpu_count(),
            report_share=counter.report_share,
        )
        with closing(pipeline.run(plan.pending)) as outcomes:
            return complete_sync(plan, outcomes, sources, store, counter)


class _WorkerLoader:
    """A `DocumentLoader` whose files are loaded by worker processes."""

    def __init__(self, settings: Settings, password: str | None, workers: int | None) -> None:
        self._settings, self._password, self._workers = settings, password, workers

    def digest(self, path: str) -> str:
        try:
            return file_digest(path)
        except OSError as error:
            raise unreadable(path, error) from error

    def documents(self, paths: Sequence[str]) -> Generator[Document | LoadError, None, None]:
        results = load_many(
            map(Path, paths), self._workers, password=self._password, audit=False, **self._settings.reading
        )
        with closing(results):
            yield from (result for _, result in results)

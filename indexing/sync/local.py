"""A sync on this machine, with worker processes that load and chunk, and threads that embed."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from more_itertools import map_reduce

from pincite.indexing.storage.documents import unpack
from pincite.indexing.storage.records import StoredFile, file_digest
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.descriptions import Given
from pincite.indexing.sync.machines import machine_name
from pincite.indexing.sync.moves import MoveFinder
from pincite.indexing.sync.pipeline import Loaded, Pipeline
from pincite.indexing.sync.plan import PendingFile, plan_sync
from pincite.indexing.sync.preparing import Chunker, Preparer
from pincite.indexing.sync.report import Progress, SyncReport
from pincite.indexing.sync.run import complete_sync
from pincite.indexing.sync.settings import RequestedSettings
from pincite.indexing.sync.sources import LocalSource
from pincite.loader.formats.conversion import digest_of
from pincite.loader.model.errors import LoadError, PinciteError
from pincite.loader.model.options import Options
from pincite.loader.model.report import HAS_SCANS
from pincite.loader.pdf.source import Source, named


@dataclass(slots=True)
class LocalRun:
    """What a sync or an upload on this machine works with. It is the `DocumentLoader` of its pipelines."""

    store: Store
    requested: RequestedSettings
    lock_timeout: float | None
    options: Options  # each file has its own reading options
    workers: int

    def pipeline(self) -> Pipeline:
        """One with the index's present settings, which another writer may change."""
        is_open = self.requested.leaves_embedder_open(self.store)
        return Pipeline(
            sink=self.store,
            settings=self.requested.settings(self.store),
            loader=self,
            load_embedder=partial(self.requested.load_embedder, self.store),
            threads=self.workers,
            choose_embedder=partial(self.requested.choose_embedder, self.store) if is_open else None,
        )

    def digest(self, file: PendingFile) -> str:
        return file_digest(file.draft.path) if file.pdf is None else digest_of(file.pdf)

    def load(self, files: Sequence[PendingFile], chunker: Chunker) -> Loaded:
        """Loads in worker processes, where a file that hangs or crashes costs only itself.

        Files with scanned pages come last, so that the others can be searched meanwhile.
        """
        scans = []
        for file, result in self._loaded(files, chunker, refuses_scans=len(files) > 1):
            if isinstance(result, LoadError) and result.cause == HAS_SCANS:
                scans.append(file)
            else:
                yield file, result
        yield from self._loaded(scans, chunker, refuses_scans=False)

    def _loaded(self, files: Sequence[PendingFile], chunker: Chunker, *, refuses_scans: bool) -> Loaded:
        from pincite.loader.parallel.batch import convert_each  # a search needs no PDF library

        for reading, alike in map_reduce(files, lambda file: tuple(file.draft.reading.items())).items():
            jobs = [
                (
                    Path(one.draft.path) if one.pdf is None else named(one.pdf, one.draft.path),
                    Preparer(one.draft, chunker),
                )
                for one in alike
            ]
            options = replace(self.options, refuses_scans=refuses_scans, **dict(reading))
            with closing(convert_each(jobs, self.workers, options.for_workers(), self._warm_up)) as results:
                for file, (source, result) in zip(alike, results, strict=True):
                    if file.draft.vision and not isinstance(result, LoadError):
                        result = self._with_answers(file, result, source, options, chunker)
                    yield file, result

    def _with_answers(
        self, file: PendingFile, stored: StoredFile, source: Source, options: Options, chunker: Chunker
    ) -> StoredFile | LoadError:
        """The file with what vision models say of it. What they said of its earlier version still holds."""
        from pincite.loader.vision.asking import FAILED, add_answers

        document = unpack(stored.document, file.draft.path)
        earlier = file.old or file.moved
        packed = earlier and self.store.document(earlier)
        known = unpack(packed, "").report.answers if packed else {}
        try:
            add_answers(document, stored.pdf or source, options, known)
        except LoadError as error:
            return error
        draft = file.draft
        if draft.vision != options.vision or FAILED in " ".join(document.report.losses):
            # Under another name, so that the next sync with a model asks again.
            vision = f"only {len(document.report.answers)} answers"
            draft = self.requested.settings(self.store).applied(draft, {"vision": vision})
        return replace(Preparer(draft, chunker)(document), pdf=stored.pdf)

    def _warm_up(self) -> None:
        with suppress(PinciteError):  # it is raised again if a file needs the embedder
            self.requested.load_embedder(self.store)


def sync_locally(
    run: LocalRun,
    paths: Sequence[str],
    given: Given,
    progress: Progress | None,
    wait_for: Callable[[str], bool] | None,
) -> SyncReport:
    """Plans, and if there is work, takes the write lock, plans again and carries that plan out.

    In a folder, files are written without the vectors that would have to be made, and Chroma is left behind.
    """
    store = run.store
    machine = machine_name() if store.server else ""
    sources = [LocalSource(paths, machine)]
    plan = plan_sync(sources, store, run.requested.settings(store), machine, given, wait_for)
    if store.is_scrubbed and not (plan.pending or plan.gone or plan.has_new_folders):
        return complete_sync(plan, [], sources, store, None)
    with store.writing(run.lock_timeout, publishes=False):
        pipeline = run.pipeline()
        plan = plan_sync(sources, store, pipeline.settings, machine, given, wait_for)
        pipeline.origin_of = MoveFinder(plan, sources).origin if plan.unseen else None
        pipeline.defers_vectors = not store.server
        with closing(pipeline.run(plan.pending)) as outcomes:
            return complete_sync(plan, outcomes, sources, store, progress)

"""The index, as its users see it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import EllipsisType
from typing import Any, Self, get_args

import numpy as np

from pincite.chunking import Chunk
from pincite.chunking.chunker import FEWEST_TOKENS
from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.embedders import CUSTOM, NO_EMBEDDER, Embeddings, load_embedder, unit
from pincite.indexing.models.rerankers import Reranker
from pincite.indexing.search.filters import allowed, select_files
from pincite.indexing.search.hits import Hit, Hits
from pincite.indexing.search.ranking import Mode, rank
from pincite.indexing.search.reranking import reranked
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.search.widen import widen
from pincite.indexing.storage.records import IndexedFile, file_status
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.report import SyncReport
from pincite.indexing.sync.run import Progress, carry_out, make_plan
from pincite.indexing.sync.settings import Choices, Settings
from pincite.loader.model.options import Pages, check_choice
from pincite.loader.pdf.source import PathLike, Paths, as_paths, printable

RERANKED = 20


class Index:
    """PDFs made searchable, in a folder or on a Chroma server (`http://host:port`). Threads may share one.

    `embedder` is a model's name or folder, any LangChain `Embeddings`, or None for keyword search alone.
    What is not given is what the index was last synced with, or else the default.
    """

    def __init__(
        self,
        location: PathLike = ".pincite",
        *,
        embedder: str | Embeddings | EllipsisType | None = ...,
        max_tokens: int | None = None,
        overlap: int | None = None,
        tokenizer: str | None = None,
        create: bool = True,
        lock_timeout: float | None = 600,
    ) -> None:
        self.location = location
        self.lock_timeout = lock_timeout
        self._choices = Choices.of(embedder, max_tokens, overlap, tokenizer)
        self._store = Store(location, create=create)
        self._snapshot: Snapshot | None = None
        try:
            self._store.refresh()
            self._choices.check(self._store.catalog.get("settings"), location)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()
        self._snapshot = None

    @property
    def settings(self) -> Settings:
        return self._choices.over(self._store.catalog.get("settings"), self.location)

    def sync(
        self,
        *paths: Paths,
        progress: Progress | None = None,
        password: str | None = None,
        workers: int | None = None,
        **reading: Any,
    ) -> SyncReport:
        """Brings the index in line with these files and folders, and leaves all others alone.

        A file that fails is in the report, and keeps what it had. `reading` takes `ocr`, `ocr_language`,
        `reader` and `use_struct_tree`, as `load` does; the index keeps them for later syncs.
        """
        store, roots = self._store, as_paths(*paths)
        store.refresh()
        plan = make_plan(store, roots, self.settings.with_reading(reading))
        if not plan.has_work and store.is_finished:
            return SyncReport(unchanged=plan.unchanged, failed=plan.failed)
        with store.writing(self.lock_timeout):
            settings = self.settings.with_reading(reading)
            plan = make_plan(store, roots, settings, plan)
            return carry_out(
                store, plan, settings, self._load_embedder, progress, password=password, workers=workers
            )

    def remove(self, *paths: Paths) -> list[str]:
        """Takes out the files at or under these paths, or with these names, and returns them."""
        with self._store.writing(self.lock_timeout):
            catalog = self._store.catalog
            known = [*(record.path for record in catalog.files().values()), *catalog.failures()]
            removed = sorted(select_files(known, as_paths(*paths)))
            self._store.delete(removed)
        return removed

    def files(self, paths: Paths | None = None) -> list[IndexedFile]:
        """The indexed files, or those that `paths` select, each checked against the disk."""
        with self._reading() as snapshot:
            records = {record.path: record for record in snapshot.records}
            failures = self._store.catalog.failures()
        known = [*records, *failures]
        files = []
        for path in sorted(set(known) if paths is None else select_files(known, paths)):
            file = IndexedFile(path, "failed", error=failures.get(path, ""))
            if record := records.get(path):
                file = IndexedFile(
                    path,
                    file_status(record),
                    record.title,
                    record.pages,
                    record.chunks,
                    record.unread_pages,
                    record.problems,
                    digest=record.digest,
                )
            files.append(replace(file, status="failed", error=failures[path]) if path in failures else file)
        return files

    def chunks(self, paths: Paths | None = None) -> list[Chunk]:
        """The stored chunks of all files, or of those that `paths` select, in reading order."""
        with self._reading() as snapshot:
            files = dict(
                zip((record.path for record in snapshot.records), snapshot.file_ids.tolist(), strict=True)
            )
            selected = files.keys() if paths is None else select_files(list(files), paths)
            return [
                c for path in files if path in selected for c in snapshot.catalog.chunks(files[path], path)
            ]

    def get(self, chunk_id: str) -> Chunk | None:
        """The chunk with this id, if the index still has it."""
        with self._reading() as snapshot:
            position = snapshot.find(chunk_id)
            return None if position is None else snapshot.chunks(position, position)[0]

    def search(
        self,
        query: str,
        k: int = 5,
        *,
        mode: Mode = "hybrid",
        files: Paths | None = None,
        pages: Pages = None,
        heading: str | None = None,
        types: str | Iterable[str] | None = None,
        rerank: bool | str | Reranker = False,
    ) -> list[Hit]:
        """The best `k` chunks, best first.

        `files` are paths, folders, names or globs; `heading` is a phrase in one of a chunk's headings.
        `rerank` is True for the default cross-encoder, another's name, or a function.
        """
        check_choice("mode", mode, get_args(Mode))
        query = printable(query)
        self._store.refresh()
        if k < 1 or not query.strip() or not self._store.catalog.get("settings"):
            return Hits()
        embedder = None if mode == "keyword" else self._load_embedder()
        if mode == "vector" and embedder is None:
            raise EmbedderError(
                f"{self.location}: the index has no embedder, so it can only search by keyword"
            )
        vector = unit(embedder.embed_query(query)) if embedder else None
        self._store.check_vectors(np.empty(0, np.float32) if vector is None else vector)
        with self._reading() as snapshot:
            mask = allowed(snapshot, files, pages, heading, types)
            count = max(k, RERANKED) if rerank else k
            best = rank(snapshot, query, vector, mode, mask, count, self._store.nearest) if mask.any() else []
            hits = [Hit(snapshot.chunks(position, position)[0], score, query) for position, score in best]
        return Hits(reranked(hits, query, rerank)[:k] if rerank and hits else hits)

    def widen(self, hit: Hit, max_tokens: int = 1000, *, section: bool = False) -> Hit:
        """The hit with its neighbours, or with `section` those under its heading, within `max_tokens`."""
        with self._reading() as snapshot:
            position = snapshot.find(hit.chunk.id)
            if position is None:
                return hit
            reach = min(max_tokens // FEWEST_TOKENS, len(snapshot))
            first = max(position - reach, int(snapshot.starts[snapshot.file_of[position]]))
            around = snapshot.chunks(first, position + reach)
        return replace(hit, chunk=widen(around, position - first, max_tokens, section=section))

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        """The latest state, which no writer can change until the block ends."""
        self._store.refresh()
        catalog = self._store.catalog
        with catalog.transaction():
            if self._snapshot is None or self._snapshot.generation != catalog.get("generation"):
                self._snapshot = Snapshot(catalog)
            yield self._snapshot

    def _load_embedder(self) -> Embeddings | None:
        name = self.settings.embedder
        if self._choices.embedder or name == NO_EMBEDDER:
            return self._choices.embedder
        if name.startswith(CUSTOM):
            raise EmbedderError(
                f"{self.location}: the index was built with the embedder {name}. "
                "Pass that object as `embedder`, or search by keyword."
            )
        return load_embedder(name)

"""`Index`, the public face of syncing, searching and storage."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import EllipsisType
from typing import Self, Unpack, get_args

from pincite.chunking import Chunk
from pincite.chunking.parameters import FEWEST_TOKENS
from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.embedders import Embeddings, normalized
from pincite.indexing.models.rerankers import Reranker
from pincite.indexing.search.filters import allowed_chunks, select_files
from pincite.indexing.search.hits import Hit, Hits
from pincite.indexing.search.parameters import RERANKED_HITS
from pincite.indexing.search.ranking import Mode, rank
from pincite.indexing.search.refining import refined
from pincite.indexing.search.reranking import reranked
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.search.widen import widen
from pincite.indexing.storage.records import IndexedFile, file_status, indexed_file
from pincite.indexing.storage.server_address import public_location
from pincite.indexing.storage.sink import SETTINGS
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.local import sync_locally
from pincite.indexing.sync.report import Progress, SyncReport
from pincite.indexing.sync.settings import RequestedSettings, Settings
from pincite.loader.model.options import Pages, ReadingOptions, check_choice
from pincite.loader.pdf.source import PathLike, Paths, as_paths, printable


class Index:
    """PDFs made searchable, in a folder or on a Chroma server (`http://host:port`). Threads may share one.

    `embedder` is a model's name or folder, any LangChain `Embeddings`, or None for keyword search alone.
    What is not given is what the index was last synced with, or else the default. Without `create`, an
    index that does not exist is an error. The attribute `location` never holds a URL's password.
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
        self.location = public_location(location)
        self.lock_timeout = lock_timeout
        self._requested = RequestedSettings.of(self.location, embedder, max_tokens, overlap, tokenizer)
        self._store = Store(location, create=create)
        self._snapshot: Snapshot | None = None
        try:
            self._store.refresh()
            self._requested.checked(self._store.get(SETTINGS))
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
        """What the next sync will use: the settings that were given, over those that are recorded."""
        return self._requested.merged(self._store.get(SETTINGS))

    def sync(
        self,
        *paths: Paths,
        progress: Progress | None = None,
        password: str | None = None,
        workers: int | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> SyncReport:
        """Brings the index in line with these files and folders, and leaves all others alone.

        A file that fails is in the report. `reading` takes `ocr`, `ocr_language`, `reader` and
        `use_struct_tree`, as `load` does; the index keeps them for later syncs.
        """
        return sync_locally(
            self._store,
            as_paths(*paths),
            current_settings=lambda: self.settings.with_reading(reading),
            load_embedder=self._load_embedder,
            lock_timeout=self.lock_timeout,
            progress=progress,
            password=password,
            workers=workers,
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
        selected = set(known) if paths is None else select_files(known, paths)
        return [indexed_file(path, records.get(path), failures.get(path)) for path in sorted(selected)]

    def chunks(self, paths: Paths | None = None) -> list[Chunk]:
        """The stored chunks of all files, or of those that `paths` select, in reading order."""
        with self._reading() as snapshot:
            known = [record.path for record in snapshot.records]
            file_ids = dict(zip(known, snapshot.file_ids.tolist(), strict=True))
            selected = set(known) if paths is None else select_files(known, paths)
            wanted = [path for path in known if path in selected]
            return [chunk for path in wanted for chunk in snapshot.catalog.chunks(file_ids[path], path)]

    def get(self, chunk_id: str) -> Chunk | None:
        """The chunk with this id, if the index still has it."""
        with self._reading() as snapshot:
            position = snapshot.find(chunk_id)
            return None if position is None else snapshot.chunk(position)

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
        if k < 1 or not query.strip() or not self._store.get(SETTINGS):
            return Hits()
        embedder = None if mode == "keyword" else self._load_embedder()
        if mode == "vector" and embedder is None:
            raise EmbedderError(
                f"{self.location}: the index has no embedder, so it can only search by keyword"
            )
        vector = normalized(embedder.embed_query(query)) if embedder else None
        if vector is not None:
            self._store.check_dimensions(vector)
        with self._reading() as snapshot:
            mask = allowed_chunks(snapshot, files, pages, heading, types)
            count = max(k, RERANKED_HITS) if rerank else k
            ranking = rank(snapshot, query, vector, mode, mask, count, self._store.nearest)
            found = [
                (snapshot.chunk(position), score, snapshot.record(position))
                for position, score in ranking.best
            ]
        statuses = {record: file_status(record) for record in {record for *_, record in found}}
        hits = [Hit(chunk, score, query, statuses[record]) for chunk, score, record in found]
        hits = refined(hits, ranking, embedder)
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
        return self._requested.load_embedder(self.settings, self._store)

"""`Index`, the public face of syncing, searching and storage."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cache
from types import EllipsisType
from typing import Self, Unpack, get_args

from pincite.chunking import Chunk
from pincite.chunking.citing import Sources
from pincite.chunking.foreign import Among
from pincite.chunking.parameters import FEWEST_TOKENS
from pincite.indexing.errors import EmbedderError, NotIndexedError
from pincite.indexing.models.embedders import Embeddings, embedder_name, normalized
from pincite.indexing.models.rerankers import Reranker
from pincite.indexing.search import parameters
from pincite.indexing.search.citing import given_runs, likely_runs
from pincite.indexing.search.filters import (
    Filters,
    allowed_chunks,
    ambiguous,
    select_files,
    selected_records,
)
from pincite.indexing.search.finding import find_in, likely_files
from pincite.indexing.search.hits import Hit, Hits
from pincite.indexing.search.languages import knows_only_english, understands, warn_of_foreign_text
from pincite.indexing.search.parameters import RERANKED_HITS, RESCORED_HITS
from pincite.indexing.search.ranking import Mode, rank
from pincite.indexing.search.refining import refined
from pincite.indexing.search.reranking import reranked
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.search.subject import subject_of
from pincite.indexing.search.where import Where, predicate
from pincite.indexing.search.widen import widen
from pincite.indexing.storage.documents import unpack
from pincite.indexing.storage.languages import is_largely_foreign
from pincite.indexing.storage.metadata import Value
from pincite.indexing.storage.missing_vectors import incomplete_files
from pincite.indexing.storage.records import (
    FileRecord,
    IndexedFile,
    file_status,
    indexed_file,
    is_within,
    own_path,
)
from pincite.indexing.storage.server_address import public_location
from pincite.indexing.storage.sink import SETTINGS, folders_of
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.descriptions import Given, MetadataOption, TitleOption, without_erased
from pincite.indexing.sync.embedding import embed_missing
from pincite.indexing.sync.local import LocalRun, sync_locally
from pincite.indexing.sync.reembedding import change_embedder
from pincite.indexing.sync.report import Progress, SyncReport
from pincite.indexing.sync.settings import RequestedSettings, Settings
from pincite.indexing.sync.uploads import add_file, redo_added_files
from pincite.loader import Document, Limits, load
from pincite.loader.citation import Citation, Evidence, citations_in
from pincite.loader.formats.names import Include
from pincite.loader.model.cores import worker_count
from pincite.loader.model.errors import LoadError
from pincite.loader.model.options import Describe, Options, Pages, ReadingOptions, Transcribe, check_choice
from pincite.loader.pdf.source import PathLike, Paths, Source, as_paths, printable


class Index:
    """PDFs made searchable, in a folder or on a Chroma server (`http://host:port`). Threads may share one.

    `embedder` is a model's name or folder, any LangChain `Embeddings`, or None for keyword search alone.
    A new index that is given none picks one for the language of its first files. What else is not given is
    what the index was last synced with, or else the default. Without `create`, an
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
        self._requested = RequestedSettings(
            self.location, embedder, max_tokens=max_tokens, overlap=overlap, tokenizer=tokenizer
        )
        self._store = Store(location, create=create)
        self._snapshot: Snapshot | None = None
        self._has_warned = False
        try:
            self._store.refresh()
            self._requested.settings(self._store)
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
        return self._requested.settings(self._store)

    @property
    def missing_vectors(self) -> int:
        """How many chunks are still to be embedded."""
        self._store.refresh()
        return sum(incomplete_files(self._store.catalog).values())

    def sync(
        self,
        *paths: Paths,
        include: Include = None,
        metadata: MetadataOption = None,
        title: TitleOption = None,
        embed: bool = True,
        progress: Progress | None = None,
        wait_for: Callable[[str], bool] | None = None,
        password: str | None = None,
        workers: int | None = None,
        limits: Limits | None = None,
        describe: Describe | None = None,
        transcribe: Transcribe | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> SyncReport:
        """Brings the index in line with these files and folders, and leaves all others alone.

        A file that fails is in the report. `metadata` and `title` are values for all the files, or functions
        of a file's `Path`. `reading` takes `ocr`, `ocr_language`, `reader` and `use_struct_tree`, as `load`
        does. With None for any of these, a file keeps what it has. Metadata and options that are given for a
        folder also go to the files that arrive there later.

        A folder gives its PDFs, and the formats in `include`: "all", or suffixes such as ["docx", "png"].
        That is remembered too. A file that is named is read in any known format.

        `describe` and `transcribe` are as in `load`, and their answers are kept. A file that would be read is
        left as it is, and reported as `waiting`, if `wait_for` is true of its path.

        The text is stored first, and then `embed` is called, unless that is False. So `progress` counts
        files, and then chunks. A Chroma server gets each file with its vectors.

        With no paths, it brings the added files in line with `reading` and the index's settings.
        """
        run = self._local_run(password, workers, limits, describe, transcribe)
        given = Given(metadata, title, reading, include, run.options.vision)
        if not paths and (metadata is not None or title is not None):
            raise ValueError("`metadata` and `title` need paths; to change an added file's, add it again")
        if paths:
            report = sync_locally(run, as_paths(*paths), given, progress, wait_for)
        else:
            report = redo_added_files(run, given.shared, progress)
        if embed:
            report.embedded += self.embed(progress=progress, workers=workers)
        self._check_language()
        return report

    def embed(
        self, paths: Paths | None = None, *, progress: Progress | None = None, workers: int | None = None
    ) -> int:
        """Gives a vector to each chunk that lacks one, in all files or in those that `paths` select.

        Returns how many were embedded. `progress` counts chunks. If it is stopped, the next call goes on.
        """
        self._store.refresh()
        file_ids, publishes = None, True
        if paths is not None:
            with self._reading() as snapshot:
                file_ids = selected_records(snapshot, paths, predicate(None)).keys()
                publishes = len(snapshot) > parameters.EXACT_LIMIT  # a search of fewer does not ask Chroma
        threads = worker_count(workers)
        count = embed_missing(
            self._store, file_ids, self._load_embedder, threads, self.lock_timeout, progress
        )
        if publishes:
            self._store.publish(self.lock_timeout)
        return count

    def reembed(
        self,
        embedder: str | Embeddings | None,
        *,
        progress: Progress | None = None,
        workers: int | None = None,
    ) -> int:
        """Changes the index's embedder, and then, as `embed` does, embeds the stored documents again."""
        requested = RequestedSettings(self.location, embedder)
        settings = replace(self.settings, embedder=embedder_name(embedder))
        change_embedder(self._store, settings, requested, self.lock_timeout)
        self._requested = requested
        return self.embed(progress=progress, workers=workers)

    def add(
        self,
        source: Source,
        name: str | None = None,
        *,
        metadata: Mapping[str, Value] | None = None,
        title: str | None = None,
        password: str | None = None,
        workers: int | None = None,
        limits: Limits | None = None,
        describe: Describe | None = None,
        transcribe: Transcribe | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> IndexedFile:
        """Indexes bytes, a binary file or a path under `name`, in place of any file of that name.

        The index keeps the PDF. `name` defaults to the file's own, and then raises `AmbiguousNameError` if
        a file from another path has it. The other options are as in `sync`, but a new PDF does not keep the
        old one's title. A file that fails raises its `LoadError`, and changes nothing.
        """
        run = self._local_run(password, workers, limits, describe, transcribe)
        record = add_file(
            run, source, name, Given(metadata, title, reading, vision=run.options.vision).shared
        )
        self._check_language()
        return indexed_file(record)

    def remove(self, *paths: Paths, where: Where | None = None) -> list[str]:
        """Erases the files that `files(paths, where=where, exact=True)` lists, and returns their paths.

        `where` selects by itself if no path is given.
        """
        wanted = None if where is not None and not paths else as_paths(*paths)
        store, roots = self._store, list(map(own_path, wanted or []))

        def is_erased(folder: str) -> bool:
            is_named = wanted is None or any(is_within(folder, root) for root in roots)
            return is_named and predicate(where)(folders[folder].get("metadata", {}))

        with store.writing(self.lock_timeout):
            removed = [record.path for record in self._selected(wanted, where, exact=True)]
            folders = folders_of(store)
            left = without_erased(
                folders, {record.path for record in store.records()}.difference(removed), is_erased
            )
            store.erase(removed, left)
        return removed

    def files(
        self, paths: Paths | None = None, *, where: Where | None = None, exact: bool = False
    ) -> list[IndexedFile]:
        """The indexed files, or those that `paths` and `where` select, each checked against the disk.

        With `exact`, paths and globs match only from their start, a name that fits several files raises
        `AmbiguousNameError`, and a key of `where` that no file has raises `ValueError`.
        """
        records, failures = self._selected(paths, where, exact=exact), self._store.failures()
        # Where times can miss an edit, only a file that is asked for alone is worth hashing.
        is_one_file = paths is not None and len(records) == 1
        return [indexed_file(one, failures.get(one.path), trusts_times=not is_one_file) for one in records]

    def chunks(self, paths: Paths | None = None, *, where: Where | None = None) -> list[Chunk]:
        """The stored chunks of all files, or of those that `paths` and `where` select, in reading order."""
        with self._reading() as snapshot:
            selected = selected_records(snapshot, paths, predicate(where))
            return [chunk for item in selected.items() for chunk in snapshot.catalog.chunks(*item)]

    def get(self, chunk_id: str, *, where: Where | None = None) -> Chunk | None:
        """The chunk with this id, if the index still has it and its file passes `where`."""
        passes = predicate(where)
        with self._reading() as snapshot:
            position = snapshot.find(chunk_id)
            if position is None or not passes(snapshot.record(position).metadata):
                return None
            return snapshot.chunk(position)

    def pdf(self, source: PathLike, *, where: Where | None = None) -> bytes:
        """The bytes that were indexed under this path or name. Raises a `LoadError` if they are gone."""
        return self._store.pdf(self._one_record(source, where))

    def document(
        self, source: PathLike, *, where: Where | None = None, password: str | None = None
    ) -> Document:
        """The file's document as it was indexed. That of a file of format 1 is loaded from its PDF."""
        record = self._one_record(source, where)
        if packed := self._store.document(record):
            document = unpack(packed, record.path)
        else:
            try:
                document = load(self._store.pdf(record), password=password, audit=False, **record.reading)
            except LoadError as error:
                raise type(error)(record.path, error.cause) from None
        return replace(document, source=record.path, file=self._store.catalog.kept_file(record))

    def search(
        self,
        query: str,
        k: int = 5,
        *,
        mode: Mode = "hybrid",
        where: Where | None = None,
        files: Paths | None = None,
        pages: Pages = None,
        heading: str | None = None,
        types: str | Iterable[str] | None = None,
        rerank: bool | str | Reranker = False,
    ) -> list[Hit]:
        """The best `k` chunks, best first.

        `where` filters by the files' metadata, as in Chroma: `{"year": {"$gte": 2022}}`.
        `files` are paths, folders, names or globs; `heading` is a phrase in one of a chunk's headings.
        `rerank` is True for the default cross-encoder, another's name, or a function.

        Where vectors are missing, those of the best chunks by keywords are made now. A search never writes.
        """
        check_choice("mode", mode, get_args(Mode))
        predicate(where)  # a wrong filter is an error even in an empty index
        query = printable(query)
        self._store.refresh()
        if k < 1 or not query.strip() or not self._store.get(SETTINGS):
            return Hits()
        embedder = self._query_embedder(query, mode)
        allowed = cache(lambda snapshot: allowed_chunks(snapshot, files, pages, heading, types, where))
        with self._reading() as snapshot:  # not held while the embedder works, which may take seconds
            subject = query if mode == "vector" else subject_of(snapshot, query, allowed(snapshot))
        vector = normalized(embedder.embed_query(subject)) if embedder else None
        if vector is not None:
            self._store.check_dimensions([vector])
        with self._reading() as snapshot:
            count = max(k, RERANKED_HITS) if rerank else k
            ranking = rank(
                snapshot,
                query,
                subject,
                vector,
                mode,
                allowed(snapshot),
                max(count, RESCORED_HITS),
                self._store.nearest,
                embedder,
            )
            found = [
                (snapshot.chunk(position), score, snapshot.record(position), snapshot.language(position))
                for position, score in zip(ranking.positions.tolist(), ranking.scores.tolist(), strict=True)
            ]
        self._check_language()
        statuses = {record: file_status(record) for record in {record for _, _, record, _ in found}}
        hits = [
            Hit(chunk, score, query, statuses[record], metadata=deepcopy(record.metadata), language=language)
            for chunk, score, record, language in found
        ]
        hits = refined(hits, ranking, embedder, count, self._stored_document)
        return Hits(reranked(hits, query, rerank)[:k] if rerank and hits else hits)

    def cite(
        self,
        quote: str,
        *,
        among: Among | None = None,
        password: str | None = None,
        **filters: Unpack[Filters],
    ) -> Citation | None:
        """Where an indexed file prints the quote. None if none does, or only one that has changed since.

        `among` limits it to these hits, chunks or LangChain documents, which need not be from this index.
        The filters are those of `search`. `password` opens a locked file, to measure the boxes.
        """
        return self._sources(quote, among, password, filters).cite(quote)

    def evidence(
        self,
        claim: str,
        k: int = 3,
        *,
        among: Among | None = None,
        password: str | None = None,
        **filters: Unpack[Filters],
    ) -> list[Evidence]:
        """The `k` sentences or table rows nearest to the claim, best first. The options are as in `cite`."""
        return self._sources(claim, among, password, filters).evidence(claim, k)

    def find(
        self, words: str, *, password: str | None = None, measure: bool = True, **filters: Unpack[Filters]
    ) -> list[Citation]:
        """Every occurrence of the words or number, by file and in reading order, within `search`'s filters.

        Without `measure`, no PDF is opened and the boxes are estimated, which is quicker.
        """
        with self._reading() as snapshot:
            paths = likely_files(snapshot, printable(words), allowed_chunks(snapshot, **filters))
        found = []
        for path in paths:
            document = self.document(path, where=filters.get("where"), password=password)
            found += citations_in(document, find_in(document, words, filters), None, password, measure)
        return found

    def _sources(self, text: str, among: Among | None, password: str | None, filters: Filters) -> Sources:
        is_filtered = any(one is not None for one in filters.values())
        with self._reading() as snapshot:
            mask = allowed_chunks(snapshot, **filters)
            if among is None:
                runs = likely_runs(snapshot, text, mask, self._store.nearest)
            else:
                runs = given_runs(snapshot, among, mask if is_filtered else None)
        return Sources(runs, password, self._stored_document)

    def widen(self, hit: Hit, max_tokens: int = 1000, *, section: bool = False) -> Hit:
        """The hit with its neighbours, or with `section` those under its heading, within `max_tokens`."""
        with self._reading() as snapshot:
            position = snapshot.find(hit.chunk.id)
            if position is None or (hit.metadata and hit.metadata != snapshot.record(position).metadata):
                return hit  # it is gone, or may no longer pass the filter that found it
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
            known = self._snapshot
            if known is None or known.catalog is not catalog or known.generation != catalog.get("generation"):
                known = self._snapshot = Snapshot(catalog)
            yield known

    def _check_language(self) -> None:
        """Warns once if the embedder does not know the language of much of the index."""
        if not self._has_warned and knows_only_english(self.settings.embedder):
            with self._reading() as snapshot:
                self._has_warned = is_largely_foreign(snapshot.features["language"])
            if self._has_warned:
                warn_of_foreign_text(str(self.location), is_server=bool(self._store.server))

    def _selected(self, paths: Paths | None, where: Where | None, *, exact: bool) -> list[FileRecord]:
        """In order of path, with an empty record for each file that has never loaded."""
        with self._reading() as snapshot:
            known = {one.path: one for one in [*map(FileRecord, self._store.failures()), *snapshot.records]}
        keys = {key for record in known.values() for key in record.metadata}
        passes = predicate(where, keys if exact and known else None)
        known = {path: record for path, record in known.items() if passes(record.metadata)}
        selected = known if paths is None else select_files(known.values(), paths, exact=exact)
        return [known[path] for path in sorted(selected)]

    def _one_record(self, source: PathLike, where: Where | None) -> FileRecord:
        with self._reading() as snapshot:
            records = list(selected_records(snapshot, source, predicate(where), exact=True).values())
        if not records:
            raise NotIndexedError(f"{source}: not in the index")
        if len(records) > 1:
            raise ambiguous(str(source), [record.path for record in records])
        return records[0]

    def _local_run(
        self,
        password: str | None,
        workers: int | None,
        limits: Limits | None,
        describe: Describe | None,
        transcribe: Transcribe | None,
    ) -> LocalRun:
        self._store.refresh()
        options = Options(
            password=password,
            audit=False,
            limits=limits or Limits(),
            describe=describe,
            transcribe=transcribe,
        )
        return LocalRun(self._store, self._requested, self.lock_timeout, options, worker_count(workers))

    def _query_embedder(self, query: str, mode: Mode) -> Embeddings | None:
        """None where the search goes by keywords alone."""
        embedder = None if mode == "keyword" else self._load_embedder()
        if mode != "vector":
            return embedder if embedder and understands(self.settings.embedder, query) else None
        if not embedder:
            raise EmbedderError(
                f"{self.location}: the index has no embedder, so it can only search by keyword"
            )
        return embedder

    def _stored_document(self, chunk: Chunk) -> Document | None:
        record = self._store.catalog.record(chunk.source)
        packed = record and record.digest == chunk.digest and self._store.document(record)
        return unpack(packed, chunk.source) if packed else None

    def _load_embedder(self) -> Embeddings | None:
        return self._requested.load_embedder(self._store)

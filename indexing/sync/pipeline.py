"""Checks, loads, chunks, embeds and writes files, in a local sync and in a Ray task alike."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
from more_itertools import chunked

from pincite.chunking import Chunk
from pincite.indexing.arrays import Floats
from pincite.indexing.models.embedders import Embeddings, NamedEmbedder, OnnxEmbedder, normalized
from pincite.indexing.storage.documents import LoadedDocument, unpack
from pincite.indexing.storage.records import FileRecord, StoredFile
from pincite.indexing.storage.sink import EMBEDDER_REVISION, SETTINGS, Sink
from pincite.indexing.sync.machines import MACHINE_VARIABLE
from pincite.indexing.sync.plan import PendingFile
from pincite.indexing.sync.settings import Settings
from pincite.loader.model.errors import LoadError

TEXTS_A_CALL = 64  # for embedders other than the built-in one
TEXTS_AHEAD = 16  # for each thread: enough to keep it busy while the next file is chunked


class Written(NamedTuple):
    record: FileRecord
    is_new: bool
    embedded: int  # how many of its texts had no vector yet


class Unchanged(NamedTuple):
    record: FileRecord


Outcome = Written | Unchanged | LoadError


class DocumentLoader(Protocol):
    """How a pipeline gets at its files: through worker processes, or within a Ray task."""

    def digest(self, path: str) -> str:
        """The SHA-256 of the file's bytes. Raises a `LoadError` if they cannot be read."""

    def documents(self, paths: Sequence[str]) -> Generator[LoadedDocument | LoadError, None, None]:
        """One result for each path, in order."""


@dataclass(slots=True)
class _ChunkedFile:
    """A file that waits for its vectors. Each of `calls` is some texts and the embedder's work on them."""

    record: FileRecord
    pending: PendingFile
    chunks: list[Chunk]
    document: bytes
    vectors: dict[str, Floats] = field(default_factory=dict)
    calls: list[tuple[list[str], Future[list[list[float]]]]] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Pipeline:
    """Threads embed one file while the next is loaded and chunked."""

    sink: Sink
    settings: Settings
    loader: DocumentLoader
    load_embedder: Callable[[], Embeddings | None]  # not called until a file has loaded
    # The indexed files of other paths that have these bytes, for a sink that cannot look vectors up by text.
    records_with_digest: Callable[[str], list[FileRecord]] = lambda digest: []
    moved_from: Callable[[FileRecord], FileRecord | None] = lambda new: (
        None
    )  # a moved file keeps its metadata
    writing: Callable[[], AbstractContextManager[None]] = nullcontext  # around each file's write
    threads: int = 1
    report_share: Callable[[float], None] = lambda share: None  # of the next file, as it is embedded

    def run(self, files: Sequence[PendingFile]) -> Generator[Outcome, None, None]:
        """Brings the sink in line with the files, and yields an outcome for each, in any order."""
        to_read: list[tuple[PendingFile, str]] = []
        restamped = []
        for file in files:
            digest = self._digest_to_compare(file)
            has_same_bytes = file.old is not None and file.old.digest == digest
            if file.old and has_same_bytes and self._is_up_to_date(file, file.old):
                if file.has_failed or not (file.is_foreign or file.old.stamp == file.stamp):
                    restamped.append(replace(file.old, stamp=file.stamp))
                yield Unchanged(file.old)
            elif file.old and file.is_foreign and not has_same_bytes:
                yield _taken_by_another_machine(file.old)
            else:
                to_read.append((file, digest))
        self.sink.restamp(restamped)
        if to_read:
            yield from self._read(to_read)

    def fail(self, file: PendingFile, error: LoadError, digest: str = "") -> LoadError:
        """Records that the file cannot be loaded, which takes its older version out of search.

        A file that is as it was indexed stays in search, as when a sync lacks the password that it needs.
        """
        old = file.old
        if file.pdf is not None:
            return error  # its caller is told, and the version before it stays
        if old and (old.digest == digest if digest else old.stamp.version == file.stamp.version):
            self.sink.restamp([replace(old, stamp=file.stamp)] if file.has_failed else [])
        elif not file.is_foreign:
            self.sink.fail(file.path, error.cause)
        return error

    def _is_up_to_date(self, file: PendingFile, old: FileRecord) -> bool:
        is_same_kind = old.is_added == (file.pdf is not None)
        return is_same_kind and self.settings.fits(old) and file.description.fits(old)

    def _digest_to_compare(self, file: PendingFile) -> str:
        """Empty for a new file, and for an unreadable one, whose load will name the cause."""
        with suppress(LoadError):
            if file.old:
                return self.loader.digest(file.path)
        return ""

    def _read(self, files: list[tuple[PendingFile, str]]) -> Iterator[Outcome]:
        waiting: deque[_ChunkedFile] = deque()
        # The built-in embedder takes one text a call on each thread. Others may not be thread-safe.
        many_threads, one_thread = ThreadPoolExecutor(self.threads), ThreadPoolExecutor(1)
        try:
            with closing(self._documents(files)) as documents:
                for file, digest, loaded in documents:
                    if isinstance(loaded, LoadError):
                        yield self.fail(file, loaded, digest)
                        continue
                    embedder = self.load_embedder()
                    is_built_in = isinstance(embedder, OnnxEmbedder)
                    pool, batch_size = (many_threads, 1) if is_built_in else (one_thread, TEXTS_A_CALL)
                    waiting.append(self._chunk(file, loaded, embedder))
                    if embedder:
                        self._start_embedding(waiting[-1], file.old, embedder, pool, batch_size)
                    while waiting and (not waiting[0].calls or self._is_far_ahead(waiting, batch_size)):
                        yield self._write(waiting.popleft())
            while waiting:
                yield self._write(waiting.popleft())
        finally:
            many_threads.shutdown(cancel_futures=True)
            one_thread.shutdown(cancel_futures=True)

    def _documents(
        self, files: list[tuple[PendingFile, str]]
    ) -> Generator[tuple[PendingFile, str, LoadedDocument | LoadError], None, None]:
        """Each file and digest with its document: the stored one if that still holds, or else a new one."""
        to_load = []
        for file, digest in files:
            old = file.old
            packed = (
                old and old.digest == digest and self.settings.fits_document(old) and self.sink.document(old)
            )
            if packed:
                yield file, digest, LoadedDocument(unpack(packed, file.path), packed)
            else:
                to_load.append((file, digest))
        with closing(self.loader.documents([file.path for file, _ in to_load])) as documents:
            for (file, digest), loaded in zip(to_load, documents, strict=True):
                yield file, digest, loaded

    def _chunk(self, file: PendingFile, loaded: LoadedDocument, embedder: Embeddings | None) -> _ChunkedFile:
        record = self.settings.record(file.path, file.stamp, loaded.document)
        metadata, own_title = file.description.over(file.old or self.moved_from(record))
        chunks = self.settings.chunks(loaded.document, embedder, own_title)
        record = replace(
            record,
            title=own_title or record.title,
            chunks=len(chunks),
            metadata=metadata,
            own_title=own_title,
            is_added=file.pdf is not None,
        )
        return _ChunkedFile(record, file, chunks, loaded.packed)

    def _start_embedding(
        self,
        file: _ChunkedFile,
        old: FileRecord | None,
        embedder: Embeddings,
        pool: ThreadPoolExecutor,
        batch_size: int,
    ) -> None:
        texts = list(dict.fromkeys(chunk.embed_text for chunk in file.chunks))
        likely = [old] if old else self.records_with_digest(file.record.digest)[:1]
        file.vectors = self.sink.known_vectors(texts, likely)
        batches = chunked((text for text in texts if text not in file.vectors), batch_size)
        file.calls = [(batch, pool.submit(embedder.embed_documents, batch)) for batch in batches]

    def _is_far_ahead(self, waiting: deque[_ChunkedFile], batch_size: int) -> bool:
        """Whether the files behind the first have enough texts to keep the threads busy."""
        calls = sum(max(1, len(file.calls)) for file in list(waiting)[1:])
        return calls * batch_size >= TEXTS_AHEAD * self.threads

    def _write(self, file: _ChunkedFile) -> Written:
        for done, (texts, call) in enumerate(file.calls):
            self.report_share(done / len(file.calls))
            file.vectors.update(zip(texts, normalized(call.result()), strict=True))
        vectors = [file.vectors[chunk.embed_text] for chunk in file.chunks] if file.vectors else []
        stored = StoredFile(
            file.record, file.chunks, np.array(vectors, np.float32), file.document, file.pending.pdf
        )
        with self.writing():
            self._record_settings()  # only now that they have proved to work
            self.sink.put(stored)
        return Written(file.record, file.pending.old is None, sum(len(texts) for texts, _ in file.calls))

    def _record_settings(self) -> None:
        if self.sink.get(SETTINGS) != asdict(self.settings):
            self.sink.set(SETTINGS, asdict(self.settings))
        embedder = self.load_embedder()
        if isinstance(embedder, NamedEmbedder) and embedder.revision and not self.sink.get(EMBEDDER_REVISION):
            self.sink.set(EMBEDDER_REVISION, embedder.revision)


def _taken_by_another_machine(old: FileRecord) -> LoadError:
    return LoadError(
        old.path,
        f"the index has another file at this path, from the machine {old.stamp.machine}. To replace it, "
        f"remove it first; or if that is this machine, set {MACHINE_VARIABLE} to that name",
    )

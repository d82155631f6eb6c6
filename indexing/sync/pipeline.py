"""Checks, loads, chunks, embeds and writes files, in a local sync and in a Ray task alike."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from pincite.indexing.arrays import Floats
from pincite.indexing.models.embedders import NO_EMBEDDER, Embeddings, NamedEmbedder
from pincite.indexing.storage.records import FileRecord, StoredFile
from pincite.indexing.storage.sink import EMBEDDER_REVISION, SETTINGS, Sink
from pincite.indexing.sync.embedding import with_vectors
from pincite.indexing.sync.machines import MACHINE_VARIABLE
from pincite.indexing.sync.plan import PendingFile
from pincite.indexing.sync.preparing import Preparer
from pincite.indexing.sync.settings import Settings
from pincite.loader.model.errors import LoadError


class Written(NamedTuple):
    record: FileRecord
    is_new: bool
    embedded: int  # how many of its texts were embedded for it


class Unchanged(NamedTuple):
    record: FileRecord


Outcome = Written | Unchanged | LoadError


class DocumentLoader(Protocol):
    """How a pipeline gets at its files: through worker processes, or within a Ray task."""

    def digest(self, path: str) -> str:
        """The SHA-256 of the file's bytes. Raises a `LoadError` if they cannot be read."""

    def load(self, preparers: Sequence[Preparer]) -> Generator[StoredFile | LoadError, None, None]:
        """What each of them makes of the file at its path, in order."""


class _ReadFile(NamedTuple):
    """A file that is ready to be written, once it has the vectors that are not `known`."""

    stored: StoredFile
    is_new: bool
    known: dict[str, Floats]


@dataclass(slots=True, kw_only=True)
class Pipeline:
    """Threads embed one file while the next are loaded and chunked."""

    sink: Sink
    settings: Settings
    loader: DocumentLoader
    load_embedder: Callable[[], Embeddings | None]
    # The indexed files of other paths that have these bytes, for a sink that cannot look vectors up by text.
    records_with_digest: Callable[[str], list[FileRecord]] = lambda digest: []
    moved_from: Callable[[FileRecord], FileRecord | None] = lambda new: (
        None
    )  # a moved file keeps its metadata
    writing: Callable[[], AbstractContextManager[None]] = nullcontext  # around each file's write
    defers_vectors: bool = False  # whether to write files without them, which only a catalog allows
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
        with closing(self._prepared(files)) as prepared:
            jobs = (self._embedding_job(*one) for one in prepared)
            with closing(with_vectors(jobs, self.load_embedder, self.threads, self.report_share)) as results:
                for file, vectors in results:
                    yield file if isinstance(file, LoadError) else self._write(file, vectors)

    def _prepared(
        self, files: list[tuple[PendingFile, str]]
    ) -> Generator[tuple[PendingFile, StoredFile | LoadError], None, None]:
        """Each file, chunked from its stored document if that still holds, or else from a new one."""
        chunker = self.settings.chunker(self.sink.get(EMBEDDER_REVISION))
        to_load = []
        for file, digest in files:
            old = file.old
            preparer = Preparer(file.path, file.description.over(old)[1], chunker)
            packed = (
                old and old.digest == digest and self.settings.fits_document(old) and self.sink.document(old)
            )
            if packed:
                yield file, self._described(file, preparer.from_stored(packed), preparer)
            else:
                to_load.append((file, digest, preparer))
        with closing(self.loader.load([preparer for *_, preparer in to_load])) as results:
            for (file, digest, preparer), result in zip(to_load, results, strict=True):
                if isinstance(result, LoadError):
                    yield file, self.fail(file, result, digest)
                else:
                    yield file, self._described(file, result, preparer)

    def _described(self, file: PendingFile, stored: StoredFile, preparer: Preparer) -> StoredFile:
        """The file with all that its document does not tell: its stamp, metadata and kept PDF."""
        earlier = file.old or self.moved_from(replace(stored.record, stamp=file.stamp))
        metadata, own_title = file.description.over(earlier)
        if own_title != preparer.own_title and stored.document:  # only its bytes could show that it has moved
            stored = replace(preparer, own_title=own_title).from_stored(stored.document)
        record = replace(stored.record, metadata=metadata, is_added=file.pdf is not None)
        return replace(stored, record=self.settings.stamped(record, file.stamp), pdf=file.pdf)

    def _embedding_job(
        self, file: PendingFile, stored: StoredFile | LoadError
    ) -> tuple[_ReadFile | LoadError, list[str]]:
        """The file, and the texts to embed before it is written."""
        if isinstance(stored, LoadError):
            return stored, []
        read = _ReadFile(stored, file.old is None, {})
        if self.settings.embedder == NO_EMBEDDER:
            return read, []
        if self.defers_vectors:
            stored.record = replace(stored.record, missing_vectors=len(stored.chunks))
            return read, []
        texts = list(dict.fromkeys(chunk.embed_text for chunk in stored.chunks))
        likely = [file.old] if file.old else self.records_with_digest(stored.record.digest)[:1]
        read.known.update(self.sink.known_vectors(texts, likely))
        return read, [text for text in texts if text not in read.known]

    def _write(self, file: _ReadFile, embedded: dict[str, Floats]) -> Written:
        stored = file.stored
        if vectors := file.known | embedded:
            stored.vectors = np.array([vectors[chunk.embed_text] for chunk in stored.chunks], np.float32)
        with self.writing():
            self._record_settings()
            self.sink.put(stored)
        return Written(stored.record, file.is_new, len(embedded))

    def _record_settings(self) -> None:
        """Only once they have proved to work, since an index takes no other embedder after its first."""
        embedder, recorded = self.load_embedder(), self.sink.get(SETTINGS)
        if embedder and self.defers_vectors and not recorded:
            embedder.embed_query("test")
        if recorded != asdict(self.settings):
            self.sink.set(SETTINGS, asdict(self.settings))
        if isinstance(embedder, NamedEmbedder) and embedder.revision and not self.sink.get(EMBEDDER_REVISION):
            self.sink.set(EMBEDDER_REVISION, embedder.revision)


def _taken_by_another_machine(old: FileRecord) -> LoadError:
    return LoadError(
        old.path,
        f"the index has another file at this path, from the machine {old.stamp.machine}. To replace it, "
        f"remove it first; or if that is this machine, set {MACHINE_VARIABLE} to that name",
    )

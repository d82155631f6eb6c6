"""Checks, loads, chunks, embeds and writes files, in a local sync and in a Ray task alike."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from math import ceil
from typing import Literal, NamedTuple, Protocol

import numpy as np
from more_itertools import take

from pincite.chunking.hub import DEFAULT_MODEL, MULTILINGUAL_MODEL
from pincite.indexing.arrays import TextVectors
from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.embedders import NO_EMBEDDER, Embeddings, NamedEmbedder
from pincite.indexing.storage.languages import is_largely_foreign
from pincite.indexing.storage.records import FileRecord, StoredFile
from pincite.indexing.storage.schema import CHUNK_FEATURES
from pincite.indexing.storage.sink import EMBEDDER_REVISION, SETTINGS, Sink
from pincite.indexing.sync.embedding import with_vectors
from pincite.indexing.sync.machines import MACHINE_VARIABLE
from pincite.indexing.sync.moves import Origin
from pincite.indexing.sync.plan import PendingFile
from pincite.indexing.sync.preparing import Chunker, Preparer
from pincite.indexing.sync.settings import Settings, announce_embedder
from pincite.loader.model.errors import DownloadError, LoadError, UnreadPageError

_SAMPLED_FILES = 8  # by which a new index picks its embedder


class Done(NamedTuple):
    """A file that is now indexed as it should be."""

    record: FileRecord
    change: Literal["added", "updated", "unchanged"] = "unchanged"
    embedded: int = 0  # how many of its texts were embedded for it


Outcome = Done | LoadError
Loaded = Generator[tuple[PendingFile, StoredFile | LoadError]]


class DocumentLoader(Protocol):
    """How a pipeline gets at its files: through worker processes, or within a Ray task."""

    def digest(self, file: PendingFile) -> str:
        """The SHA-256 of the file's bytes. Raises a `LoadError` or `OSError` if they cannot be read."""

    def load(self, files: Sequence[PendingFile], chunker: Chunker) -> Loaded:
        """Each file, with what a `Preparer` makes of it."""


@dataclass(slots=True, kw_only=True)
class Pipeline:
    """Threads embed one file while the next are loaded and chunked."""

    sink: Sink
    settings: Settings
    loader: DocumentLoader
    load_embedder: Callable[[], Embeddings | None]
    origin_of: Callable[[FileRecord], Origin | None] | None = None  # None if no file can have moved
    writing: Callable[[], AbstractContextManager[None]] = nullcontext  # around each file's write
    defers_vectors: bool = False  # whether to write files without them, which only a catalog allows
    threads: int = 1
    # In a new index that was given no embedder: takes the one that suits the text, and gives the settings.
    choose_embedder: Callable[[str], Settings] | None = None

    def run(self, files: Sequence[PendingFile]) -> Generator[Outcome]:
        """Brings the sink in line with the files, and yields an outcome for each, in any order."""
        to_read, restamped = [], []
        for file in map(self._identified, files):
            draft, old = file.draft, file.old
            if old and old.key == draft.key:
                if file.has_failed or not (file.is_foreign or old.stamp == draft.stamp):
                    restamped.append(draft)
                yield Done(old)
            elif old and file.is_foreign and old.digest != draft.digest:
                yield _taken_by_another_machine(old)
            else:
                to_read.append(file)
        self.sink.restamp(restamped)
        if to_read:
            yield from self._read(to_read)

    def fail(self, file: PendingFile, error: LoadError) -> LoadError:
        """Records that the file cannot be loaded, which takes its older version out of search.

        A file that is as it was indexed stays in search, as when a sync lacks the password that it needs.
        """
        draft, old = file.draft, file.old
        if file.pdf is not None or file.is_foreign:
            return error  # the version before it stays
        if old and old.metadata != draft.metadata:
            self.sink.delete([old.path])  # or it would come back with the metadata that it was to lose
        elif old and _has_same_bytes(old, draft):
            self.sink.restamp([replace(old, stamp=draft.stamp)] if file.has_failed else [])
            return error
        self.sink.fail(draft.path, error.cause)
        return error

    def _identified(self, file: PendingFile) -> PendingFile:
        """The file with its digest, if there is any to compare it with, and with its past if it moved."""
        with suppress(LoadError, OSError):  # its load will name the cause
            if file.old or self.origin_of:
                file = file._replace(draft=replace(file.draft, digest=self.loader.digest(file)))
        if not file.old and self.origin_of and (origin := self.origin_of(file.draft)):
            draft = replace(file.draft, unread_pages=origin.record.unread_pages)
            return file._replace(
                draft=self.settings.applied(draft, origin.kept | file.given), moved=origin.record
            )
        return file

    def _read(self, files: list[PendingFile]) -> Iterator[Outcome]:
        prepare = self._prepared
        if self.choose_embedder:
            prepare = partial(self._prepared_for_new_index, self.choose_embedder)
        with closing(prepare(files)) as prepared:
            jobs = (((file, stored), self._texts_to_embed(file, stored)) for file, stored in prepared)
            with closing(with_vectors(jobs, self.load_embedder, self.threads)) as results:
                for (file, stored), vectors in results:
                    if isinstance(stored, LoadError):
                        yield self.fail(file, stored)
                    else:
                        yield self._write(file, stored, vectors)

    def _prepared_for_new_index(self, choose: Callable[[str], Settings], files: list[PendingFile]) -> Loaded:
        """Holds back the first files, from all over the list, until their text has picked the embedder."""
        step, planned = ceil(len(files) / _SAMPLED_FILES), self.settings
        with closing(
            self._prepared([file for first in range(step) for file in files[first::step]])
        ) as loaded:
            sample = take(_SAMPLED_FILES, loaded)
            if rows := [
                stored.rows for _, stored in sample if isinstance(stored, StoredFile) and stored.rows
            ]:
                self.settings = choose(_suitable_embedder(b"".join(one.features for one in rows)))
            for file, stored in chain(sample, loaded):
                if self.settings != planned and isinstance(stored, StoredFile):
                    stored = Preparer(file.draft, self.settings.chunker()).from_stored(stored.document)
                yield file, stored

    def _prepared(self, files: list[PendingFile]) -> Loaded:
        """Each file, chunked from its stored document if that still holds, or else from a new one."""
        chunker = self.settings.chunker(self.sink.get(EMBEDDER_REVISION))
        to_load = []
        for file in files:
            draft, earlier = file.draft, file.old or file.moved
            if (
                earlier
                and earlier.document_key == draft.document_key
                and (packed := self.sink.document(earlier))
            ):
                yield file, Preparer(draft, chunker).from_stored(packed)
            else:
                to_load.append(file)
        yield from self.loader.load(to_load, chunker)

    def _texts_to_embed(self, file: PendingFile, stored: StoredFile | LoadError) -> list[str]:
        """Those that need a vector before the file is written. It gets the others' vectors now."""
        if isinstance(stored, LoadError) or self.settings.embedder == NO_EMBEDDER:
            return []
        if self.defers_vectors:
            stored.record = replace(stored.record, missing_vectors=len(stored.chunks))
            return []
        texts = dict.fromkeys(chunk.embed_text for chunk in stored.chunks)
        stored.vectors = self.sink.known_vectors(texts, file.old or file.moved)
        return [text for text in texts if text not in stored.vectors]

    def _write(self, file: PendingFile, stored: StoredFile, embedded: TextVectors) -> Outcome:
        if file.pdf and file.old and stored.record.is_unread and not file.old.is_unread:
            cause = f"no page could be read, so the earlier file stays ({stored.record.problems})"
            return UnreadPageError(file.old.path, cause)
        record = self.settings.applied(stored.record, {})  # now that its unread pages are known
        with self.writing():
            self._record_settings()
            self.sink.put(
                replace(stored, record=record, vectors=stored.vectors | embedded, pdf=stored.pdf or file.pdf)
            )
        return Done(record, "updated" if file.old else "added", len(embedded))

    def _record_settings(self) -> None:
        """Only once they have proved to work, since an index takes no other embedder after its first."""
        embedder, recorded = self.load_embedder(), self.sink.get(SETTINGS)
        if recorded and recorded["embedder"] != self.settings.embedder:
            raise EmbedderError(
                f"the index has just been given the embedder {recorded['embedder']}; try again"
            )
        if embedder and self.defers_vectors and not recorded:
            embedder.embed_query("test")
        if recorded != asdict(self.settings):
            self.sink.set(SETTINGS, asdict(self.settings))
        if self.choose_embedder and not recorded:
            announce_embedder(self.sink)
        if isinstance(embedder, NamedEmbedder) and embedder.revision and not self.sink.get(EMBEDDER_REVISION):
            self.sink.set(EMBEDDER_REVISION, embedder.revision)


def _suitable_embedder(features: bytes) -> str:
    """For chunks with these `CHUNK_FEATURES`. Without a network, the one at hand is better than none."""
    if is_largely_foreign(np.frombuffer(features, CHUNK_FEATURES)["language"]):
        try:
            Settings(MULTILINGUAL_MODEL).chunker()  # which downloads it
            return MULTILINGUAL_MODEL
        except DownloadError as error:
            logging.getLogger("pincite").warning("%s", error)
    return DEFAULT_MODEL


def _has_same_bytes(old: FileRecord, draft: FileRecord) -> bool:
    return old.digest == draft.digest if draft.digest else old.stamp.version == draft.stamp.version


def _taken_by_another_machine(old: FileRecord) -> LoadError:
    return LoadError(
        old.path,
        f"the index has another file at this path, from the machine {old.stamp.machine}. To replace it, "
        f"remove it first; or if that is this machine, set {MACHINE_VARIABLE} to that name",
    )

"""Turns a loaded document into what an index stores. That runs in the worker which has loaded it."""

from dataclasses import dataclass, replace

from pincite.chunking import Chunk, chunk
from pincite.chunking.context import document_title
from pincite.indexing.models.embedders import model_tokenizer
from pincite.indexing.storage.documents import pack, unpack
from pincite.indexing.storage.records import FileRecord, StoredFile
from pincite.indexing.storage.schema import catalog_rows
from pincite.loader.document import Document
from pincite.loader.formats.conversion import latest_conversion


@dataclass(slots=True, frozen=True)
class Chunker:
    """How an index cuts documents. Tokens are counted by the named `embedder`, or else by `tokenizer`."""

    max_tokens: int
    overlap: int
    tokenizer: str | None = None
    embedder: str | None = None
    revision: str | None = None

    def chunks(self, document: Document, title: str = "") -> list[Chunk]:
        tokenizer = model_tokenizer(self.embedder, self.revision) if self.embedder else self.tokenizer
        return chunk(
            document, max_tokens=self.max_tokens, overlap=self.overlap, tokenizer=tokenizer, title=title
        )


@dataclass(slots=True, frozen=True)
class Preparer:
    """Makes the `StoredFile` of a file, without vectors.

    Its record is `draft` with what the document tells. Its digest is that of the bytes that were loaded.
    """

    draft: FileRecord
    chunker: Chunker

    def __call__(self, document: Document) -> StoredFile:
        document.source = self.draft.path  # bytes may be loaded without their name
        return replace(self._prepared(document, pack(document)), pdf=latest_conversion(document.digest))

    def from_stored(self, packed: bytes) -> StoredFile:
        return self._prepared(unpack(packed, self.draft.path), packed)

    def _prepared(self, document: Document, packed: bytes) -> StoredFile:
        title = self.draft.own_title or document_title(document)
        chunks = self.chunker.chunks(document, title)
        record = replace(
            self.draft,
            digest=document.digest,
            title=title,
            pages=document.page_count,
            chunks=len(chunks),
            unread_pages=len(document.report.unread_pages),
            problems="; ".join(document.report.problems),
            missing_vectors=0,
        )
        return StoredFile(record, chunks, {}, packed, rows=catalog_rows(record, chunks))

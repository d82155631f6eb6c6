"""An index's embedder and chunk settings, and the chunking that follows from them."""

import json
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import Any, Self

from pincite.chunking import CHUNKER_VERSION, Chunk, chunk
from pincite.chunking.chunker import check_sizes
from pincite.chunking.context import document_title
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL
from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.embedders import Embeddings, chunk_limits, embedder_name
from pincite.indexing.storage.records import FileRecord
from pincite.loader import PARSER_VERSION, ocr_available
from pincite.loader.document import Document
from pincite.loader.ocr.tesseract import DEFAULT_LANGUAGE

READING_DEFAULTS = {
    "ocr": "auto",
    "ocr_language": DEFAULT_LANGUAGE,
    "reader": "auto",
    "use_struct_tree": None,
}


@dataclass(slots=True, frozen=True)
class Settings:
    """`max_tokens` and `tokenizer` default to the embedder's own. `reading` has options of `load`."""

    embedder: str = DEFAULT_MODEL
    max_tokens: int | None = None
    overlap: int = 0
    tokenizer: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)

    def with_reading(self, options: dict[str, Any]) -> Self:
        """None keeps the recorded value. A default is not recorded, so spelling it out redoes no file."""
        if unknown := options.keys() - READING_DEFAULTS.keys():
            raise TypeError(f"{min(unknown)!r} is not an option of a sync")
        given = self.reading | {name: value for name, value in options.items() if value is not None}
        return replace(self, reading={k: value for k, value in given.items() if value != READING_DEFAULTS[k]})

    def recipe(self, *, has_unread_pages: bool = False) -> str:
        """A file is read again when its recipe changes, as that of a scan does once OCR data is installed."""
        has_ocr = has_unread_pages and ocr_available(self.reading.get("ocr_language", DEFAULT_LANGUAGE))
        parts = (
            PARSER_VERSION,
            CHUNKER_VERSION,
            self.max_tokens,
            self.overlap,
            self.tokenizer,
            self.reading,
            has_ocr,
        )
        return json.dumps(parts, sort_keys=True)

    def fits(self, record: FileRecord) -> bool:
        """Whether the file was read as it would be now."""
        return record.recipe == self.recipe(has_unread_pages=record.unread_pages > 0)

    def describe(self, record: FileRecord, document: Document, chunks: list[Chunk]) -> FileRecord:
        """The record, with what reading the file has shown."""
        unread = len(document.report.unread_pages)
        return replace(
            record,
            recipe=self.recipe(has_unread_pages=unread > 0),
            title=document_title(document),
            pages=document.page_count,
            chunks=len(chunks),
            unread_pages=unread,
            problems="; ".join(document.report.problems),
        )

    def chunks(self, document: Document, embedder: Embeddings | None) -> list[Chunk]:
        """The document's chunks, none of which the embedder would cut short."""
        limits = chunk_limits(embedder)
        if not limits:
            max_tokens = self.max_tokens or DEFAULT_MAX_TOKENS
            return chunk(document, max_tokens=max_tokens, overlap=self.overlap, tokenizer=self.tokenizer)
        tokenizer, limit = limits
        if self.tokenizer or (self.max_tokens or 0) > limit:
            raise EmbedderError(
                f"{self.embedder} reads at most {limit} tokens, counted by its own tokenizer; "
                "give no other tokenizer and no higher limit"
            )
        max_tokens = self.max_tokens or min(limit, DEFAULT_MAX_TOKENS)
        return chunk(document, max_tokens=max_tokens, overlap=self.overlap, tokenizer=tokenizer)


@dataclass(slots=True, frozen=True)
class Choices:
    """The settings that a caller gave, and the embedder if it came as an object."""

    given: dict[str, Any]
    embedder: Embeddings | None

    @classmethod
    def of(
        cls,
        embedder: str | Embeddings | EllipsisType | None,
        max_tokens: int | None,
        overlap: int | None,
        tokenizer: str | None,
    ) -> Self:
        if max_tokens is not None:
            check_sizes(max_tokens, overlap or 0)
        own = None if isinstance(embedder, str | EllipsisType) else embedder
        name = None if isinstance(embedder, EllipsisType) else embedder_name(embedder)
        given = {"embedder": name, "max_tokens": max_tokens, "overlap": overlap, "tokenizer": tokenizer}
        return cls({k: v for k, v in given.items() if v is not None}, getattr(own, "named_embedder", own))

    def over(self, recorded: dict[str, Any] | None, where: object) -> Settings:
        """What is not given is what the index at `where` has recorded. Another embedder is refused."""
        settings = Settings(**(recorded or {}) | self.given)
        if recorded and settings.embedder != recorded["embedder"]:
            raise EmbedderError(
                f"{where}: the index was built with the embedder {recorded['embedder']}, "
                f"not {settings.embedder}. Use that one, or another index."
            )
        return settings

    def check(self, recorded: dict[str, Any] | None, where: object) -> Settings:
        """As `over`, and sizes that do not go together are refused."""
        settings = self.over(recorded, where)
        check_sizes(settings.max_tokens or DEFAULT_MAX_TOKENS, settings.overlap)
        return settings

"""An index's embedder and chunk settings, and the chunking that follows from them."""

import json
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import Any, Self

from pincite.chunking import CHUNKER_VERSION, get_tokenizer
from pincite.chunking.chunker import check_sizes
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL
from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.embedders import (
    CUSTOM,
    Embeddings,
    embedder_name,
    is_named,
    load_embedder,
    longest_passage,
    model_tokenizer,
)
from pincite.indexing.storage.records import FileRecord, Stamp
from pincite.indexing.storage.sink import EMBEDDER_REVISION, Sink
from pincite.indexing.sync.preparing import Chunker
from pincite.loader import PARSER_VERSION, ocr_available
from pincite.loader.model.options import DEFAULT_LANGUAGE, Options, ReadingOptions, check_names

_DEFAULTS = Options()


@dataclass(slots=True, frozen=True)
class Settings:
    """`max_tokens` and `tokenizer` default to the embedder's own. `reading` has options of `load`."""

    embedder: str = DEFAULT_MODEL
    max_tokens: int | None = None
    overlap: int = 0
    tokenizer: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)

    def with_reading(self, options: ReadingOptions) -> Self:
        """None keeps the recorded value. A default is not recorded, so spelling it out redoes no file."""
        check_names(options, ReadingOptions)
        given = self.reading | {name: value for name, value in options.items() if value is not None}
        return replace(
            self, reading={k: value for k, value in given.items() if value != getattr(_DEFAULTS, k)}
        )

    def config_fingerprint(self, *, has_unread_pages: bool = False) -> str:
        """All that decides a file's chunks but its bytes. A file is chunked again when this changes.

        For a file with unread pages, that includes whether OCR data is installed.
        """
        versions = PARSER_VERSION, CHUNKER_VERSION
        options = self.max_tokens, self.overlap, self.tokenizer, self.reading
        return json.dumps([*versions, *options, has_unread_pages and self._has_ocr()], sort_keys=True)

    def reading_fingerprint(self, *, has_unread_pages: bool) -> str:
        """The part of `config_fingerprint` that decides a file's document."""
        return json.dumps(
            [PARSER_VERSION, self.reading, has_unread_pages and self._has_ocr()], sort_keys=True
        )

    def fits_document(self, record: FileRecord) -> bool:
        """Whether the file has a stored document, and that was loaded as it would be now."""
        return record.reading_fingerprint == self.reading_fingerprint(
            has_unread_pages=record.unread_pages > 0
        )

    def fits(self, record: FileRecord) -> bool:
        """Whether the file was read as it would be now."""
        return record.config_fingerprint == self.config_fingerprint(has_unread_pages=record.unread_pages > 0)

    def stamped(self, record: FileRecord, stamp: Stamp) -> FileRecord:
        """The record of a file that was read with these settings.

        The stamp must be from before the load, so that an edit in between is noticed by the next sync.
        """
        has_unread_pages = record.unread_pages > 0
        return replace(
            record,
            stamp=stamp,
            config_fingerprint=self.config_fingerprint(has_unread_pages=has_unread_pages),
            reading_fingerprint=self.reading_fingerprint(has_unread_pages=has_unread_pages),
        )

    def chunker(self, revision: str | None = None) -> Chunker:
        """One whose chunks the embedder, at that revision, does not cut short.

        Its tokenizer is loaded here, so that no worker has to download it, and a forked one has it at hand.
        """
        if not is_named(self.embedder):
            get_tokenizer(self.tokenizer)
            return Chunker(self.max_tokens or DEFAULT_MAX_TOKENS, self.overlap, self.tokenizer)
        limit = longest_passage(self.embedder, revision)
        if self.tokenizer or (self.max_tokens or 0) > limit:
            raise EmbedderError(
                f"{self.embedder} reads at most {limit} tokens, counted by its own tokenizer; "
                "give no other tokenizer and no higher limit"
            )
        model_tokenizer(self.embedder, revision)
        max_tokens = self.max_tokens or min(limit, DEFAULT_MAX_TOKENS)
        check_sizes(max_tokens, self.overlap)
        return Chunker(max_tokens, self.overlap, embedder=self.embedder, revision=revision)

    def _has_ocr(self) -> bool:
        return ocr_available(self.reading.get("ocr_language", DEFAULT_LANGUAGE))


@dataclass(slots=True, frozen=True)
class RequestedSettings:
    """The settings that a caller gave for the index at `location`. The index supplies the rest."""

    location: str
    given: dict[str, Any]
    custom_embedder: Embeddings | None

    @classmethod
    def of(
        cls,
        location: object,
        embedder: str | Embeddings | EllipsisType | None,
        max_tokens: int | None,
        overlap: int | None,
        tokenizer: str | None,
    ) -> Self:
        """An `embedder` of `...`, and None for any other setting, means that it was not given."""
        if max_tokens is not None:
            check_sizes(max_tokens, overlap or 0)
        name = None if isinstance(embedder, EllipsisType) else embedder_name(embedder)
        custom = None
        if name and name.startswith(CUSTOM) and not isinstance(embedder, str | EllipsisType):
            custom = embedder
        values = {"embedder": name, "max_tokens": max_tokens, "overlap": overlap, "tokenizer": tokenizer}
        return cls(str(location), {key: value for key, value in values.items() if value is not None}, custom)

    def merged(self, recorded: dict[str, Any] | None) -> Settings:
        """These settings over those that the index has recorded. Another embedder is refused."""
        settings = Settings(**(recorded or {}) | self.given)
        if recorded and settings.embedder != recorded["embedder"]:
            raise EmbedderError(
                f"{self.location}: the index was built with the embedder {recorded['embedder']}, "
                f"not {settings.embedder}. Use that one, or another index."
            )
        return settings

    def checked(self, recorded: dict[str, Any] | None) -> Settings:
        """As `merged`, and sizes that do not go together are refused."""
        settings = self.merged(recorded)
        check_sizes(settings.max_tokens or DEFAULT_MAX_TOKENS, settings.overlap)
        return settings

    def check_embedder_is_at_hand(self, settings: Settings) -> None:
        """An embedder that came as an object cannot be loaded by its name."""
        if settings.embedder.startswith(CUSTOM) and not self.custom_embedder:
            raise EmbedderError(
                f"{self.location}: the index was built with the embedder {settings.embedder}. "
                "Pass that object as `embedder`, or search by keyword."
            )

    def load_embedder(self, settings: Settings, sink: Sink) -> Embeddings | None:
        """The index's embedder, at the revision that made its vectors, or None if it has none."""
        self.check_embedder_is_at_hand(settings)
        if not is_named(settings.embedder):
            return self.custom_embedder
        return load_embedder(settings.embedder, sink.get(EMBEDDER_REVISION))

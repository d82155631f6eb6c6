"""An index's embedder and chunk settings, and the chunking that follows from them."""

import json
import logging
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import Any

from pincite.chunking import CHUNKER_VERSION, get_tokenizer
from pincite.chunking.chunker import check_sizes
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL, MULTILINGUAL_MODEL
from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.embedders import (
    CUSTOM,
    EARLIER_ALIASES,
    ENDPOINT,
    Embeddings,
    EndpointEmbedder,
    embedder_name,
    is_named,
    load_embedder,
    longest_passage,
    model_tokenizer,
)
from pincite.indexing.storage.records import DEFAULT_READING, FileRecord
from pincite.indexing.storage.sink import EMBEDDER_REVISION, SETTINGS, Sink
from pincite.indexing.sync.descriptions import Description
from pincite.indexing.sync.preparing import Chunker
from pincite.loader import PARSER_VERSION, ocr_available

VERSIONS = PARSER_VERSION, CHUNKER_VERSION


@dataclass(slots=True, frozen=True)
class Settings:
    """`max_tokens` and `tokenizer` default to the embedder's own."""

    embedder: str = DEFAULT_MODEL
    max_tokens: int | None = None
    overlap: int = 0
    tokenizer: str | None = None
    # Releases up to 0.2.0 stored reading options for a whole index. Its new files still start from them.
    reading: dict[str, Any] = field(default_factory=dict)

    def applied(self, record: FileRecord, given: Description) -> FileRecord:
        """The record that a file would get now, with `given` in place of what it was given before.

        If its `key` is another, the file has to be written again. For a file with unread pages, it also
        counts whether OCR data is installed.
        """
        values = record.given | given
        # Defaults are left out, so that spelling one out redoes no file.
        reading = {name: values[name] for name in DEFAULT_READING if values[name] != DEFAULT_READING[name]}
        has_ocr = record.unread_pages > 0 and ocr_available(values["ocr_language"])
        chunking = CHUNKER_VERSION, self.max_tokens, self.overlap, self.tokenizer
        vision = list(filter(None, [given.get("vision") or record.vision]))
        return replace(
            record,
            metadata=values["metadata"],
            own_title=values["title"],
            recipe=json.dumps([PARSER_VERSION, *chunking, reading, has_ocr, *vision], sort_keys=True),
            reading_fingerprint=json.dumps([PARSER_VERSION, reading, has_ocr, *vision], sort_keys=True),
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


class RequestedSettings:
    """The settings that a caller gave for the index at `location`. The index supplies the rest.

    An `embedder` of `...`, and None for any other setting, means that it was not given.
    """

    def __init__(
        self, location: object, embedder: str | Embeddings | EllipsisType | None, **sizes: Any
    ) -> None:
        self._location = location
        self._given = {name: value for name, value in sizes.items() if value is not None}
        if "max_tokens" in self._given:
            check_sizes(sizes["max_tokens"], sizes["overlap"] or 0)
        if not isinstance(embedder, EllipsisType):
            self._given["embedder"] = embedder_name(embedder)
        self._chosen: dict[str, Any] = {}
        self._earlier_meaning = EARLIER_ALIASES.get(embedder) if isinstance(embedder, str) else None
        self._object = None if isinstance(embedder, str | EllipsisType) else embedder

    def settings(self, sink: Sink) -> Settings:
        """These settings over those that the index has recorded. Another embedder is refused."""
        recorded = sink.get(SETTINGS) or {}
        settings = Settings(**self._chosen | recorded | self._given)
        if recorded and recorded["embedder"] == self._earlier_meaning:
            settings = replace(settings, embedder=recorded["embedder"])
        if recorded and settings.embedder != recorded["embedder"]:
            raise EmbedderError(
                f"{self._location}: the index was built with the embedder {recorded['embedder']}, "
                f"not {settings.embedder}. Use that one, or change it with `pincite index --reembed NAME`."
            )
        check_sizes(settings.max_tokens or DEFAULT_MAX_TOKENS, settings.overlap)
        return settings

    def leaves_embedder_open(self, sink: Sink) -> bool:
        """Whether the index is new, and is to pick its embedder by the text that it is given."""
        return "embedder" not in self._given and not sink.get(SETTINGS)

    def choose_embedder(self, sink: Sink, name: str) -> Settings:
        """The settings of a new index with that embedder, unless another writer has picked one first."""
        self._chosen.setdefault("embedder", name)
        return self.settings(sink)

    def load_embedder(self, sink: Sink) -> Embeddings | None:
        """The index's embedder, at the revision that made its vectors, or None if it has none."""
        name = self.settings(sink).embedder
        if is_named(name):
            return load_embedder(name, sink.get(EMBEDDER_REVISION))
        if name.startswith(ENDPOINT):
            return EndpointEmbedder(name.removeprefix(ENDPOINT))
        if name.startswith(CUSTOM) and not self._object:
            raise EmbedderError(
                f"{self._location}: the index was built with the embedder {name}. "
                "Pass that object as `embedder`, or search by keyword."
            )
        return self._object


def announce_embedder(sink: Sink) -> None:
    """Logs the embedder that a new index has picked, if it has taken a file by now."""
    if recorded := sink.get(SETTINGS):
        name = recorded["embedder"]
        kind = "multilingual" if name == MULTILINGUAL_MODEL else "English"
        logging.getLogger("pincite").info("the new index uses the %s embedder, %s", kind, name)

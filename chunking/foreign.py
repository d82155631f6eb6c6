"""Reads a hit or another framework's document, from any store, as a chunk, without importing that."""

import html
import json
import re
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from pincite.chunking.model import Chunk
from pincite.loader.model.elements import CELL_SEPARATOR
from pincite.loader.model.geometry import WHOLE_PAGE, Location, read_locations
from pincite.loader.model.json_values import Json

# The text and metadata of a document in LangChain, LlamaIndex and Haystack.
_ATTRIBUTES = (("page_content", "metadata"), ("text", "metadata"), ("content", "meta"))
_HTML_CELL_BREAK = re.compile(r"</t[dh]><t[dh]\b[^<>]*>")
_TABLE_MARKUP = re.compile(r"(?m)</?(?:table|t[rdh])\b[^<>]*>|^\|(?: --- \|)+\n|^\| | \|$")
# Other loaders keep the printed lines, which may end anywhere in a sentence.
_WRAP = re.compile(r"(?<=[^\n]{50}[^\W\d]|[^\n]{50},) ?\n(?!\n)|(?<=[^\n]) ?\n(?=[a-z])")


Among = Iterable[Any]  # hits, chunks, and the documents or nodes of other frameworks


def chunk_of(document: Any) -> Chunk:
    """As much of a chunk as an item of `Among` tells. Without boxes, it is anywhere on its `page`."""
    if isinstance(chunk := getattr(document, "chunk", document), Chunk):
        return chunk
    names = (names for names in _ATTRIBUTES if all(hasattr(document, name) for name in names))
    if not (own := next(names, None)):
        raise TypeError(f"among takes hits, chunks and LangChain documents, not {type(document).__name__}")
    content, about = attrgetter(*own)(document)
    boxes = about.get("locations", "[]")
    locations = read_locations(json.loads(boxes) if isinstance(boxes, str) else boxes)
    if not locations and "page" in about:
        locations = [Location(int(about["page"]) + 1, WHOLE_PAGE)]
    pages = sorted({location.page for location in locations})
    return Chunk(
        id=about.get("chunk_id", ""),
        source=str(about.get("source", "")),
        title=about.get("title", ""),
        headings=[about.get("headings", "")],
        text=_own_text(content, about),
        embed_text=content,
        tokens=0,
        pages=pages,
        page_labels=_labels(pages, str(about.get("page_label", ""))),
        locations=locations,
        unsure=about.get("unsure", ""),
        digest=about.get("digest", ""),
    )


def _own_text(content: str, about: Json) -> str:
    """Without the title and headings that a chunk's content starts with, or the markup of a page's tables."""
    if "text_length" in about:
        return content[-int(about["text_length"]) :]
    if "chunk_id" in about:  # stored by release 0.1.0
        return content.partition("\n\n")[2] or content
    if CELL_SEPARATOR not in content:
        content = _WRAP.sub(" ", content)
    return html.unescape(_TABLE_MARKUP.sub("", _HTML_CELL_BREAK.sub(CELL_SEPARATOR, content)))


def _labels(pages: list[int], first: str) -> list[str]:
    """Only the first page's label is stored. Later pages count on from it, if it is a number."""
    if first.isdecimal():
        return [str(int(first) + page - pages[0]) for page in pages]
    return [first if first and page == pages[0] else str(page) for page in pages]

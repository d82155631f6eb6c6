"""What the inspector shows of a page: its elements, and its chunks with the reason why each one ends."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Literal

from pincite.chunking import Chunk
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL
from pincite.chunking.segments import Segment, sections
from pincite.indexing.models.embedders import is_named, longest_passage
from pincite.indexing.sync.settings import Settings
from pincite.loader import Document
from pincite.loader.citation import Citation
from pincite.loader.model.elements import Element, Heading
from pincite.loader.model.errors import PinciteError
from pincite.loader.model.geometry import location_values
from pincite.loader.model.paging import page_parts
from pincite.loader.model.report import PageReport
from pincite.loader.pdf.source import printable
from pincite.loader.text.sentences import SENTENCE_END
from pincite.server.file_cache import CachedPdf
from pincite.server.rich_text import Json, chunk_blocks, element_blocks

Passage = Chunk | Citation
# All but the first two mean that the token limit was reached, and name what the cut comes after.
Ending = Literal["document", "section", "element", "row", "item", "sentence", "word"]
TextOrigin = Literal["text layer", "old OCR layer", "OCR", "text layer and OCR"]


def page_elements(document: Document, number: int) -> list[Json]:
    chunked = {segment.element.id for segment in _segments(document)}
    parts = [(one, part) for one in document.elements for part in page_parts(one) if part.page == number]
    return [
        {"order": order, "in_chunks": whole.id in chunked} | _element_json(whole, part)
        for order, (whole, part) in enumerate(parts, 1)
    ]


def page_chunks(chunks: Sequence[Chunk], document: Document, number: int) -> list[Json]:
    """Those of a file's `chunks` that are on the page."""
    segments = _segments(document)
    return [
        passage_json(chunk)
        | {"order": order, "ends_with": ending(chunk, following, segments), "blocks": chunk_blocks(chunk)}
        for order, (chunk, following) in enumerate(pairwise([*chunks, None]), 1)
        if chunk and number in chunk.pages
    ]


def passage_json(passage: Passage) -> Json:
    return passage.to_dict() | {"source": printable(passage.source)}


def headings(document: Document) -> list[Json]:
    found = [one for one in document.elements if isinstance(one, Heading) and one.text.strip()]
    return [_element_json(one, one) for one in found]


def ending(chunk: Chunk, following: Chunk | None, segments: Sequence[Segment]) -> Ending:
    """It is told from the stored chunks, so it holds for whatever version and tokenizer cut them."""
    if following is None:
        return "document"
    opening = " ".join(following.text.partition("\n\n")[0].split())
    if not following.repeated and opening in (*following.headings, *following.subheadings):
        return "section"
    rest = following.text[following.repeated :].strip()
    for last, then in pairwise([*segments, None]):
        if not last or last.lines[-1].page != chunk.pages[-1]:
            continue
        if _share_an_end(last.text.strip(), chunk.text) and (not then or _share_a_start(then.text, rest)):
            if then and then.element is last.element:
                return "row" if last.row else "item"
            return "element"
    return "sentence" if SENTENCE_END.search(chunk.text) else "word"


def text_origin(report: PageReport, pdf: CachedPdf) -> TextOrigin:
    if not report.ocr:
        return "old OCR layer" if pdf.has_old_ocr(report.page) else "text layer"
    is_whole_page = pdf.reading.get("ocr") == "force" or {"scanned", "garbled"} & set(report.flags)
    return "OCR" if is_whole_page else "text layer and OCR"


def token_limit(settings: Settings) -> int:
    """The most tokens that a chunk of the index may have."""
    if is_named(settings.embedder) and settings.embedder != DEFAULT_MODEL and not settings.max_tokens:
        with suppress(PinciteError):
            return min(longest_passage(settings.embedder, None), DEFAULT_MAX_TOKENS)
    return settings.max_tokens or DEFAULT_MAX_TOKENS


def _segments(document: Document) -> list[Segment]:
    return [segment for section in sections(document) for segment in section.segments]


def _share_an_end(first: str, second: str) -> bool:
    return first.endswith(second) or second.endswith(first)


def _share_a_start(first: str, second: str) -> bool:
    return first.strip().startswith(second) or second.startswith(first.strip())


def _element_json(whole: Element, part: Element) -> Json:
    return {
        "id": whole.id,
        "type": whole.type,
        "level": whole.level if isinstance(whole, Heading) else None,
        "text": part.text,
        "blocks": element_blocks(part),
        "font": whole.font,
        "font_size": whole.font_size,
        "locations": location_values(part.locations),
    }

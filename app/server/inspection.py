"""What the inspector shows of a page: its elements, and its chunks with the reason why each one ends."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pincite.chunking.model import Chunk, Ending
from pincite.chunking.segments import sections
from pincite.loader import Document
from pincite.loader.citation import Citation
from pincite.loader.model.elements import Element, Heading
from pincite.loader.model.geometry import location_values
from pincite.loader.model.paging import page_parts
from pincite.loader.model.report import PageReport
from pincite.loader.pdf.source import printable
from pincite.server.file_cache import CachedPdf
from pincite.server.rich_text import Json, chunk_blocks, element_blocks

Passage = Chunk | Citation
TextOrigin = Literal["text layer", "old OCR layer", "OCR", "text layer and OCR"]


def page_elements(document: Document, number: int) -> list[Json]:
    chunked = {segment.element.id for section in sections(document) for segment in section.segments}
    parts = [(one, part) for one in document.elements for part in page_parts(one) if part.page == number]
    return [
        {"order": order, "in_chunks": whole.id in chunked} | _element_json(whole, part)
        for order, (whole, part) in enumerate(parts, 1)
    ]


def page_chunks(chunks: Sequence[Chunk], endings: Mapping[str, Ending | None], number: int) -> list[Json]:
    """Those of a file's `chunks` that are on the page. `endings` lacks any that is no longer cut so."""
    return [
        passage_json(chunk)
        | (endings.get(chunk.embed_text) or Ending(""))._asdict()
        | {"order": order, "blocks": chunk_blocks(chunk)}
        for order, chunk in enumerate(chunks, 1)
        if number in chunk.pages
    ]


def passage_json(passage: Passage) -> Json:
    return passage.to_dict() | {"source": printable(passage.source)}


def headings(document: Document) -> list[Json]:
    found = [one for one in document.elements if isinstance(one, Heading) and one.text.strip()]
    return [_element_json(one, one) for one in found]


def text_origin(report: PageReport, pdf: CachedPdf) -> TextOrigin:
    if not report.ocr:
        return "old OCR layer" if pdf.has_old_ocr(report.page) else "text layer"
    is_whole_page = pdf.reading.get("ocr") == "force" or {"scanned", "garbled"} & set(report.flags)
    return "OCR" if is_whole_page else "text layer and OCR"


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

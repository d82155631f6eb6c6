"""Makes one document of the results of its pages."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pincite.loader.document import Document
from pincite.loader.forms.field_text import CHECK_MARKS
from pincite.loader.forms.fields import gather_fields
from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.assemble import assemble
from pincite.loader.layout.document.furniture import printed_numbers
from pincite.loader.layout.document.page_labels import with_unnumbered
from pincite.loader.layout.page.analysis import PageLayout
from pincite.loader.model.elements import Caption, Element, Footnote, Heading, LineBox, Table, with_items
from pincite.loader.model.errors import DamagedPdfError
from pincite.loader.model.geometry import Box
from pincite.loader.model.paging import page_parts
from pincite.loader.model.records import Bookmark, Field, Page, value_text
from pincite.loader.model.report import LOST, Report, SetAside
from pincite.loader.ocr.scans import moved
from pincite.loader.pdf.metadata import page_labels, read_metadata, read_outline
from pincite.loader.pdf.objects import in_catalog
from pincite.loader.pdf.source import OpenPdf
from pincite.loader.pdf.struct_tree import is_tagged
from pincite.loader.pipeline.page import PageResult

_DEEPEST_HEADING = 6


def make_document(file: OpenPdf, results: list[PageResult], context: Sequence[list[Block]] = ()) -> Document:
    """`context` has the blocks of some pages that were not asked for."""
    pdf = file.pdf
    layouts = [result.layout for result in results]
    if len(layouts) == pdf.page_count and all(layout.report.unread == LOST for layout in layouts):
        raise DamagedPdfError(file.name, "damaged beyond repair: the content of every page is lost")
    outline = read_outline(pdf)
    blocks = [layout.blocks for layout in layouts]
    elements = _portfolio(file, layouts, outline) if file.members else assemble(blocks, outline, context)
    labels = page_labels(pdf) or with_unnumbered(printed_numbers([*blocks, *context]), pdf.page_count)
    pages = [Page(p.number, labels.get(p.number) or str(p.number), p.width, p.height) for p in layouts]
    widgets = [widget for result in results for widget in result.widgets]
    fields = gather_fields(pdf, widgets, is_whole=len(pages) == pdf.page_count)
    if not widgets and in_catalog(pdf, "AcroForm/XFA").m_internal:
        elements += _xfa_paragraphs(fields, pages[-1], elements)
    if any(result.slant for result in results):
        _restore_slant(elements, {result.layout.number: result for result in results if result.slant})
    return Document(
        source=file.name,
        page_count=pdf.page_count,
        pages=pages,
        elements=elements,
        metadata=read_metadata(pdf),
        outline=outline,
        fields=fields,
        links=[link for result in results for link in result.links],
        annotations=[annotation for result in results for annotation in result.annotations],
        is_tagged=is_tagged(pdf),
        report=_report(file, results, elements),
        printed={result.layout.number: result.printed for result in results},
    )


def _portfolio(file: OpenPdf, layouts: list[PageLayout], outline: list[Bookmark]) -> list[Element]:
    """The cover, then each document under a heading that names it. Each is analysed on its own."""
    elements = assemble(
        [layout.blocks for layout in layouts if layout.number < file.members[0].pages.start], []
    )
    for name, pages in file.members:
        if not (own := [layout for layout in layouts if layout.number in pages]):
            continue
        bookmarks = [replace(mark, level=mark.level - 1) for mark in outline if mark.page in pages][1:]
        parts = assemble([layout.blocks for layout in own], bookmarks)
        title = _whole_page(
            Heading(type="heading", page=own[0].number, bbox=(0, 0, own[0].width, own[0].height), text=name)
        )
        title.id = last_id = max((part.id for part in with_items(elements)), default=0) + 1
        for part in with_items(parts):
            part.id += last_id
            if isinstance(part, Caption | Footnote) and part.linked_id is not None:
                part.linked_id += last_id
            if isinstance(part, Heading):
                part.level = min(part.level + 1, _DEEPEST_HEADING)
        elements += [title, *parts]
    return elements


def _whole_page(element: Element) -> Element:
    """For text that is not printed: its one line has the element's box."""
    return replace(element, lines=[LineBox(element.page, element.bbox, 0, len(element.text))])


def _report(file: OpenPdf, results: list[PageResult], elements: list[Element]) -> Report:
    kept: defaultdict[int, list[str]] = defaultdict(list)
    kept_rows = set()
    for element in elements:
        if isinstance(element, Table):
            for row in element.rows:
                kept[row.page] += [cell.text for cell in row.cells]
                kept_rows.add(id(row))
        else:
            for part in page_parts(element):
                kept[part.page].append(part.text)
    pages = [result.layout.report for result in results]
    for result, page in zip(results, pages, strict=True):
        page.text_kept = "\n".join(kept[page.page])
        for table in (block.table for block in result.layout.blocks if block.table):
            if header := [cell.text for row in table.rows if id(row) not in kept_rows for cell in row.cells]:
                page.set_aside.append(SetAside(" ".join(header), "repeated header"))
    is_repaired = file.pdf.is_repaired or any("repaired" in page.flags for page in pages)
    lost = file.lost_pages + sum(page.unread == LOST for page in pages)
    return Report(
        pages, "pikepdf" if file.is_rebuilt else "MuPDF" if is_repaired else "", lost, [*file.losses]
    )


def _xfa_paragraphs(fields: list[Field], page: Page, elements: list[Element]) -> list[Element]:
    """A dynamic XFA form has no pages of its own, so its values follow the notice that stands in for them."""
    first = max((part.id for part in with_items(elements)), default=0) + 1
    whole = 0.0, 0.0, page.width, page.height
    texts = [f"{field.label}: {value_text(field.value, *CHECK_MARKS)}" for field in fields if field.value]
    return [
        _whole_page(Element(type="paragraph", page=page.number, bbox=whole, text=text, id=number))
        for number, text in enumerate(texts, first)
    ]


def _restore_slant(elements: list[Element], slanted: dict[int, PageResult]) -> None:
    """Puts boxes back where the text is on the crooked scan."""

    def restored(page: int, bbox: Box) -> Box:
        if (result := slanted.get(page)) is None:
            return bbox
        # Here y grows upwards, which reverses the turn.
        left, bottom, right, top = moved(bbox, result.layout.width, result.layout.height, result.slant)
        lean = abs(math.sin(math.radians(result.slant))) / 2
        wider, taller = lean * (top - bottom), lean * (right - left)
        return left - wider, bottom - taller, right + wider, top + taller

    for element in with_items(elements):
        element.bbox = restored(element.page, element.bbox)
        element.lines = [line._replace(bbox=restored(line.page, line.bbox)) for line in element.lines]
        for row in element.rows if isinstance(element, Table) else []:
            row.bbox = restored(row.page, row.bbox)
            for cell in row.cells:
                cell.bbox = restored(row.page, cell.bbox)
    for result in slanted.values():
        edges, size = result.printed.edges, (result.layout.width, result.layout.height)
        for at in range(0, len(edges), 4):
            x0, y0, x1, y1 = edges[at : at + 4]
            edges[at], edges[at + 1], edges[at + 2], edges[at + 3] = moved(
                (x0, y0, x1, y1), *size, -result.slant
            )

"""The stages of the whole document, once all its pages are read."""

from collections.abc import Sequence

from more_itertools import flatten

from pincite.loader.document import Document
from pincite.loader.forms.fields import gather_fields
from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.assemble import assemble
from pincite.loader.layout.document.page_labels import printed_labels
from pincite.loader.model.elements import Element
from pincite.loader.model.errors import DamagedPdfError
from pincite.loader.model.geometry import Box
from pincite.loader.model.records import Page
from pincite.loader.model.report import LOST
from pincite.loader.ocr.sizes import even_out_sizes
from pincite.loader.ocr.slant import move_boxes, slanted_box, slanted_words
from pincite.loader.pdf.metadata import page_labels, read_metadata, read_outline
from pincite.loader.pdf.objects import in_catalog
from pincite.loader.pdf.source import OpenPdf
from pincite.loader.pdf.struct_tree import is_tagged
from pincite.loader.pipeline.additions import portfolio_elements, xfa_paragraphs
from pincite.loader.pipeline.censor import Censor
from pincite.loader.pipeline.page_result import PageResult
from pincite.loader.pipeline.report import document_report
from pincite.loader.text.words import Printed


def make_document(
    file: OpenPdf, results: list[PageResult], context: Sequence[list[Block]], *, audit: bool
) -> Document:
    """The document of these pages, which are in order. `context` has the blocks of some others."""
    pdf, layouts = file.pdf, [result.layout for result in results]
    is_whole = len(results) == pdf.page_count
    if is_whole and all(result.report.unread == LOST for result in results):
        raise DamagedPdfError(file.name, "damaged beyond repair: the content of every page is lost")
    blocks = [layout.blocks for layout in layouts]
    even_out_sizes(block for page in blocks for block in page)
    censor = Censor(results, [*blocks, *context])
    outline = censor.each(read_outline(pdf), "title")
    # Roles, joins and heading levels, and from them the elements.
    elements = (
        portfolio_elements(file.members, layouts, outline)
        if file.members
        else assemble(blocks, outline, context)
    )
    labels = page_labels(pdf) or printed_labels([*blocks, *context], pdf.page_count)
    widgets = list(flatten(result.widgets for result in results))
    fields = gather_fields(pdf, widgets, is_whole=is_whole)
    if not widgets and in_catalog(pdf, "AcroForm/XFA").m_internal:
        elements += xfa_paragraphs(fields, layouts[-1], elements)
    elements = _on_crooked_scans(censor.each(elements, "alt"), results)
    return Document(
        source=file.name,
        page_count=pdf.page_count,
        pages=[Page(p.number, labels.get(p.number) or str(p.number), p.width, p.height) for p in layouts],
        elements=elements,
        metadata=censor.each([read_metadata(pdf)], "title", "author", "subject", "keywords")[0],
        outline=outline,
        fields=fields,
        links=censor.each(flatten(result.links for result in results), "url"),
        annotations=censor.each(flatten(result.annotations for result in results), "comment"),
        is_tagged=is_tagged(pdf),
        report=document_report(file, results, elements, audit=audit),
        printed={result.layout.number: _printed_words(result) for result in results},
    )


def _on_crooked_scans(elements: list[Element], results: list[PageResult]) -> list[Element]:
    """The elements, with their boxes on levelled pages put back where the text is."""
    slants = {r.layout.number: (r.layout.width, r.layout.height, r.slant) for r in results if r.slant}

    def place(page: int, box: Box) -> Box:
        return slanted_box(box, *slants[page]) if page in slants else box

    if slants:
        move_boxes(elements, place)
    return elements


def _printed_words(result: PageResult) -> Printed:
    page = result.layout
    return (
        slanted_words(result.printed, page.width, page.height, result.slant)
        if result.slant
        else result.printed
    )

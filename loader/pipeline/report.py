"""The document's report: that of each page, with what became of its characters."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from pincite.loader.layout.tables.element import repeated_header, rest_of_row
from pincite.loader.model.elements import Element, ListBlock, Table, with_items
from pincite.loader.model.formulas import printed_text
from pincite.loader.model.paging import page_parts
from pincite.loader.model.report import LOST, PageReport, Report, SetAside
from pincite.loader.pdf.audit import Audit
from pincite.loader.pdf.source import OpenPdf
from pincite.loader.pipeline.page_result import PageResult
from pincite.loader.text.accounting import count_characters


def document_report(
    file: OpenPdf, results: list[PageResult], elements: list[Element], *, audit: bool
) -> Report:
    kept = _texts_by_page(elements)
    pages = [_accounted(result, "\n".join(kept[result.report.page])) for result in results]
    if audit:
        found = Audit(file, [page.page for page in pages])
        pages = [replace(page, audit=partial(found.of, page.page)) for page in pages]
    is_repaired = file.pdf.is_repaired or any("repaired" in page.flags for page in pages)
    lost = file.lost_pages + sum(page.unread == LOST for page in pages)
    return Report(
        pages, "pikepdf" if file.is_rebuilt else "MuPDF" if is_repaired else "", lost, [*file.losses]
    )


def _accounted(result: PageResult, kept: str) -> PageReport:
    headers = [repeated_header(block) for block in result.layout.blocks if block.repeated_rows]
    noted = result.report.noted + [SetAside(header, "repeated header") for header in headers]
    moved = [text for block in result.layout.blocks for cell in rest_of_row(block) for text in cell.lines]
    counting = partial(count_characters, result.printed.text, "\n".join([kept, *moved]))
    return replace(result.report, noted=noted, count_characters=counting)


def _texts_by_page(elements: list[Element]) -> defaultdict[int, list[str]]:
    texts: defaultdict[int, list[str]] = defaultdict(list)
    for element in with_items(elements):
        if isinstance(element, Table):
            for row in element.rows:
                texts[row.page] += [printed_text(cell.text, cell.formulas) for cell in row.cells]
        elif not isinstance(element, ListBlock):
            for part in page_parts(element):
                texts[part.page].append(printed_text(part.text, part.formulas))
    return texts

"""What the stages of a page hand to those of the document."""

from dataclasses import dataclass

from pincite.loader.forms.fields import Widget
from pincite.loader.layout.page.analysis import PageLayout
from pincite.loader.model.formulas import DOUBT
from pincite.loader.model.frames import joined_text
from pincite.loader.model.page_content import PageContent
from pincite.loader.model.records import Annotation, Link
from pincite.loader.model.report import LOST, PARTLY_LOST, Flag, PageReport
from pincite.loader.ocr.scans import Scan
from pincite.loader.pdf.damage import Damage
from pincite.loader.pipeline.text_layer import TextLayer
from pincite.loader.text.words import Printed

_SPARSE = 100  # characters


@dataclass(slots=True, frozen=True)
class PageResult:
    """All that is known of one page. It can be pickled."""

    layout: PageLayout
    report: PageReport
    printed: Printed
    widgets: list[Widget]
    links: list[Link]
    annotations: list[Annotation]
    slant: float  # degrees, of a scan that was levelled for analysis


def page_report(
    layer: TextLayer, scan: Scan, damage: Damage, content: PageContent, layout: PageLayout
) -> PageReport:
    """The page's report, from what each stage found. Only the document can add what became of its text."""
    unread, unsure = _unread(scan, damage), scan.unsure or layout.unsure
    text = joined_text(content.spans, "\n")
    length = len("".join(text.split(maxsplit=_SPARSE)))  # exact as long as it is sparse
    tables = [block.table for block in layout.blocks if block.table]
    found: dict[Flag, object] = {
        "repaired": damage,
        "sparse" if length else "empty": length < _SPARSE and not unread,
        "ragged table": any(table.is_ragged for table in tables),
        "unsure formula": DOUBT in text,
        "unsure": unsure,
    }
    return PageReport(
        page=content.number,
        method=layout.method,
        noted=content.set_aside,
        reader=layer.reader,
        ocr=scan.is_used,
        tables=len(tables),
        flags=list(filter(None, [scan.flag, *filter(found.get, found)])),
        unread=layer.unread or unread,
        unsure=unsure,
    )


def _unread(scan: Scan, damage: Damage) -> str:
    if damage in ("torn", "incomplete") and not (scan.content.spans or scan.unread):
        return LOST
    return PARTLY_LOST if damage == "incomplete" else scan.unread

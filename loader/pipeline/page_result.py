"""What the stages of a page hand to those of the document."""

from dataclasses import dataclass

from pincite.loader.forms.fields import Widget
from pincite.loader.layout.page.analysis import PageLayout
from pincite.loader.model.formulas import DOUBT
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
    layer: TextLayer,
    scan: Scan,
    damage: Damage,
    content: PageContent,
    layout: PageLayout,
    has_ragged_table: bool,
) -> PageReport:
    """The page's report, from what each stage found. Only the document can add what became of its text."""
    unread = scan.unread
    if damage in ("torn", "incomplete") and not (scan.content.spans or unread):
        unread = LOST
    elif damage == "incomplete":
        unread = PARTLY_LOST
    flags: list[Flag] = [scan.flag] if scan.flag else []
    if damage:
        flags.append("repaired")
    text = "\n".join([span.text for span in content.spans])
    if len(text) < 2 * _SPARSE and not unread and (length := len("".join(text.split()))) < _SPARSE:
        flags.append("sparse" if length else "empty")
    if has_ragged_table:
        flags.append("ragged table")
    if DOUBT in text:
        flags.append("unsure formula")
    if unsure := scan.unsure or layout.unsure:
        flags.append("unsure")
    return PageReport(
        page=content.number,
        method=layout.method,
        noted=content.set_aside,
        reader=layer.reader,
        ocr=scan.is_used,
        tables=sum(1 for block in layout.blocks if block.table),
        flags=flags,
        unread=layer.unread or unread,
        unsure=unsure,
    )

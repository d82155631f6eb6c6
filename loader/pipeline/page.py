"""The stages of one page. They need no other page, and so can run in any worker."""

from dataclasses import replace
from functools import partial

from pincite.loader.layout.page.analysis import analyse_page
from pincite.loader.layout.page.inline_tags import with_inline_tags_merged
from pincite.loader.layout.page.strikes import mark_struck
from pincite.loader.model.options import Options
from pincite.loader.ocr.scans import Scan, read_scanned
from pincite.loader.pdf.annotations import Markup, read_markup
from pincite.loader.pdf.damage import DamageCheck
from pincite.loader.pdf.objects import ENGINE_ERRORS
from pincite.loader.pdf.outlines import read_outlines
from pincite.loader.pdf.source import OpenPdf
from pincite.loader.pipeline.mending import mended
from pincite.loader.pipeline.page_result import PageResult, page_report
from pincite.loader.pipeline.text_layer import TextLayer, TextLayers, damage_cause
from pincite.loader.text.words import Printed


class PageReader:
    """Reads the pages of one open file."""

    def __init__(self, file: OpenPdf, options: Options) -> None:
        self._options = options
        self._text_layers = TextLayers(file, options)
        self._damage = DamageCheck(file.pdf, file.data, file.is_rebuilt)

    def read(self, number: int) -> PageResult:
        """All that the page with this number, from 1, tells on its own."""
        layer = self._text_layers.read(number)  # the visible spans, shapes, images and tags
        scan, markup = self._scan_and_markup(layer)  # OCR where it is needed; links and comments
        damage = self._damage.of(layer.page.source) if layer.page else ""
        content = with_inline_tags_merged(scan.content)
        content, strikes = mended(content, layer.page, scan) if layer.page else (content, [])
        if widgets := layer.widgets:
            from pincite.loader.forms.field_text import with_field_values

            content, widgets = with_field_values(content, widgets)
        printed = Printed.of(content.spans)  # kept for regions and citations
        if struck := markup.struck + strikes:
            content = mark_struck(content, struck, layer.page.glyphs if layer.page else [])
        if layer.page:
            content = replace(content, read_outlines=partial(read_outlines, layer.page))
        layout = analyse_page(content, force_tags=bool(self._options.use_struct_tree))  # blocks, in order
        report = page_report(layer, scan, damage, content, layout)
        return PageResult(layout, report, printed, widgets, markup.links, markup.annotations, scan.slant)

    def _scan_and_markup(self, layer: TextLayer) -> tuple[Scan, Markup]:
        """If MuPDF fails on either, the page keeps what it has, and is named as unread."""
        scan = Scan(layer.content)
        if layer.page is None:
            return scan, Markup()
        try:
            scan = read_scanned(layer.page, layer.content, self._options)
            return scan, read_markup(layer.page, scan.content)
        except ENGINE_ERRORS as error:
            return replace(scan, unread=damage_cause(error)), Markup()

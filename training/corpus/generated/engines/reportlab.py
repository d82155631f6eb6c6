"""Sets documents with ReportLab."""

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from html import escape
from io import BytesIO
from typing import Any

from reportlab import platypus
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY, TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus.doctemplate import LayoutError

from training.corpus.generated.model import (
    BOLD,
    LIGHT,
    MEDIUM,
    PAGE_NUMBER,
    REGULAR,
    Document,
    Font,
    Grid,
    Node,
    Page,
    Part,
    Picture,
    Run,
    Text,
    endnotes,
)

ALIGNMENTS: dict[str, Any] = {"left": TA_LEFT, "center": TA_CENTER, "right": TA_RIGHT, "justify": TA_JUSTIFY}
WEIGHTS = {LIGHT: "light", REGULAR: "regular", MEDIUM: "medium", BOLD: "bold"}
BORDERS = {"top": "LINEABOVE", "bottom": "LINEBELOW", "left": "LINEBEFORE", "right": "LINEAFTER"}


def render(documents: Iterable[Document]) -> Iterator[bytes | None]:
    for document in documents:
        try:
            yield _build(document)
        except LayoutError:  # a panel is taller than the page
            yield None


def _build(document: Document) -> bytes:
    page = document.page
    templates = []
    story: list[platypus.Flowable] = []
    for index, part in enumerate(document.parts):
        banner = _flowables(part.banner, page.text_width)
        height = sum(
            f.wrap(page.text_width, page.height)[1] + f.getSpaceBefore() + f.getSpaceAfter() for f in banner
        )
        decorate = partial(_decorate, page, part)
        templates += [
            platypus.PageTemplate(f"first{index}", _frames(page, part.columns, height), decorate),
            platypus.PageTemplate(f"rest{index}", _frames(page, part.columns, 0), decorate),
        ]
        if index:
            story += [platypus.NextPageTemplate(f"first{index}"), platypus.PageBreak()]
        story += [platypus.NextPageTemplate(f"rest{index}"), *banner]
        if banner and part.columns > 1:
            story.append(platypus.FrameBreak())
        story += _flowables([*part.body, *endnotes(part)], page.column_width(part.columns))
    out = BytesIO()
    platypus.BaseDocTemplate(
        out, pagesize=(page.width, page.height), pageTemplates=templates, invariant=1
    ).build(story)
    return out.getvalue()


def _frames(page: Page, columns: int, banner_height: float) -> list[platypus.Frame]:
    def frame(x: float, y: float, width: float, height: float) -> platypus.Frame:
        return platypus.Frame(page.margin_x + x, page.margin_y + y, width, height, 0, 0, 0, 0)

    width, height = page.column_width(columns), page.height - 2 * page.margin_y
    frames = []
    if banner_height and columns > 1:
        height -= banner_height + 1
        frames.append(frame(0, height, page.text_width, banner_height + 1))
    return frames + [frame(column * (width + page.gutter), 0, width, height) for column in range(columns)]


def _decorate(page: Page, part: Part, canvas: Canvas, _: object) -> None:
    """Draw a page's background, header and footer."""
    number = canvas.getPageNumber() + page.first_number - 1
    header, footer = (
        (part.odd_header, part.odd_footer) if number % 2 else (part.even_header, part.even_footer)
    )
    left, right, top = page.margin_x, page.width - page.margin_x, page.height - page.margin_y
    canvas.saveState()
    canvas.setFillColor(page.background)
    canvas.rect(0, 0, page.width, page.height, stroke=0, fill=1)
    _set_font(canvas, page.furniture_font)
    for slots, y in ((header, top + 16), (footer, page.margin_y - 24)):
        texts = [slot.replace(PAGE_NUMBER, str(number)) for slot in slots]
        canvas.drawString(left, y, texts[0])
        canvas.drawCentredString(page.width / 2, y, texts[1])
        canvas.drawRightString(right, y, texts[2])
    if page.header_rule and any(header):
        canvas.line(left, top + 11, right, top + 11)
    canvas.restoreState()


class _Drawing(platypus.Flowable):
    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.picture = picture
        self.width, self.height = picture.width, picture.height
        self.spaceBefore = self.spaceAfter = 8

    def draw(self) -> None:
        for x, y, width, height, color in self.picture.rects:
            self.canv.setFillColor(color)
            self.canv.rect(x, self.height - y - height, width, height, stroke=0, fill=1)
        if self.picture.photo:
            self.canv.drawImage(ImageReader(BytesIO(self.picture.photo)), 0, 0, self.width, self.height)
        for x, y, run in self.picture.labels:
            _set_font(self.canv, run.font)
            self.canv.drawString(x, self.height - y, run.text)


def _flowables(nodes: Sequence[Node], width: float) -> list[platypus.Flowable]:
    flowables: list[platypus.Flowable] = []
    for node in nodes:
        if isinstance(node, Picture):
            flowables.append(_Drawing(node))
        elif isinstance(node, Grid):
            flowables.append(_table(node))
        else:
            flowables.append(_paragraph(node, width))
            if node.layout.rule_below:
                flowables.append(platypus.HRFlowable("100%", 0.7, color=node.layout.rule_below, spaceAfter=4))
    return flowables


def _table(grid: Grid) -> platypus.Table:
    everywhere = (0, 0), (-1, -1)
    commands: list[Any] = [("VALIGN", *everywhere, "TOP")]
    commands += [(f"{side.upper()}PADDING", *everywhere, grid.padding) for side in BORDERS]
    for y, row in enumerate(grid.rows):
        for x, cell in enumerate(row):
            commands += [(BORDERS[side], (x, y), (x, y), 0.5, "black") for side in cell.borders]
            if cell.fill:
                commands.append(("BACKGROUND", (x, y), (x, y), cell.fill))
    inner_widths = [width - 2 * grid.padding for width in grid.widths]
    cells = [
        [_flowables(c.nodes, w) or "" for c, w in zip(row, inner_widths, strict=True)] for row in grid.rows
    ]
    return platypus.Table(
        cells, grid.widths, style=commands, hAlign="LEFT", spaceBefore=grid.space, spaceAfter=grid.space
    )


def _paragraph(text: Text, width: float) -> platypus.Paragraph:
    layout = text.layout
    marker_font = text.marker.font if text.marker else text.runs[0].font
    style = ParagraphStyle(
        "text",
        fontSize=text.size,
        leading=text.size * layout.leading,
        alignment=ALIGNMENTS[layout.align],
        spaceBefore=layout.before,
        spaceAfter=layout.after,
        leftIndent=layout.left,
        rightIndent=layout.right,
        firstLineIndent=layout.first_line,
        backColor=HexColor(layout.fill) if layout.fill else None,
        borderPadding=(2, 2, 2, text.hang + 2),  # type: ignore[arg-type]  # the stubs know only one number
        keepWithNext=layout.keep_with_next,
        bulletIndent=layout.left - text.hang,
        bulletFontName=_font_name(marker_font),
        bulletFontSize=marker_font.size,
        bulletColor=marker_font.color,
    )
    runs = text.runs_with_note_mark
    if text.tail:
        # There are no tab stops, so the gap is filled with as many dots or spaces as fit.
        filler = Run("." if text.leader else "\xa0", text.tail.font)
        room = width - layout.left - layout.right - sum(map(_width, [*runs, text.tail]))
        runs += [Run(f" {filler.text * (int(room / _width(filler)) - 3)} ", filler.font), text.tail]
    markup = "".join(_markup(piece) for run in runs for piece in run.with_drawn_small_caps())
    return platypus.Paragraph(markup, style, bulletText=text.marker.text if text.marker else None)


def _markup(run: Run) -> str:
    font = run.font
    content = escape(run.text, quote=False).replace("\n", "<br/>")
    if font.underline:
        content = f"<u>{content}</u>"
    if font.script:
        content = f"<{font.script}>{content}</{font.script}>"
    return f'<font name="{_font_name(font)}" size="{font.size}" color="{font.color}">{content}</font>'


def _width(run: Run) -> float:
    return pdfmetrics.stringWidth(run.text, _font_name(run.font), run.font.size)


def _set_font(canvas: Canvas, font: Font) -> None:
    canvas.setFont(_font_name(font), font.size)
    canvas.setFillColor(font.color)


def _font_name(font: Font) -> str:
    return _register(f"{font.family}:{WEIGHTS[font.weight]}" + (":italic" if font.italic else ""))


@cache
def _register(pattern: str) -> str:
    """Load the TrueType font nearest to a fontconfig pattern, and return its name in ReportLab."""
    command = ["fc-match", "--format=%{postscriptname}\n%{file}", f"{pattern}:fontformat=TrueType"]
    name, path = subprocess.check_output(command, text=True).splitlines()
    pdfmetrics.registerFont(TTFont(name, path))
    return name

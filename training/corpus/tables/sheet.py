"""A page that is drawn on by coordinates, from its top left, in the standard PDF fonts."""

from collections.abc import Callable
from functools import cache, partial
from random import Random
from typing import Self

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from training.corpus.generated.fonts import FAMILIES
from training.corpus.generated.model import BOLD, Align, Font, Run
from training.corpus.generated.prose import Prose
from training.corpus.generated.theme import Theme
from training.corpus.generated.writer import Writer
from training.corpus.truth import Block, Box

Mark = Callable[[Canvas], None]

ANCHORS = {"left": 0, "justify": 0, "center": 0.5, "right": 1}
# Regular, bold, italic and both.
_FACES = {
    "serif": ("Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"),
    "sans": ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"),
    "mono": ("Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"),
}


def _face(font: Font) -> str:
    return _FACES[FAMILIES[font.family].style][(1 if font.weight == BOLD else 0) + (2 if font.italic else 0)]


@cache
def _advance(word: str, face: str) -> float:
    return stringWidth(word, face, 1)


def width_of(text: str, font: Font) -> float:
    face, words = _face(font), text.split(" ")
    return font.size * (
        sum([_advance(word, face) for word in words]) + (len(words) - 1) * _advance(" ", face)
    )


def wrapped(run: Run, width: float) -> list[str]:
    """The run's lines. A word that is wider than `width` gets a line of its own."""
    lines: list[str] = []
    face, size = _face(run.font), run.font.size
    space = _advance(" ", face) * size
    for paragraph in run.text.split("\n"):
        room = -1.0
        for word in paragraph.split():
            length = _advance(word, face) * size
            if space + length <= room + 0.01:
                lines[-1] += f" {word}"
                room -= space + length
            else:
                lines.append(word)
                room = width - length
    return lines


class Sheet(Writer):
    """A column of a page, from `left`. All columns of the page share its `marks` and its tables' `rows`."""

    def __init__(self, rng: Random, prose: Prose, theme: Theme) -> None:
        super().__init__(rng, prose, theme)
        self.left = theme.page.margin_x
        self.marks: list[Mark] = []
        self.rows: list[Block] = []

    @property
    def right(self) -> float:
        return self.left + self.width

    def column(self, left: float, width: float) -> Self:
        inner = self.within(width)
        assert isinstance(inner, type(self))
        inner.left = left
        return inner

    def text(self, x: float, top: float, run: Run, align: Align = "left", stretch_to: float = 0) -> None:
        """One line. With `stretch_to`, its spaces are widened until it is so wide."""
        width, spaces = width_of(run.text, run.font), run.text.count(" ")
        extra = (stretch_to - width) / spaces if stretch_to and spaces else 0
        baseline = self.theme.page.height - top - 0.8 * run.font.size
        self.marks.append(partial(_draw_text, x - ANCHORS[align] * width, baseline, run, extra))

    def write(self, top: float, run: Run, align: Align = "left", leading: float = 1.2) -> float:
        """A paragraph. Returns its bottom."""
        lines = wrapped(run, self.width)
        for index, line in enumerate(lines, 1):
            stretch_to = self.width if align == "justify" and index < len(lines) else 0
            self.text(self.left + ANCHORS[align] * self.width, top, Run(line, run.font), align, stretch_to)
            top += leading * run.font.size
        return top - (leading - 1) * run.font.size

    def rule(self, x0: float, y0: float, x1: float, y1: float) -> None:
        height = self.theme.page.height
        self.marks.append(lambda canvas: canvas.line(x0, height - y0, x1, height - y1))

    def box(self, box: Box, fill: str | None = None, shape: str = "square") -> None:
        """Filled, or else outlined. Its `shape` is "square" or "round"."""
        x0, y0, x1, y1 = box
        self.marks.append(
            partial(_draw_box, (x0, self.theme.page.height - y1, x1 - x0, y1 - y0), fill, shape)
        )


def _draw_text(x: float, baseline: float, run: Run, extra_space: float, canvas: Canvas) -> None:
    canvas.setFont(_face(run.font), run.font.size)
    canvas.setFillColor(run.font.color)
    canvas.saveState()
    canvas.drawString(x, baseline, run.text, wordSpace=extra_space)
    canvas.restoreState()


def _draw_box(place: Box, fill: str | None, shape: str, canvas: Canvas) -> None:
    canvas.setFillColor(fill or "black")
    if shape == "round":
        canvas.roundRect(*place, radius=4, stroke=not fill, fill=bool(fill))
    else:
        canvas.rect(*place, stroke=not fill, fill=bool(fill))

"""A document with every design decision made, for an engine to set. Lengths are in points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from training.corpus.truth import Block, Role

Align = Literal["left", "center", "right", "justify"]
PAGE_NUMBER = "{page}"
WHITE = "#ffffff"
LIGHT, REGULAR, MEDIUM, BOLD = 300, 400, 500, 700


@dataclass(frozen=True)
class Font:
    family: str
    size: float
    color: str = "#000000"
    weight: int = REGULAR
    italic: bool = False
    underline: bool = False
    small_caps: bool = False
    tracking: float = 0
    script: Literal["super", "sub"] | None = None

    @property
    def bold(self) -> "Font":
        return replace(self, weight=BOLD)

    def scaled(self, factor: float) -> "Font":
        return replace(self, size=round(self.size * factor, 1))


@dataclass(frozen=True)
class Run:
    """Text in one font. A newline breaks the line."""

    text: str
    font: Font

    def with_drawn_small_caps(self) -> list["Run"]:
        """Small capitals as word processors draw them: capitals in two sizes."""
        if not self.font.small_caps:
            return [self]
        return [
            Run("".join(chars).upper(), self.font.scaled(0.8) if lower else self.font)
            for lower, chars in groupby(self.text, str.islower)
        ]


@dataclass(frozen=True)
class Layout:
    align: Align = "left"
    leading: float = 1.2  # times the font size
    before: float = 0
    after: float = 0
    left: float = 0
    right: float = 0
    first_line: float = 0
    fill: str | None = None
    rule_below: str | None = None  # its colour
    keep_with_next: bool = False


@dataclass(frozen=True)
class Math:
    latex: str
    typst: str


@dataclass(frozen=True)
class Text:
    """A paragraph in the typesetter's sense: any text that starts on a new line."""

    role: Role
    runs: Sequence[Run]
    layout: Layout = Layout()
    level: int | None = None
    marker: Run | None = None  # a bullet or number, hanging to the left of `layout.left`
    hang: float = 0
    run_in: bool = False  # the marker and the first run are a heading of `level`
    continues: bool = False  # one block with the text before it, as a title under "Chapter 2"
    tail: Run | None = None  # set flush right on the last line
    leader: bool = False  # dots up to the tail
    footnote: "Text | None" = None  # its marker is also printed after the runs
    running_head: str = ""  # see Part
    math: Math | None = None  # replaces the runs in engines that set formulas

    @property
    def size(self) -> float:
        return max(run.font.size for run in self.runs)

    @property
    def runs_with_note_mark(self) -> list[Run]:
        if self.footnote and self.footnote.marker:
            return [
                *self.runs,
                Run(self.footnote.marker.text.rstrip("."), replace(self.runs[-1].font, script="super")),
            ]
        return list(self.runs)


@dataclass(frozen=True)
class Cell:
    nodes: Sequence["Node"] = ()
    fill: str | None = None
    borders: Sequence[str] = ()  # of "top", "bottom", "left" and "right"


@dataclass(frozen=True)
class Grid:
    """A table, or else panels side by side: cards, a sidebar, a box."""

    rows: Sequence[Sequence[Cell]]
    widths: Sequence[float]
    padding: float = 0
    space: float = 8  # above and below
    is_table: bool = False


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    rects: Sequence[tuple[float, float, float, float, str]] = ()  # x, y, width, height, colour
    labels: Sequence[tuple[float, float, Run]] = ()  # x, baseline
    photo: bytes | None = None  # a PNG over the whole area


Node = Text | Grid | Picture
Slots = tuple[str, str, str]  # left, centre, right; may hold PAGE_NUMBER
EMPTY: Slots = ("", "", "")


@dataclass(frozen=True)
class Part:
    """Starts a page: a banner over the full width, then the body in columns."""

    banner: Sequence[Node] = ()
    body: Sequence[Node] = ()
    columns: int = 1
    odd_header: Slots = EMPTY
    even_header: Slots = EMPTY
    odd_footer: Slots = EMPTY
    even_footer: Slots = EMPTY
    # Typst and LaTeX alone can vary the header within a part. They may leave it off the first page, and
    # replace `running_head`, where a header or footer has it, by the latest heading that has one of its own.
    bare_first_page: bool = False
    running_head: str = ""


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    margin_x: float
    margin_y: float
    gutter: float
    furniture_font: Font
    header_rule: bool = False
    footnote_rule: bool = True
    background: str = WHITE
    first_number: int = 1

    @property
    def text_width(self) -> float:
        return self.width - 2 * self.margin_x

    def column_width(self, columns: int) -> float:
        return (self.text_width - self.gutter * (columns - 1)) / columns


@dataclass(frozen=True)
class Document:
    kind: str
    language: str
    page: Page
    parts: list[Part] = field(default_factory=list)


def endnotes(part: Part) -> list[Text]:
    """A part's footnotes, for engines that can only set them at its end."""
    notes = [node.footnote for node in part.body if isinstance(node, Text) and node.footnote]
    return [replace(note, layout=replace(note.layout, before=16)) for note in notes[:1]] + notes[1:]


def blocks_of(nodes: Sequence[Node]) -> list[Block]:
    """What the nodes print, as blocks in reading order. A footnote follows the text that refers to it."""
    blocks: list[Block] = []
    for node in nodes:
        if isinstance(node, Picture):
            blocks += [Block("figure", run.text) for _, _, run in node.labels]
        elif isinstance(node, Grid):
            for row in node.rows:
                inner = [block for cell in row for block in blocks_of(cell.nodes)]
                blocks += [Block("table", " ".join(b.text for b in inner))] if node.is_table else inner
        elif node.continues:
            blocks[-1] = replace(blocks[-1], text=f"{blocks[-1].text} {next(_text_blocks(node)).text}")
        else:
            blocks += _text_blocks(node)
    return [block for block in blocks if block.text]


def _text_blocks(text: Text) -> Iterator[Block]:
    marker = f"{text.marker.text} " if text.marker else ""
    pieces = [run.text for run in text.runs_with_note_mark]
    if text.tail:
        pieces.append(f" {text.tail.text}")
    if text.run_in:
        yield Block("heading", " ".join((marker + pieces[0]).split()), text.level, run_in=True)
        yield Block(text.role, " ".join("".join(pieces[1:]).split()))
    else:
        yield Block(text.role, " ".join((marker + "".join(pieces)).split()), text.level)
    if text.footnote:
        yield from _text_blocks(text.footnote)

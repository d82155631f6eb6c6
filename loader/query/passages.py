"""Passages: the paragraphs, list items and table rows in which quotes, claims and values are looked for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pincite.loader.model.elements import (
    CELL_SEPARATOR,
    Element,
    ElementType,
    LineBox,
    ListBlock,
    Row,
    Table,
    with_headings,
)
from pincite.loader.model.page_content import DOUBTFUL
from pincite.loader.model.report import TRANSCRIBED
from pincite.loader.text.sentences import SENTENCE_END, sentence_ranges

# Within a table, "table" is its title or unit. A "description" is of a figure, and is not printed.
PassageType = ElementType | Literal["row", "header row", "description"]

_TALLEST_LINE = 2.0  # font sizes
# A chunk has only its text to tell formulas by. Between two prices there is a space before the second sign,
# or a digit after it, or else no sign of mathematics.
LIKELY_FORMULA = re.compile(r"(\$\$?)(?=[^\d\s]|[^$]*[\\^_=<>])(?:\\.|[^\\$])++(?<! )\1(?!\d)")
# A cell whose value was measured from a chart, or a number that OCR may have misread.
_MARKED_UNSURE = re.compile(rf"(?<=\| )≈[^|]*|(?<!\S)\S+(?<!{{){re.escape(DOUBTFUL)}")


@dataclass(slots=True, frozen=True, eq=False)
class Passage:
    """A text and where it is printed. Matching a quote needs only the text.

    Each of `lines` is a box in which its range of the text is printed. Where only a chunk's boxes are known,
    the passage `is_loose`: each box has the whole range, and `before` is the text that precedes it in them.
    `context` is what the passage stands under, such as headings. A table row has the name of each of its
    `columns`, and as its `header` the table's title, unit and header rows, a line each.
    """

    text: str
    lines: Sequence[LineBox] = ()
    type: PassageType = "paragraph"
    context: str = ""
    columns: Sequence[str] = ()
    header: str = ""
    font: str = ""
    is_loose: bool = False
    before: str = ""


class Excerpt(NamedTuple):
    """`passage.text[start:end]`."""

    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


class Match(NamedTuple):
    """What a citation is made of: the words that were found, and the whole sentences or rows around them.

    Evidence also has a `score` below 1, the `header` of its table, and its `differences` from the claim.
    """

    excerpts: list[Excerpt]
    sentences: list[Excerpt]
    is_exact: bool = True
    score: float = 1
    header: str = ""
    differences: Sequence[str] = ()


def masked(pattern: re.Pattern[str], text: str, filler: str) -> str:
    """The text at the same length, with the filler for each character that the pattern matches."""
    return pattern.sub(lambda match: filler * len(match[0]), text)


def unsure_parts(excerpts: Iterable[Excerpt]) -> list[str]:
    """The parts of the excerpts that are not surely printed, and that no citation may vouch for."""
    return [
        passage.text[max(first, start) : min(last, end)].strip()
        for passage, start, end in excerpts
        for first, last in _unsure_ranges(passage)
        if first < end and start < last
    ]


def _unsure_ranges(passage: Passage) -> list[tuple[int, int]]:
    if passage.font == TRANSCRIBED:
        return [(0, len(passage.text))]
    return [match.span() for match in _MARKED_UNSURE.finditer(passage.text)]


def sentences_in(passage: Passage) -> list[Excerpt]:
    """Its sentences, of which none ends inside a formula. A row is one."""
    text = passage.text
    if passage.columns:
        return [Excerpt(passage, 0, len(text))]
    ranges = sentence_ranges(masked(LIKELY_FORMULA, text, "$"))
    return [Excerpt(passage, end - len(text[start:end].lstrip()), end) for start, end in ranges]


def whole_sentences(excerpts: Sequence[Excerpt], passages: Sequence[Passage] = ()) -> list[Excerpt]:
    """The sentences that the excerpts touch, with their parts in neighbouring `passages`, if they are cut."""
    found = [
        sentence
        for passage, start, end in excerpts
        for sentence in sentences_in(passage)
        if sentence.start < end and start < sentence.end
    ]
    if passages:
        first, last = passages.index(found[0].passage), passages.index(found[-1].passage)
        while first and _goes_on(before := sentences_in(passages[first - 1])[-1], found[0]):
            first, found = first - 1, [before, *found]
        while last + 1 < len(passages) and _goes_on(found[-1], after := sentences_in(passages[last + 1])[0]):
            last, found = last + 1, [*found, after]
    return list(dict.fromkeys(found))


def _goes_on(before: Excerpt, after: Excerpt) -> bool:
    are_neighbours = before.end == len(before.passage.text) and not after.start
    are_prose = before.passage.type == after.passage.type == "paragraph"
    return are_neighbours and are_prose and after.text[:1].islower() and not SENTENCE_END.search(before.text)


def with_whole_formulas(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """The excerpts, of which none starts or ends inside a formula: half of its LaTeX is no formula."""
    widened: list[Excerpt] = []
    for passage, start, end in excerpts:
        for formula in LIKELY_FORMULA.finditer(passage.text):
            if formula.start() < end and start < formula.end():
                start, end = min(start, formula.start()), max(end, formula.end())
        if widened and (last := widened[-1]).passage is passage and last.start <= start < last.end:
            start, end = widened.pop().start, max(last.end, end)
        widened.append(Excerpt(passage, start, end))
    return widened


def passages_of(elements: Iterable[Element], title: str = "") -> list[Passage]:
    """All the text of the elements, in reading order."""
    passages: list[Passage] = []
    for element, path in with_headings(elements):
        context = "\n".join((title, *path))
        if isinstance(element, Table):
            passages += _rows(element, context)
        else:
            parts = element.items if isinstance(element, ListBlock) else [element]
            passages += (_passage(part, context) for part in parts)
    return passages


def _passage(element: Element, context: str) -> Passage:
    lines = element.lines or [LineBox(element.page, element.bbox, 0, len(element.text))]
    left, bottom, right, top = lines[0].bbox
    # JSON from earlier releases has boxes for whole paragraphs only.
    is_loose = 0 < _TALLEST_LINE * element.font_size < min(right - left, top - bottom)
    if is_loose:
        lines = [line._replace(start=0, end=len(element.text)) for line in lines]
    return Passage(element.text, lines, element.type, context, font=element.font, is_loose=is_loose)


def _rows(table: Table, context: str) -> Iterator[Passage]:
    grid, top = table.grid(), table.first_data_row
    columns = [" ".join(dict.fromkeys(tiers[:top])) for tiers in zip(*grid, strict=True)]
    over = [table.title or table.caption, table.unit, *map(row_text, table.rows[:top])]
    header = "\n".join(filter(None, over))
    for number, (row, texts) in enumerate(zip(table.rows, grid, strict=True)):
        # The first cell may be merged with the one above, and so be no part of this row's text.
        own_context = "\n".join((context, *row.parents, *texts[:1]))
        kind: PassageType = "header row" if number < top else "row"
        yield Passage(row_text(row), cell_lines(row), kind, own_context, columns, header, table.font)


def row_text(row: Row) -> str:
    """Blank cells keep their place, so that a reader can count columns. Only cells are parted by " | "."""
    texts = {cell.column: cell.text for cell in row.cells if cell.text}
    cells = (texts.get(column, "").replace("\n", " ") for column in range(max(texts, default=0) + 1))
    return CELL_SEPARATOR.join(cell.replace(CELL_SEPARATOR, " |\xa0") for cell in cells)


def cell_lines(row: Row) -> list[LineBox]:
    """Where each cell of `row_text` is printed."""
    lines = []
    start = column = 0
    for cell in row.cells:
        start += len(CELL_SEPARATOR) * (cell.column - column)
        column, end = cell.column, start + len(cell.text)
        if cell.continued:
            later = [one.moved(start) for one in cell.continued]
            lines += [LineBox(row.page, cell.bbox, start, later[0].start), *later]
        elif end > start:
            lines.append(LineBox(row.page, cell.bbox, start, end))
        start = end
    return lines

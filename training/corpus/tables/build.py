"""Makes the source `tables`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from random import Random

import pymupdf
from reportlab.pdfgen.canvas import Canvas

from training.corpus.generated.model import Run
from training.corpus.generated.numbering import DECIMAL
from training.corpus.generated.prose import SCRIPTS, Library, Prose
from training.corpus.generated.theme import Brief, sample_theme
from training.corpus.tables.kinds import any_table, one_record, records
from training.corpus.tables.look_alikes import LOOK_ALIKES, Piece, chart, fields
from training.corpus.tables.paperwork import PAPERWORK_PIECES
from training.corpus.tables.setting import TooWide, set_table
from training.corpus.tables.sheet import Sheet
from training.corpus.truth import Block, Truth, save

SOURCE = "tables"
DOCUMENTS = 480
PAPERWORK = 90  # further documents, of bills, letters and forms
PAGES = 10  # of a document; each has a design of its own
_BRIEF = Brief(DECIMAL, sizes=(8, 9, 9, 10, 10, 11), margins=(36, 50, 60, 72))
_TRIES = 4  # pieces that do not fit, before a column is left as it is


def build_tables(out: Path, libraries: Sequence[Library], seed: int, share: float = 1) -> None:
    """The first library is the English one. The truth has the rows of the tables, and nothing else."""
    for index in range(round(DOCUMENTS * share)):
        _build(out, f"{index:04}", Random(f"{seed}-{SOURCE}-{index}"), libraries, _fill_report)
    build_paperwork(out, libraries, seed, share)


def build_paperwork(out: Path, libraries: Sequence[Library], seed: int, share: float = 1) -> None:
    for index in range(round(PAPERWORK * share)):
        _build(out, f"paperwork-{index:04}", Random(f"{seed}-paperwork-{index}"), libraries, _fill_paperwork)


def _build(
    out: Path, name: str, rng: Random, libraries: Sequence[Library], fill: Callable[[Sheet], None]
) -> None:
    latin = [library for library in libraries if library.language not in SCRIPTS]
    library = latin[0] if rng.random() < 0.8 else rng.choice(latin)
    data = BytesIO()
    canvas = Canvas(data, invariant=1)
    rows: list[Block] = []
    for number in range(1, PAGES + 1):
        sheet = _sheet(rng, library, fill)
        canvas.setPageSize((sheet.theme.page.width, sheet.theme.page.height))
        canvas.setLineWidth(0.5)
        for mark in sheet.marks:
            mark(canvas)
        canvas.showPage()
        rows += [replace(row, page=number) for row in sheet.rows]
    canvas.save()
    save(
        out,
        name,
        pymupdf.open(stream=data.getvalue()),
        Truth(SOURCE, "tables", library.language, False, rows),
    )


def _sheet(rng: Random, library: Library, fill: Callable[[Sheet], None]) -> Sheet:
    prose = Prose(rng, library, rng.choice(("business", "business", "business", "technical")))
    sheet = Sheet(rng, prose, sample_theme(rng, _BRIEF, library.language))
    if sheet.chance(0.04):  # typed throughout
        sheet.body = replace(sheet.theme.mono, size=sheet.body.size)
    page, columns = sheet.theme.page, sheet.pick(1, 1, 1, 2)
    for index in range(columns):
        width = page.column_width(columns)
        fill(sheet.column(page.margin_x + index * (width + page.gutter), width))
    return sheet


def _fill_report(sheet: Sheet) -> None:
    is_wide = sheet.width > 40 * sheet.body.size
    pieces: dict[Piece, float] = {
        _table_with_notes: 11,
        _look_alike: 5,
        _invoice: 0.8,
        _paragraph: 4,
        _heading: 2,
    }
    _fill(sheet, {**pieces, _side_by_side: 1.5 if is_wide else 0})


def _fill_paperwork(sheet: Sheet) -> None:
    _fill(sheet, {**PAPERWORK_PIECES, _paragraph: 12, _heading: 3})


def _fill(sheet: Sheet, pieces: dict[Piece, float]) -> None:
    """`pieces` have their weights."""
    page, size = sheet.theme.page, sheet.body.size
    top, failures = page.margin_y, 0
    while failures < _TRIES:
        marks, rows = len(sheet.marks), len(sheet.rows)
        piece = sheet.rng.choices(list(pieces), list(pieces.values()))[0]
        try:
            bottom = piece(sheet, top)
        except TooWide:
            bottom = page.height
        if bottom > page.height - page.margin_y:
            del sheet.marks[marks:], sheet.rows[rows:]
            failures += 1
        else:
            top = bottom + size * sheet.pick(0.8, 1.2, 1.5, 2, 2.5, 3.5)


def _paragraph(sheet: Sheet, top: float) -> float:
    layout = sheet.theme.paragraph
    return sheet.write(top, Run(sheet.prose.sentences(1, 3), sheet.body), layout.align, layout.leading)


def _heading(sheet: Sheet, top: float) -> float:
    font = sheet.pick(sheet.body.bold, sheet.body.bold, sheet.rng.choice(sheet.theme.headings).font)
    return sheet.write(top, Run(sheet.title(), font), sheet.pick("left", "left", "left", "center"))


def _look_alike(sheet: Sheet, top: float) -> float:
    return sheet.rng.choices(list(LOOK_ALIKES), list(LOOK_ALIKES.values()))[0](sheet, top)


def _caption(sheet: Sheet, top: float) -> float:
    label = f"{sheet.prose.words.table} {sheet.rng.randint(1, 9)}{sheet.pick(':', '.', '')}"
    text = f"{label} {sheet.prose.fragment(22)}"
    return sheet.write(top, Run(text, sheet.pick(sheet.body, sheet.body.bold)), sheet.pick("left", "center"))


def _label(sheet: Sheet, top: float) -> float:
    return sheet.write(top, Run(sheet.prose.label(), sheet.body.bold.scaled(sheet.pick(1, 1.1))))


def _lead_in(sheet: Sheet, top: float) -> float:
    return sheet.write(top, Run(f"{sheet.prose.fragment(20)}:", sheet.body))


def _title_and_unit(sheet: Sheet, top: float) -> float:
    top = sheet.write(top, Run(sheet.title().upper(), sheet.body.bold), "center") + 3
    return sheet.write(top, Run(sheet.prose.fill("{units}"), sheet.body), "center")


def _notes(sheet: Sheet, top: float) -> float:
    font = sheet.body.scaled(sheet.pick(0.7, 0.8, 1))
    if sheet.chance(0.6):
        start = sheet.pick("Source:", "Note:", "*", "(1)", "1", "See")
        return sheet.write(
            top, Run(f"{start} {sheet.pick(sheet.prose.sentence(), sheet.prose.label())}", font)
        )
    text = sheet.column(sheet.left + 2.5 * font.size, sheet.width - 2.5 * font.size)
    for index in sheet.times(1, 3):
        sheet.text(sheet.left, top, Run(f"({index + 1})", font))
        top = text.write(top, Run(sheet.prose.sentence(), font)) + 3
    return top


def _table(sheet: Sheet, top: float) -> float:
    return set_table(sheet, top, any_table(sheet))


def _table_with_notes(sheet: Sheet, top: float) -> float:
    """A table with what stands close above and below it, which may be another table."""
    above: Piece | None = sheet.pick(
        None,
        None,
        _caption,
        _caption,
        _heading,
        _heading,
        _label,
        _lead_in,
        _paragraph,
        _title_and_unit,
        fields,
    )
    below: Piece | None = sheet.pick(None, None, None, _notes, _notes, _caption, _paragraph, _heading)
    size = sheet.body.size
    if above:
        top = above(sheet, top) + size * sheet.rng.uniform(0.8 if above is fields else 0.2, 1.5)
    top = _table(sheet, top)
    return below(sheet, top + size * sheet.rng.uniform(0.1, 1.4)) if below else top


def _invoice(sheet: Sheet, top: float) -> float:
    """Its details stand close above its items."""
    details, items = one_record(sheet), records(sheet)
    details.design.rules, details.design.fills, details.font = "none", "none", items.font
    top = set_table(sheet, top, details) if sheet.chance(0.5) else fields(sheet, top)
    return set_table(sheet, top + sheet.body.size * sheet.rng.uniform(0.4, 1.6), items)


def _side_by_side(sheet: Sheet, top: float) -> float:
    pieces: list[Piece] = [
        sheet.pick(_table, _table, chart),
        sheet.pick(_paragraph, _paragraph, chart, _table),
    ]
    sheet.rng.shuffle(pieces)
    gutter, share = sheet.theme.page.gutter + 6, sheet.rng.uniform(0.4, 0.6)
    left = sheet.column(sheet.left, share * sheet.width - gutter / 2)
    right = sheet.column(left.right + gutter, sheet.right - left.right - gutter)
    return max(pieces[0](left, top), pieces[1](right, top))

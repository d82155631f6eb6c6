"""The small tables of bills, letters and forms, and what looks like them."""

import re
from dataclasses import replace

from training.corpus.generated.model import Align, Run
from training.corpus.tables import wording
from training.corpus.tables.kinds import blank_table, one_record
from training.corpus.tables.look_alikes import Piece, aligned, contents, jobs
from training.corpus.tables.model import Cell, Row, cells_of
from training.corpus.tables.setting import set_table
from training.corpus.tables.sheet import Sheet, width_of, wrapped

_LEFT: list[Align] = ["left"] * 4


def captioned_values(sheet: Sheet, top: float) -> float:
    """Two captions side by side, each over its value."""
    table = one_record(sheet, 2, 2)
    table.design.share = sheet.pick(0, 0, 0.3, 0.5)
    table.design.padding_x = sheet.pick(0.8, 1.2, 2)
    return set_table(sheet, top, table)


def letterhead(sheet: Sheet, top: float) -> float:
    """Two lines, each with unrelated text at either margin."""
    left = sheet.pick(("{company}", "{place}"), ("{person}", "{job}"), ("{business_title}", "{company}"))
    right = sheet.pick(("{date}", "Page {small}"), ("{place}", "{date}"), ("{segment}", "Form {number}"))
    fonts = sheet.pick(sheet.body, sheet.body.bold, sheet.body.bold.scaled(1.3)), sheet.body
    rows = [
        Row(cells_of([sheet.prose.fill(one), sheet.prose.fill(other)], font, ["left", "right"]))
        for one, other, font in zip(left, right, fonts, strict=True)
    ]
    return aligned(sheet, top, rows, 1)


def boxed_lines(sheet: Sheet, top: float) -> float:
    """Boxes that each hold several short lines, such as addresses or a day's programme."""
    table = blank_table(sheet, "grid")
    table.design.order, table.design.anchor, table.design.share = "cells", 0, sheet.pick(0.7, 1)
    prose, font, is_address = sheet.prose, table.font, sheet.chance(0.5)
    count = 2 if is_address else sheet.rng.randint(2, 4)

    def paragraphs() -> list[Run]:
        if is_address:
            street = f"{sheet.rng.randint(1, 240)} {prose.fill('{place}')} {sheet.pick('Road', 'Lane', 'St')}"
            return [
                Run(prose.fill(text), font)
                for text in ("{company}", street, sheet.pick("{place}", "{address}"))
            ]
        return [Run(sheet.pick(prose.label, prose.fragment)(), font) for _ in sheet.times(1, 7)]

    if sheet.chance(0.7):
        names = [wording.word(sheet) for _ in range(count)]
        table.rows.append(Row(cells_of(names, sheet.pick(font, font.bold), _LEFT), "header"))
    for _ in sheet.times(1 if table.rows else 2, 2 if is_address else 4):
        table.rows.append(Row([Cell(paragraphs(), column) for column in range(count)]))
    return set_table(sheet, top, table)


def boxed_pairs(sheet: Sheet, top: float) -> float:
    """Boxes that each hold several labels, or their values."""
    table = blank_table(sheet, "frame")
    table.design.order, table.design.share, table.design.fills = "groups", sheet.pick(0.6, 1), "none"
    table.design.padding_y, table.design.group_gap = sheet.pick(0, 0.05), sheet.pick(0.4, 0.7)
    across = 2 if sheet.width > 40 * table.font.size and sheet.chance(0.4) else 1
    value: wording.Wording = sheet.pick(
        lambda: wording.word(sheet), lambda: sheet.prose.fill(sheet.pick("{value}", "{place}"))
    )
    if sheet.chance(0.6):
        is_title = sheet.chance(0.5)
        names = ["" if is_title and n % 2 else wording.word(sheet) for n in range(2 * across)]
        table.rows.append(Row(cells_of(names, table.font.bold, _LEFT), "header"))
    for _ in sheet.times(2, 4):
        for index in range(sheet.pick(1, 1, 3, 3, 4, 5)):
            texts = [text for _ in range(across) for text in (sheet.prose.fill("{field}"), value())]
            table.rows.append(Row(cells_of(texts, table.font, _LEFT), opens_group=not index))
    return set_table(sheet, top, table)


def ruled_fields(sheet: Sheet, top: float) -> float:
    """Labels with colons and their values, with a rule under each."""
    table = blank_table(sheet, "rows")
    table.design.share = sheet.pick(0.6, 1)
    for _ in sheet.times(3, 7):
        table.rows.append(
            Row(cells_of([sheet.prose.fill("{field}:"), sheet.prose.fill("{value}")], table.font, _LEFT))
        )
    return set_table(sheet, top, table)


def ledger(sheet: Sheet, top: float) -> float:
    """A bank's entries of several lines, with the amounts on their first line or on their last."""
    table = blank_table(sheet, sheet.pick("header", "header", "none", "groups", "rows"))
    table.design.share, table.design.anchor = 1, 0
    table.design.order, table.design.padding_y = sheet.pick("cells", "lines"), sheet.pick(0, 0, 0, 0.1, 0.3)
    fill, font, count = sheet.prose.fill, table.font, sheet.pick(1, 2, 3, 3)
    aligns: list[Align] = ["left", "left", "right", "right", "right"]
    names = [wording.word(sheet) for _ in range(2 + count)]
    table.rows.append(Row(cells_of(names, sheet.pick(font, font.bold), aligns), "header"))
    date = sheet.pick("{small} Mar", "{small} Oct 24", "{small}/{small}/{year}", "{date}")
    anchor, share_dated, is_capitals = sheet.pick(0, 1), sheet.pick(0.5, 0.7, 1), sheet.chance(0.3)
    details = ("{company}", "{person}", "{place} {number}", "Ref {number}", "Card {place}", "{segment}")
    for index in sheet.times(3, 12):
        lines = "\n".join(fill(sheet.pick(*details)) for _ in range(sheet.pick(1, 2, 2, 2, 3, 4)))
        amounts, own = [""] * count, sheet.rng.randrange(min(count, 2))
        for column in {own, sheet.pick(own, count - 1) if count == 3 else own}:
            amounts[column] = f"{10 ** sheet.rng.uniform(0, 4):,.2f}"
        day = fill(date) if not index or sheet.chance(share_dated) else ""
        cells = cells_of([day, lines.upper() if is_capitals else lines, *amounts], font, aligns)
        table.rows.append(Row([replace(cell, anchor=anchor) if cell.column > 1 else cell for cell in cells]))
    return set_table(sheet, top, table)


def spaced_words(sheet: Sheet, top: float) -> float:
    """Prose whose words stand far apart, as where OCR has put small type over a typescript."""
    typed = replace(sheet.theme.mono, size=sheet.body.size * sheet.pick(1, 1.2))
    font, leading = sheet.body.scaled(sheet.pick(0.7, 0.85, 1)), sheet.pick(1.2, 1.5, 2)
    for line in wrapped(Run(sheet.prose.sentences(1, 6), typed), sheet.width):
        for word in re.finditer(r"\S+", line):
            sheet.text(sheet.left + width_of(line[: word.start()], typed), top, Run(word[0], font))
        top += leading * typed.size
    return top


PAPERWORK_PIECES: dict[Piece, float] = {
    captioned_values: 4,
    letterhead: 3,
    boxed_lines: 5,
    boxed_pairs: 3,
    ruled_fields: 1,
    contents: 4,
    jobs: 2,
    ledger: 5,
    spaced_words: 2,
}

"""Tells when two things that are not prose stand side by side, and when one side only names the other."""

from itertools import pairwise

from pincite.loader.layout.lines import Line, body_size
from pincite.loader.layout.pairs import is_label, is_pair
from pincite.loader.layout.patterns import CAPTION, NUMBER, ONLY_MARKER
from pincite.loader.layout.prose import is_next_line, running_texts
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.frames import around, rows_of
from pincite.loader.text.sentences import SENTENCE_END

_MOST_NOTE_LINES = 7
_FEWEST_RUN_ON = 4  # lines
_PROSE_LINE = 40  # characters


def are_independent(left: list[Line], right: list[Line], rules: list[Rule]) -> bool:
    """Whether they are two tables, a paragraph and a table, or an address and labelled values."""
    if len(left) < 2 or len(right) < 2:
        return False
    one, other = around(left), around(right)
    reach = 1.5 * left[0].size
    near = between(rules, min(one.y0, other.y0) - reach, max(one.y1, other.y1) + reach)
    inner = between(near, max(one.y0, other.y0), min(one.y1, other.y1))
    if any(rule.start < one.x1 - reach and rule.end > other.x0 + reach for rule in inner):
        return False
    sides = rows_of(left), rows_of(right)
    if all(map(_is_table, sides)):
        have_titles = all(
            len(rows[0]) == 1 and abs(rows[0][0].x0 - r.x0) < reach
            for rows, r in zip(sides, (one, other), strict=True)
        )
        have_rules = all(
            any(abs(rule.start - side.x0) < reach and abs(rule.end - side.x1) < reach for rule in near)
            for side in (one, other)
        )
        is_level = abs(one.y0 - other.y0) < reach
        return have_rules or (is_level and (have_titles or all(map(_has_centred_title, sides))))
    if (_is_paragraph(left) and _is_table(sides[1])) or (_is_paragraph(right) and _is_table(sides[0])):
        return True
    if not _is_address(sides[0]):
        return False
    level = sum(any(abs(row[0].y1 - line.y1) < 0.1 * line.size for line in right) for row in sides[0])
    return _is_details(sides[1], is_level=2 * level > len(sides[0]))


def are_text_boxes(left: list[Line], right: list[Line]) -> bool:
    """Whether both sides hold paragraphs that were written in no order, as on a designer's page.

    A table's wordy cells are paragraphs too, but they are written from the top row down.
    """
    sides = running_texts(left), running_texts(right)
    if any(sum(len(text) - 1 for text in texts) < _FEWEST_RUN_ON for texts in sides):
        return False
    written = sorted(sides[0] + sides[1], key=lambda text: text[0].order)
    return any(later[-1].y1 < text[0].y0 for text, later in pairwise(written))


def _is_paragraph(lines: list[Line]) -> bool:
    is_wide = len(lines) > 2 and all(len(line.text) > _PROSE_LINE for line in lines[:-1])
    return is_wide and all(is_next_line(*pair) for pair in pairwise(lines))


def _is_table(rows: list[list[Line]]) -> bool:
    """Whether it has labels of its own, and values."""
    full = [row for row in rows if len(row) > 1]
    records = sum(not is_value(row[0].text) and is_value(row[-1].text) for row in full)
    return len(full) >= 2 and records >= 0.5 * len(full)


def _has_centred_title(rows: list[list[Line]]) -> bool:
    x0, _, x1, _ = around([line for row in rows for line in row])
    return len(rows[0]) == 1 and abs(rows[0][0].x0 + rows[0][0].x1 - x0 - x1) < 2 * rows[0][0].size


def _is_address(rows: list[list[Line]]) -> bool:
    lines = [row[0] for row in rows]
    return len(rows) <= 8 and all(len(row) == 1 for row in rows) and not any(map(_is_mark, lines))


def _is_details(rows: list[list[Line]], *, is_level: bool) -> bool:
    """Without colons they could be a table's last columns, which are level with the first and of one kind."""
    pairs = [row for row in rows if len(row) == 2 and is_label(row[0])]
    has_colons = sum(row[0].text[-1] == ":" for row in pairs) >= 2
    sure = [row for row in pairs if is_pair(*row)]
    kinds = {bool(NUMBER.fullmatch(value.text)) for _, value in sure}
    has_terms = any(
        word in row[0].text.lower() for row in sure for word in ("date", "datum", "no.", "number")
    )
    return len(pairs) >= max(2, 0.7 * len(rows)) and (
        has_colons or (bool(sure) and not is_level) or (has_terms and False in kinds)
    )


def _is_mark(line: Line) -> bool:
    return bool(ONLY_MARKER.fullmatch(line.text)) or (len(line.text) < 4 and line.text.isdigit())


def side_notes(notes: list[Line], text: list[Line]) -> list[list[Line]]:
    """The margin's lines in groups, if each group is a note beside the start of a paragraph of the text."""
    if not notes or len(text) < max(3, 1.5 * len(notes)):
        return []
    margin, body = around(notes), around(text)
    prose = [line for line in text if len(line.text) > _PROSE_LINE]
    if margin.x1 - margin.x0 > 0.45 * (body.x1 - body.x0) or 2 * len(prose) < len(text):
        return []
    groups: list[list[Line]] = []
    for line in sorted(notes, key=lambda line: line.y0):
        if not groups or line.y0 - groups[-1][-1].y1 > 0.8 * line.size:
            groups.append([])
        groups[-1].append(line)
    rows = rows_of(text)
    starts = [
        rows[0][0],
        *(low[0] for high, low in pairwise(rows) if _ends_paragraph(high[-1], low[0], body.x1)),
    ]
    size = body_size(text)
    are_notes = all(
        len(group) <= _MOST_NOTE_LINES
        and any(map(str.isalpha, group[0].text))
        and not (_is_mark(group[0]) or CAPTION.match(group[0].text))
        and any(abs(start.y0 - group[0].y0) < 0.7 * size for start in starts)
        for group in groups
    )
    return groups if are_notes else []


def _ends_paragraph(line: Line, following: Line, right: float) -> bool:
    is_short = line.x1 + following.first_word_width + line.size < right
    return is_short or following.y0 - line.y1 > 0.7 * line.size or SENTENCE_END.search(line.text) is not None

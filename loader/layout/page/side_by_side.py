"""Judges whether the two sides of a gutter are read one after the other, or row by row as in a table.

They are apart if text flows down each of them, or if each is a whole by itself. That shows as a designer
shows it: by rows that are not level with the other's, or by repeating the other's form.
"""

import re
from itertools import chain, groupby, pairwise
from operator import itemgetter

from pincite.loader.layout.lines import Line, body_size, count_numbers
from pincite.loader.layout.page.gutters import LineOrBlock, is_mark
from pincite.loader.layout.pairs import is_label, is_pair
from pincite.loader.layout.patterns import CAPTION
from pincite.loader.layout.prose import is_prose, is_wide, running_texts, starts_mid_sentence
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.frames import BY_TOP, BY_X, around, rows_of, runs_of, width_of
from pincite.loader.text.sentences import SENTENCE_END

Rows = list[list[Line]]

FLOWING = 4  # so many lines that run on into the next show a column of prose
_SHORTEST_SENTENCE = 22  # characters
_MOST_ADDRESS_LINES = 8
_MOST_NOTE_LINES = 7
_WIDEST_MARGIN = 0.45  # of the width of the text beside it

# In font sizes.
_REACH = 1.5  # edges this close are in line
_DISPLAY_SIZE = 1.6  # of a card's headline, against its last line
_NOTE_SIZE = 0.95

_DIGITS = re.compile(r"[\d,.]+")


class Side:
    """The items on one side of a gutter, from the top down."""

    def __init__(self, items: list[LineOrBlock]) -> None:
        self.items = items
        self.lines = [item for item in items if isinstance(item, Line)]
        self.has_blocks = len(self.lines) < len(items)

    @property
    def orders(self) -> list[int]:
        """Their places in the page's content. A picture has none."""
        return [item.order for item in self.items if item.order >= 0]


def are_columns(left: Side, right: Side, *, is_table_row: bool) -> bool:
    """Whether text flows down both. `is_table_row` says that rules across the gutter suggest a table."""
    if not (left.lines and right.lines):
        return False
    switches = _count_switches(left, right)
    is_written_apart = switches <= max(2, min(len(left.items), len(right.items)) // 6)
    wide_lines = [sum(map(is_wide, side.lines)) for side in (left, right)]
    if (min(wide_lines) < FLOWING and not is_written_apart) or _is_one_line_or_list(left, right):
        return False
    flows = _flow(left.lines, is_left=True), _flow(right.lines, is_left=False)
    if is_table_row:
        return min(flows) >= 2 * FLOWING and switches < 3
    if min(flows) >= FLOWING or not is_written_apart:
        return min(flows) >= FLOWING
    if left.has_blocks and right.has_blocks:
        return True  # figures or tables, each with its caption
    return sum(wide_lines) > 1 and _are_short_columns(left, right, max(flows), switches)


def _count_switches(left: Side, right: Side) -> int:
    """How often the page's content changes sides."""
    written = sorted([(order, side is right) for side in (left, right) for order in side.orders])
    return len(list(groupby(written, key=itemgetter(1)))) - 1


def _is_one_line_or_list(left: Side, right: Side) -> bool:
    """Whether the gutter is a stretched space in one line, or only sets off markers or numbers."""
    first = right.lines[0]
    is_space = len(right.items) == 1 and first.x0 - around(left.lines).x1 < _REACH * first.size
    return is_space or sum(map(is_mark, left.lines)) > 0.7 * len(left.lines) or all(map(is_mark, right.items))


def _flow(lines: list[Line], *, is_left: bool) -> int:
    """How many of the lines along the gutter run on into the next; none unless a good share of them do."""
    nearest = {round(line.baseline / 2): line for line in sorted(lines, key=BY_X, reverse=not is_left)}
    widths = sorted([width_of(line) for line in nearest.values()])
    full = 0.8 * widths[len(widths) * 3 // 4]
    count = sum(
        width_of(line) > full
        and is_wide(line)
        and following.y0 - line.y1 < 1.4 * line.size
        and starts_mid_sentence(following)
        for line, following in pairwise(sorted(nearest.values(), key=BY_TOP))
    )
    return count if count >= 0.2 * len(nearest) else 0


def _are_short_columns(left: Side, right: Side, flow: int, switches: int) -> bool:
    """Whether sides that were written one after the other are columns, though little text flows down them."""
    fewest, most = sorted([len(left.items), len(right.items)])
    has_body = _has_body(left) and _has_body(right)
    is_beside = left.items[-1].y1 > right.items[0].y0  # unlike a sentence and the column names under it
    if most < FLOWING or not is_beside or not (has_body or (flow >= FLOWING and fewest > 1)):
        return False
    lines = left.lines + right.lines
    if flow >= 3 or (switches == 1 and 2 * sum(map(is_prose, lines)) > len(lines)):
        return True
    if min(len(rows_of(left.lines)), len(rows_of(right.lines))) < 2:
        return flow > 0 and switches == 1
    # A table may be filled in column by column, and a form with all its labels first.
    ties = count_numbers(right.lines) + sum(line.text[-1] == ":" for line in left.lines if is_label(line))
    return _level_share(right.lines, left.lines) < 0.7 or ties < 0.2 * len(right.lines)


def _has_body(side: Side) -> bool:
    return side.has_blocks or any(len(line.text) > _SHORTEST_SENTENCE for line in side.lines)


def _level_share(lines: list[Line], others: list[Line]) -> float:
    """The share of the lines that are on a baseline of the others."""
    baselines = {round(line.baseline) for line in others}
    return sum(round(line.baseline) in baselines for line in lines) / len(lines)


def are_independent(left: Side, right: Side, rules: list[Rule]) -> bool:
    """Whether each is a whole: a card, a table, labelled values, an address, a paragraph or margin notes."""
    if len(left.lines) < 2 or len(right.lines) < 2:
        return False
    one, other = around(left.lines), around(right.lines)
    reach = _REACH * left.lines[0].size
    inner = between(rules, max(one.y0, other.y0), min(one.y1, other.y1))
    if any(rule.start < one.x1 - reach and rule.end > other.x0 + reach for rule in inner):
        return False
    first, second = rows_of(left.lines), rows_of(right.lines)
    is_level = abs(one.y0 - other.y0) < reach
    if _is_table(first) and _is_table(second):
        return is_level and _has_title(first) and _has_title(second)
    return (
        (is_level and _has_headline(first) and _has_headline(second))
        or _is_text_beside(left, right, second)
        or _is_text_beside(right, left, first)
        or (
            _is_address(left, first)
            and _are_details(second, is_level=_level_share(left.lines, right.lines) > 0.5)
        )
    )


def _is_address(side: Side, rows: Rows) -> bool:
    return len(rows) == len(side.lines) <= _MOST_ADDRESS_LINES and not any(map(is_mark, side.lines))


def _is_text_beside(text: Side, other: Side, rows: Rows) -> bool:
    """Whether it is a paragraph beside a table, or has notes in smaller type in its margin."""
    if _is_table(rows):
        return is_prose(text.lines[1]) and running_texts(text.lines) == [text.lines]
    return bool(notes_beside(other, text)) and body_size(other.lines) < _NOTE_SIZE * body_size(text.lines)


def _is_table(rows: Rows) -> bool:
    """Whether it has labels of its own, and values."""
    full = [row for row in rows if len(row) > 1]
    records = sum(not is_value(row[0].text) and is_value(row[-1].text) for row in full)
    return len(full) >= 2 and records >= 0.5 * len(full)


def _has_title(rows: Rows) -> bool:
    """Whether its first line stands alone, flush left or centred over the rest."""
    title = rows[0][0]
    x0, _, x1, _ = around([*chain(*rows)])
    offset = min(title.x0 - x0, abs(title.x0 + title.x1 - x0 - x1))
    return len(rows[0]) == 1 and offset < _REACH * title.size


def _has_headline(rows: Rows) -> bool:
    """Whether it opens in far larger type than it ends, as a key figure over its caption does."""
    return rows[0][0].size > _DISPLAY_SIZE * rows[-1][0].size


def _are_details(rows: Rows, *, is_level: bool) -> bool:
    """Whether they are labelled values. A table's last columns are level with its first, and of one kind."""
    pairs = [row for row in rows if len(row) == 2 and is_label(row[0])]
    if len(pairs) < max(2, 0.7 * len(rows)):
        return False
    has_colons = sum(label.text[-1] == ":" for label, _ in pairs) >= 2
    kinds = {_DIGITS.sub("0", value.text) for label, value in pairs if is_pair(label, value)}
    are_mixed = is_pair(*pairs[0]) and 2 * len(kinds) > len(pairs)  # and under no header
    return has_colons or (are_mixed if is_level else bool(kinds))


def notes_beside(margin: Side, text: Side) -> Rows:
    """The margin's lines in groups, if each group is a note beside the start of a paragraph of the text."""
    is_text = len(text.lines) >= max(3, 1.5 * len(margin.lines))
    if margin.has_blocks or not is_text or 2 * sum(map(is_prose, text.lines)) < len(text.lines):
        return []
    narrow, body = around(margin.lines), around(text.lines)
    if width_of(narrow) > _WIDEST_MARGIN * width_of(body):
        return []
    paragraphs = runs_of(
        rows_of(text.lines), lambda high, low: not _ends_paragraph(high[-1], low[0], body.x1)
    )
    notes = runs_of(margin.lines, lambda above, line: line.y0 - above.y1 <= 0.8 * line.size)
    return notes if all(_is_note(note, paragraphs) for note in notes) else []


def _is_note(lines: list[Line], paragraphs: list[Rows]) -> bool:
    first = lines[0]
    is_worded = any(map(str.isalpha, first.text)) and not (
        any(map(is_mark, lines)) or CAPTION.match(first.text)
    )
    is_level = any(abs(rows[0][0].y0 - first.y0) < 0.7 * rows[0][0].size for rows in paragraphs)
    return is_worded and is_level and len(lines) <= _MOST_NOTE_LINES


def _ends_paragraph(line: Line, following: Line, right: float) -> bool:
    is_short = line.x1 + following.first_word_width + line.size < right
    return is_short or following.y0 - line.y1 > 0.7 * line.size or SENTENCE_END.search(line.text) is not None

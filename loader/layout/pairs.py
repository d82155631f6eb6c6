"""Labels and their values, as at the head of an invoice: "Invoice date" and "9 June 2021"."""

from dataclasses import replace
from itertools import pairwise

from pincite.loader.layout.lines import Line, merge
from pincite.loader.model.page_content import Style

_LONGEST_LABEL = 32  # characters
_LONGEST_VALUE = 40
_FARTHEST = 15  # font sizes from the start of a label to its value
_DIGITS_IN_A_VALUE = 0.3  # of its characters


def is_label(line: Line) -> bool:
    text = line.text
    if len(text) > _LONGEST_LABEL or not text[0].isalpha():
        return False
    return text[-1] == ":" or (
        text.count(" ") < 4 and not text[0].islower() and not any(map(str.isdigit, text))
    )


def is_pair(label: Line, value: Line) -> bool:
    """Whether the two alone show it: by a colon, by a number, date or code, or by a label's own type."""
    if not is_label(label) or value.text[-1] == ":" or not 0.65 < label.size / value.size < 1.3:
        return False
    digits = sum(map(str.isdigit, value.text))
    is_short = 3 < len(value.text) <= _LONGEST_VALUE and ": " not in value.text
    if label.text[-1] == ":" or (is_short and digits >= _DIGITS_IN_A_VALUE * len(value.text)):
        return True
    is_marked = label.style.bold > value.style.bold or label.style.color > value.style.color
    is_near = value.x0 - label.x0 < _FARTHEST * label.size  # two addresses or signatures stand farther apart
    return is_short and is_marked and is_near


def with_pairs_joined(rows: list[list[Line]]) -> list[list[Line]]:
    """The rows, each label and its value as one line. A pair in line with a sure one needs no digits."""
    sure = {_place(*pair) for row in rows for pair in pairwise(row) if is_pair(*pair)}
    joined = []
    for row in rows:
        cells: list[Line] = []
        label = None
        for line in row:
            if label and _place(label, line) in sure:
                # A value that was typed beside a printed label is no code, whatever its font.
                typed = [
                    replace(span, style=span.style._replace(mono=label.style.mono)) for span in line.spans
                ]
                cells[-1], label = merge([label, replace(line, spans=typed)]), None
            else:
                cells.append(line)
                label = line if is_label(line) else None
        joined.append(cells)
    return joined


def _place(label: Line, value: Line) -> tuple[Style, int, int]:
    return label.style, round(label.x0), round(value.x0)

"""Labels and their values, as at the head of an invoice: "Invoice date" and "9 June 2021"."""

from dataclasses import replace
from itertools import pairwise

from pincite.loader.layout.lines import Line, merge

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
    if not is_label(label) or value.text[-1] == ":" or not 0.75 < label.size / value.size < 1.3:
        return False
    digits = sum(map(str.isdigit, value.text))
    is_short = 3 < len(value.text) <= _LONGEST_VALUE and ": " not in value.text
    if label.text[-1] == ":" or (is_short and digits >= _DIGITS_IN_A_VALUE * len(value.text)):
        return True
    is_marked = label.style.bold > value.style.bold or label.style.color > value.style.color
    return is_short and is_marked and _is_near(label, value)


def _is_near(label: Line, value: Line) -> bool:
    """Two addresses or signatures stand farther apart."""
    return value.x0 - label.x0 < _FARTHEST * label.size


def with_pairs_joined(rows: list[list[Line]]) -> list[list[Line]]:
    """The rows, each label and its value as one line. A pair in line with a sure one needs no digits."""
    sure = [(n, a, b) for n, row in enumerate(rows) for a, b in pairwise(row) if is_pair(a, b)]
    if not sure or len(sure) > 200:
        return rows
    joined = []
    for index, row in enumerate(rows):
        near = [(a, b) for n, a, b in sure if abs(n - index) <= 2]
        cells: list[Line] = []
        label = None
        for line in row:
            if label and (is_pair(label, line) or _is_in_line(label, line, near)):
                cells[-1], label = _joined(label, line), None
            else:
                cells.append(line)
                label = line if is_label(line) else None
        joined.append(cells)
    return joined


def _joined(label: Line, value: Line) -> Line:
    """A value that was typed beside a printed label is no code, whatever its font."""
    typed = [replace(span, style=span.style._replace(mono=label.style.mono)) for span in value.spans]
    return merge([label, replace(value, spans=typed)])


def _is_in_line(label: Line, value: Line, pairs: list[tuple[Line, Line]]) -> bool:
    alike = [pair for pair in pairs if _share_an_edge(label, pair[0]) and _share_an_edge(value, pair[1])]
    return len(alike) >= (1 if _is_near(label, value) else 2) and alike[0][0].style == label.style


def _share_an_edge(one: Line, other: Line) -> bool:
    return min(abs(one.x0 - other.x0), abs(one.x1 - other.x1)) < 1

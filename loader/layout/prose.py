"""Tells prose from labels, cells and titles: by a line's length, and by how it reads on into the next."""

from pincite.loader.layout.lines import Line
from pincite.loader.model.thresholds import NARROWEST_PROSE, SHORTEST_PROSE

_WIDEST_PITCH = 1.8  # font sizes
_SAME_SIZE = 0.035  # pdfTeX stretches a font to fill each line, which shows as a size


def is_wide(line: Line) -> bool:
    """Whether it could be a line of the narrowest column of prose."""
    return line.x1 - line.x0 > NARROWEST_PROSE * line.size


def is_prose(line: Line) -> bool:
    """Whether it is too long for a label or a cell."""
    return len(line.text) > SHORTEST_PROSE


def starts_mid_sentence(line: Line) -> bool:
    """Whether it opens with a small letter, or one of a script that has no capitals."""
    first = line.text[0]
    return first.isalpha() and not first.isupper()


def is_next_line(above: Line, line: Line) -> bool:
    """Whether it was written straight after a long line, and stands directly under it."""
    size = line.size
    return (
        line.order == above.order + 1
        and abs(above.size - size) < _SAME_SIZE * size
        and 0.8 * size < line.y1 - above.y1 < _WIDEST_PITCH * size
        and abs(line.x0 - above.x0) < 2 * size
        and is_wide(above)
    )


def running_texts(lines: list[Line]) -> list[list[Line]]:
    """The paragraphs among the lines, as far as the order of writing shows them."""
    texts: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.order):
        if texts and is_next_line(texts[-1][-1], line):
            texts[-1].append(line)
        else:
            texts.append([line])
    return [
        text
        for text in texts
        if len(text) > 1 and 2 * sum(line.text[0].islower() for line in text[1:]) >= len(text) - 1
    ]

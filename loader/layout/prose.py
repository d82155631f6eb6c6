"""Tells prose from labels, cells and titles: by a line's length, and by how it reads on into the next."""

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import CAPTION, SOURCE_NOTE
from pincite.loader.model.frames import runs_of, width_of
from pincite.loader.model.thresholds import NARROWEST_PROSE, SHORTEST_PROSE

_WIDEST_PITCH = 1.8  # font sizes
_FEWEST_SPACES = 6
_SMALL_PRINT = 0.85  # of the size of the page's text
_SAME_SIZE = 0.035  # pdfTeX stretches a font to fill each line, which shows as a size


def is_wide(line: Line) -> bool:
    """Whether it could be a line of the narrowest column of prose."""
    return width_of(line) > NARROWEST_PROSE * line.size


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


def body_text(lines: list[Line], size: float) -> list[Line]:
    """The lines of paragraphs, captions and notes, with their short last lines. `size` is the page's."""
    found: list[Line] = []
    for line in lines:
        is_long = line.text.count(" ") >= _FEWEST_SPACES and line.size > _SMALL_PRINT * size
        is_last = found and line.order == found[-1].order + 1 and _ends_text(found[-1], line)
        if is_long or is_last or CAPTION.match(line.text) or SOURCE_NOTE.match(line.text):
            found.append(line)
    return found


def _ends_text(above: Line, line: Line) -> bool:
    """A picture that is set within a line pushes the line's words down to its foot."""
    is_pushed = above.text[-1].islower() and line.text[0].islower() and abs(line.x0 - above.x0) < 1
    return above.size == line.size and (is_pushed or -1 < line.y0 - above.y0 < _WIDEST_PITCH * line.size)


def running_texts(lines: list[Line]) -> list[list[Line]]:
    """The paragraphs among the lines, as far as the order of writing shows them."""
    texts = runs_of(sorted(lines, key=lambda line: line.order), is_next_line)
    return [
        text
        for text in texts
        if len(text) > 1 and 2 * sum(line.text[0].islower() for line in text[1:]) >= len(text) - 1
    ]

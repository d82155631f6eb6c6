"""Reads drawn signs as text: ticks and dots in a table's cells, and the radio buttons of a printed form."""

from pincite.loader.layout.page.marking import Marking
from pincite.loader.model.frames import gap_between, is_inside, middle_y, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import Span, Word

_CHOSEN, _NOT_CHOSEN = "[x]", "[ ]"
_PRECEDENCE = "✓✗●○"  # of signs that are drawn one on another
_INNER_DOT = 0.75  # of the width of a chosen button, at the most
_LABEL_REACH = 2.2  # font sizes, from a button or a bullet
_MOST = 0.75  # of a page's dots; some of a chart's may stand like a table's by chance
_LONGEST_NAME = 30  # characters
# In points.
_ROW_REACH = 8.0
_ALIGNED = 3.0


def read_signs(page: Marking, drawn: list[Word]) -> None:
    signs = _outermost(drawn)
    ticks = [sign for sign in signs if sign.text in "✓✗"]
    labelled = [sign for sign in signs if page.beside(sign, _LABEL_REACH)]
    dots = _in_cells(page, [sign for sign in signs if sign not in ticks and sign not in labelled])
    texts = {sign: sign.text for sign in _meant(ticks) + dots} | _buttons(labelled + dots)
    for sign, text in texts.items():
        if word := _word_of_row(page, sign):
            page.put(text, sign, word)
            rect = Rect(*sign[1:])  # a disc behind the sign goes with it
            page.used |= {s for s in page.content.shapes if not s.is_rect and is_inside(s, rect)}


def _outermost(drawn: list[Word]) -> list[Word]:
    """One sign for all that are drawn in one place. A round one with a smaller one in it is chosen."""
    nearby, signs = Nearby(drawn), []
    for sign in drawn:
        stack = sorted(nearby.inside(Rect(*sign[1:])), key=width_of)
        if sign is stack[-1]:
            text = min((one.text for one in stack), key=_PRECEDENCE.index)
            is_chosen = text in "●○" and width_of(stack[0]) < _INNER_DOT * width_of(sign)
            signs.append(sign._replace(text=_CHOSEN if is_chosen else text))
    return signs


def _meant(ticks: list[Word]) -> list[Word]:
    """Charts mark their points with crosses too, but with no ticks, and not one under another."""
    if any(sign.text == "✓" for sign in ticks):
        return ticks
    return [sign for sign in ticks if sum(abs(other.x0 - sign.x0) < 0.5 for other in ticks) > 1]


def _buttons(signs: list[Word]) -> dict[Word, str]:
    """The state of each. Only a chosen one among empty ones of its size shows that they are no bullets."""
    chosen = [sign for sign in signs if sign.text in (_CHOSEN, "✓")]
    empty = _as_wide([sign for sign in signs if sign.text in "●○"], chosen)
    return dict.fromkeys(empty, _NOT_CHOSEN) | dict.fromkeys(_as_wide(chosen, empty), _CHOSEN)


def _as_wide(signs: list[Word], others: list[Word]) -> list[Word]:
    return [sign for sign in signs if any(abs(width_of(sign) - width_of(other)) < 1 for other in others)]


def _in_cells(page: Marking, dots: list[Word]) -> list[Word]:
    """The dots, if they stand in columns, and nearly all have the name of a row and of a column."""
    if len({round(dot.x0) for dot in dots}) > _MOST * len(dots):
        return []
    names = [span for span in page.content.spans if len(span.text) < _LONGEST_NAME] if dots else []
    placed = [
        dot
        for dot in dots
        if any(_names_row(span, dot) for span in page.level_with(dot))
        and any(span.y1 < dot.y0 and gap_between(span, dot) < 0 for span in names)
    ]
    return placed if len(placed) >= _MOST * len(dots) else []


def _names_row(span: Span, dot: Word) -> bool:
    is_level = abs(middle_y(span) - middle_y(dot)) < _ALIGNED
    return is_level and span.x1 < dot.x0 and any(map(str.isalpha, span.text))


def _word_of_row(page: Marking, sign: Word) -> Span | None:
    def distance(span: Span) -> tuple[float, float]:
        return abs(middle_y(span) - middle_y(sign)) // _ALIGNED, gap_between(span, sign)

    return min(page.level_with(sign, _ROW_REACH), key=distance, default=None)

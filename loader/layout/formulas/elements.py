"""Gives each finished element the formulas in its text, and rejoins those that a line's end broke."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pincite.loader.layout.formulas.spans import UNBREAKABLE_SPACE
from pincite.loader.layout.formulas.symbols import BREAK_POINTS
from pincite.loader.model.elements import Element, LineBox, Table, with_items
from pincite.loader.model.formulas import Formula


def add_formulas(elements: list[Element], formulas: Iterable[Formula]) -> None:
    by_page: defaultdict[int, list[Formula]] = defaultdict(list)
    for formula in formulas:
        by_page[formula.page].append(formula)
    for element in with_items(elements) if by_page else ():
        if "$" not in element.text:
            continue
        if isinstance(element, Table):
            element.text = element.text.replace(UNBREAKABLE_SPACE, " ")
            for cell in (cell for row in element.rows for cell in row.cells):
                cell.text = cell.text.replace(UNBREAKABLE_SPACE, " ")
        found: dict[Formula, int] = {}  # with the number of its line
        for number, line in enumerate(element.lines):
            text = element.text[line.start : line.end]
            for formula in by_page[line.page] if "$" in text else ():
                if (
                    formula.markup in text
                    and formula.is_display == text.startswith("$$")
                    and _overlap(formula, line)
                ):
                    found.setdefault(formula, number)
        last = 0
        for formula, number in found.items():
            if not (number > last and element.formulas and _rejoin(element, formula, number)):
                element.formulas.append(formula)
            last = number


def _overlap(formula: Formula, line: LineBox) -> bool:
    (left, bottom, right, top), box = formula.bbox, line.bbox
    return left < box[2] and box[0] < right and bottom < box[3] and box[1] < top


def _rejoin(element: Element, rest: Formula, number: int) -> bool:
    """Makes one of the element's last formula and the `rest`, if they meet where line `number` starts."""
    first, start = element.formulas[-1], element.lines[number].start
    meets = element.text.endswith(first.markup + " ", 0, start) and element.text.startswith(
        rest.markup, start
    )
    if isinstance(element, Table) or not (meets and first.latex.endswith((*BREAK_POINTS, ",", "|"))):
        return False

    def shifted(offset: int) -> int:
        return offset if offset < start - 1 else offset - 1 if offset <= start else offset - 2

    element.text = f"{element.text[: start - 2]} {element.text[start + 1 :]}"
    element.lines = [
        line._replace(start=shifted(line.start), end=shifted(line.end)) for line in element.lines
    ]
    element.formulas[-1] = replace(
        first, latex=f"{first.latex} {rest.latex}", printed=first.printed + rest.printed
    )
    return True

"""Gives each finished element the inline code in its text."""

from collections import defaultdict
from collections.abc import Iterable

from pincite.loader.model.elements import Element, InlineCode, ListBlock, Table, range_of, with_items
from pincite.loader.model.geometry import Box


def add_inline_code(elements: list[Element], runs: Iterable[InlineCode]) -> None:
    by_page: defaultdict[int, list[InlineCode]] = defaultdict(list)
    for run in runs:
        by_page[run.page].append(run)
    for element in with_items(elements) if by_page else ():
        if isinstance(element, Table):
            element.inline_code = [
                run for row in element.rows for run in by_page[row.page] if _is_centred_in(run.bbox, row.bbox)
            ]
        elif element.type != "code" and not isinstance(element, ListBlock):
            pages = dict.fromkeys(line.page for line in element.lines)
            near = (run for page in pages for run in by_page[page] if run.text[:-1] in element.text)
            element.inline_code = [run for run in near if range_of(element, run.text, run.page, run.bbox)]


def _is_centred_in(box: Box, area: Box) -> bool:
    return area[0] <= (box[0] + box[2]) / 2 < area[2] and area[1] <= (box[1] + box[3]) / 2 < area[3]

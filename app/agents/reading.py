"""A document's text and outline, cut to fit a language model's budget."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise, takewhile
from typing import NamedTuple

from more_itertools import ilen

from pincite.agents.calls import ToolInputError
from pincite.loader import Document
from pincite.loader.export.markdown import MarkdownWriter
from pincite.loader.model.elements import CELL_SEPARATOR, DESCRIPTION_LABEL, Element, Image, Table
from pincite.loader.model.paging import by_page
from pincite.loader.query.sections import Section, find_section

# The model's own tokenizer is unknown. Usual ones take a short word, three digits or a sign at a time.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|\S| (?=\d)")
_UNNAMED = re.compile(r"^column_\d+$")
_LONGEST_LINE = 2000  # characters
_OUTLINE_LINES = 70
SCREEN = 2000  # tokens


class TextLine(NamedTuple):
    """A line that is read whole or not at all. A table's row has the `header` that a cut must repeat."""

    page: int
    text: str
    header: str = ""


def estimated_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def text_lines(elements: Iterable[Element], pages: Iterable[int]) -> list[TextLine]:
    """What the elements have on these pages, as compact Markdown."""
    parts = by_page(elements)
    return [line for page in pages for part in parts[page] for line in _lines_of(part, page)]


def _lines_of(element: Element, page: int) -> Iterator[TextLine]:
    if isinstance(element, Table):
        # Tiers of the header are joined, so that each number stands under one name.
        names, rows = element.data()
        header = _row_text([_UNNAMED.sub("", name) for name in names]) if element.first_data_row else ""
        yield TextLine(page, f"[{element.type}, id {element.id}] {header}".rstrip())
        yield from (TextLine(page, _row_text(row), header) for row in rows)
        return
    if isinstance(element, Image):
        text = f"[figure, id {element.id}] {' '.join(element.text.split())}"
        if element.description:
            text += f"\n{DESCRIPTION_LABEL}{element.description}"
    else:
        text = MarkdownWriter().write(element)
    for line in text.splitlines():
        yield from (TextLine(page, part) for part in textwrap.wrap(line, _LONGEST_LINE))


def _row_text(cells: list[str]) -> str:
    return CELL_SEPARATOR.join(cells).rstrip(CELL_SEPARATOR)


def one_screen(lines: Sequence[str], start: int, max_tokens: int = SCREEN) -> tuple[slice, list[str]]:
    """The lines from `start` that fit, at least one; and a remark on how to get the rest, if there is any."""
    sizes = accumulate(map(estimated_tokens, lines[start:]))
    stop = start + (ilen(takewhile(lambda size: size <= max_tokens, sizes)) or 1)
    more = f"[{len(lines) - stop} more lines: repeat this call with start={stop}]"
    return slice(start, stop), [more] if stop < len(lines) else []


def with_page_markers(lines: Sequence[TextLine], doubts: Mapping[int, str]) -> list[str]:
    """Lines that start within a table get its header too."""
    shown = []
    for page, on_page in groupby(lines, lambda line: line.page):
        shown.append(f"[page {page}, unsure: {doubts[page]}]" if page in doubts else f"[page {page}]")
        shown += [line.text for line in on_page]
    if lines and lines[0].header:
        shown.insert(1, lines[0].header)
    return shown


def named_section(document: Document, id: str) -> Section:
    """The section with this id or title. If several fit, the model must choose."""
    if id.isdecimal():
        return find_section(document, int(id))
    fitting = [one for one in document.sections() if re.search(rf"(?i)(?<!\w){re.escape(id)}", one.title)]
    fitting = [one for one in fitting if len(one.title) == len(id)] or fitting
    if len(fitting) > 1:
        choices = [f"{' > '.join(one.path[-2:])} (id {one.id}, p. {one.first_page})" for one in fitting]
        raise ToolInputError(
            "\n".join([f"{len(choices)} sections fit; give an `id`", *choices[:_OUTLINE_LINES]])
        )
    return fitting[0] if fitting else find_section(document, id)


def outline_lines(document: Document, under: Section | None) -> list[str]:
    """The sections under one, or all, to the depth that fits on a screen. "+" marks those with more."""
    sections = [s for s in document.sections() if under is None or under.start < s.start < under.end]
    depths = sorted(len(section.path) for section in sections)
    if not sections:
        return []
    deepest = max(depths[_OUTLINE_LINES] - 1, depths[0]) if len(depths) > _OUTLINE_LINES else depths[-1]
    sizes = [0, *accumulate(estimated_tokens(element.text) for element in document.elements)]
    lines = []
    for section, following in pairwise(sections + sections[-1:]):
        if (depth := len(section.path)) <= deepest:
            has_more = depth == deepest and depth < len(following.path)
            pages = "-".join(map(str, dict.fromkeys((section.first_page, section.last_page))))
            title = textwrap.shorten(section.title, 100, placeholder="…")
            size = sizes[section.end] - sizes[section.start]
            line = f"{' ' * (depth - depths[0])}{title} (id {section.id}, p. {pages}, {size} tokens)"
            lines.append(f"{line} +" if has_more else line)
    return lines

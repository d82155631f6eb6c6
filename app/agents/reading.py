"""A document's text and outline, cut to fit a language model's budget."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from pincite.loader import Document
from pincite.loader.export.markdown import MarkdownWriter
from pincite.loader.model.elements import CELL_SEPARATOR, DESCRIPTION_LABEL, FURNITURE, Element, Image, Table
from pincite.loader.model.paging import by_page
from pincite.loader.query.sections import Section

# The model's own tokenizer is unknown. Usual ones take a short word, three digits or a sign at a time.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|\S| (?=\d)")
_UNNAMED = re.compile(r"^column_\d+$")
_LONGEST_LINE = 2000  # characters
_OUTLINE_LINES = 70


class TextLine(NamedTuple):
    """A line that is read whole or not at all. A table's row has the `header` that a cut must repeat."""

    page: int
    text: str
    header: str = ""


def estimated_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def text_lines(elements: Iterable[Element], wanted: Sequence[range]) -> list[TextLine]:
    """The elements as compact Markdown, page by page: on the `wanted` pages, or without any on all."""
    parts = by_page([element for element in elements if element.type not in FURNITURE])
    pages = [page for page in sorted(parts) if not wanted or any(page in one for one in wanted)]
    return [line for page in pages for part in parts[page] for line in _lines_of(part, page)]


def _lines_of(element: Element, page: int) -> Iterator[TextLine]:
    if isinstance(element, Table):
        # Tiers of the header are joined, so that each number stands under one name.
        names, rows = element.data()
        header = _row_text([_UNNAMED.sub("", name) for name in names]) if element.first_data_row else ""
        yield TextLine(page, f"[table, id {element.id}] {header}".rstrip())
        yield from (TextLine(page, _row_text(row), header) for row in rows)
        return
    is_figure = isinstance(element, Image)
    text = (
        f"[figure, id {element.id}] {' '.join(element.text.split())}"
        if is_figure
        else MarkdownWriter().write(element)
    )
    if isinstance(element, Image) and element.description:
        text += f"\n{DESCRIPTION_LABEL}{element.description}"
    for line in text.splitlines():
        yield from (TextLine(page, part) for part in textwrap.wrap(line, _LONGEST_LINE))


def _row_text(cells: list[str]) -> str:
    return CELL_SEPARATOR.join(cells).rstrip(CELL_SEPARATOR)


def excerpt(
    lines: Sequence[TextLine], start: int, max_tokens: int, doubts: Mapping[int, str]
) -> tuple[str, int | None]:
    """The lines from `start` that fit, at least one, under page markers; and where the rest starts."""
    shown = [lines[start].header] if start < len(lines) and lines[start].header else []
    page, tokens = 0, 0
    for number, line in enumerate(lines[start:], start):
        tokens += estimated_tokens(line.text)
        if tokens > max_tokens and number > start:
            return "\n".join(shown), number
        if line.page != page:
            doubt = f", unsure: {doubts[line.page]}" if line.page in doubts else ""
            shown.insert(len(shown) if page else 0, f"[page {line.page}{doubt}]")
        page = line.page
        shown.append(line.text)
    return "\n".join(shown), None


def outline_lines(document: Document, under: Section | None) -> list[str]:
    """The sections under one, or all, to the depth that fits on a screen. "+" marks those with more."""
    sections = [s for s in document.sections() if under is None or under.start < s.start < under.end]
    depths = sorted(len(section.path) for section in sections)
    if not sections:
        return []
    deepest = max(depths[_OUTLINE_LINES] - 1, depths[0]) if len(depths) > _OUTLINE_LINES else depths[-1]
    sizes = [0, *accumulate(estimated_tokens(element.text) for element in document.elements)]
    lines = []
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        if (depth := len(section.path)) <= deepest:
            has_more = depth == deepest and following is not None and len(following.path) > depth
            pages = "-".join(map(str, dict.fromkeys((section.first_page, section.last_page))))
            title = textwrap.shorten(section.title, 100, placeholder="…")
            size = sizes[section.end] - sizes[section.start]
            line = f"{' ' * (depth - depths[0])}{title} (id {section.id}, p. {pages}, {size} tokens)"
            lines.append(f"{line} +" if has_more else line)
    return lines

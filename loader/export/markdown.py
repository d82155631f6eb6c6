"""Elements as Markdown, with GitHub's tables, footnotes and formulas."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from textwrap import indent
from urllib.parse import quote

from pincite.loader.export.markdown_text import Mark, address, backticks_for, block, inline, marks_within
from pincite.loader.model.elements import (
    DESCRIPTION_LABEL,
    Cell,
    Chart,
    Element,
    Footnote,
    Heading,
    Image,
    ListBlock,
    ListItem,
    Row,
    Table,
    range_of,
)
from pincite.loader.model.formulas import formula_ranges
from pincite.loader.model.geometry import size_of
from pincite.loader.model.notes import notes_by_element, references
from pincite.loader.model.paging import on_pages
from pincite.loader.model.records import Link

_SMALLEST_MARKED = 90  # points; a smaller picture is an icon or a logo
_ORDERED = re.compile(r"\d+[.)]")
_ENDS_SENTENCE = re.compile(r"[^.]\.$")
_HARMLESS_URL = re.compile("(?i)(?:https?|ftp|mailto|tel):")  # others, such as javascript:, are left out
CHECK_BOXES = frozenset("☐☑☒")  # as a list's markers, they say more than a bullet does
text_html = partial(html.escape, quote=False)


class MarkdownWriter:
    """Writes any of `elements`, or a page's part of one. It keeps the targets of `links`."""

    def __init__(self, elements: Sequence[Element] = (), links: Iterable[Link] = ()) -> None:
        self._notes = notes_by_element(elements)
        self._charted = {element.figure_id for element in elements if isinstance(element, Chart)}
        self._labels: dict[int, str] = {}
        uses: Counter[str] = Counter()
        for note in (note for notes in self._notes.values() for note in notes):
            name = note.marker if note.marker.isalnum() else "note"
            uses[name] += 1  # numbers start again on each page, or in each chapter
            self._labels[note.id] = name if uses[name] == 1 else f"{name}-{uses[name]}"
        self._links = on_pages(link for link in links if _HARMLESS_URL.match(link.url or ""))

    def write(self, element: Element) -> str:
        text = element.text
        if isinstance(element, Chart):
            title = f"> Figure: {inline(element.title)}".rstrip()
            return f"{title}\n>\n{indent(self._table(element), '> ')}"
        if isinstance(element, Table):
            return self._table(element)
        if isinstance(element, ListBlock):
            return self._list(element.items)
        if element.type == "code":
            fence = backticks_for(text, 3)
            return f"{fence}\n{text}\n{fence}"
        if isinstance(element, Footnote) and element.id in self._labels:
            size = len(element.marker)
            has_marker = unicodedata.normalize("NFKC", text[:size]) == element.marker
            body = self._after(element, size if has_marker else 0)
            return f"[^{self._labels[element.id]}]: {body}" if has_marker else body
        marks = self._marks(element)
        if isinstance(element, Heading):
            if element.run_in:  # Markdown has none: it stays as printed
                return f"**{inline(text, marks, stars_around=4)}**"
            return "#" * element.level + " " + re.sub(r"(?<![^ ])#+$", r"\\\g<0>", inline(text, marks))
        if isinstance(element, Image):
            return _figure(
                element, inline(text, marks), "Labels" if element.id in self._charted else "Figure"
            )
        return block(text, marks)

    def _marks(self, element: Element) -> list[Mark]:
        marks = [
            Mark(start, end, "formula") for start, end, _ in formula_ranges(element.text, element.formulas)
        ]
        for start, end, note in references(element, self._notes.get(element.id, ())):
            marks.append(Mark(start, end, "note", self._labels[note.id]))
        code = [one for one in element.inline_code if element.text.startswith(one.text, one.start)]
        marks += _joined([Mark(one.start, one.end, "code") for one in code], element.text)
        return marks + self._link_marks(element) if self._links else marks

    def _link_marks(self, element: Element) -> list[Mark]:
        links = (link for page in {line.page for line in element.lines} for link in self._links.get(page, ()))
        marks = [
            Mark(*found, "link", link.url or "")
            for link in links
            if (found := range_of(element, link.text, link.page, link.bbox))
        ]
        # A link has whole words, and with them the full stop after it.
        return [
            mark._replace(end=mark.end - 1)
            if _ENDS_SENTENCE.search(element.text, mark.start, mark.end)
            else mark
            for mark in _joined(marks, element.text)
        ]

    def _after(self, element: Element, length: int) -> str:
        """What stands after a marker of that length."""
        text = element.text[length:].lstrip()
        return block(
            text, marks_within(self._marks(element), len(element.text) - len(text), len(element.text))
        )

    def _list(self, items: list[ListItem]) -> str:
        lines = []
        indents = [0]
        depth = 0
        for item in items:
            is_ordered = _ORDERED.fullmatch(item.marker)
            # Markdown has no letters or brackets for markers, so those stay in the item's text.
            is_operator = item.marker in ("+", "-", "*") and any(
                run.text == item.marker for run in item.inline_code[:1]
            )
            is_kept = not is_ordered and (len(item.marker) > 1 or is_operator or item.marker in CHECK_BOXES)
            marker = item.marker if is_ordered else "-"
            text = self._after(item, 0 if is_kept else len(item.marker))
            # Only a list that starts at 1 may follow text directly; any other would read as more of it.
            if item.depth > depth and is_ordered and int(marker[:-1]) != 1:
                lines.append("")
            depth = item.depth
            indents[item.depth + 1 :] = [indents[item.depth] + len(marker) + 1]
            lines.append(f"{' ' * indents[item.depth]}{marker} {text}")
        return "\n".join(lines)

    def _table(self, table: Table) -> str:
        """A pipe table, or an HTML table where cells are merged."""
        if any(cell.row_span > 1 or cell.column_span > 1 for row in table.rows for cell in row.cells):
            return table_html(table, self)
        rows = []
        for row in table.rows:
            cells = (inline(cell.text, self.cell_marks(row, cell)) for cell in row.cells)
            rows.append("| " + " | ".join([cell.replace("|", r"\|") for cell in cells]) + " |")
        rows.insert(1, "|" + " --- |" * table.column_count)
        return "\n".join(rows)

    def cell_marks(self, row: Row, cell: Cell) -> list[Mark]:
        may_have_marks = cell.formulas or cell.inline_code or self._links
        return self._marks(cell.as_paragraph(row.page)) if may_have_marks else []


def _joined(marks: list[Mark], text: str) -> list[Mark]:
    """One mark for each that goes on over a line's end."""
    joined: list[Mark] = []
    for mark in sorted(marks):
        if joined and joined[-1].target == mark.target and not text[joined[-1].end : mark.start].strip(" "):
            joined[-1] = joined[-1]._replace(end=max(mark.end, joined[-1].end))
        else:
            joined.append(mark)
    return joined


def _figure(image: Image, labels: str, name: str) -> str:
    """A picture with no text, file or description is marked by its caption, or else as a bare figure."""
    alt = re.sub(r"[][\\`<&*_~$]", r"\\\g<0>", image.alt)
    target = quote(image.source or "")
    parts = [f"![{alt}]({target})"] if alt or target else []
    if labels:
        parts.append(f"> {name}: {' '.join(labels.split())}")
    if image.description:
        parts.append(f"> {DESCRIPTION_LABEL}{inline(' '.join(image.description.split()))}")
    is_small = min(size_of(image.bbox)) < _SMALLEST_MARKED
    return "\n\n".join(parts) or ("" if image.caption or is_small else "> Figure")


def table_html(table: Table, writer: MarkdownWriter | None = None) -> str:
    """With a `writer`, cells keep its links and inline code."""
    lines = ["<table>"]
    for row in table.rows:
        cells = []
        for cell in row.cells:
            tag = "th" if cell.is_header else "td"
            spans = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
            spans += f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
            marks = writer.cell_marks(row, cell) if writer else []
            cells.append(f"<{tag}{spans}>{_cell_html(cell.text, marks)}</{tag}>")
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*lines, "</table>"])


def _cell_html(text: str, marks: list[Mark]) -> str:
    markup, done = "", 0
    for start, end, kind, url in sorted(marks, key=lambda mark: (mark.start, mark.kind != "link")):
        if kind in ("link", "code") and start >= done:
            own = text_html(text[start:end])
            markup += text_html(text[done:start])
            markup += (
                f'<a href="{html.escape(address(url))}">{own}</a>'
                if kind == "link"
                else f"<code>{own}</code>"
            )
            done = end
    return markup + text_html(text[done:])

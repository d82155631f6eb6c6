"""The rows that each row of a table stands under, from section rows and indents."""

import re
from dataclasses import dataclass

from pincite.loader.model.elements import Row, Table

_SAME_INDENT = 2.0  # points
_DEEPEST = 6
_TOTAL = re.compile(r"(?i)(?:sub-?)?totals?\b|net cash\b|summe\b|gesamt")


@dataclass(slots=True)
class _Section:
    """A row that others stand under. It `indents` if they start further right than it does."""

    label: str
    indent: float
    indents: bool
    is_outer: bool  # another section row follows it at once


def set_row_parents(table: Table) -> None:
    rows = list(filter(_has_text, table.rows[table.first_data_row :]))
    sections: list[_Section] = []
    for index, row in enumerate(rows if table.column_count > 1 else []):
        following = rows[index + 1 : index + 3]
        is_section = _is_section_row(row) and bool(following)
        if not is_section:
            _close_by_indent(sections, row)
        elif index and not _is_section_row(rows[index - 1]):
            _close_siblings(sections, row, is_outer=_is_section_row(following[0]))
        row.parents = tuple(section.label for section in sections)
        if (is_section or _has_indented_parts(row, following)) and len(sections) < _DEEPEST:
            indents = following[0].indent > row.indent + _SAME_INDENT
            indent = 0.0 if row.cells[0].column_span > 1 and not indents else row.indent
            sections.append(_Section(_label(row), indent, indents, _is_section_row(following[0])))
        elif _TOTAL.match(_label(row)):
            _close_by_total(sections, row)


def _has_text(row: Row) -> bool:
    return any(cell.text for cell in row.cells)


def _label(row: Row) -> str:
    first = row.cells[0]
    return first.text.rstrip(": ") if first.column == 0 else ""


def _is_section_row(row: Row) -> bool:
    """A label with no values. A long one is an item that has none, such as a note."""
    label = _label(row)
    is_title = len(label) < 80 or row.cells[0].text.endswith(":")
    is_alone = not any(cell.text for cell in row.cells[1:])
    return bool(label) and is_alone and is_title and not label.lower().startswith("commitments and")


def _has_indented_parts(row: Row, following: list[Row]) -> bool:
    """Whether a row with values is broken down by the rows under it. One indented row is a subtotal."""
    parts = [part for part in following if part.indent > row.indent + _SAME_INDENT]
    return (
        len(parts) == 2
        and abs(parts[0].indent - parts[1].indent) < _SAME_INDENT / 4
        and all(_label(member) and not _TOTAL.match(_label(member)) for member in (row, *parts))
    )


def _close_by_indent(sections: list[_Section], row: Row) -> None:
    while sections and _label(row) and sections[-1].indents:
        if row.indent > sections[-1].indent + _SAME_INDENT or _is_total_of(row, sections[-1]):
            return
        sections.pop()


def _close_siblings(sections: list[_Section], row: Row, *, is_outer: bool) -> None:
    """A section row ends the sections that it is not indented under, but for the title of a group of them."""
    while sections and not (sections[-1].indents and row.indent > sections[-1].indent + _SAME_INDENT):
        if sections[-1].is_outer and not is_outer and row.cells[0].text.endswith(":"):
            return
        sections.pop()


def _close_by_total(sections: list[_Section], row: Row) -> None:
    named = [depth for depth, section in enumerate(sections) if _is_total_of(row, section)]
    if named:
        del sections[named[-1] :]
    elif sections and not sections[-1].indents and not sections[-1].is_outer:
        sections.pop()


def _is_total_of(row: Row, section: _Section) -> bool:
    label = _label(row).lower()
    total = _TOTAL.match(label)
    return total is not None and label[total.end() :].strip() in ("", section.label.lower())

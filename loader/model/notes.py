"""Where the text refers to its footnotes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pincite.loader.model.elements import Element, Footnote, Table, with_items
from pincite.loader.model.formulas import formula_ranges
from pincite.loader.model.paging import on_pages

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("0123456789", _RAISED_DIGITS)
_RAISED_NUMBER = re.compile(f"(?<![{_RAISED_DIGITS}⁻])[{_RAISED_DIGITS}]+")
# Of ten, or of a unit of length.
_POWER = re.compile(r"(?<=(?<![\w.,])10)[⁰¹²³⁴-⁹]|(?:(?<=[\d /]m)|(?<=[\d /](?:cm|km|mm|ft)))[²³]")


class Reference(NamedTuple):
    """`text[start:end]` of an element is the marker of `note`."""

    start: int
    end: int
    note: Footnote


def notes_by_element(elements: Iterable[Element]) -> dict[int, list[Footnote]]:
    """By the id of the paragraph, item or other element whose text has their markers. Tables are left out."""
    parts = {part.id: part for part in with_items(elements)}
    linked: defaultdict[int, dict[tuple[int, str], Footnote]] = defaultdict(dict)
    for note in parts.values():
        if isinstance(note, Footnote) and note.linked_id in parts:
            linked[note.linked_id].setdefault((note.page, note.marker), note)
    notes = {}
    for number, own in linked.items():
        if not isinstance(carrier := parts[number], Table) and carrier.type != "code":
            found = {reference.note.id for reference in references(carrier, list(own.values()))}
            notes[number] = [note for note in own.values() if note.id in found]
    return {number: own for number, own in notes.items() if own}


def references(element: Element, notes: Sequence[Footnote]) -> list[Reference]:
    """Those that the element has, in the order of its text."""
    if not notes:
        return []
    text, found = element.text, []
    in_formulas = {at for start, end, _ in formula_ranges(text, element.formulas) for at in range(start, end)}
    lines_on = on_pages(element.lines)
    for note in (note for note in notes if note.marker):
        pattern, printed = _marker_pattern(note.marker)
        matches = [
            match
            for line in lines_on[note.page]
            for match in pattern.finditer(text, line.start, line.end)
            if match[0] == printed
            and match.start() not in in_formulas
            and not _POWER.match(text, match.start())
        ]
        if matches:  # after a digit, it is more likely a power
            best = min(matches, key=lambda match: text[match.start() - 1 : match.start()].isdigit())
            found.append(Reference(*best.span(), note))
    return sorted(found, key=lambda reference: reference.start)


def _marker_pattern(marker: str) -> tuple[re.Pattern[str], str]:
    """What finds markers of its kind, and how the text has this one."""
    if marker.isdecimal() and marker.isascii():
        return _RAISED_NUMBER, marker.translate(_RAISED)
    if marker.isalpha():
        return re.compile(rf"\^{marker}\b"), f"^{marker}"
    return re.compile(rf"(?<![*∗†‡]){re.escape(marker)}(?![*∗†‡])"), marker

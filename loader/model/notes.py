"""Where the text refers to its footnotes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pincite.loader.model.elements import Element, Footnote, Table, with_items
from pincite.loader.model.formulas import formula_ranges

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("0123456789", _RAISED_DIGITS)


class Reference(NamedTuple):
    """`text[start:end]` of an element is the marker of `note`."""

    start: int
    end: int
    note: Footnote


def notes_by_element(elements: Iterable[Element]) -> dict[int, list[Footnote]]:
    """By the id of the paragraph, item or other element whose text has their markers. Tables are left out."""
    parts = {part.id: part for part in with_items(elements)}
    notes: defaultdict[int, list[Footnote]] = defaultdict(list)
    for note in parts.values():
        if isinstance(note, Footnote) and note.linked_id in parts:
            carrier = parts[note.linked_id]
            is_free = all(
                other.marker != note.marker or other.page != note.page for other in notes[carrier.id]
            )
            if (
                is_free
                and not isinstance(carrier, Table)
                and carrier.type != "code"
                and references(carrier, [note])
            ):
                notes[carrier.id].append(note)
    return {number: own for number, own in notes.items() if own}


def references(element: Element, notes: Iterable[Footnote]) -> list[Reference]:
    """Those that the element has, in the order of its text."""
    found = []
    for note in notes:
        formulas = formula_ranges(element.text, element.formulas)
        matches = [
            match
            for line in element.lines
            if line.page == note.page and note.marker
            for match in _marker_pattern(note.marker).finditer(element.text, line.start, line.end)
            if not any(start <= match.start() < end for start, end, _ in formulas)
        ]
        if matches:  # after a digit, it is more likely a power
            best = min(matches, key=lambda match: element.text[: match.start()][-1:].isdigit())
            found.append(Reference(*best.span(), note))
    return sorted(found, key=lambda reference: reference.start)


def _marker_pattern(marker: str) -> re.Pattern[str]:
    if marker.isdecimal():
        return re.compile(f"(?<![{_RAISED_DIGITS}⁻]){marker.translate(_RAISED)}(?![{_RAISED_DIGITS}])")
    return re.compile(rf"\^{marker}\b" if marker.isalpha() else rf"(?<![*∗†‡]){re.escape(marker)}(?![*∗†‡])")

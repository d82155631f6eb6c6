"""Turns finished blocks into the public elements."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import groupby, pairwise
from typing import Any

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.lists import with_lists
from pincite.loader.layout.lines import Line
from pincite.loader.layout.marked_text import marked_text
from pincite.loader.layout.patterns import CAPTION, LIST_MARKER, NOTE_MARKER
from pincite.loader.layout.tables.context import describe_tables
from pincite.loader.layout.tables.element import table_element
from pincite.loader.model.elements import (
    Caption,
    Element,
    Footnote,
    Heading,
    Image,
    LineBox,
    ListItem,
    Table,
    with_items,
)
from pincite.loader.model.frames import width_of
from pincite.loader.model.geometry import Rect, union
from pincite.loader.model.notes import references
from pincite.loader.text.cleaning import SOFT_HYPHEN, join_lines, stack_lines

_CAPTION_REACH = 6  # font sizes
_MOST_BLANK_LINES = 2


def build_elements(blocks: list[Block]) -> list[Element]:
    is_used = _vocabulary(blocks)
    built = {block: _element(block, is_used) for block in blocks}
    elements = list(with_lists(blocks, built))
    if has_charts := any(block.chart for block in blocks):
        from pincite.loader.layout.charts.element import link_figures, with_charts

        elements = list(with_charts(elements, built))
    for number, part in enumerate(with_items(elements), 1):
        part.id = number
    linked = (block for block in blocks if block.type in ("caption", "table", "image"))
    for _, page in groupby(linked, key=lambda block: block.page):
        _link_captions(list(page), built)
    _link_footnotes(blocks, built)
    if has_charts:
        link_figures(elements)
    describe_tables(elements)
    return elements


def _vocabulary(blocks: list[Block]) -> Callable[[str], bool]:
    @cache
    def words() -> set[str]:
        lines = [line.text for block in blocks for part in (block, *block.continued) for line in part.lines]
        whole = re.sub(r"-\n\S+", "-", "\n".join(lines))  # the halves of broken words prove nothing
        return {word.strip('.,;:()"“”') for word in set(whole.lower().split())}

    return lambda word: word in words()


def _element(block: Block, is_used: Callable[[str], bool]) -> Element:
    style = block.style
    if block.table:
        return table_element(block, is_used)
    placed = [(part, line) for part in (block, *block.continued) for line in part.lines]
    text, starts, formulas, code = marked_text(*_text(block, placed, is_used), [line for _, line in placed])
    lines = []
    for (part, line), start, end in zip(placed, starts, [*starts[1:], len(text)], strict=False):
        if end > start and text[end - 1] in " \n":
            end -= 1  # what joins it to the next
        frame = part.frame
        lines.append(LineBox(frame.page, frame.to_box(Rect(line.x0, line.y0, line.x1, line.y1)), start, end))
    common: dict[str, Any] = {
        "type": block.type,
        "page": block.page,
        "bbox": block.frame.to_box(block.rect),
        "text": text,
        "formulas": formulas,
        "inline_code": [] if block.type == "code" else code,
        "lines": lines,
        "font": style.font,
        "font_size": style.size,
        "color": style.color,
    }
    if block.continued:
        common["bbox"] = Element(**common).locations[0].bbox
        if all(part.page == block.page and part.y0 > block.y0 for part in block.continued):
            common["bbox"] = union(line.bbox for line in lines)
    return _of_its_class(block, text, common)


def _text(
    block: Block, placed: list[tuple[Block, Line]], is_used: Callable[[str], bool]
) -> tuple[str, list[int]]:
    """The block's whole text, and where each line starts in it."""
    if block.type == "code":
        return stack_lines(_indented(placed))
    if block.type in ("contents", "image", "formula"):
        return stack_lines([line.text.replace(SOFT_HYPHEN, "") for _, line in placed])
    return join_lines([line.text for _, line in placed], is_used)


def _of_its_class(block: Block, text: str, common: dict[str, Any]) -> Element:
    match block.type:
        case "heading":
            return Heading(**common, level=block.level, run_in=block.run_in)
        case "caption":
            return Caption(**common)
        case "footnote":
            marker = NOTE_MARKER.match(text)
            return Footnote(**common, marker=unicodedata.normalize("NFKC", marker[0]) if marker else "")
        case "image":
            return Image(**common, alt=block.alt)
        case "list item":
            marker = LIST_MARKER.match(text)
            return ListItem(**common, marker=marker[0] if marker else "")
    return Element(**common)


def _indented(placed: list[tuple[Block, Line]]) -> list[str]:
    """Lines of code, with the indents and blank lines that their positions show."""
    margin = min(line.x0 - part.left for part, line in placed)
    longest = max((line for _, line in placed), key=lambda line: len(line.text))
    pitch = width_of(longest) / len(longest.verbatim or longest.text) or 1
    drops = [0, *(below.y1 - above.y1 for (_, above), (_, below) in pairwise(placed))]
    leading = min([1.5 * longest.size, *(drop for drop in drops if drop > 0.9 * longest.size)]) or 1
    texts = []
    for (part, line), drop in zip(placed, drops, strict=True):
        blank_lines = min(round(drop / leading) - 1, _MOST_BLANK_LINES)
        indented = " " * min(round((line.x0 - part.left - margin) / pitch), 80) + (line.verbatim or line.text)
        texts.append("\n" * blank_lines + indented)
    return texts


def _link_captions(page: list[Block], built: dict[Block, Element]) -> None:
    for block in page:
        caption = built[block]
        if not isinstance(caption, Caption):
            continue
        label = CAPTION.match(block.text)
        wanted = "table" if label and label[1] else "image"
        distances = {
            other: max(other.y0 - block.y1, block.y0 - other.y1, other.x0 - block.x1, block.x0 - other.x1)
            for other in page
            if other.type != "caption" and not getattr(built[other], "caption", "")
        }
        near = [
            other for other, distance in distances.items() if distance < _CAPTION_REACH * block.style.size
        ]
        if near:
            subject = built[min(near, key=lambda other: (other.type != wanted, distances[other]))]
            caption.linked_id = subject.id
            if isinstance(subject, Table | Image):
                subject.caption = caption.text


def _link_footnotes(blocks: list[Block], built: dict[Block, Element]) -> None:
    carriers: defaultdict[tuple[int, str], list[Element]] = defaultdict(list)
    for block in (block for block in blocks if block.type != "footnote"):
        for part in (block, *block.continued):
            for marker in (one for line in part.lines for note in line.notes for one in note.split(",")):
                carriers[part.page, marker.strip()].append(built[block])
    for note in built.values():
        if isinstance(note, Footnote) and (own := carriers.get((note.page, note.marker))):
            # A later one may have the same digit as a power.
            note.linked_id = next((one for one in reversed(own[1:]) if references(one, [note])), own[0]).id

"""Tells captions, footnotes, code, contents and list items from paragraphs."""

import re
from itertools import groupby, pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.patterns import CAPTION, LEADER, LIST_MARKER, SOURCE_NOTE
from pincite.loader.model.frames import around
from pincite.loader.model.page_content import Style

NOTE_MARKER = re.compile(r"[⁰¹²³⁴-⁹]+|\d{1,3}(?=\.? ?[^\d\W]|\.? \W)|[*∗†‡§]{1,3}")
_ENDS_IN_PAGE = re.compile(r"[ .](\d{1,3}|[ivx]{1,5})$")
_LETTER = re.compile(r"[^\W\d]")
_FEWEST_ENTRIES = 4
_SMALL = 0.94  # of the body's size


def label_roles(page: list[Block], body: Style) -> None:
    """Every role but heading and list item, which need the headings of the whole document."""
    _label_contents(page)
    for block in page:
        if block.type != "paragraph" or block.settled:
            continue
        if _is_caption(block):
            block.type = "caption"
        elif not body.mono and all(line.style.mono for line in block.lines):
            block.type = "code"
    for label, block in list(pairwise(page)):
        if label.type == "caption" and block.type == "paragraph" and _is_rest_of_caption(label, block):
            label.lines += block.lines
            label.text += " " + block.text
            label.x0, label.y0, label.x1, label.y1 = around([label, block])
            page.remove(block)
    _label_footnotes(page, body)


def _is_rest_of_caption(label: Block, block: Block) -> bool:
    """Whether the block has the words that belong to a bare label such as "Figure 7."."""
    distance = max(block.y0 - label.y1, label.y0 - block.y1, block.x0 - label.x1 - label.style.size)
    return len(label.text) < 14 and distance < 0.9 * label.style.size and len(block.lines) < 6


def _is_caption(block: Block) -> bool:
    """ "Table 2: Results" is one; "Table 2 shows" is not."""
    label = CAPTION.match(block.text)
    if not label or len(block.lines) > 12:
        return False
    rest = block.text[label.end() :].lstrip()
    return not (rest[:1].islower() or rest[:1] in (",", ")")) or block.lines[0].lead > 0


def _label_contents(page: list[Block]) -> None:
    """A run of titles that each end in a page number, the numbers rising."""
    text = [block for block in page if block.type == "paragraph"]
    entries = [
        (index, line, match[1])
        for index, block in enumerate(text)
        for line in block.lines
        if line.text[-1] in "0123456789ivx"
        and (match := _ENDS_IN_PAGE.search(line.text[-6:]))
        and _LETTER.search(line.text[-150 : -len(match[0])])
    ]
    if len(entries) < _FEWEST_ENTRIES:
        return
    run = text[entries[0][0] : entries[-1][0] + 1]
    numbers = [int(number) for *_, number in entries if number.isdigit()]
    led = any(LEADER.search(line.text) for _, line, _ in entries)
    rising = sum(low <= high for low, high in pairwise(numbers)) >= 0.85 * (len(numbers) - 1)
    right = max(line.x1 for _, line, _ in entries)
    flush = sum(right - line.x1 < line.size for _, line, _ in entries) >= 0.7 * len(entries)
    if rising and (led or flush) and 2 * len(entries) >= sum(len(block.lines) for block in run):
        for block in run:
            block.type = "contents"


def _label_footnotes(page: list[Block], body: Style) -> None:
    """Small print at the foot of a column, from its first marker on."""
    flow = [block for block in page if block.type not in ("header", "footer", "watermark")]
    markers = {note for block in flow for line in block.lines for note in line.notes}
    for _, group in groupby(flow, key=lambda block: (block.left, block.right)):
        column = list(group)
        start = len(column)
        # Notes can outweigh the text on their page, so they are measured against that text too.
        size = max(
            [body.size, *(b.style.size for b in column[:3] if b.type == "paragraph" and len(b.lines) > 3)]
        )
        while (
            start and column[start - 1].type == "paragraph" and column[start - 1].style.size < _SMALL * size
        ):
            start -= 1
        in_notes = False
        for block in column[start:]:
            marker = NOTE_MARKER.match(block.text)
            if marker and block.y0 > 0.4 * block.frame.height:
                in_notes = in_notes or marker[0] in markers or not marker[0].isdecimal()
            in_notes = in_notes or (
                block.under_rule
                and start > 0
                and block.y0 > 0.4 * block.frame.height
                and not SOURCE_NOTE.match(block.text)
            )
            if in_notes:
                block.type = "footnote"
    if any(block.type == "footnote" for block in flow):  # they are read after the text of all columns
        last = {"footnote": 1, "footer": 2, "watermark": 3}
        page.sort(key=lambda block: last.get(block.type, 0))


def label_list_items(flow: list[Block]) -> None:
    for block in flow:
        marker = LIST_MARKER.match(block.text)
        if block.type == "paragraph" and not block.settled and marker and len(block.text) > marker.end():
            is_initial = marker[0][0].isupper() and marker[0][1:] == "." and not _has_sibling(block, flow)
            block.type = "paragraph" if is_initial else "list item"


def _has_sibling(block: Block, flow: list[Block]) -> bool:
    """Whether "B." stands near an "A." or a "C.", and so is no initial."""
    neighbours = {chr(ord(block.text[0]) + step) + ". " for step in (-1, 1)}
    return any(other.text[:3] in neighbours for other in flow)

"""Splits run-in headings from the paragraphs that they open."""

import re
from dataclasses import replace

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.patterns import LIST_MARKER, SECTION_NUMBER
from pincite.loader.model.formulas import marks_between
from pincite.loader.model.frames import width_of

_MOST_WORDS = 8
_SHORTEST_SECTION = 120  # characters; less is a label's value
_NUMBERED_TITLE = re.compile(r"\d{1,2}\) [A-Z].{2,60}:")
_ABSTRACT = re.compile(r"(?i)abstract\s?[—–:.-]+\s?(?=\S)")
# "Theorem 2." and "Step 3:" number things within a section; "Note:" is an aside.
_LABEL = re.compile(r"(?i)\w+ ?\d|notes?\b|proof|warning|caution|source|key ?words")


def split_run_ins(page: list[Block]) -> None:
    for index, block in reversed(list(enumerate(page))):
        is_open = (
            block.type in ("paragraph", "list item")
            and not block.tagged
            and len(block.text) >= _SHORTEST_SECTION
        )
        if is_open and (length := _title_length(block)):
            block.type, line = "paragraph", block.lines[0]
            x = line.x0 + width_of(line) * length / len(line.text)
            style = line.spans[0].style if line.spans else line.style
            title = replace(line, text=line.text[:length].rstrip(" —–-"), x1=x, style=style, lead=0, plain=0)
            title.marks, rest = marks_between(line.marks, 0, length), line.text[length:].lstrip()
            marks = marks_between(line.marks, len(line.text) - len(rest), len(line.text))
            block.lines[0] = replace(line, text=rest, x0=x, lead=0, marks=marks)
            block.text = block.text[length:].lstrip()
            heading = text_block([title], block.frame, "heading")
            heading.left, heading.right = block.left, block.right
            heading.run_in = not (SECTION_NUMBER.match(title.text) or _ABSTRACT.match(line.text))
            page.insert(index, heading)


def _title_length(block: Block) -> int:
    line = block.lines[0]
    if abstract := _ABSTRACT.match(line.text):
        return abstract.end() if block.page <= 2 else 0
    title, rest = line.text[: line.lead], line.text[line.lead :].lstrip()
    if block.type == "list item":  # an item hangs, whereas such a title is indented like any paragraph
        return line.lead if _NUMBERED_TITLE.fullmatch(title) and block.lines[-1].x0 < line.x0 - 2 else 0
    if not (title and rest[:1].isupper() and line.spans[0].style.bold) or title.count(" ") >= _MOST_WORDS:
        return 0
    number = SECTION_NUMBER.match(title)
    if number and number[1]:
        return line.lead
    is_other = _LABEL.match(title) or LIST_MARKER.match(title)
    return line.lead if title[-1] == "." and title[0].isupper() and not is_other else 0

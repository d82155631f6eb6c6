"""Joins what a column or page break cut in two: paragraphs, code, headings and tables."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.patterns import LIST_MARKER, NAMED_SECTION, SECTION_NUMBER, SOURCE_NOTE
from pincite.loader.layout.tables.continuation import finishes_row, repeated_rows
from pincite.loader.model.elements import FURNITURE
from pincite.loader.text.sentences import SENTENCE_END

_INTERRUPTIONS = FURNITURE | {"footnote", "image", "caption", "table"}


def join_blocks(blocks: list[Block]) -> list[Block]:
    """The blocks that remain, each with its later parts in `continued`."""
    kept: list[Block] = []
    text: Block | None = None
    table: Block | None = None
    interrupted = False
    for block in blocks:
        if block.type == "table":
            if table and (repeated := repeated_rows(table, block)) is not None:
                block.repeated_rows = repeated
                block.finishes_row = finishes_row(table, block)
                table.continued.append(block)
                continue
            table = block
        elif (
            block.type not in FURNITURE
            and block.type != "footnote"
            and "continued" not in block.text.lower()[-14:]
        ):
            table = None
        if block.type in _INTERRUPTIONS or (text and _is_aside(block, text)):
            interrupted = interrupted or block.type not in FURNITURE
        elif text and _continues(text.continued[-1] if text.continued else text, block, text, interrupted):
            text.continued.append(block)
            interrupted = False
            continue
        else:
            text, interrupted = block, False
        kept.append(block)
    return kept


def _is_aside(block: Block, text: Block) -> bool:
    return (
        block.type == "paragraph"
        and block.style.size < 0.9 * text.style.size
        and bool(SOURCE_NOTE.match(block.text))
    )


def _continues(last: Block, block: Block, first: Block, interrupted: bool) -> bool:
    if first.type == block.type and block.type in ("code", "contents", "formula"):
        return not interrupted and (
            block.type != "formula"
            or (last.page == block.page and block.y0 - last.y0 > 0 and block.y0 - last.y1 < block.style.size)
        )
    if first.type == block.type == "heading":
        return _is_rest_of_heading(last, block)
    if first.type not in ("paragraph", "list item") or block.type != "paragraph":
        return False
    is_moved = (
        block.page != last.page
        or block.y0 < last.y1 - 1
        or last.left != block.left
        or last.right != block.right
    )
    if (
        not (is_moved or interrupted)
        or block.page - last.page > 1
        or abs(last.style.size - block.style.size) > 0.3
    ):
        return False
    end, start = last.lines[-1], block.lines[0]
    if SENTENCE_END.search(end.text) or LIST_MARKER.match(start.text) or len(last.text) < 25:
        return False
    is_full = end.x1 > last.right - 0.25 * (last.right - last.left)
    if start.text[0].islower():
        return is_full or len(last.lines) > 1
    is_flush = len(block.lines) < 2 or start.x0 < block.lines[1].x0 + 0.5 * start.size
    is_full = end.x1 > last.x1 - 4 * end.size and is_full and len(last.lines) > 1
    return is_full and is_flush and end.style == start.style and not start.lead and not interrupted


def _is_rest_of_heading(last: Block, block: Block) -> bool:
    if last.page != block.page or not -2 < block.y0 - last.y1 < 0.8 * block.style.size or last.tagged:
        return False
    numbered = SECTION_NUMBER.match(block.text) or NAMED_SECTION.match(block.text)
    is_centred_under = abs(last.x0 + last.x1 - block.x0 - block.x1) < 2 < abs(last.x0 - block.x0)
    runs_on = (
        block.text[0].islower()
        or block.style.size > 15
        or (is_centred_under and last.text.isupper() == block.text.isupper())
    )
    return last.style == block.style and not numbered and runs_on and not NAMED_SECTION.fullmatch(last.text)

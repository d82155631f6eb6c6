"""Joins what a column or page break cut in two: paragraphs, code, headings and tables."""

from collections.abc import Callable, Iterator

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.styles import look_of
from pincite.loader.layout.forest import Features, forest
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import LIST_MARKER, PAGE_NUMBER, SOURCE_NOTE
from pincite.loader.layout.prose import is_next_line
from pincite.loader.layout.tables.continuation import finishes_row, repeated_rows
from pincite.loader.model.elements import FURNITURE
from pincite.loader.text.sentences import SENTENCE_END

Judge = Callable[[Block, Block, Features], bool]  # whether two blocks are one paragraph

_WIDEST_GUTTER = 8  # font sizes, from the ragged end of a line
_DISPLAY_SIZE = 15  # points; larger titles are often broken by hand
_RUNNING_TEXT = ("paragraph", "list item", "caption")
_INTERRUPTIONS = FURNITURE | {"footnote", "image", "caption", "table"}


def _by_model(last: Block, block: Block, features: Features) -> bool:
    return forest("join").log_odds(features) > 0


def join_blocks(blocks: list[Block], is_one: Judge = _by_model) -> list[Block]:
    """The blocks that remain, each with its later parts in `continued`."""
    kept: list[Block] = []
    text: Block | None = None
    table: Block | None = None
    cut_off: Block | None = None  # the text before, if something minor has interrupted it
    interrupted = False
    for block in _with_rests_moved_up(blocks):
        if kept and _was_cut_from(kept[-1], block):
            kept[-1].continued.append(block)
            continue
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
        elif text and _continues(text, block, interrupted, is_one):
            text.continued.append(block)
            interrupted = False
            continue
        elif cut_off and block.text[:1].islower() and _continues(cut_off, block, True, is_one):
            cut_off.continued.append(block)
            text, cut_off, interrupted = cut_off, None, False
            continue
        else:
            earlier = (own for own in (cut_off, text) if own and _interrupts(block, own))
            text, cut_off, interrupted = block, next(earlier, None), False
        kept.append(block)
    return kept


def _with_rests_moved_up(blocks: list[Block]) -> Iterator[Block]:
    """The rest of a paragraph comes straight after its start, where the page's content has it so."""
    by_start = {(block.page, block.lines[0].order): block for block in blocks if block.type == "paragraph"}
    done: set[Block] = set()
    for block in blocks:
        part: Block | None = block
        while part and part not in done:
            done.add(part)
            yield part
            end = part.lines[-1] if part.type in _RUNNING_TEXT and not part.tagged else None
            rest = by_start.get((part.page, end.order + 1)) if end else None
            part = rest if end and rest and _may_go_on(end, rest.lines[0]) else None


def _may_go_on(end: Line, start: Line) -> bool:
    """Whether the sentence goes on in the line below, or at the top of the next column."""
    is_next_column = (
        0 < start.x0 - end.x1 < _WIDEST_GUTTER * end.size and start.y1 < end.y0 and start.style == end.style
    )
    is_open = not SENTENCE_END.search(end.text[-12:])
    return start.text[0].islower() and (is_next_line(end, start) or (is_next_column and is_open))


def _was_cut_from(first: Block, block: Block) -> bool:
    """Whether a cut between columns ran through a paragraph or caption, and the block is its rest."""
    last = first.continued[-1] if first.continued else first
    if block.type != "paragraph" or first.type not in _RUNNING_TEXT or last.page != block.page:
        return False
    is_moved = (last.left, last.right) != (block.left, block.right)
    return is_moved and block.text[0].islower() and is_next_line(last.lines[-1], block.lines[0])


def _interrupts(block: Block, text: Block) -> bool:
    """Whether it stands within a sentence, as a table's notes or a figure's labels may, in smaller print.

    A document that was printed anew may also have its old page numbers anywhere.
    """
    is_minor = block.style.size < 0.93 * text.style.size or (
        len(block.text) < 12 and PAGE_NUMBER.fullmatch(block.text)
    )
    if not is_minor or block.type == "heading" or text.type not in _RUNNING_TEXT:
        return False
    return not SENTENCE_END.search((text.continued or [text])[-1].text[-12:])


def _is_aside(block: Block, text: Block) -> bool:
    return (
        block.type == "paragraph"
        and block.style.size < 0.9 * text.style.size
        and bool(SOURCE_NOTE.match(block.text))
    )


def _continues(first: Block, block: Block, interrupted: bool, is_one: Judge) -> bool:
    last = first.continued[-1] if first.continued else first
    if first.type == block.type and block.type in ("code", "contents", "formula"):
        return not interrupted and (
            block.type != "formula"
            or (last.page == block.page and block.y0 - last.y0 > 0 and block.y0 - last.y1 < block.style.size)
        )
    if first.type == block.type == "heading":
        return not (interrupted or block.run_in) and _is_rest_of_heading(last, block)
    if first.type not in ("paragraph", "list item") or block.type != "paragraph":
        return False
    is_moved = (last.page, last.left, last.right) != (
        block.page,
        block.left,
        block.right,
    ) or block.y0 < last.y1 - 1
    is_alike = abs(last.style.size - block.style.size) <= 0.3 and block.page - last.page <= 1
    # After a full stop nothing tells, and a paragraph that is cut in two there does no harm.
    is_open = not SENTENCE_END.search(last.text[-12:]) or (block.text[0].islower() and last.text[-1] != ":")
    return (
        (is_moved or interrupted)
        and is_alike
        and is_open
        and is_one(last, block, _join_features(last, block, interrupted))
    )


def _is_rest_of_heading(last: Block, block: Block) -> bool:
    """Whether it is the title for a number such as "Chapter 2", or goes on close under one in its style."""
    if last.tagged or numbering_of(block.text):
        return False
    if last.page != block.page or block.y1 < last.y0:  # a long one, cut by the end of its page or column
        is_cut = last.x1 > last.right - 8 * last.style.size and not SENTENCE_END.search(last.text[-12:])
        return is_cut and block.text[0].islower() and look_of(last) == look_of(block)
    number = numbering_of(last.text)
    is_label = number is not None and number.end == len(last.text)
    is_close = -2 < block.y0 - last.y1 < 0.8 * block.style.size and block.x0 < last.x1 and last.x0 < block.x1
    is_centred_under = abs(last.x0 + last.x1 - block.x0 - block.x1) < 2 < abs(last.x0 - block.x0)
    runs_on = block.text[0].islower() or block.style.size >= _DISPLAY_SIZE or is_centred_under
    return is_label or (is_close and runs_on and look_of(last) == look_of(block))


def _join_features(last: Block, block: Block, interrupted: bool) -> Features:
    end, start = last.lines[-1], block.lines[0]
    size, second = start.size or 1, block.lines[min(1, len(block.lines) - 1)]
    last_word = end.text.rpartition(" ")[2]
    return {
        "interrupted": interrupted,
        "next page": block.page != last.page,
        "goes up": block.y0 < last.y0,
        "ends a sentence": SENTENCE_END.search(end.text) is not None,
        "ends in a colon": end.text[-1] == ":",
        "ends in a comma or dash": end.text[-1] in ",-–\xad，、",
        "ends in a small word": len(last_word) if last_word.isalpha() and last_word.islower() else 0,
        "starts small": start.text[0].islower(),
        "starts with a capital": start.text[0].isupper(),
        "marker": LIST_MARKER.match(start.text) is not None,
        "next ends a sentence": SENTENCE_END.search(block.text[-12:]) is not None,
        "room in the column": (last.right - end.x1 - start.first_word_width) / size,
        "room in the block": (last.x1 - end.x1 - start.first_word_width) / size,
        "share filled": (end.x1 - last.left) / max(last.right - last.left, 1),
        "width": (last.x1 - last.x0) / size,
        "width ratio": (block.x1 - block.x0) / max(last.x1 - last.x0, 1),
        "first line's indent": (start.x0 - second.x0) / size,
        "last first line's indent": (last.lines[0].x0 - end.x0) / size,
        "shift": (start.x0 - block.left - end.x0 + last.left) / size,
        "lines before": min(len(last.lines), 4),
        "lines after": min(len(block.lines), 4),
        "length before": min(len(last.text), 200),
        "same style": end.style == start.style,
        "lead": start.lead,
    }

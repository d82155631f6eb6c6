"""Joins what a column or page break cut in two: paragraphs, code, headings and tables."""

from collections.abc import Callable, Iterable, Iterator

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.styles import look_of
from pincite.loader.layout.forest import Features, doubt_of, forest
from pincite.loader.layout.patterns import PAGE_NUMBER
from pincite.loader.layout.prose import is_next_line
from pincite.loader.layout.tables.continuation import finishes_row, repeated_rows
from pincite.loader.model.elements import FURNITURE
from pincite.loader.model.frames import width_of
from pincite.loader.text.sentences import SENTENCE_END

Judge = Callable[[Block, Block, Features], bool]  # whether two blocks are one paragraph

_WIDEST_GUTTER = 8  # font sizes, from the ragged end of a line
_LEAP = 3  # font sizes
_DISPLAY_SIZE = 15  # points; larger titles are often broken by hand
_RUNNING_TEXT = ("paragraph", "list item", "caption")
_SMALL_PRINT = 0.93  # of the text's size
_BETWEEN_PAGES = FURNITURE | {"footnote"}
_INTERRUPTIONS = _BETWEEN_PAGES | {"image", "caption", "table"}


def _by_model(last: Block, block: Block, features: Features) -> bool:
    odds = forest("join").log_odds(features)
    last.doubt = max(last.doubt, doubt_of(odds))
    return odds > 0


def join_blocks(blocks: list[Block], is_one: Judge = _by_model) -> list[Block]:
    """The blocks that remain, each with its later parts in `continued`."""
    return list(_with_texts_joined(_with_tables_joined(_with_rests_moved_up(blocks)), is_one))


def _with_tables_joined(blocks: Iterable[Block]) -> Iterator[Block]:
    table: Block | None = None
    for block in blocks:
        if block.table and table and (repeated := repeated_rows(table, block)) is not None:
            block.repeated_rows = repeated
            block.finishes_row = finishes_row(table, block)
            table.continued.append(block)
            continue
        if block.table:
            table = block
        elif block.type not in _BETWEEN_PAGES and "continued" not in block.text[-14:].lower():
            table = None
        yield block


def _with_texts_joined(blocks: Iterable[Block], is_one: Judge) -> Iterator[Block]:
    text: Block | None = None  # the latest that may go on
    interrupted = False
    for block in blocks:
        if text and block.type not in _INTERRUPTIONS and _continues(text, block, interrupted, is_one):
            text.continued.append(block)
            interrupted = False
            continue
        if block.type in _INTERRUPTIONS or (text and _interrupts(block, text)):
            interrupted = interrupted or block.type not in FURNITURE
        else:
            text, interrupted = block, False
        yield block


def _with_rests_moved_up(blocks: list[Block]) -> Iterator[Block]:
    """The rest of a paragraph comes straight after its start, where the page's content has it so.

    One that a cut between columns parted from the line over it is joined to that at once.
    """
    starting = (block for block in blocks if block.type == "paragraph" and block.text[0].islower())
    rests = {(block.page, block.lines[0].order): block for block in starting}
    done: set[Block] = set()
    for block in blocks:
        if block in done:
            continue
        done.add(block)
        yield block
        last = block
        while (rest := _rest_of(last, rests)) and rest not in done:
            done.add(rest)
            if _is_in_another_column(last, rest) and is_next_line(last.lines[-1], rest.lines[0]):
                block.continued.append(rest)
            else:
                yield (block := rest)
            last = rest


def _rest_of(block: Block, rests: dict[tuple[int, int], Block]) -> Block | None:
    """What was written next, if it goes on with the sentence in the line below or in the next column."""
    if block.type not in _RUNNING_TEXT or block.tagged:
        return None
    end = block.lines[-1]
    if not (rest := rests.get((block.page, end.order + 1))):
        return None
    start = rest.lines[0]
    is_beside = 0 < start.x0 - end.x1 < _WIDEST_GUTTER * end.size and start.y1 < end.y0
    is_next_column = is_beside and start.style == end.style and _is_open(block)
    return rest if is_next_column or is_next_line(end, start) else None


def _is_open(block: Block) -> bool:
    """Whether it ends within a sentence."""
    return not SENTENCE_END.search(block.text[-12:])


def _is_in_another_column(last: Block, block: Block) -> bool:
    return (last.page, last.left, last.right) != (block.page, block.left, block.right)


def _interrupts(block: Block, text: Block) -> bool:
    """Whether it stands within a sentence, as a table's notes or a figure's labels may, in smaller print.

    So may a pull quote, and the old page numbers of a document that was printed anew.
    """
    if block.type != "paragraph" or text.type not in _RUNNING_TEXT:
        return False
    is_minor = block.style.size < _SMALL_PRINT * text.style.size or PAGE_NUMBER.fullmatch(block.text)
    return bool(is_minor or block.is_apart) and _is_open((text.continued or [text])[-1])


def _continues(first: Block, block: Block, interrupted: bool, is_one: Judge) -> bool:
    last = first.continued[-1] if first.continued else first
    match first.type, block.type:
        case (("paragraph" | "list item"), "paragraph"):
            is_cut = interrupted or _is_in_another_column(last, block) or _leaps(last, block)
            return is_cut and _may_be_one(last, block) and is_one(last, block, _join_features(last, block))
        case _ if interrupted or first.type != block.type:
            return False
        case "formula", _:
            return last.page == block.page and last.y0 < block.y0 < last.y1 + block.style.size
        case "heading", _:
            return not block.run_in and _is_rest_of_heading(last, block)
    return block.type in ("code", "contents")


def _leaps(last: Block, block: Block) -> bool:
    """Whether it goes back up, or goes on in mid-sentence under something that reaches into the column."""
    gap = block.y0 - last.y1
    return gap < -1 or (gap > _LEAP * block.style.size and block.text[0].islower())


def _may_be_one(last: Block, block: Block) -> bool:
    """After a full stop nothing tells, and a paragraph that is cut in two there does no harm."""
    is_alike = abs(last.style.size - block.style.size) <= 0.3 and block.page - last.page <= 1
    if last.is_apart or block.is_apart:
        return is_alike and last.is_apart == block.is_apart and block.text[0].islower()
    return is_alike and (_is_open(last) or (block.text[0].islower() and last.text[-1] != ":"))


def _is_rest_of_heading(last: Block, block: Block) -> bool:
    """Whether it is the title for a number such as "Chapter 2", or goes on close under one in its style."""
    if last.tagged or numbering_of(block.text):
        return False
    if last.page != block.page or block.y1 < last.y0:  # a long one, cut by the end of its page or column
        is_cut = last.x1 > last.right - 8 * last.style.size and _is_open(last)
        return is_cut and block.text[0].islower() and look_of(last) == look_of(block)
    number = numbering_of(last.text)
    is_label = number is not None and number.end == len(last.text)
    is_close = -2 < block.y0 - last.y1 < 0.8 * block.style.size and block.x0 < last.x1 and last.x0 < block.x1
    is_centred_under = abs(last.x0 + last.x1 - block.x0 - block.x1) < 2 < abs(last.x0 - block.x0)
    runs_on = block.text[0].islower() or block.style.size >= _DISPLAY_SIZE or is_centred_under
    return is_label or (is_close and runs_on and look_of(last) == look_of(block))


def _join_features(last: Block, block: Block) -> Features:
    end, start = last.lines[-1], block.lines[0]
    size, last_word = start.size or 1, end.text.rpartition(" ")[2]
    return {
        "ends a sentence": not _is_open(last),
        "ends in a small word": len(last_word) if last_word.isalpha() and last_word.islower() else 0,
        "starts small": start.text[0].islower(),
        "starts with a capital": start.text[0].isupper(),
        "next ends a sentence": not _is_open(block),
        "room in the column": (last.right - end.x1 - start.first_word_width) / size,
        "room in the block": (last.x1 - end.x1 - start.first_word_width) / size,
        "width": width_of(last) / size,
        "width ratio": width_of(block) / max(width_of(last), 1),
        "shift": (start.x0 - block.left - end.x0 + last.left) / size,
        "lines before": len(last.lines),
        "lines after": len(block.lines),
        "length before": len(last.text),
        "same style": end.style == start.style,
    }

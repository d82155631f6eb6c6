"""Finds running headers and footers: page numbers, and lines that repeat. Place alone makes none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, takewhile

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.page_labels import without_page_numbers
from pincite.loader.layout.document.toc_titles import title_key
from pincite.loader.layout.patterns import CAPTION, NAMED_SECTION, PAGE_NUMBER, SECTION_NUMBER
from pincite.loader.model.frames import rows_of, width_of
from pincite.loader.model.thresholds import MARGIN

_NEARBY = (-1, 1, -2, 2, -3, 3, -4, 4)  # pages; a chapter's header recurs within these
_EARLIER = (-1, -2, -3, -4)  # the first of several equal headings is no copy
_OUTERMOST = 3  # rows at either end of a page
_DEEPEST = 0.25  # of the page's height
_SIDE = 0.13  # of the page's width
_MOST_LINES = 4
_SAME_HEIGHT = 6.0  # points
_TITLE_SIZE = 1.25  # of the body's size
_SLIDE_TITLE_SIZE = 1.05
_WIDEST_LETTER = 0.8  # font sizes; a line with more room for each has a wide gap in it
_FEWEST_COPIES = 4  # of each value on average, for a line whose value changes to run
_DIGITS = re.compile(r"\d+")
_LONG_NUMBER = re.compile(r"\d{4}")
_VALUE_OR_SENTENCE = re.compile(r"\d{3}|\d[,/-]\d|[$€£@]|[a-z]\.$")


@dataclass(slots=True, eq=False)
class _Candidate:
    """A block at the edge of its page."""

    block: Block
    edge: str
    distance: float  # from the bottom of the page if it stands there, else from the top
    is_outermost: bool
    wording: str = ""  # its text without the page's number
    is_counting: bool = False  # it has the page's number
    peers: "list[_Candidate]" = field(default_factory=list)  # what pages nearby have at its height
    copies: int = 0  # how often it is repeated there, or as a heading


def mark_furniture(pages: list[list[Block]], body_size: float) -> None:
    """Works inwards from each edge of a page, for as long as its rows run."""
    edges = list(chain(*map(_edges, pages)))
    candidates = list(chain(*chain(*edges)))
    short = [own for own in candidates if _may_run(own.block, body_size)]
    _take_out_page_numbers(short, body_size)
    _count_copies(short, candidates, len(pages), body_size)
    _count_headings_repeated(short, pages, body_size)
    changing = _with_changing_values(short)
    running = {own for own in short if _is_page_number(own) or (own not in changing and _runs(own))}
    for edge in edges:
        for row in takewhile(running.intersection, edge):
            for own in running.intersection(row):
                own.block.type = "header" if _is_at_top(own.block) else "footer"


def _is_at_top(block: Block) -> bool:
    return block.y0 + block.y1 < block.frame.height


def depth_of(block: Block) -> float:
    """How far it reaches in from the nearer end of the page, as a share of the page's height."""
    height = block.frame.height or 1
    return block.y1 / height if _is_at_top(block) else 1 - block.y0 / height


def _edges(page: list[Block]) -> Iterator[list[list[_Candidate]]]:
    """The rows at the top and at the bottom, outermost first, and each block in a side margin alone."""
    blocks = [block for block in page if block.type not in ("watermark", "image")]
    rows = rows_of(blocks)
    top = [row for row in rows[:_OUTERMOST] if row[0].y0 < _DEEPEST * row[0].frame.height]
    bottom = rows[len(top) :][::-1][:_OUTERMOST]
    yield [[_Candidate(b, "top", b.y0, not n) for b in row] for n, row in enumerate(top)]
    yield [
        [_Candidate(b, "bottom", b.frame.height - b.y1, not n) for b in row] for n, row in enumerate(bottom)
    ]
    for block in blocks:
        if min(block.x1, block.frame.width - block.x0) < _SIDE * block.frame.width:
            yield [[_Candidate(block, "side", block.y0, False)]]


def _may_run(block: Block, body_size: float) -> bool:
    """Whether it is a few lines of text. Slides may share a title, and the parts of a table a caption."""
    is_slide = block.frame.width > block.frame.height
    is_title = is_slide and _is_at_top(block) and block.style.size > _SLIDE_TITLE_SIZE * body_size
    is_text = 0 < len(block.lines) <= _MOST_LINES and not block.table
    return is_text and not is_title and not CAPTION.match(block.text)


def _take_out_page_numbers(candidates: list[_Candidate], body_size: float) -> None:
    rests = without_page_numbers((own.block.page, own.block.text) for own in candidates)
    times = Counter(rests.values())
    for own in candidates:
        rest = rests.get((own.block.page, own.block.text))
        own.wording = own.block.text
        if rest is not None and not _is_numbered_heading(own.block, body_size, is_repeated=times[rest] > 1):
            own.wording, own.is_counting = rest, True


def _is_numbered_heading(block: Block, body_size: float, *, is_repeated: bool) -> bool:
    """Sections, such as "2 Storage" or "Part II", can keep pace with the pages too."""
    number = numbering_of(block.text) if _is_at_top(block) else None
    if not number or PAGE_NUMBER.fullmatch(block.text):
        return False
    is_one_phrase = width_of(block) < _WIDEST_LETTER * block.style.size * len(block.text)
    is_marked = block.style.bold and (number.is_worded or not is_repeated)
    return is_one_phrase and (is_marked or block.style.size > _TITLE_SIZE * body_size)


def _count_copies(
    short: list[_Candidate], candidates: list[_Candidate], page_count: int, body_size: float
) -> None:
    at_edge: defaultdict[tuple[int, str], list[_Candidate]] = defaultdict(list)
    for own in candidates:
        at_edge[own.block.page, own.edge].append(own)
    times = Counter(own.wording for own in short)
    for own in short:
        page, edge, distance, style = own.block.page, own.edge, own.distance, own.block.style
        is_prominent = style.size > _TITLE_SIZE * body_size or (
            style.bold and 2 * times[own.wording] < page_count
        )
        steps = _EARLIER if is_prominent and edge == "top" and not own.is_counting else _NEARBY
        nearby = [other for step in steps for other in at_edge[page + step, edge]]
        own.peers = [other for other in nearby if abs(other.distance - distance) < _SAME_HEIGHT]
        # A footer with the page's number may follow the text, wherever that ends.
        alike = nearby if own.is_counting else own.peers
        own.copies = [other.wording for other in alike].count(own.wording)


def _count_headings_repeated(short: list[_Candidate], pages: list[list[Block]], body_size: float) -> None:
    """A header that names the current section may be on only one page."""
    by_number = {page[0].page: page for page in pages}
    for own in short:
        block = own.block
        if own.is_outermost and not own.copies and _is_like_a_peer(own):
            near = [other for step in (-2, -1, 0) for other in by_number.get(block.page + step, ())]
            prominent = [b for b in near if b.style.bold or b.style.size > body_size]
            titles = [
                title_key(b.text)
                for b in prominent
                if b.style != block.style and b.style.size >= block.style.size
            ]
            own.copies = title_key(own.wording).endswith(tuple(filter(None, titles)))


def _is_like_a_peer(own: _Candidate) -> bool:
    """Whether it is one line in the style of one that runs at its height."""
    running = (other.block.style for other in own.peers if other.copies or other.is_counting)
    return len(own.block.lines) == 1 and own.block.style in running


def _with_changing_values(candidates: list[_Candidate]) -> set[_Candidate]:
    """Lines that differ from others only in a value, as the numbers and totals of several invoices do."""
    alike: defaultdict[tuple[str, str], list[_Candidate]] = defaultdict(list)
    for own in candidates:
        is_section = NAMED_SECTION.match(own.wording) or SECTION_NUMBER.match(own.wording)
        if not is_section or _LONG_NUMBER.search(own.wording):
            alike[own.edge, _DIGITS.sub("#", own.wording)].append(own)
    changing = set()
    for group in alike.values():
        values = len({own.wording for own in group})
        if values > 1 and len(group) < _FEWEST_COPIES * values:
            changing.update(group)
    return changing


def _is_page_number(own: _Candidate) -> bool:
    """Whether that is all of it. Where no count shows it, a year or an invoice's number is as likely."""
    text = own.block.text
    is_likely = own.edge != "side" and depth_of(own.block) < MARGIN and not _LONG_NUMBER.search(text)
    is_counted = own.is_counting and (own.is_outermost or own.copies > 0)
    return (is_counted or (is_likely and own.is_outermost)) and PAGE_NUMBER.fullmatch(text) is not None


def _runs(own: _Candidate) -> bool:
    """Whether it repeats, at a height where most lines do: the first line of the body may by chance."""
    depth = depth_of(own.block)
    has_number = own.is_counting and own.is_outermost
    if has_number and own.copies:
        return True
    is_repeated = own.copies > (0 if own.is_outermost or depth < MARGIN else 1)
    is_head = has_number and _is_like_a_peer(own) and not _VALUE_OR_SENTENCE.search(own.wording)
    repeating = sum([other.copies > 0 or other.is_counting for other in own.peers])
    is_in_band = 2 * repeating >= max(len(own.peers), 1) and (depth < _DEEPEST or own.edge == "side")
    return (is_repeated or is_head) and is_in_band and any(map(str.isalnum, own.block.text))

"""Labels running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.patterns import CAPTION, LIST_MARKER, NOTE_SIGNS, PAGE_NUMBER, SECTION_NUMBER, YEAR
from pincite.loader.model.page_content import Style
from pincite.loader.model.thresholds import MARGIN
from pincite.loader.text.sentences import SENTENCE_END

_NUMBERS = re.compile(r"(?<!\d)\d{1,8}(?!\d)")  # journals and legal bundles count their pages far
_OUTER_NUMBER = re.compile(r"^\d{1,3} | \d{1,3}$")
_OUTERMOST = 3  # blocks at either end of a page
_NEARBY = 4  # pages; a chapter's header recurs within this many
_EDGE = 0.085  # of the page's height
_TITLE_SIZE = 1.15  # of the body's size


def label_furniture(pages: list[list[Block]], body_size: float) -> None:
    """A block at the page's end is furniture if it recurs in the same place, or counts the pages."""
    ends = [_outermost(blocks, at_top) for blocks in pages for at_top in (True, False)]
    seen: defaultdict[tuple[str, bool], list[Block]] = defaultdict(list)
    for index, end in enumerate(ends):
        for block in end:
            for key in _keys(block):
                seen[key, index % 2 == 0].append(block)
    area = _text_area(pages)
    recurring = {
        block
        for (key, _), twins in seen.items()
        if len(twins) > 1
        for block in _recurring(key, twins, len(pages), body_size)
        if key[0] == "=" or PAGE_NUMBER.fullmatch(block.text) or not _is_within(block, area)
    }
    # What stands where running headers do, in their style, is one too: that of a chapter with a single page.
    slots = Counter(_slot(block) for block in recurring if not _is_within(block, area))
    recurring |= {
        block
        for end in ends
        for block in end
        if (slots[_slot(block)] >= 3 and not block.style.bold) or (block.untagged and _in_margin(block))
    }
    for index, end in enumerate(ends):
        at_top = index % 2 == 0
        previous: Block | None = None
        for block in end:
            beside = (
                previous and min(previous.y1, block.y1) > max(previous.y0, block.y0) and _in_margin(block)
            )
            looks_it = _looks_like_furniture(
                block, pages[index // 2], at_top, body_size, alone=len(pages) < 3
            )
            if not (block in recurring or looks_it or (beside and block.style.size <= body_size)):
                break
            block.type = "header" if at_top else "footer"
            previous = block


def _text_area(pages: list[list[Block]]) -> tuple[float, float]:
    """How high and low the body reaches on full pages, as shares of their height."""
    bodies = [[b for b in page if b.table or (b.type == "paragraph" and len(b.lines) > 2)] for page in pages]
    tops = sorted(min(block.y0 / block.frame.height for block in body) for body in bodies if body)
    bottoms = sorted(max(block.y1 / block.frame.height for block in body) for body in bodies if body)
    return (tops[len(tops) // 8], bottoms[-1 - len(bottoms) // 8]) if tops else (MARGIN, 1 - MARGIN)


def _is_within(block: Block, area: tuple[float, float]) -> bool:
    return area[0] < block.y1 / block.frame.height and block.y0 / block.frame.height < area[1]


def _slot(block: Block) -> tuple[int, Style]:
    return round(block.y0), block.style


def printed_numbers(pages: list[list[Block]]) -> dict[int, str]:
    """The number in each page's header or footer, where a page nearby goes on with the count."""
    counts = {
        (block.page, int(number) - block.page)
        for page in pages
        for block in page
        if block.type in ("header", "footer")
        for number in _NUMBERS.findall(block.text)
        if len(number) < 5 or number[0] != "0"  # a stamp such as ACME000123 is no page number
    }
    return {
        page: str(page + offset)
        for page, offset in sorted(counts)
        if any((page + step, offset) in counts for step in (-2, -1, 1, 2))
    }


def _outermost(blocks: list[Block], at_top: bool) -> list[Block]:
    """The text blocks at one end of the page, from the edge inwards."""
    placed = [
        block
        for block in blocks
        if block.type != "watermark" and (block.type != "image" or (block.lines and not _in_margin(block)))
    ]
    placed.sort(key=lambda block: block.y0 if at_top else -block.y1)
    end: list[Block] = []
    for block in placed[:_OUTERMOST]:
        is_number = not at_top and not end and len(placed) > 1 and PAGE_NUMBER.fullmatch(block.text)
        depth = block.y1 / block.frame.height if at_top else 1 - block.y0 / block.frame.height
        if block.type in ("table", "image") or len(block.lines) > 4 or not (depth < 0.25 or is_number):
            break
        end.append(block)
    return end


def _in_margin(block: Block, share: float = MARGIN) -> bool:
    return block.y1 < share * block.frame.height or block.y0 > (1 - share) * block.frame.height


def _keys(block: Block) -> list[str]:
    """Its text; and, for each number in it, that number's distance from the page's own."""
    keys = ["=" + block.text.casefold()]
    for match in list(_NUMBERS.finditer(block.text))[-4:]:
        offset = int(match[0]) - block.page
        keys.append(f"#{offset} {block.text[: match.start()]}#{block.text[match.end() :]}")
        if match.start() == 0 or match.end() == len(block.text):
            keys.append(f"+{offset}")
    return keys


def _recurring(key: str, twins: list[Block], page_count: int, body_size: float) -> Iterator[Block]:
    """Those blocks with one key that have a twin in the same place on a page nearby."""
    is_on_most_pages = len(twins) >= max(3, 0.5 * page_count)
    for index, block in enumerate(twins):
        is_number = PAGE_NUMBER.fullmatch(block.text) is not None
        others = sum(
            0 < abs(other.page - block.page) <= _NEARBY
            and abs(other.style.size - block.style.size) < 0.12 * block.style.size
            and (is_number or abs(other.y0 - block.y0) < 0.6 * body_size)
            for other in twins[max(0, index - _NEARBY) : index + _NEARBY + 1]
        )
        if is_number:
            is_furniture = others > 0
        elif block.style.size > _TITLE_SIZE * body_size:  # a slide's title may be continued, or numbered
            is_foot = block.y0 > block.frame.height / 2
            is_furniture = others > 0 and is_on_most_pages and (key[0] == "=" or is_foot)
        elif key[0] == "=" and block.style.bold and others < 3 and not is_on_most_pages:
            # A title, printed again over the next page of its table.
            is_furniture = others > 0 and index > 0 and block.page - twins[index - 1].page <= 2
        elif key[0] == "=":
            is_furniture = others >= (1 if _in_margin(block) else max(min(3, page_count - 1), 1))
        else:
            fewest = 1 if key[0] == "#" else 2
            is_furniture = others >= fewest and _may_count_pages(block, key, is_on_most_pages)
        if is_furniture:
            yield block


def _may_count_pages(block: Block, key: str, is_on_most_pages: bool) -> bool:
    """Sections, figures and footnotes can keep pace with the pages for a while too."""
    is_section = block.style.bold and SECTION_NUMBER.match(block.text) and not is_on_most_pages
    is_note = key[0] == "+" and (len(block.lines) > 1 or SENTENCE_END.search(block.text))
    return _in_margin(block) and not (is_section or is_note or CAPTION.match(block.text))


def _looks_like_furniture(
    block: Block, page: list[Block], at_top: bool, body_size: float, *, alone: bool
) -> bool:
    """For a page number anywhere, and for a page that is `alone`, with too few others to compare it with."""
    text, size = block.text, block.style.size
    if block.tagged or not _in_margin(block):
        return False
    if PAGE_NUMBER.fullmatch(text):
        return size < 1.6 * body_size and not YEAR.fullmatch(text)
    if (
        not alone
        or len(block.lines) > 2
        or size > 1.2 * body_size
        or not _is_set_off(block, page, at_top, body_size)
    ):
        return False
    is_note = not at_top and (text[0] in NOTE_SIGNS or text[-1] == ".")
    if is_note or CAPTION.match(text) or LIST_MARKER.match(text):
        return False
    is_small = size < 0.95 * body_size and not block.style.bold
    is_spread = "|" in text or block.x1 - block.x0 > 0.8 * size * len(text)  # in parts, at both ends
    has_number = _OUTER_NUMBER.search(text) is not None and (is_small or is_spread)
    return has_number or (is_small and _in_margin(block, _EDGE))


def _is_set_off(block: Block, page: list[Block], at_top: bool, body_size: float) -> bool:
    gaps = [
        other.y0 - block.y1 if at_top else block.y0 - other.y1 for other in page if other.type != "watermark"
    ]
    return min((gap for gap in gaps if gap > 0), default=0) >= body_size

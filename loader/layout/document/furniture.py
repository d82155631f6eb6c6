"""What marks running headers, footers and page numbers: their place, and how they recur."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import roman_value
from pincite.loader.layout.document.styles import is_prose
from pincite.loader.layout.patterns import NAMED_SECTION, NOTE_SIGNS, PAGE_NUMBER, SECTION_NUMBER, YEAR
from pincite.loader.model.frames import rows_of
from pincite.loader.model.thresholds import MARGIN

_NUMBERS = re.compile(r"(?<!\d)\d{1,8}(?!\d)")  # journals and legal bundles count their pages far
_ROMAN_AT_AN_END = re.compile(r"^[ivx]{1,6}(?= |$)|(?<= )[ivx]{1,6}$")
_NUMBER_AT_AN_END = re.compile(r"^(?:\d{1,4}|[ivx]{1,6}) | (?:\d{1,4}|[ivx]{1,6})$")
_PREFIXED_NUMBER = re.compile(r"(?:Page )?([A-Z]{1,3}-)\d{1,3}")
_OUTERMOST = 3  # rows at either end of a page
_MOST_LINES = 4
_TITLE_SIZE = 1.25  # of the body's size
_DEEPEST = 0.25  # of the page's height
_SIDE = 0.13  # of the page's width
NEARBY = 4  # pages; a chapter's header recurs within this many


def is_at_top(block: Block) -> bool:
    return block.y0 + block.y1 < block.frame.height


def depth_of(block: Block) -> float:
    """How far it reaches in from the nearer end of the page, as a share of the page's height."""
    height = block.frame.height or 1
    return block.y1 / height if is_at_top(block) else 1 - block.y0 / height


def furniture_features(pages: list[list[Block]], body_size: float) -> dict[Block, dict[str, float]]:
    """The blocks that stand where furniture may, with their features."""
    found = {block: place for page in pages for block, place in _outermost(page, body_size)}
    keys = {block: _keys(block, body_size) for block in found}
    on_pages: defaultdict[Hashable, list[int]] = defaultdict(list)
    for block, own in keys.items():
        for key in own:
            if on_pages[key][-1:] != [block.page]:
                on_pages[key].append(block.page)
    numbers = [page[0].page for page in pages if page]
    top, bottom = _text_area(pages)
    slots: defaultdict[Hashable, list[bool]] = defaultdict(list)
    for block, features in found.items():
        nearby = _count_nearby(numbers, block.page)
        features |= dict.fromkeys(
            ("same text", "same words", "same slot", "same count", "same text and count"), 0
        )
        for key in keys[block]:
            features[key[0]] = max(features[key[0]], _count_nearby(on_pages[key], block.page))
        worded = on_pages[keys[block][0]]
        height = block.frame.height
        features |= {
            "pages nearby": nearby,
            "slot filled nearby": features["same slot"] / max(nearby, 1),
            "pages with its words": (len(worded) - 1) / len(numbers),
            "first with its words": worded[0] == block.page,
            "outside the text": max(top * height - block.y1, block.y0 - bottom * height) / body_size,
        }
        slots[round(block.y0), block.style].append(recurs(features))
    for block, features in found.items():
        slot = slots[round(block.y0), block.style]
        features["slot recurs"] = sum(slot) / (len(slot) + 1)
    return {
        block: features for block, features in found.items() if not _is_content(block, features, body_size)
    }


def _is_content(block: Block, features: dict[str, float], body_size: float) -> bool:
    """What is never furniture. Slides' titles, numbered sections and notes can keep pace with pages too."""
    if features["same text"] or features["page number"]:
        return False
    if not recurs(features) and features["slot recurs"] < 0.5:  # then only its place speaks for it
        is_in_margin = features["depth"] < MARGIN or features["depth from the side"] < _SIDE
        if not is_in_margin or len(block.lines) > 2 or is_prose(block) or block.text.count(": ") > 1:
            return True
    if not is_at_top(block):
        return block.text[0] in NOTE_SIGNS
    is_one_phrase = features["spread"] < 0.8 and not features["same words"]
    is_section = is_one_phrase and block.style.bold and SECTION_NUMBER.match(block.text) is not None
    is_named = NAMED_SECTION.match(block.text) and (
        not features["same words"] or NAMED_SECTION.fullmatch(block.text)
    )
    return is_section or bool(is_named and block.style.bold) or block.style.size > _TITLE_SIZE * body_size


def recurs(features: dict[str, float]) -> bool:
    return features["same words"] > 0 or features["same count"] > 0


def runs(features: dict[str, float]) -> bool:
    """Whether it stands on most pages, or is outermost and counts the pages from where others do too."""
    if features["same text"] > 1 and features["pages with its words"] >= 0.5:
        return features["rows further out"] < 2 and features["depth"] < _DEEPEST
    has_number = features["number at an end"] > 0 or features["page number"] > 0
    is_counting_footer = features["same text and count"] > 1 and not features["at the top"]
    counts = (has_number and features["same count"] > 1) or is_counting_footer
    return counts and features["slot recurs"] > 0.6 and not features["rows further out"]


def _count_nearby(pages: list[int], page: int) -> int:
    return bisect_right(pages, page + NEARBY) - bisect_left(pages, page - NEARBY) - 1


def _keys(block: Block, body_size: float) -> list[tuple[str, Hashable]]:
    """What it may share with blocks on other pages, by the name of the feature that counts those."""
    text, at_top = block.text.casefold(), is_at_top(block)
    edge = block.y0 if at_top else block.frame.height - block.y1
    size, words = round(block.style.size), _ROMAN_AT_AN_END.sub("#", _NUMBERS.sub("#", text))
    # Two heights on a coarse grid, so that blocks at nearly the same height share one.
    heights = [(at_top, size, int(edge / (0.6 * body_size)) + step) for step in (0, 1)]
    keys: list[tuple[str, Hashable]] = [("same words", (words, height)) for height in heights]
    keys += [("same text", (text, height)) for height in heights]
    keys.append(("same slot", (at_top, round(edge / 2), block.style)))
    if roman := _ROMAN_AT_AN_END.search(text):
        keys.append(("same count", roman_value(roman[0].upper()) - block.page))
    for match in list(_NUMBERS.finditer(text))[-4:]:
        offset = int(match[0]) - block.page
        keys.append(("same text and count", (offset, words, at_top)))
        if match.start() == 0 or match.end() == len(text) or PAGE_NUMBER.fullmatch(text):
            keys.append(("same count", offset))
    return keys


def _outermost(page: list[Block], body_size: float) -> Iterator[tuple[Block, dict[str, float]]]:
    """The text blocks at the page's ends and sides, and how each stands there."""
    placed = [b for b in page if b.type != "watermark" and (b.type != "image" or depth_of(b) > _DEEPEST)]
    rows = rows_of(placed)
    for index, row in enumerate(rows):
        for block in row:
            if block.type in ("table", "image") or len(block.lines) > _MOST_LINES:
                continue
            text, width, at_top = block.text, block.frame.width or 1, is_at_top(block)
            is_number = PAGE_NUMBER.fullmatch(text) is not None and not YEAR.fullmatch(text)
            outer = index if at_top else len(rows) - 1 - index
            side = min(block.x1, width - block.x0) / width
            is_last_number = is_number and 0 < index == len(rows) - 1
            if not ((outer < _OUTERMOST and depth_of(block) < _DEEPEST) or side < _SIDE or is_last_number):
                continue
            inner = rows[index + 1 : index + 2] if at_top else rows[max(index - 1, 0) : index]
            gaps = [max(b.y0 - block.y1, block.y0 - b.y1) for near in inner for b in near]
            further = rows[max(index - 3, 0) : index] if at_top else rows[index + 1 : index + 4]
            yield (
                block,
                {
                    "depth": depth_of(block),
                    "at the top": at_top,
                    "depth from the side": side,
                    "rows further out": outer,
                    "text further out": sum(len(b.text) if b.text else 200 for near in further for b in near),
                    "gap inwards": min(gaps, default=20 * body_size) / body_size,
                    "blocks in its row": len(row),
                    "off centre": abs(block.x0 + block.x1 - width) / width,
                    "capitals": text.isupper(),
                    "page number": is_number,
                    "page number in its row": any(PAGE_NUMBER.fullmatch(b.text) for b in row[:2] + row[-2:]),
                    "number at an end": _NUMBER_AT_AN_END.search(text) is not None,
                    "spread": (block.x1 - block.x0) / len(text) / (block.style.size or 1),
                },
            )


def _text_area(pages: list[list[Block]]) -> tuple[float, float]:
    """How high and low the body reaches on full pages, as shares of their height."""
    bodies = [[b for b in page if b.type == "table" or len(b.lines) > 2] for page in pages]
    tops = sorted(min(block.y0 / block.frame.height for block in body) for body in bodies if body)
    bottoms = sorted(max(block.y1 / block.frame.height for block in body) for body in bodies if body)
    return (tops[len(tops) // 8], bottoms[-1 - len(bottoms) // 8]) if tops else (0.13, 0.87)


def printed_numbers(pages: list[list[Block]]) -> dict[int, str]:
    """The number in each page's header or footer, where a page nearby goes on with the count."""
    counts = {
        (block.page, int(number) - block.page, _prefix(block.text))
        for page in pages
        for block in page
        if block.type in ("header", "footer")
        for number in _NUMBERS.findall(block.text)
        if len(number) < 5 or number[0] != "0"  # a stamp such as ACME000123 is no page number
    }
    return {
        page: f"{prefix}{page + offset}"
        for page, offset, prefix in sorted(counts)
        if any((page + step, offset, prefix) in counts for step in (-2, -1, 1, 2))
    }


def _prefix(text: str) -> str:
    """The "F-" of "F-8", where a part of the document counts its own pages."""
    return match[1] if (match := _PREFIXED_NUMBER.fullmatch(text)) else ""

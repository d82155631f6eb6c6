"""What the role models know of a block: its look, wording and place, and the rest of the document."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import Numbering, numbering_of
from pincite.loader.layout.document.styles import Look, family_of, is_centred, is_prose, look_of, weight_of
from pincite.loader.layout.document.toc_titles import TocEntry, title_key
from pincite.loader.layout.patterns import (
    CAPTION,
    LIST_MARKER,
    MAIN_SECTION,
    NAMED_SECTION,
    SOURCE_NOTE,
)
from pincite.loader.model.page_content import Style, contrast
from pincite.loader.text.sentences import SENTENCE_END

LONGEST_TITLE = 400  # characters
_SHORT = 100  # characters
_KEY_FIGURE = 16  # characters
_DETOUR = 12  # blocks
_LONGEST_SECTION = 8  # blocks; more need no counting
_FAR = 9.0  # font sizes; stands for the gap to a block in another column or page
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_KEY_NUMBER = re.compile(r"[^\w]*(?:[A-Z]{1,3}\W{0,2})?\d[\W\d]*(?:[a-z]{1,8}|[A-Z]{1,2}[a-z]?)?\W*")
_INNER_STOP = re.compile(r"[a-z]{3}[.!?] [A-Z]")
_ADDRESS = re.compile(r"@|https?:|www\.|©")
_RELATION = re.compile(r"[=≤≥≈<>{}]")


@dataclass(slots=True)
class _Profile:
    """What other blocks are compared by."""

    block: Block
    look: Look
    centred: bool
    length: int
    number: Numbering | None
    has_marker: bool
    is_sentence: bool
    is_number: bool  # a number with little else, such as "51.6 bn"
    series: Hashable  # the same for all blocks in one look, font and alignment
    leads: bool = False  # text in another look follows it
    section: int = 0  # how much text follows, up to the next block that is as prominent
    to_sibling: float = -1  # how many blocks away the nearest neighbour in its count is, if there is one
    has_parent: bool = False

    def looks_like(self, other: "_Profile") -> bool:
        return self.look == other.look and self.centred == other.centred


def _profile(block: Block) -> _Profile:
    text = "" if block.type in ("table", "image") else block.text
    is_number = len(text) < _KEY_FIGURE and _KEY_NUMBER.fullmatch(text) is not None
    look, centred = look_of(block), len(text) < _SHORT and is_centred(block)
    return _Profile(
        block,
        look,
        centred,
        len(text),
        None if is_number and not text.isdecimal() else numbering_of(text),
        LIST_MARKER.match(text) is not None,
        is_sentence(text),
        is_number,
        (look, block.style.font, centred),
    )


class Survey:
    """The document's styles, numbering, contents and repeats."""

    def __init__(self, pages: list[list[Block]], body: Style, entries: list[TocEntry]) -> None:
        self.body = body
        self._flow = [_profile(block) for page in pages for block in page]
        self._places = {own.block: index for index, own in enumerate(self._flow)}
        self._listed = {title_key(entry.title): entry.block.page for entry in entries}
        for index, own in enumerate(self._flow):
            following = self._neighbour(index, 1) if own.length < 2 * _SHORT else None
            own.leads = following is not None and not own.looks_like(self._flow[following])
        self._measure_sections()
        self._link_numbers()
        self._sizes = {page[0].page: _sizes_on(page) for page in pages if page}
        self._text_starts = next(
            (n for n, own in enumerate(self._flow) if is_prose(own.block)), len(self._flow)
        )
        members: defaultdict[Hashable, list[_Profile]] = defaultdict(list)
        for own in self._flow:
            if own.length:
                members[own.series].append(own)
        self._series = {name: _series_features(group) for name, group in members.items()}

    def features(self, block: Block, within: Block | None = None) -> dict[str, float]:
        """`within` is the figure or table that it would be taken from."""
        index = self._places[within or block]
        own = _profile(block) if within else self._flow[index]
        before = self._neighbours(index, -1)
        after = [self._flow[index]] if within else self._neighbours(index, 1)
        text_size, largest = self._sizes[block.page]
        return {
            **basic_features(block, self.body),
            **_look_features(own, self.body),
            **_wording_features(own),
            **_place_features(block),
            **_features_of_previous(own, before, self.body),
            **_features_of_next(own, after, self.body),
            **(self._series.get(own.series) or _series_features([own])),
            "size over the page's largest": own.look.size / largest,
            "size over the page's text": own.look.size / text_size,
            "section length": own.section,
            "previous: bare number": bool(
                before and before[0].number and before[0].number.end == before[0].length
            ),
            "under the title": block.page <= 6 and index < self._text_starts and own.look.size < largest,
            "goes on in plain": block.lines[0].lead > 0
            and block.lines[0].text[block.lines[0].lead :].lstrip()[:1].islower(),
            "counted": own.has_parent or own.to_sibling > 1,
            "before the text starts": index < self._text_starts,
            "listed": self._listed_on(own) not in (None, block.page),
        }

    def is_ranked(self, block: Block) -> bool:
        """Whether it has a subsection's number, or a named one, or is listed in the contents."""
        own = self._flow[self._places[block]]
        is_numbered = own.number is not None and (len(own.number.parts) > 1 or own.number.is_worded)
        return is_numbered or self._listed_on(own) is not None

    def _listed_on(self, own: _Profile) -> int | None:
        """The page of the contents that has its title."""
        if not self._listed or own.length >= 2 * _SHORT:
            return None
        key = title_key(own.block.text)
        return self._listed.get(key) if key else None

    def _neighbours(self, index: int, step: int) -> list[_Profile]:
        """The next two blocks up or down, the nearest first."""
        first = self._neighbour(index, step)
        second = None if first is None else self._neighbour(first, step)
        return [self._flow[place] for place in (first, second) if place is not None]

    def _neighbour(self, index: int, step: int) -> int | None:
        """The next in reading order, unless the one directly over or under it comes later."""
        block, count = self._flow[index].block, len(self._flow)
        if not 0 <= index + step < count:
            return None
        page, size = block.frame.page, block.style.size
        for place in range(index + step, index + step * _DETOUR, step):
            if not 0 <= place < count or (other := self._flow[place].block).frame.page != page:
                break
            gap = other.y0 - block.y1 if step > 0 else block.y0 - other.y1
            if other.x0 < block.x1 and block.x0 < other.x1 and gap > -size:
                return place if gap < 3 * size else index + step
        return index + step

    def _measure_sections(self) -> None:
        for index, own in enumerate(self._flow):
            for other in self._flow[index + 1 : index + _LONGEST_SECTION] if own.leads else ():
                is_peer = own.looks_like(other) or (
                    other.look.size > 1.1 * own.look.size and other.length < _SHORT
                )
                if other.length and is_peer:
                    break
                own.section += other.length or LONGEST_TITLE  # a table or a figure
                if own.section >= LONGEST_TITLE:
                    own.section = LONGEST_TITLE
                    break

    def _link_numbers(self) -> None:
        """Finds 2.1 and 2.3 for 2.2. Headings have text between them, whereas a list's items are close."""
        latest: dict[tuple[str, tuple[int, ...], float], int] = {}
        seen: set[tuple[int, ...]] = set()
        for index, own in enumerate(self._flow):
            if not (number := own.number):
                continue
            *outer, last = number.parts
            if (at := latest.get((number.scheme, (*outer, last - 1), own.look.size))) is not None:
                own.to_sibling = self._flow[at].to_sibling = index - at
            own.has_parent = tuple(outer) in seen
            latest[number.scheme, number.parts, own.look.size] = index
            seen.add(number.parts)


def _series_features(group: list[_Profile]) -> dict[str, float]:
    """Of all the blocks in one look and font."""
    count = len(group)
    return {
        "series: blocks": min(count, 12),
        "series: pages": min(len({own.block.page for own in group}), 4),
        "series: length": sum(own.length for own in group) / count,
        "series: sentences": sum(own.is_sentence for own in group) / count,
        "series: leading": sum(own.leads for own in group) / count,
        "series: section length": sum(own.section for own in group) / count,
        "series: with digits": sum(own.is_number for own in group) / count,
    }


def _sizes_on(page: list[Block]) -> tuple[float, float]:
    """That of the page's longest text, and the largest."""
    texts = [block for block in page if block.type != "watermark"] or page
    longest = max(texts, key=lambda block: len(block.text) if block.style.size else 0)
    return longest.style.size or 1, max([block.style.size for block in texts]) or 1


def basic_features(block: Block, body: Style) -> dict[str, float]:
    """Those that every role's model has. They are quick, and need nothing of the rest of the document."""
    text, style = block.text[:LONGEST_TITLE], block.style
    return {
        "size": style.size / body.size,
        "bold": style.bold and not body.bold,
        "italic": style.italic and not body.italic,
        "monospace": 0 if body.mono else sum([line.style.mono for line in block.lines]) / len(block.lines),
        "length": len(block.text),
        "lines": len(block.lines),
        "sentence": is_sentence(block.text),
        "commas": text.count(","),
        "share of digits": len("".join(_DIGITS.findall(text))) / len(text),
        "address": _ADDRESS.search(text) is not None,
        "relation": _RELATION.search(text) is not None,
        "marker": LIST_MARKER.match(text) is not None,
        "caption label": CAPTION.match(text) is not None,
        "source note": SOURCE_NOTE.match(text) is not None,
        "height on the page": block.y0 / (block.frame.height or 1),
    }


def is_sentence(text: str) -> bool:
    return SENTENCE_END.search(text[-12:]) is not None and text[-1] not in ":?"


def _look_features(own: _Profile, body: Style) -> dict[str, float]:
    block = own.block
    return {
        **_style_features(block.style, body),
        "plain share": sum([line.plain for line in block.lines]) / len(block.text),
        "lead": block.lines[0].lead,
        "capitals": own.look.capitals,
        "underlined": block.underlined,
    }


@lru_cache(maxsize=1024)
def _style_features(style: Style, body: Style) -> dict[str, float]:
    return {
        "weight": weight_of(style) - weight_of(body),
        "other font": style.font != body.font,
        "other family": family_of(style.font) != family_of(body.font),
        "contrast": contrast(style.color, body.color),
        "hue": contrast(style.color, (style.color & 255) * 0x10101),
    }


def _wording_features(own: _Profile) -> dict[str, float]:
    text, number = own.block.text[:LONGEST_TITLE], own.number
    title = text[number.end :].lstrip() if number else text
    words = [word for word in title.split() if len(word) > 3]
    label = CAPTION.match(text)
    after_label = text[label.end() :].lstrip()[:1] if label else ""
    end = own.block.text[-1]
    return {
        "words": title.count(" ") + 1 if title else 0,
        "capitalised words": sum([word[0].isupper() for word in words]) / len(words) if words else -1,
        "share of letters": len("".join(_LETTERS.findall(title))) / (len(title) or 1),
        "starts small": title[:1].islower(),
        "starts with a quote or bracket": text[0] in '“"‘«„([',
        "ends in a colon": end in ":：",
        "ends in a digit": end.isdigit(),
        "question": end in "?？",
        "digits": own.is_number,
        "inner stop": _INNER_STOP.search(title) is not None,
        "superscripts": sum([len(line.notes) for line in own.block.lines]),
        "number depth": len(number.parts) if number else 0,
        "worded number": number is not None and number.is_worded,
        "lettered": number is not None and number.scheme[0] == "A",
        "blocks to sibling": own.to_sibling,
        "has a parent": own.has_parent,
        "named section": NAMED_SECTION.match(text) is not None,
        "usual section": MAIN_SECTION.match(title) is not None,
        "label in a sentence": after_label.islower() or after_label in (",", ")"),
        "label set off": after_label in (":", ".", "-", "–", "—", "|"),
    }


def _place_features(block: Block) -> dict[str, float]:
    size, frame = block.style.size or 1, block.frame
    return {
        "indent": (block.x0 - block.left) / size,
        "share of the column": (block.x1 - block.x0) / max(block.right - block.left, 1),
        "column width": (block.right - block.left) / (frame.width or 1),
        "centred": is_centred(block),
        "off the page's centre": abs(block.x0 + block.x1 - frame.width) / (frame.width or 1),
        "hangs": (block.lines[-1].x0 - block.lines[0].x0) / size,
    }


def _gap(high: Block, low: Block, body: Style) -> float:
    is_under = high.page == low.page and low.y0 > max(high.y0, high.y1 - body.size)
    return min(max(low.y0 - high.y1, 0) / body.size, _FAR) if is_under else _FAR


def _alike_in_a_row(own: _Profile, neighbours: list[_Profile]) -> int:
    count = 0
    while count < len(neighbours) and neighbours[count].series == own.series:
        count += 1
    return count


def _features_of_previous(own: _Profile, before: list[_Profile], body: Style) -> dict[str, float]:
    """`before` has the nearest block first. Where there is none, the block stands in for it."""
    block, other = own.block, before[0] if before else own
    size = block.style.size or 1
    return {
        "gap above": _gap(other.block, block, body),
        "first on the page": other is own or other.block.page != block.page,
        "previous: size": other.look.size / size,
        "previous: length": other.length,
        "previous: table": other.block.type == "table",
        "previous: figure": other.block.type == "image",
        "previous: same look": _alike_in_a_row(own, before),
        "previous: sentence": other.is_sentence,
        "previous: colon": other.block.text[-1:] == ":",
        "previous: marker": other.has_marker,
        "previous: shift": (other.block.x0 - block.x0) / size,
    }


def _features_of_next(own: _Profile, after: list[_Profile], body: Style) -> dict[str, float]:
    block, other = own.block, after[0] if after else own
    size, second = block.style.size or 1, after[-1] if after else own
    return {
        "gap below": _gap(block, other.block, body),
        "next: size": other.look.size / size,
        "next: size over the body's": other.look.size / body.size,
        "next: length": other.length,
        "next: table": other.block.type == "table",
        "next: figure": other.block.type == "image",
        "next: same look": _alike_in_a_row(own, after),
        "next: sentence": other.is_sentence,
        "next: marker": other.has_marker,
        "next: shift": (other.block.x0 - block.x0) / size,
        "next: centred": is_centred(other.block),
        "second next: size": second.look.size / size,
        "second next: table": second.block.type == "table",
    }

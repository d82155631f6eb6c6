"""What the role models know of a block: its look, wording and place, and the rest of the document."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, takewhile

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import Numbering, numbering_of
from pincite.loader.layout.document.styles import (
    TITLE_PAGES,
    Look,
    family_of,
    is_centred,
    is_prose,
    look_of,
    weight_of,
)
from pincite.loader.layout.patterns import CAPTION, LIST_MARKER, MAIN_SECTION, NAMED_SECTION, SOURCE_NOTE
from pincite.loader.model.frames import width_of
from pincite.loader.model.page_content import Style, contrast
from pincite.loader.text.sentences import SENTENCE_END

LONGEST_TITLE = 400  # characters
_SHORT, _LONG = 200, 300  # characters
_PARAGRAPH = 100  # characters
_KEY_FIGURE = 16  # characters
_DETOUR = 12  # blocks
_FAR = 9.0  # font sizes; stands for the gap to a block in another column or page
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_KEY_NUMBER = re.compile(r"[^\w]*(?:[A-Z]{1,3}\W{0,2})?\d[\W\d]*(?:[a-z]{1,8}|[A-Z]{1,2}[a-z]?)?\W*")
_RELATION = re.compile(r"[=≤≥≈<>{}]")


@dataclass(slots=True)
class _Profile:
    """What other blocks are compared by."""

    block: Block
    look: Look
    length: int
    number: Numbering | None
    has_marker: bool
    is_sentence: bool
    is_number: bool  # a number with little else, such as "51.6 bn"
    series: Hashable  # the same for all blocks in one look and font
    to_sibling: float = -1  # how many blocks away the nearest neighbour in its count is, if there is one
    has_parent: bool = False
    led: int = 0  # the length of the text after it, if that has another look
    is_under_title: bool = False  # a larger line is directly before it
    is_in_front: bool = False  # it is between a title on one of the first pages and that page's running text

    @property
    def is_counted(self) -> bool:
        """Whether its number is in a count of sections. The items of a list follow each other directly."""
        return self.has_parent or self.to_sibling > 1


def _profile(block: Block) -> _Profile:
    text, look = "" if block.type in ("table", "image") else block.text, look_of(block)
    is_number = len(text) < _KEY_FIGURE and _KEY_NUMBER.fullmatch(text) is not None
    number = None if is_number and not text.isdecimal() else numbering_of(text)
    has_marker = LIST_MARKER.match(text) is not None
    return _Profile(
        block, look, len(text), number, has_marker, is_sentence(text), is_number, (look, block.style.font)
    )


class Survey:
    """The document's styles and numbering."""

    def __init__(self, pages: list[list[Block]], body: Style) -> None:
        self.body = body
        self._flow = list(map(_profile, chain(*pages)))
        self._places = {own.block: index for index, own in enumerate(self._flow)}
        self._link_numbers()
        for page in takewhile(lambda page: page[0].page <= TITLE_PAGES, pages):
            front = list(takewhile(lambda block: not (is_prose(block) or block.table), page))
            sizes = [block.style.size for block in front]
            for block in front[sizes.index(max(sizes)) + 1 :] if front else ():
                self._flow[self._places[block]].is_in_front = block.style.size < max(sizes)
        self._sizes = {page[0].page: _sizes_on(page) for page in pages}
        members: defaultdict[Hashable, list[_Profile]] = defaultdict(list)
        for index, own in enumerate(self._flow):
            if 0 < own.length < _SHORT and (after := self._neighbour(index, 1)).series != own.series:
                own.led = min(after.length, _LONG)
                before = self._neighbour(index, -1)
                own.is_under_title = before.look.size > own.look.size and before.length < _SHORT
            if own.length:
                members[own.series].append(own)
        self._series = {name: _series_features(group) for name, group in members.items()}

    def features(self, block: Block, within: Block | None = None) -> dict[str, float]:
        """`within` is the figure or table that it would be taken from."""
        index = self._places[within or block]
        own = _profile(block) if within else self._flow[index]
        after = self._flow[index] if within else self._neighbour(index, 1)
        text_size, largest = self._sizes[block.page]
        return {
            **basic_features(block, self.body),
            **_style_features(block.style, self.body),
            **_wording_features(own),
            **_place_features(own, self._neighbour(index, -1), after, self.body),
            **(self._series.get(own.series) or _series_features([own])),
            "size over the page's largest": own.look.size / largest,
            "size over the page's text": own.look.size / text_size,
            "in front": own.is_in_front,
        }

    def is_subsection(self, block: Block) -> bool:
        """Whether it starts with a number such as "2.1" or "Chapter 2"."""
        number = self._flow[self._places[block]].number
        return number is not None and (len(number.parts) > 1 or number.is_worded)

    def _neighbour(self, index: int, step: int) -> _Profile:
        """The next in reading order, unless the one directly over or under it comes later; or else itself."""
        own = self._flow[index]
        others = (
            self._flow[index + 1 : index + _DETOUR]
            if step > 0
            else self._flow[max(index - _DETOUR, 0) : index][::-1]
        )
        block = own.block
        for near in others:
            other = near.block
            if other.frame.page != block.frame.page:
                break
            gap = other.y0 - block.y1 if step > 0 else block.y0 - other.y1
            if other.x0 < block.x1 and block.x0 < other.x1 and gap > -own.look.size:
                return near if gap < 3 * own.look.size else others[0]
        return others[0] if others else own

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
    count = len(group)
    return {
        "series: blocks": min(count, 12),
        "series: length": sum([own.length for own in group]) / count,
        "series: length led": sum([own.led for own in group]) / count,
        "series: under titles": sum([own.is_under_title for own in group]) / count,
        "series: in front": sum([own.is_in_front for own in group]) / count,
        "series: sentences": sum([own.is_sentence for own in group]) / count,
        "series: with digits": sum([own.is_number for own in group]) / count,
    }


def _sizes_on(page: list[Block]) -> tuple[float, float]:
    """That of the page's longest text, and the largest."""
    longest = max(page, key=lambda block: len(block.text) if block.style.size else 0)
    return longest.style.size or 1, max([block.style.size for block in page]) or 1


def basic_features(block: Block, body: Style) -> dict[str, float]:
    """Those that every role's model has. They are quick, and need nothing of the rest of the document."""
    text, style = block.text[:LONGEST_TITLE], block.style
    return {
        "size": style.size / body.size,
        "bold": style.bold > body.bold,
        "italic": style.italic > body.italic,
        "monospace": style.mono > body.mono,
        "length": len(block.text),
        "lines": len(block.lines),
        "sentence": is_sentence(block.text),
        "commas": text.count(","),
        "share of digits": len("".join(_DIGITS.findall(text))) / len(text),
        "relation": _RELATION.search(text) is not None,
        "source note": SOURCE_NOTE.match(text) is not None,
        "height on the page": block.y0 / (block.frame.height or 1),
    }


def is_sentence(text: str) -> bool:
    return SENTENCE_END.search(text[-12:]) is not None and text[-1] not in ":?"


@lru_cache(maxsize=1024)
def _style_features(style: Style, body: Style) -> dict[str, float]:
    return {
        "weight": weight_of(style) - weight_of(body),
        "other family": family_of(style.font) != family_of(body.font),
        "contrast": contrast(style.color, body.color),
    }


def _wording_features(own: _Profile) -> dict[str, float]:
    block, number = own.block, own.number
    text, end = block.text[:LONGEST_TITLE], block.text[-1]
    title = text[number.end :].lstrip() if number else text
    capitalised = [word[0].isupper() for word in title.split() if len(word) > 3]
    label = CAPTION.match(text)
    after_label = text[label.end() :].lstrip()[:1] if label else ""
    return {
        "plain share": sum([line.plain for line in block.lines]) / len(block.text),
        "superscripts": sum([len(line.notes) for line in block.lines]),
        "lead": block.lines[0].lead,
        "capitals": own.look.capitals,
        "underlined": block.underlined,
        "words": title.count(" "),
        "capitalised words": sum(capitalised) / len(capitalised) if capitalised else -1,
        "share of letters": len("".join(_LETTERS.findall(title))) / (len(title) or 1),
        "starts small": title[:1].islower(),
        "starts with a quote or bracket": text[0] in '“"‘«„([',
        "ends in a colon": end in ":：",
        "ends in a digit": end.isdigit(),
        "digits": own.is_number,
        "number depth": len(number.parts) if number else 0,
        "worded number": number is not None and number.is_worded,
        "blocks to sibling": own.to_sibling,
        "counted": own.is_counted,
        "named section": NAMED_SECTION.match(text) is not None,
        "usual section": MAIN_SECTION.match(title) is not None,
        "caption label": label is not None,
        "label in a sentence": after_label.islower() or after_label in (",", ")"),
        "label set off": after_label in (":", ".", "-", "–", "—", "|"),
    }


def _place_features(own: _Profile, before: _Profile, after: _Profile, body: Style) -> dict[str, float]:
    """Where there is no block before or after it, it stands in for that itself."""
    block, above, below = own.block, before.block, after.block
    size, column = block.style.size or 1, max(block.right - block.left, 1)
    gap_above, gap_below = _gap(above, block, body), _gap(block, below, body)
    is_level = below.page == block.page and abs(below.y0 - block.y0) < size
    is_over_text = after.length > _PARAGRAPH and not after.has_marker
    return {
        "indent": (block.x0 - block.left) / size,
        "hangs": (block.lines[-1].x0 - block.lines[0].x0) / size,
        "centred": is_centred(block),
        "share of the column": width_of(block) / column,
        "column width": column / (block.frame.width or 1),
        "counted line over text": own.is_counted
        and is_over_text
        and len(block.lines) == 1
        and not own.is_sentence,
        "gap above": gap_above,
        "gap above less that below": gap_above - gap_below,
        "previous: size": before.look.size / size,
        "previous: length": before.length,
        "previous: figure": above.type == "image",
        "previous: alike": before.series == own.series,
        "previous: sentence": before.is_sentence,
        "previous: marker": before.has_marker,
        "previous: shift": (above.x0 - block.x0) / size,
        "gap below": gap_below,
        "next: beside": is_level and after.length > max(own.length, _PARAGRAPH),
        "next: weight": weight_of(below.style) - weight_of(block.style),
        "next: sentence": after.is_sentence,
        "next: size": after.look.size / size,
        "next: size over the body's": after.look.size / body.size,
        "next: length": after.length,
        "next: table": below.type == "table",
        "next: alike": after.series == own.series,
        "next: marker": after.has_marker,
        "next: shift": (below.x0 - block.x0) / size,
    }


def _gap(high: Block, low: Block, body: Style) -> float:
    is_under = high.frame.page == low.frame.page and low.y0 > high.y0 and low.y0 > high.y1 - body.size
    return min(max(low.y0 - high.y1, 0) / body.size, _FAR) if is_under else _FAR

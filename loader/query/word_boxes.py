"""Turns ranges of text into boxes around just their words."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter

from more_itertools import flatten, map_reduce, split_when

from pincite.loader.model.elements import LineBox
from pincite.loader.model.geometry import Box, Location, rounded_box, union
from pincite.loader.pdf.characters import Character
from pincite.loader.query.passages import Excerpt, Passage
from pincite.loader.query.quotes.spelling import BLANK, SAME_SIGNS, plain
from pincite.loader.text.bidi import reads_leftward
from pincite.loader.text.folding import fold
from pincite.loader.text.widths import advances

_WIDEST_GAP = 1.5  # line heights; a wider gap starts another box
_SHORTEST_RUN = 4  # characters that prove a place, unless they lie right beside the last run
_LEAST_FOUND = 0.6  # of the characters; with fewer, the glyphs are not this text, as on a scan
_CONTEXT = 20  # characters before a phrase, which tell it from its repetitions
_UNPRINTED = re.compile(rf"[\s{{}}^_{BLANK}]")


def areas_to_read(excerpts: Iterable[Excerpt]) -> list[Location]:
    """The boxes whose glyphs `word_boxes` can use."""
    return [Location(line.page, line.bbox) for line in flatten(map(_touched, excerpts))]


def _touched(excerpt: Excerpt) -> list[LineBox]:
    passage, start, end = excerpt
    return [
        line for line in passage.lines if passage.text[max(line.start, start) : min(line.end, end)].strip()
    ]


def word_boxes(excerpts: Iterable[Excerpt], glyphs: Mapping[int, Sequence[Character]]) -> list[Location]:
    """A box for each printed line of the excerpts. Without glyphs, places within lines are estimated."""
    locations: list[Location] = []
    whole_chunks: list[Location] = []
    for excerpt in excerpts:
        # The boxes of a chunk all have the same range of its text, and are read together.
        for lines in map_reduce(_touched(excerpt), attrgetter("start", "end")).values():
            if not _is_whole_line(excerpt, lines) and (measured := _measured(excerpt, lines, glyphs)):
                locations += measured
            elif excerpt.passage.is_loose and glyphs.get(lines[0].page):
                # Such as a repeated header, which is printed elsewhere: it must not drown what was found.
                whole_chunks += _estimated(excerpt, lines)
            else:
                locations += _estimated(excerpt, lines)
    return [Location(at.page, rounded_box(at.bbox)) for at in dict.fromkeys(locations or whole_chunks)]


def _is_printed_line(passage: Passage, lines: list[LineBox]) -> bool:
    """Whether the box fits one line of text, as that of a cell or a chunk does not."""
    return len(lines) == 1 and not passage.columns and not passage.is_loose


def _is_whole_line(excerpt: Excerpt, lines: list[LineBox]) -> bool:
    passage, start, end = excerpt
    return _is_printed_line(passage, lines) and start <= lines[0].start and lines[0].end <= end


def _estimated(excerpt: Excerpt, lines: list[LineBox]) -> list[Location]:
    """The share of a level line that the words would take in a like font. Any other box stays whole."""
    page, (left, bottom, right, top), start, end = lines[0]
    if not _is_printed_line(excerpt.passage, lines) or top - bottom > right - left:
        return [Location(line.page, line.bbox) for line in lines]
    text = plain(excerpt.passage.text)[start:end]
    text = text.lstrip().rjust(len(text), BLANK)  # an indent is outside the box
    widths = zip(text, advances(text, excerpt.passage.font), strict=True)
    offsets = [0.0, *accumulate(width if character.isprintable() else 0 for character, width in widths)]
    scale = (right - left) / (offsets[-1] or 1)
    near, far = (scale * offsets[n - start] for n in (max(excerpt.start, start), min(excerpt.end, end)))
    left = right - far if reads_leftward(text) else left + near
    return [Location(page, Box((left, bottom, left + far - near, top)))]


def _measured(
    excerpt: Excerpt, lines: list[LineBox], glyphs: Mapping[int, Sequence[Character]]
) -> list[Location]:
    """Boxes around the glyphs that spell the excerpt's part of these lines, if there are such glyphs."""
    text = plain(excerpt.passage.text)
    start, end = max(excerpt.start, lines[0].start), min(excerpt.end, lines[0].end)
    wanted = _spelling(text[start:end])
    before = _spelling(excerpt.passage.before + text[lines[0].start : start])
    spelled = [
        (character, Location(line.page, glyph.bbox))
        for line in lines
        for glyph in _in_reading_order(line.bbox, glyphs.get(line.page, ()), reads_leftward(wanted))
        for character in _spelling(glyph.text)
    ]
    printed = "".join(character for character, _ in spelled)
    found = [spelled[place][1] for place in _places(wanted, before, printed)]
    if len(found) < _LEAST_FOUND * len(wanted):
        return []
    return [Location(run[0].page, union(at.bbox for at in run)) for run in split_when(found, _are_apart)]


def _spelling(text: str) -> str:
    return _UNPRINTED.sub("", fold(text).translate(SAME_SIGNS))


def holds(area: Box, box: Box) -> bool:
    """Whether the centre of the box lies in the area."""
    return area[0] <= (box[0] + box[2]) / 2 <= area[2] and area[1] <= (box[1] + box[3]) / 2 <= area[3]


def _in_reading_order(area: Box, on_page: Sequence[Character], is_leftward: bool) -> list[Character]:
    """The area's glyphs. Files store right-to-left text in either order, so there only positions count."""
    glyphs = [glyph for glyph in on_page if holds(area, glyph.bbox)]
    if not is_leftward:
        return glyphs
    from_top = sorted(glyphs, key=lambda glyph: -glyph.bbox[3])
    rows = split_when(from_top, lambda above, glyph: not _share_a_line(above.bbox, glyph.bbox))
    return [glyph for row in rows for glyph in sorted(row, key=lambda glyph: -glyph.bbox[0] - glyph.bbox[2])]


def _places(wanted: str, before: str, printed: str) -> Iterator[int]:
    """Where the characters of `wanted` are printed: in the longest runs, each nearest to the run before it.

    Formulas, footnote marks and the cells of a table are not painted in the order of the text.
    """
    context = before[-_CONTEXT:]
    expected = _nearest(context, printed, len(before) - len(context)) + len(context)
    while wanted:
        length = bisect_left(range(len(wanted)), True, key=lambda last: wanted[: last + 1] not in printed)
        place = _nearest(wanted[:length], printed, expected)
        if length >= _SHORTEST_RUN or abs(place - expected) < _SHORTEST_RUN or length == len(wanted) > 1:
            expected = place + length
            yield from range(place, expected)
        wanted = wanted[length or 1 :]


def _nearest(part: str, text: str, expected: int) -> int:
    places = {text.rfind(part, 0, expected + len(part)), text.find(part, expected)} - {-1}
    return min(places, key=lambda place: abs(place - expected), default=expected)


def _are_apart(one: Location, other: Location) -> bool:
    """Whether the second glyph starts another box, in a line that is level or upright."""
    last, box = one.bbox, other.bbox
    gap = max(last[0] - box[2], box[0] - last[2], last[1] - box[3], box[1] - last[3])
    is_near = gap <= _WIDEST_GAP * max(_height(last), _height(box), last[2] - last[0])
    is_upright = abs(last[0] - box[0]) < 0.5 and abs(last[2] - box[2]) < 0.5
    return not (one.page == other.page and is_near and (is_upright or _share_a_line(last, box)))


def _share_a_line(one: Box, other: Box) -> bool:
    return min(one[3], other[3]) - max(one[1], other[1]) > 0.4 * min(_height(one), _height(other))


def _height(box: Box) -> float:
    return box[3] - box[1]

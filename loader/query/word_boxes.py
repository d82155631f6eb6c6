"""Turns ranges of text into boxes around just their words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from rapidfuzz.distance import Prefix

from pincite.loader.model.elements import LineBox
from pincite.loader.model.geometry import Box, Location, rounded_box, union
from pincite.loader.pdf.characters import Character
from pincite.loader.query.passages import Excerpt, Passage
from pincite.loader.query.quotes.spelling import letter_offsets, plain
from pincite.loader.text.bidi import reads_leftward
from pincite.loader.text.folding import letters_of
from pincite.loader.text.widths import advances

_WIDEST_GAP = 1.5  # line heights; a wider gap starts another box
_SHORTEST_RUN = 3  # letters that prove a place, unless they lie right beside the last run
_LEAST_FOUND = 0.6  # of the letters; with fewer, the glyphs are not this text, as on a scan
_LONGEST_CONTEXT = 40  # letters


def areas_to_read(excerpts: Iterable[Excerpt]) -> list[Location]:
    """The boxes whose glyphs `word_boxes` can use."""
    return [
        Location(line.page, line.bbox)
        for excerpt in excerpts
        for lines in _line_groups(excerpt)
        if not _is_whole_line(excerpt, lines)
        for line in lines
    ]


def word_boxes(excerpts: Iterable[Excerpt], glyphs: Mapping[int, Sequence[Character]]) -> list[Location]:
    """A box for each printed line of the excerpts. Without glyphs, places within lines are estimated."""
    locations: list[Location] = []
    whole_chunks: list[Location] = []
    for excerpt in excerpts:
        for lines in _line_groups(excerpt):
            if _is_whole_line(excerpt, lines):
                locations.append(Location(lines[0].page, lines[0].bbox))
            elif measured := _measured(excerpt, lines, glyphs):
                locations += measured
            elif excerpt.passage.is_loose and glyphs.get(lines[0].page):
                # Such as a repeated header, which is printed elsewhere: it must not drown what was found.
                whole_chunks += _estimated(excerpt, lines)
            else:
                locations += _estimated(excerpt, lines)
    return [Location(at.page, rounded_box(at.bbox)) for at in dict.fromkeys(locations or whole_chunks)]


def _line_groups(excerpt: Excerpt) -> Iterable[list[LineBox]]:
    """The lines that the excerpt touches, with those that share one range of the text together."""
    groups: dict[tuple[int, int], list[LineBox]] = {}
    for line in excerpt.passage.lines:
        if excerpt.passage.text[max(line.start, excerpt.start) : min(line.end, excerpt.end)].strip():
            groups.setdefault((line.start, line.end), []).append(line)
    return groups.values()


def _is_printed_line(passage: Passage, lines: list[LineBox]) -> bool:
    """Whether the box fits one line of text, as that of a cell or a chunk does not."""
    return len(lines) == 1 and not passage.columns and not passage.is_loose


def _is_whole_line(excerpt: Excerpt, lines: list[LineBox]) -> bool:
    is_covered = excerpt.start <= lines[0].start and lines[0].end <= excerpt.end
    return is_covered and _is_printed_line(excerpt.passage, lines)


def _estimated(excerpt: Excerpt, lines: list[LineBox]) -> list[Location]:
    """The share of a level line that the words would take in a like font. Any other box stays whole."""
    page, (left, bottom, right, top), start, end = lines[0]
    if not _is_printed_line(excerpt.passage, lines) or top - bottom > right - left:
        return [Location(line.page, line.bbox) for line in lines]
    text = plain(excerpt.passage.text)[start:end]
    indent = len(text) - len(text.lstrip())
    widths = advances(text, excerpt.passage.font)
    printed = [w if n >= indent and text[n].isprintable() else 0.0 for n, w in enumerate(widths)]
    offsets = [0.0, *accumulate(printed)]
    scale = (right - left) / (offsets[-1] or 1)
    near, far = (scale * offsets[n - start] for n in (max(excerpt.start, start), min(excerpt.end, end)))
    if reads_leftward(text):
        return [Location(page, Box((right - far, bottom, right - near, top)))]
    return [Location(page, Box((left + near, bottom, left + far, top)))]


def _measured(
    excerpt: Excerpt, lines: list[LineBox], glyphs: Mapping[int, Sequence[Character]]
) -> list[Location]:
    """Boxes around the glyphs that spell the excerpt's part of these lines, if there are such glyphs."""
    text = plain(excerpt.passage.text)
    start, end = max(excerpt.start, lines[0].start), min(excerpt.end, lines[0].end)
    wanted, before = (
        letters_of(text[start:end]),
        letters_of(excerpt.passage.before + text[lines[0].start : start]),
    )
    after = letters_of(text[end : lines[0].end])
    is_leftward = reads_leftward(text[start:end])
    placed = [
        (line.page, glyph)
        for line in lines
        for glyph in _in_reading_order(_inside(line.bbox, glyphs.get(line.page, ())), is_leftward)
    ]
    spelled = [glyph.text for _, glyph in placed]
    printed, offsets = letters_of("".join(spelled)), letter_offsets(spelled)
    runs = _find_once(wanted, before, after, printed) or _find_in_parts(wanted, before, printed)
    if not wanted or sum(map(len, runs)) < _LEAST_FOUND * len(wanted):
        return []
    marks = {letter for letter in excerpt.passage.text[start:end] if not letters_of(letter)}
    chosen = []
    for run in runs:
        first, last = offsets[run[0]], offsets[run[-1]]
        while first > 0 and _is_attached_mark(placed[first - 1][1], placed[first][1], marks):
            first -= 1
        while last + 1 < len(placed) and _is_attached_mark(placed[last + 1][1], placed[last][1], marks):
            last += 1
        chosen += placed[first : last + 1]
    return list(_merged(chosen))


def _inside(box: Box, glyphs: Sequence[Character]) -> list[Character]:
    left, bottom, right, top = box
    return [
        glyph
        for glyph in glyphs
        if bottom <= (glyph.bbox[1] + glyph.bbox[3]) / 2 <= top
        and left - 0.5 <= (glyph.bbox[0] + glyph.bbox[2]) / 2 <= right + 0.5
    ]


def _in_reading_order(glyphs: list[Character], is_leftward: bool) -> list[Character]:
    """Files store right-to-left text in either order, so there only positions are trusted."""
    if not is_leftward:
        return glyphs
    rows: list[list[Character]] = []
    for glyph in sorted(glyphs, key=lambda glyph: -glyph.bbox[3]):
        if rows and _share_a_line(rows[-1][0].bbox, glyph.bbox):
            rows[-1].append(glyph)
        else:
            rows.append([glyph])
    return [glyph for row in rows for glyph in sorted(row, key=lambda glyph: -glyph.bbox[0] - glyph.bbox[2])]


def _find_once(wanted: str, before: str, after: str, printed: str) -> list[range]:
    """The place of the whole of `wanted`: of several, the one with most of its neighbours around it."""

    def agreement(place: int) -> int:
        behind = printed[max(place - _LONGEST_CONTEXT, 0) : place][::-1]
        ahead = printed[place + len(wanted) : place + len(wanted) + _LONGEST_CONTEXT]
        return Prefix.similarity(behind, before[::-1]) + Prefix.similarity(ahead, after)

    places = list(_occurrences(wanted, printed))
    if not places:
        return []
    best = max(places, key=lambda place: (agreement(place), -abs(place - len(before))))
    return [range(best, best + len(wanted))]


def _find_in_parts(wanted: str, before: str, printed: str) -> list[range]:
    """The longest runs of `wanted` that are printed, each at the place nearest to the run before it.

    Formulas, footnote marks and the cells of a table are not painted in the order of the text.
    """
    runs: list[range] = []
    start, expected = 0, len(before)
    while start < len(wanted):
        end = start
        while end < len(wanted) and wanted[start : end + 1] in printed:
            end += 1
        if end > start:
            place = min(_occurrences(wanted[start:end], printed), key=lambda n: abs(n - expected))
            if end - start >= _SHORTEST_RUN or abs(place - expected) <= _SHORTEST_RUN:
                expected = place + end - start
                runs.append(range(place, expected))
        start = max(end, start + 1)
    return runs


def _occurrences(part: str, text: str) -> Iterator[int]:
    place = text.find(part) if part else -1
    while place >= 0:
        yield place
        place = text.find(part, place + 1)


def _is_attached_mark(glyph: Character, neighbour: Character, marks: set[str]) -> bool:
    """Whether it is punctuation of the excerpt that touches its neighbour."""
    return glyph.text in marks and _gap(glyph.bbox, neighbour.bbox) < 0.1 * _height(glyph.bbox)


def _merged(placed: list[tuple[int, Character]]) -> Iterator[Location]:
    """One box for each run of glyphs along a line, be it level or upright."""
    run: list[Box] = []
    run_page = 0
    for page, (_, box) in placed:
        if run and not (page == run_page and _continues(run, box)):
            yield Location(run_page, union(run))
            run = []
        run_page = page
        run.append(box)
    if run:
        yield Location(run_page, union(run))


def _continues(run: list[Box], box: Box) -> bool:
    last = run[-1]
    if _gap(last, box) > _WIDEST_GAP * max(_height(last), _height(box), last[2] - last[0]):
        return False
    is_upright = abs(run[0][0] - box[0]) < 0.5 and abs(run[0][2] - box[2]) < 0.5
    return is_upright or _share_a_line(last, box)


def _share_a_line(one: Box, other: Box) -> bool:
    return min(one[3], other[3]) - max(one[1], other[1]) > 0.4 * min(_height(one), _height(other))


def _gap(one: Box, other: Box) -> float:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3])


def _height(box: Box) -> float:
    return box[3] - box[1]

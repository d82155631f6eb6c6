"""Spans to lines. A line here ends at any wide gap, so it never crosses a gutter or a table's columns."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_high

from pincite.loader.layout.patterns import NUMBER
from pincite.loader.model.formulas import Formula, InlineCode
from pincite.loader.model.frames import BY_X, middle_x, runs_of, width_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import ASCENT, DESCENT, Span, Style, Tag
from pincite.loader.model.thresholds import (
    CODE_WORD_GAP,
    OVERPRINT,
    SCRIPT_DROP,
    SCRIPT_RISE,
    SCRIPT_SIZE,
    WORD_GAP,
)
from pincite.loader.text.bidi import RIGHT_TO_LEFT, in_logical_order
from pincite.loader.text.cleaning import ACCENTS, COMBINING, as_script, compose_accents
from pincite.loader.text.cutting import cut_with_spaces, without_padding
from pincite.loader.text.marks import worded
from pincite.loader.text.phrases import phrases_of
from pincite.loader.text.scripts import CJK, beyond_ascii
from pincite.loader.text.widths import offsets_in

_LIGATURES = "ff", "fi", "fl", "ffi", "ffl", "Th"
_FEWEST_SPACED = 4  # letters
_NARROWEST_SPACE = 0.21  # font sizes
_WORD = re.compile(r"\[ \]|[^ ]+")  # an empty check box is one
_CLOSING_MARK = re.compile(r"[,)]|\.(?: [^.]|$)")
_ACCENTS = frozenset(ACCENTS)
_AFTER_CJK_NUMBER = f"(?<=[{CJK}])([0-9]+) (?=[{CJK}])"  # the gap is kerning, not a space
_NUMBER_AND_MORE = re.compile("[0-9] [^\0-\xff]")  # quicker to rule out


@dataclass(slots=True, eq=False)
class Line:
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    style: Style  # of most of its text
    size: float
    spans: list[Span]  # words and phrases, with " " spans where a space was printed
    order: int  # its place in the page's content
    mirrored: bool
    tag: Tag | None = None
    lead: int = 0  # how many characters at its start are emphasised, if the rest is not
    plain: int = 0  # how many characters are neither bold nor italic
    notes: tuple[str, ...] = ()  # its superscripts, which may be footnote markers
    is_led: bool = False  # dots lead on from it, along a table's row
    verbatim: str = ""  # its text with every space, if it is in a typewriter font
    marks: Sequence[Formula | InlineCode] = ()  # ranges of `text`, once its page is analysed

    @property
    def baseline(self) -> float:
        return self.y1 - DESCENT * self.size

    @property
    def first_word_width(self) -> float:
        """With its space: the room that the line before it would have needed. A script may have no spaces."""
        return width_of(self) * (len(self.text.partition(" ")[0][:20]) + 1) / len(self.text)


def build_lines(spans: list[Span], mirrored: bool) -> list[Line]:
    """One line for each phrase, in the order of the page's content."""
    parts = without_padding(spans)
    if accents := [part for part in parts if part.text in _ACCENTS]:
        parts = _with_accents_on_letters(parts, accents)
    if RIGHT_TO_LEFT.search(beyond_ascii([part.text for part in parts])):
        # A line of mixed directions is painted piece by piece, in any order.
        rows = runs_of(parts, lambda before, after: before.y1 == after.y1)
        parts = [part for row in rows for part in sorted(row, key=BY_X)]
    return [compose(chain, order, mirrored) for order, chain in enumerate(phrases_of(parts))]


def _with_accents_on_letters(spans: list[Span], accents: list[Span]) -> list[Span]:
    """The spans, with each accent that was printed as a glyph of its own added to the letter under it."""
    letters = Nearby([span for span in spans if span.text != " " and span.text not in _ACCENTS])
    changed: dict[int, Span | None] = {}  # by the id of the span
    for accent in accents:
        x, y = middle_x(accent), accent.y1 - 0.3 * accent.style.size
        for span in letters.touching(x, y, x, y + 0.3 * accent.style.size)[:1]:
            changed[id(span)] = _accented(changed.get(id(span)) or span, COMBINING[accent.text], x)
            changed[id(accent)] = None
    return [kept for span in spans if (kept := changed.get(id(span), span))]


def _accented(span: Span, mark: str, x: float) -> Span:
    """The span with the mark after the letter at `x`, or after a neighbour that alone can take it."""
    text = span.text
    end = min(max(bisect_left(offsets_in(span), x - span.x0), 1), len(text))
    near = (n for n in (end, end - 1, end + 1) if 0 < n <= len(text))
    end = next((n for n in near if len(compose_accents(text[n - 1] + mark)) == 1), end)
    return replace(span, text=text[:end] + mark + text[end:])


def compose(spans: list[Span], order: int, mirrored: bool) -> Line:
    """The line that the spans make: its text, with spaces and scripts, and its main style."""
    while spans[-1].text == " ":
        spans.pop()
    first = spans[0]
    if len(spans) == 1:
        style = first.style
        text = _finished(worded(first) if first.opens_strike or first.closes_strike else first.text)
        plain = 0 if style.bold or style.italic else len(text)
        x0, y0, x1, y1 = first.x0, first.y0, first.x1, first.y1
        return Line(text, x0, y0, x1, y1, style, style.size, spans, order, mirrored, first.tag, 0, plain)

    if _goes_back(spans):
        spans = sorted(spans, key=middle_x)
    inked = [span for span in spans if span.text != " "]
    main = main_span(inked)
    style = main.style
    size = style.size
    baseline = main.y1 - DESCENT * size

    pieces: list[str] = []
    notes: tuple[str, ...] = ()
    lead = plain = 0
    left = right = inked[0].x0
    is_after_word = is_after_code = False
    for span in spans:
        text = worded(span) if span.opens_strike or span.closes_strike else span.text
        _, own_size, _, is_bold, is_italic, is_mono = span.style
        word_gap = CODE_WORD_GAP if is_mono and is_after_code else WORD_GAP
        if is_after_word and (text == " " or not -OVERPRINT * size < span.x0 - right <= word_gap * size):
            pieces.append(" ")
        is_after_word = text != " "
        if not is_after_word:
            continue
        if is_mono != is_after_code:
            is_after_code = is_mono
            if len(pieces) > 1 and pieces[-1] == " " and _is_padding(pieces[-2], text, opens_code=is_mono):
                pieces.pop()
        if span.x1 > right:
            right = span.x1
        if own_size < SCRIPT_SIZE * size:
            rise = (baseline - span.y1 + DESCENT * own_size) / size
            if rise > SCRIPT_RISE:
                notes += (text,)
            if rise > SCRIPT_RISE or rise < -SCRIPT_DROP:
                pieces.append(as_script(text, raised=rise > 0, after=pieces[-1] if pieces else ""))
                continue
        if not (is_bold or is_italic) and (text[0].isalpha() or any(map(str.isalpha, text))):
            if not plain and (first.style.bold or first.style.italic):
                lead = len(_finished("".join(pieces)))
            plain += len(text)
        pieces.append(text)
    text = "".join(pieces)
    if mirrored or (not text.isascii() and RIGHT_TO_LEFT.search(text)):
        text, lead = "".join(in_logical_order(pieces, from_right=mirrored)), 0
    elif 3 * text.count(" ") > len(text):  # it may be letter-spaced
        text = _spelled_out(inked) or text
    text, top, bottom = _finished(text), baseline - ASCENT * size, baseline + DESCENT * size
    return Line(
        text, left, top, right, bottom, style, size, spans, order, mirrored, main.tag, lead, plain, notes
    )


def _is_padding(before: str, after: str, *, opens_code: bool) -> bool:
    """Whether a gap at one end of inline code is that of its shaded box, as punctuation shows."""
    return before.endswith("(") if opens_code else _CLOSING_MARK.match(after) is not None


def _goes_back(spans: list[Span]) -> bool:
    """Whether a span lies left of the one before it."""
    for before, after in pairwise(spans):
        if after.x1 <= before.x0 or after.x0 < before.x0 - 0.5 * before.style.size:
            return True
    return False


def main_span(spans: list[Span]) -> Span:
    """The first one in the style of most of the text, unless that is the script of a larger style."""
    styles = [span.style for span in spans]
    if styles.count(styles[0]) == len(styles):
        return spans[0]
    weights: dict[Style, int] = {}
    for span in spans:
        weights[span.style] = weights.get(span.style, 0) + len(span.text)
    style = max(weights, key=weights.__getitem__)
    larger = [other for other in weights if other.size * SCRIPT_SIZE > style.size]
    if larger and any(span.text != span.text.upper() for span in spans):  # else they are small capitals
        larger = [other for other in larger if 3 * weights[other] >= weights[style]]
    return spans[styles.index(max(larger, key=weights.__getitem__, default=style))]


def _spelled_out(letters: list[Span]) -> str:
    """The words of a letter-spaced line, parted at its wider gaps; nothing if it is not one."""
    if len(letters) < _FEWEST_SPACED or 2 * sum(letter.text.isalpha() for letter in letters) < len(letters):
        return ""
    gaps = [after.x0 - before.x1 for before, after in pairwise(letters)]
    spacing, size = median_high(gaps), letters[0].style.size
    # Where the spacing is slight, kerning closes some gaps.
    are_single = all(len(letter.text) == 1 or letter.text in _LIGATURES for letter in letters)
    if not (are_single or spacing < _NARROWEST_SPACE * size):
        return ""
    words = runs_of(letters, lambda before, after: after.x0 - before.x1 <= spacing + WORD_GAP * size)
    return " ".join("".join(map(worded, word)) for word in words)


def _finished(text: str) -> str:
    text = text.strip()
    is_ascii = text.isascii()
    if not is_ascii and _NUMBER_AND_MORE.search(text):
        text = re.sub(_AFTER_CJK_NUMBER, "\\1", text)
    if "  " in text:
        text = " ".join(text.split())
    return text if is_ascii and "`" not in text else compose_accents(text)


def merge(lines: list[Line]) -> Line:
    """One line from several that lie side by side, given left to right."""
    if len(lines) == 1:
        return lines[0]
    spans = [span for line in lines for span in line.spans]
    return compose(spans, min([line.order for line in lines]), lines[0].mirrored)


def words(line: Line, word: re.Pattern[str] = _WORD) -> list[Line]:
    """The line cut at its spaces."""
    runs: list[list[Span]] = [[]]
    for span in line.spans:
        for piece in [span] if span.text == " " else cut_with_spaces(span, word):
            if piece.text == " " or (runs[-1] and piece.x0 - runs[-1][-1].x1 > WORD_GAP * line.size):
                runs.append([])
            if piece.text != " ":
                runs[-1].append(piece)
    return sorted((compose(run, line.order, line.mirrored) for run in runs if run), key=BY_X)


def length_of(lines: Iterable[Line]) -> int:
    return sum([len(line.text) for line in lines])


def count_numbers(lines: Iterable[Line]) -> int:
    return sum(NUMBER.fullmatch(line.text) is not None for line in lines)


def body_size(texts: Iterable[Line | Span]) -> float:
    """The font size of most of the text."""
    sizes: dict[float, int] = {}
    for text in texts:
        size = text.style.size
        sizes[size] = sizes.get(size, 0) + len(text.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)

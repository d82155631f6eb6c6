"""Spans to lines. A line here ends at any wide gap, so it never crosses a gutter or a table's columns."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from pincite.loader.layout.patterns import NUMBER
from pincite.loader.model.frames import BY_X
from pincite.loader.model.page_content import ASCENT, DESCENT, Span, Style, Tag
from pincite.loader.text.bidi import RIGHT_TO_LEFT, in_logical_order
from pincite.loader.text.cleaning import ACCENTS, COMBINING, as_script, clean, compose_accents
from pincite.loader.text.scripts import CJK
from pincite.loader.text.widths import offsets_in

# All in font sizes.
WIDE_GAP = 0.8
_WORD_GAP = 0.15
_OVERPRINT = 1.5
_SCRIPT_SIZE = 0.87
_RAISED = 0.18
_LOWERED = 0.09

_PHRASE = re.compile(r"[^ ]+(?: {1,2}[^ ]+)*")
_WORD = re.compile(r"\[ \]|[^ ]+")  # an empty check box is one
_ACCENTS = frozenset(ACCENTS)
_AFTER_CJK_NUMBER = re.compile(f"(?<=[{CJK}])([0-9]+) (?=[{CJK}])")  # the gap is kerning, not a space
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

    @property
    def baseline(self) -> float:
        return self.y1 - DESCENT * self.size

    @property
    def first_word_width(self) -> float:
        """With its space: the room that the line before it would have needed. A script may have no spaces."""
        return (self.x1 - self.x0) * (len(self.text.partition(" ")[0][:20]) + 1) / len(self.text)


def build_lines(spans: list[Span], mirrored: bool) -> list[Line]:
    """Chains spans that follow each other both in the content and on the page."""
    chain: list[Span] = []
    accents: list[Span] = []
    chains: list[list[Span]] = []
    left = right = top = bottom = 0.0
    for whole in spans:
        for span in _trimmed(whole):
            if span.text == " ":
                if chain:
                    chain.append(span)
                continue
            if span.text in _ACCENTS:
                accents.append(span)
                continue
            size, height = span.style.size, bottom - top
            reach = (size if size > height else height) * (1.3 if span.style.mono else WIDE_GAP)
            if (
                (-0.7 * size < span.x0 - right < reach or -0.2 * size < left - span.x1 < reach)
                and chain
                and min(bottom, span.y1) - max(top, span.y0) > 0.35 * min(size, height)
                and 0.4 < size / height < 2.2
                and span.tag is chain[0].tag
            ):
                chain.append(span)
                left, right = min(left, span.x0), max(right, span.x1)
                if size > height:
                    top, bottom = span.y0, span.y1
                continue
            chain = [span]
            chains.append(chain)
            left, top, right, bottom = span.x0, span.y0, span.x1, max(span.y1, span.y0 + 0.1)
    if accents:
        by_top = sorted(chains, key=_top)
        chains += [[accent] for accent in accents if not _put_on_letter(accent, by_top)]
    return [compose(chain, order, mirrored) for order, chain in enumerate(chains)]


def _top(chain: list[Span]) -> float:
    return chain[0].y0


def _put_on_letter(accent: Span, by_top: list[list[Span]]) -> bool:
    """Adds an accent that was printed as a glyph of its own to the letter under it, or else to its line."""
    x, y = (accent.x0 + accent.x1) / 2, accent.y1 - 0.3 * accent.style.size
    first, stop = (bisect_left(by_top, y + n * accent.style.size, key=_top) for n in (-4, 0.3))
    level = [chain for chain in by_top[first:stop] if y < chain[0].y1]
    for span in (span for chain in level for span in chain if span.x0 <= x <= span.x1 and span.text != " "):
        ends = offsets_in(span)
        index = min(bisect_left(ends, x - span.x0), len(span.text))
        near = sorted(
            range(max(index - 1, 1), min(index + 1, len(span.text)) + 1), key=lambda n: abs(n - index)
        )
        mark = COMBINING[accent.text]
        index = next((n for n in near if len(compose_accents(span.text[n - 1] + mark)) == 1), max(index, 1))
        span.text = span.text[:index] + mark + span.text[index:]
        return True
    for chain in level:
        if any(abs(span.x1 - accent.x0) < accent.style.size for span in chain):
            chain.append(accent)
            return True
    return False


def _trimmed(span: Span) -> list[Span]:
    """The span's phrases and the spaces around them, so that padding hides no gap."""
    text = span.text = clean(span.text)
    if not text or text.isspace():
        span.text = " "
        return [span] if text else []
    if text[0] != " " and text[-1] != " " and "   " not in text:
        return [span]
    return _cut(span, _PHRASE)


def _cut(span: Span, pattern: re.Pattern[str]) -> list[Span]:
    """The parts of a span that match, with " " spans between."""
    text, style = span.text, span.style
    parts = [match.span() for match in pattern.finditer(text)]
    start, end = parts[0]
    offsets: list[float] | dict[int, float]
    if len(parts) == 1 and len(text) - end + start < 4 and not style.mono:
        width = span.x1 - span.x0
        space = min(0.26 * style.size, width / len(text))
        offsets = {start: start * space, end: width - (len(text) - end) * space}
    else:
        offsets = offsets_in(span)
    pieces = []
    for start, end in parts:
        x0, x1 = span.x0 + offsets[start], span.x0 + offsets[end]
        if start:
            pieces.append(Span(" ", x0 - 0.1, span.y0, x0, span.y1, style))
        pieces.append(Span(text[start:end], x0, span.y0, x1, span.y1, style, span.turn, span.tag))
    if end < len(text):
        pieces.append(Span(" ", x1 - 0.1, span.y0, x1, span.y1, style))
    return pieces


def compose(spans: list[Span], order: int, mirrored: bool) -> Line:
    """The line that the spans make: its text, with spaces and scripts, and its main style."""
    while spans[-1].text == " ":
        spans.pop()
    first = spans[0]
    if len(spans) == 1:
        style, text = first.style, _finished(first.text)
        plain = 0 if style.bold or style.italic else len(text)
        return Line(text, *first.rect, style, style.size, spans, order, mirrored, first.tag, 0, plain)

    inked = [span for span in spans if span.text != " "]
    if any(
        after.x0 < before.x0 - 0.5 * before.style.size or after.x1 <= before.x0
        for before, after in pairwise(inked)
    ):
        spans = sorted(spans, key=lambda span: span.x0 + span.x1)
        inked = [span for span in spans if span.text != " "]
    style = _main_style(inked)
    main = next(span for span in inked if span.style == style)
    size, baseline = style.size, main.y1 - DESCENT * style.size

    pieces: list[str] = []
    notes: list[str] = []
    lead = plain = 0
    right = inked[0].x0
    for span in spans:
        text, own = span.text, span.style
        if (
            pieces
            and pieces[-1] != " "
            and (text == " " or not -_OVERPRINT * size < span.x0 - right <= _WORD_GAP * size)
        ):
            pieces.append(" ")
        if text == " ":
            continue
        right = max(right, span.x1)
        if own.size < _SCRIPT_SIZE * size:
            rise = (baseline - span.y1 + DESCENT * own.size) / size
            if rise > _RAISED:
                notes.append(text)
            if rise > _RAISED or rise < -_LOWERED:
                pieces.append(as_script(text, raised=rise > 0, after=pieces[-1] if pieces else ""))
                continue
        if not (own.bold or own.italic) and any(map(str.isalpha, text)):
            if not plain and (first.style.bold or first.style.italic):
                lead = len(_finished("".join(pieces)))
            plain += len(text)
        pieces.append(text)
    text = "".join(pieces)
    if mirrored or (not text.isascii() and RIGHT_TO_LEFT.search(text)):
        text, lead = "".join(in_logical_order(pieces, from_right=mirrored)), 0
    elif text[1:2] == " " == text[3:4]:
        text = _spelled_out(spans) or text
    rect = inked[0].x0, baseline - ASCENT * size, right, baseline + DESCENT * size
    return Line(_finished(text), *rect, style, size, spans, order, mirrored, main.tag, lead, plain, (*notes,))


def _main_style(spans: list[Span]) -> Style:
    weights: dict[Style, int] = {}
    for span in spans:
        weights[span.style] = weights.get(span.style, 0) + len(span.text)
    style = max(weights, key=weights.__getitem__)
    larger = [other for other in weights if other.size * _SCRIPT_SIZE > style.size]
    if larger and not all(span.text == span.text.upper() for span in spans):  # else they are small capitals
        # The larger style counts only where the rest is its script.
        larger = [other for other in larger if 3 * weights[other] >= weights[style]]
    return max(larger, key=weights.__getitem__, default=style)


def _spelled_out(spans: list[Span]) -> str:
    """The words of a letter-spaced line, parted by real spaces or wider gaps; nothing if it is not one."""
    letters = [span for span in spans if span.text != " "]
    if len(letters) < 4 or any(len(letter.text) > 2 for letter in letters):
        return ""
    if sum(letter.text.isalpha() for letter in letters) < 0.7 * len(letters):
        return ""
    gaps = [after.x0 - before.x1 for before, after in pairwise(letters)]
    word_gap = median_high(gaps) + _WORD_GAP * letters[0].style.size
    return letters[0].text + "".join(
        " " * (gap > word_gap) + s.text for gap, s in zip(gaps, letters[1:], strict=True)
    )


def _finished(text: str) -> str:
    text = text.strip()
    if not text.isascii() and _NUMBER_AND_MORE.search(text):
        text = _AFTER_CJK_NUMBER.sub("\\1", text)
    return compose_accents(" ".join(text.split()) if "  " in text else text)


def merge(lines: list[Line]) -> Line:
    """One line from several that lie side by side, given left to right."""
    if len(lines) == 1:
        return lines[0]
    return compose(
        [span for line in lines for span in line.spans], min(line.order for line in lines), lines[0].mirrored
    )


def words(line: Line, word: re.Pattern[str] = _WORD) -> list[Line]:
    """The line cut at its spaces."""
    runs: list[list[Span]] = [[]]
    for span in line.spans:
        for piece in [span] if span.text == " " else _cut(span, word):
            if piece.text == " " or (runs[-1] and piece.x0 - runs[-1][-1].x1 > _WORD_GAP * line.size):
                runs.append([])
            if piece.text != " ":
                runs[-1].append(piece)
    return sorted((compose(run, line.order, line.mirrored) for run in runs if run), key=BY_X)


def length_of(lines: Iterable[Line]) -> int:
    return sum([len(line.text) for line in lines])


def count_figures(lines: Iterable[Line]) -> int:
    return sum(NUMBER.fullmatch(line.text) is not None for line in lines)


def body_size(texts: Iterable[Line | Span]) -> float:
    """The font size of most of the text."""
    sizes: Counter[float] = Counter()
    for text in texts:
        sizes[text.style.size] += len(text.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)

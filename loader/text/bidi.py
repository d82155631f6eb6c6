"""Right-to-left text: from the order on the page to the order in which it is read."""

import math
import re
import unicodedata
from functools import partial
from itertools import groupby

from pincite.loader.model.frames import middle_x, width_of
from pincite.loader.model.page_content import Word
from pincite.loader.text.cleaning import ACCENTS
from pincite.loader.text.scripts import beyond_ascii

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_TATWEEL = "\u0640"  # the stroke that stretches Arabic words to fill a line
_APART = ACCENTS + "ﬀﬁﬂﬃﬄ"  # no part of a run; MuPDF never guesses a space after a ligature
_MIRROR = dict(zip("()[]{}«»", ")(][}{»«", strict=True))
# What keeps its order from left to right, or else any one piece. Spaces belong to such a stretch after a
# letter but part two numbers, and so do dashes in Arabic. A number keeps its currency and its unit's sign.
_STRETCH = re.compile(r"[#$€£₪]?(?:N[^RL ]*|A[^RL –-]*)?(?:L[^R]*)?[LNA][%‰°+#$€£₪]?|.", re.DOTALL)
_BETWEEN_LEFTWARD = re.compile("[^LR]*R.*R[^LR]*")  # a line that reads leftward, whatever is between
_OPENS_BEFORE = re.compile(r"(?<![^ :])[(\[{«]|[)\]}»](?![^ .،,:])")
_CLOSES_BEFORE = re.compile(r"(?<![^ :])[)\]}»]|[(\[{«](?![^ .،,:])")


def reads_leftward(*texts: str) -> bool:
    """Whether most of their letters are of a right-to-left script."""
    leftward = len(RIGHT_TO_LEFT.findall(beyond_ascii(texts)))
    return leftward > 0 and 2 * leftward > sum(map(str.isalpha, "".join(texts)))


def _kind(text: str) -> str:
    """R for right-to-left letters, L for other letters, N for a number and A for one in Arabic's digits.

    Nothing for the rest.
    """
    if RIGHT_TO_LEFT.search(text):
        return "R"
    if any(map(str.isalpha, text)) and text not in _APART:
        return "L"
    return ("N" if text.isascii() else "A") if any(map(str.isdigit, text)) else ""


def words_of(glyphs: list[Word]) -> list[Word]:
    """Runs of one direction, each with its letters in logical order, and each other glyph on its own.

    In right-to-left text only positions are trusted, as files store it in either order.
    """
    kinds = {glyph.text: _kind(glyph.text) for glyph in glyphs}
    is_rightward = "L" in kinds.values() and "R" not in kinds.values()
    placed = glyphs if is_rightward else sorted(_clusters(glyphs), key=middle_x)
    words = []
    for kind, group in groupby(placed, key=lambda g: bool(kinds[g.text]) if is_rightward else _kind(g.text)):
        run = list(group)
        letters = [glyph.text for glyph in (reversed(run) if kind == "R" else run)]
        words += [run[0]._replace(text="".join(letters), x1=run[-1].x1)] if kind else run
    return words


def _clusters(glyphs: list[Word]) -> list[Word]:
    """Joins what has no width, vowel marks and the later letters of a ligature, to the letter it is on."""
    bases = [g for g in glyphs if width_of(g) > 0.01 and not unicodedata.combining(g.text[0])]
    if not bases:
        return glyphs
    texts = {base: base.text for base in bases}
    for index, glyph in enumerate(glyphs):
        if glyph not in texts:
            near = [other for other in glyphs[max(0, index - 3) : index + 4] if other in texts]
            texts[min(near or bases, key=partial(_distance, glyph))] += glyph.text
    return [base._replace(text=text) for base, text in texts.items()]


def _distance(mark: Word, base: Word) -> float:
    """A vowel mark is over the middle of its letter, and the rest of a ligature at its end."""
    if not unicodedata.combining(mark.text[0]):
        return abs(base.x1 - mark.x0)
    return math.inf if base.text.isspace() else abs(base.x0 + base.x1 - mark.x0 - mark.x1)


def in_logical_order(pieces: list[str], *, from_right: bool) -> list[str]:
    """Reorders the words, marks and spaces of a line, which are given as they lie, from its left or right."""
    pieces = pieces[::-1] if from_right else pieces
    # One character for each piece, so that a pattern can find the stretches.
    kinds = "".join([_kind(piece) or piece[:1] or "?" for piece in pieces])
    if "R" not in kinds:
        return pieces
    first, stop = 0, len(pieces)
    if not (from_right or reads_leftward(*pieces) or _BETWEEN_LEFTWARD.fullmatch(kinds)):
        first, stop = kinds.index("R"), kinds.rindex("R") + 1
    units = []
    for stretch in _STRETCH.finditer(kinds, first, stop):
        start, end = stretch.span()
        # Prefixes attach to a foreign word, but the word after it is another, even if its space got lost.
        lacks_space = kinds.endswith("RL", 0, start + 1)
        units.append("".join(pieces[start:end]).replace(_TATWEEL, "") + (" " if lacks_space else ""))
    units.reverse()
    if _has_reversed_brackets("".join(units)):
        units = [_MIRROR.get(unit, unit) for unit in units]
    return pieces[:first] + units + pieces[stop:]


def _has_reversed_brackets(text: str) -> bool:
    """Some files name a bracket by its meaning and some by its shape. One that opens comes before a word."""
    return len(_CLOSES_BEFORE.findall(text)) > len(_OPENS_BEFORE.findall(text))

"""Right-to-left text: from the order on the page to the order in which it is read."""

import re
import unicodedata
from itertools import groupby

from pincite.loader.model.page_content import Word
from pincite.loader.text.cleaning import ACCENTS
from pincite.loader.text.scripts import beyond_ascii

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_TATWEEL = "\u0640"  # the stroke that stretches Arabic words to fill a line
_BRACKETS = {"(": ")", "[": "]", "{": "}", "«": "»"}
_MIRROR = _BRACKETS | {close: opening for opening, close in _BRACKETS.items()}
_OPENS_BEFORE = re.compile(r"(?<![^ :])[(\[{«]|[)\]}»](?![^ .،,:])")
_CLOSES_BEFORE = re.compile(r"(?<![^ :])[)\]}»]|[(\[{«](?![^ .،,:])")


def reads_leftward(*texts: str) -> bool:
    """Whether most of their letters are of a right-to-left script."""
    leftward = len(RIGHT_TO_LEFT.findall(beyond_ascii(texts)))
    return leftward > 0 and 2 * leftward > sum(map(str.isalpha, "".join(texts)))


def _direction(text: str) -> str:
    """R for right-to-left letters, L for other letters, N for numbers; nothing for the rest."""
    if RIGHT_TO_LEFT.search(text):
        return "R"
    return "L" if any(map(str.isalpha, text)) else "N" if any(map(str.isdigit, text)) else ""


def words_of(glyphs: list[Word]) -> list[Word]:
    """Runs of one direction, left to right on the page, each with its letters in logical order.

    Only positions are trusted, as files store right-to-left text in either order.
    """
    has_letters = any(glyph.text.isalpha() for glyph in glyphs)
    if has_letters and not any(RIGHT_TO_LEFT.match(glyph.text) for glyph in glyphs):
        return _left_to_right_words(glyphs)
    words = []
    placed = sorted(_clusters(glyphs), key=lambda glyph: glyph.x0 + glyph.x1)
    for direction, group in groupby(placed, key=lambda glyph: _direction(glyph.text)):
        run = list(group)
        if direction:
            letters = reversed(run) if direction == "R" else run
            words.append(run[0]._replace(text="".join(glyph.text for glyph in letters), x1=run[-1].x1))
        else:
            words += run
    return words


def _left_to_right_words(glyphs: list[Word]) -> list[Word]:
    """Words as they were written, with each other glyph, such as a loose accent, on its own."""
    words = []
    for is_word, group in groupby(
        glyphs, key=lambda glyph: glyph.text.isalnum() and glyph.text not in ACCENTS
    ):
        run = list(group)
        words += (
            [run[0]._replace(text="".join(glyph.text for glyph in run), x1=run[-1].x1)] if is_word else run
        )
    return words


def _clusters(glyphs: list[Word]) -> list[Word]:
    """Joins what has no width, vowel marks and the later letters of a ligature, to the letter it is on."""
    bases = [g for g in glyphs if g.x1 - g.x0 > 0.01 and not unicodedata.combining(g.text[0])]
    if len(bases) == len(glyphs) or not bases:
        return glyphs
    texts = {id(base): base.text for base in bases}
    for index, glyph in enumerate(glyphs):
        if id(glyph) in texts:
            continue
        near = [other for other in glyphs[max(0, index - 3) : index + 4] if id(other) in texts] or bases
        if unicodedata.combining(glyph.text[0]):
            middle = (glyph.x0 + glyph.x1) / 2
            host = min(near, key=lambda base: (base.text.isspace(), abs((base.x0 + base.x1) / 2 - middle)))
        else:
            host = min(near, key=lambda base: abs(base.x1 - glyph.x0))
        texts[id(host)] += glyph.text
    return [base._replace(text=texts[id(base)]) for base in bases]


def in_logical_order(pieces: list[str], *, from_right: bool) -> list[str]:
    """Reorders the words, marks and spaces of a line, which are given as they lie, from its left or right."""
    if from_right:
        pieces = pieces[::-1]
    directions = [_direction(piece) for piece in pieces]
    letters = {d: sum(len(p) for p, own in zip(pieces, directions, strict=True) if own == d) for d in "LR"}
    if not letters["R"]:
        return pieces
    if from_right or letters["R"] >= letters["L"]:
        return _read_from_right(pieces, directions)
    first, last = directions.index("R"), len(directions) - directions[::-1].index("R")
    return pieces[:first] + _read_from_right(pieces[first:last], directions[first:last]) + pieces[last:]


def _read_from_right(pieces: list[str], directions: list[str]) -> list[str]:
    units: list[str] = []
    index = 0
    while index < len(pieces):
        end = index + 1
        if directions[index] in ("L", "N"):
            # A left-to-right stretch: spaces belong to it after a letter, but part two numbers.
            has_letters = directions[index] == "L"
            parts_numbers = " " if pieces[index].isascii() else " -–"
            for ahead in range(index + 1, len(pieces)):
                if directions[ahead] == "R" or (pieces[ahead] in parts_numbers and not has_letters):
                    break
                if directions[ahead]:
                    end, has_letters = ahead + 1, has_letters or directions[ahead] == "L"
        # Prefixes attach to a foreign word, but the word after it is another, even if its space got lost.
        lacks_space = directions[index] == "L" and index and directions[index - 1] == "R"
        units.append("".join(pieces[index:end]) + (" " if lacks_space else ""))
        index = end
    units = [unit.replace(_TATWEEL, "") for unit in reversed(units)]
    return [_MIRROR.get(unit, unit) for unit in units] if _has_reversed_brackets("".join(units)) else units


def _has_reversed_brackets(text: str) -> bool:
    """Some files name a bracket by its meaning and some by its shape. One that opens comes before a word."""
    return len(_CLOSES_BEFORE.findall(text)) > len(_OPENS_BEFORE.findall(text))

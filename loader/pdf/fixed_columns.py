"""Reads code that is set in the text's font but in fixed columns, as LaTeX's `listings` does by default.

Each word is spread over as many cells as it has letters, so that there seem to be spaces everywhere. Such
lines get new spans, as if they were typed.
"""

from dataclasses import replace

from more_itertools import split_when

from pincite.loader.model.frames import BY_X, around, height_of, is_inside, joined_text, width_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import PageContent, Span, Word
from pincite.loader.pdf.glyphs import Glyph
from pincite.loader.pdf.lazy_page import LazyPage

Row = list[Word]

_AS_TYPED = str.maketrans("∗−”’‘", "*-\"'`")
_FEWEST_LETTERS = 10  # small ones, in one row of a listing; capitals are as wide as a cell anyway
_THICKEST_UNDERSCORE, _WIDEST_UNDERSCORE = 1.5, 6.0  # points
# In font sizes.
_NARROWEST_CELL = 0.58  # the letters of ordinary text are narrower
_SPACE = 0.45
_AFTER_NUMBER = 0.9
_WIDEST_DROP = 4.0  # two blank lines


def with_fixed_columns(page: LazyPage, content: PageContent) -> PageContent:
    """The page with a span in a typewriter's style for each word of such listings."""
    rules = [
        s for s in content.shapes if height_of(s) < _THICKEST_UNDERSCORE < width_of(s) < _WIDEST_UNDERSCORE
    ]
    underscores = Nearby([Word("_", *rule.rect) for rule in rules])  # as TeX draws them
    glyphs = sorted((glyph for glyph in page.glyphs if glyph.is_level), key=lambda glyph: round(glyph.size))
    rows = [_row(own, underscores) for own in split_when(glyphs, lambda a, b: abs(a.y1 - b.y1) > a.size / 2)]
    for listing in split_when(filter(None, rows), _are_apart):
        if len(listing) > 1 and max(map(_small_letters, listing)) >= _FEWEST_LETTERS:
            for row in listing:
                content = _retyped(content, row)
    return content


def _row(glyphs: list[Glyph], underscores: Nearby[Word]) -> Row:
    """The words of one line, without its number."""
    _, left, top, _, bottom, baseline, size, _ = glyphs[0]
    drawn = underscores.touching(left - 2 * size, baseline - 1, glyphs[-1].x1 + 2 * size, baseline + 1)
    letters = sorted([Word(*glyph[:5]) for glyph in glyphs] + drawn, key=BY_X)
    words = [
        Word(joined_text(part, ""), part[0].x0, top, part[-1].x1, bottom)
        for part in split_when(letters, lambda one, other: other.x0 - one.x1 > _SPACE * size)
    ]
    is_set_off = len(words) == 1 or words[1].x0 - words[0].x1 > _AFTER_NUMBER * size
    return words[1:] if is_set_off and words[0].text.isdecimal() else words


def _are_apart(above: Row, below: Row) -> bool:
    """Whether they are no two lines of a listing, where a word's ink fills all but one of its cells."""
    size = height_of(above[0])
    are_spread = all(width_of(w) > (len(w.text) - 1) * _NARROWEST_CELL * size for w in above + below)
    return not (are_spread and 0 < below[0].y1 - above[0].y1 < _WIDEST_DROP * size)


def _small_letters(row: Row) -> int:
    return sum(letter.islower() for word in row for letter in word.text)


def _retyped(content: PageContent, row: Row) -> PageContent:
    """The page with the row's spans replaced, unless they have other letters, as where some are hidden."""
    area = around(row)
    old = [span for span in content.spans if is_inside(span, area)]
    printed = "".join(span.formula.printed if span.formula else span.text for span in old)
    is_same = _letters(printed) == _letters(joined_text(row, ""))
    if not (old and is_same) or any(span.style.mono for span in old):
        return content
    style, place = old[0].style._replace(bold=False, italic=False, mono=True), content.spans.index(old[0])
    kept = [span for span in content.spans if span not in old]
    kept[place:place] = [
        Span(word.text.translate(_AS_TYPED), *word[1:], style, 0, old[0].tag) for word in row
    ]
    return replace(content, spans=kept)


def _letters(text: str) -> list[str]:
    return sorted(filter(str.isalnum, text))

"""Turns what was drawn into what a reader reads, where the two differ."""

import re
from collections import Counter
from dataclasses import replace
from itertools import accumulate, pairwise

from pincite.loader.layout.page.drawn_rules import read_rules
from pincite.loader.layout.page.drawn_signs import read_signs
from pincite.loader.layout.page.marking import Marking
from pincite.loader.layout.page.redaction_bars import read_redaction_bars
from pincite.loader.layout.page.ruby import READING, without_ruby
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.ocr.scans import Scan
from pincite.loader.pdf.drawn_marks import read_drawn_signs
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.math_fonts import has_maths
from pincite.loader.pdf.raised_digits import with_raised_digits
from pincite.loader.text.indic import LEFT_VOWEL_SIGN, in_spoken_order
from pincite.loader.text.scripts import beyond_ascii
from pincite.loader.text.symbol_fonts import signs_of
from pincite.loader.text.words import same_row

# Not 0 or 1, which may fill a table's column, nor the x of a form or the Q of a transcript.
_LONE_SIGN = re.compile(r"[2-9a-wyz]\s*").fullmatch
_FEWEST_BULLETS = 3
_BULLET_REACH = 3  # font sizes, to the start of its text
_SPACED_BRACKET = re.compile(r"[a-z] ?[(\[] [A-Za-z\"”)\]]")


def mended(content: PageContent, page: LazyPage, scan: Scan) -> tuple[PageContent, list[Rect]]:
    """The content with its formulas, symbols and drawn marks as text; and the areas that lines strike out."""
    if not scan.slant and has_maths(content.spans):
        from pincite.loader.layout.formulas.page import read_formulas
        from pincite.loader.pdf.math_glyphs import read_inked_glyphs

        content = read_formulas(content, *read_inked_glyphs(page))
    if not scan.is_used:
        content = with_raised_digits(page, content)
    if not scan.is_used and _has_spread_code(content.spans):
        from pincite.loader.pdf.fixed_columns import with_fixed_columns

        content = with_fixed_columns(page, content)
    marking = Marking(_decoded(content), lambda: page.glyphs)
    read_rules(marking)
    read_redaction_bars(marking)
    if scan.is_used:  # its shapes may be the outlines of the words that were read
        return marking.marked(), []
    read_signs(marking, read_drawn_signs(page, content))
    return marking.marked(), marking.struck


def _has_spread_code(spans: list[Span]) -> bool:
    """Code in fixed columns seems to have spaces inside its brackets."""
    text = "".join([span.text for span in spans if not span.style.mono])
    return ("( " in text or "[ " in text) and len(_SPACED_BRACKET.findall(text)) > 1


def _decoded(content: PageContent) -> PageContent:
    """Symbols decoded, vowel signs in order and ruby set aside."""
    spans = content.spans
    if fonts := set(filter(signs_of, {span.style.font for span in spans})):
        spans = [_with_signs(spans, n) if span.style.font in fonts else span for n, span in enumerate(spans)]
    spans = _with_bullets(spans)
    text = beyond_ascii([span.text for span in spans])
    content = replace(content, spans=_in_spoken_order(spans) if LEFT_VOWEL_SIGN.search(text) else spans)
    return without_ruby(content) if READING.search(text) else content


def _with_bullets(spans: list[Span]) -> list[Span]:
    """A font that prints nothing but one sign, at the start of several lines, is a font of pictures."""
    lone = Counter((span.style.font, span.text.strip()) for span in spans if _LONE_SIGN(span.text))
    for (font, sign), count in lone.items():
        if count >= _FEWEST_BULLETS and _prints_only_bullets(font, sign, spans):
            spans = [replace(s, text=s.text.replace(sign, "•")) if s.style.font == font else s for s in spans]
    return spans


def _prints_only_bullets(font: str, sign: str, spans: list[Span]) -> bool:
    """Whether it has no other sign, and that always just before other text, in a column or a few."""
    own = [pair for pair in pairwise([*spans, spans[0]]) if pair[0].style.font == font]
    is_aligned = 2 * len({round(span.x0) for span, _ in own}) <= len(own)
    return is_aligned and all(span.text.strip() == sign and _leads(span, after) for span, after in own)


def _leads(span: Span, after: Span) -> bool:
    return same_row(span, after) and 0 < after.x0 - span.x0 < _BULLET_REACH * span.style.size


def _with_signs(spans: list[Span], index: int) -> Span:
    span = spans[index]
    text = span.text.translate(signs_of(span.style.font, is_in_line=_follows(spans[index - 1], span)))
    return span if text == span.text or span.formula else replace(span, text=text)


def _in_spoken_order(spans: list[Span]) -> list[Span]:
    """A word may lie in several spans, so all are reordered as one text."""
    parts = [span.text if _follows(spans[n - 1], span) else "\n" + span.text for n, span in enumerate(spans)]
    text, ends = in_spoken_order("".join(parts)), accumulate(map(len, parts))
    return [
        replace(span, text=text[end - len(span.text) : end]) for span, end in zip(spans, ends, strict=True)
    ]


def _follows(before: Span, span: Span) -> bool:
    return max(abs(before.y1 - span.y1), abs(span.x0 - before.x1)) < span.style.size / 2

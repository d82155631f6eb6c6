"""Turns what was drawn into what a reader reads, where the two differ."""

import re
from dataclasses import replace
from itertools import accumulate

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

_SPACED_BRACKET = re.compile(r"[a-z] ?[(\[] [A-Za-z\"”)\]]")


def mended(content: PageContent, page: LazyPage, scan: Scan) -> tuple[PageContent, list[Rect]]:
    """The content with its formulas, symbols and drawn marks as text; and the areas that lines strike out."""
    if not scan.slant and has_maths(content.spans):
        from pincite.loader.layout.formulas.page import read_formulas
        from pincite.loader.pdf.math_glyphs import read_inked_glyphs

        content = read_formulas(content, *read_inked_glyphs(page, content))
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
    text = beyond_ascii([span.text for span in spans])
    content = replace(content, spans=_in_spoken_order(spans) if LEFT_VOWEL_SIGN.search(text) else spans)
    return without_ruby(content) if READING.search(text) else content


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

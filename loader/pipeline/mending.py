"""Turns what was drawn into what a reader reads, where the two differ."""

import re
from dataclasses import replace
from itertools import accumulate

from pincite.loader.layout.page.fractions import with_flat_fractions
from pincite.loader.layout.page.redaction_bars import with_redaction_marks
from pincite.loader.layout.page.ruby import READING, without_ruby
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.text.indic import LEFT_VOWEL_SIGN, in_spoken_order
from pincite.loader.text.scripts import beyond_ascii
from pincite.loader.text.symbol_fonts import PRIVATE_CODE, with_symbols

_UNUSUAL = re.compile("[\u0900-\u0d7f\u3041-\u312f\uf020-\uf0ff]")  # one search rules out most pages


def mended(content: PageContent) -> PageContent:
    """Symbols decoded, vowel signs in order, fractions flat, ruby set aside and bars marked."""
    text = beyond_ascii([span.text for span in content.spans])
    if _UNUSUAL.search(text):
        if PRIVATE_CODE.search(text):
            content = replace(content, spans=_with_symbols(content.spans))
        if LEFT_VOWEL_SIGN.search(text):
            content = replace(content, spans=_in_spoken_order(content.spans))
        if READING.search(text):
            content = without_ruby(content)
    return with_redaction_marks(with_flat_fractions(content))


def _with_symbols(spans: list[Span]) -> list[Span]:
    return [
        replace(span, text=with_symbols(span.text, span.style.font, is_in_line=_follows(before, span)))
        for before, span in zip([None, *spans], spans, strict=False)
    ]


def _in_spoken_order(spans: list[Span]) -> list[Span]:
    """A word may lie in several spans, so all are reordered as one text."""
    joints = [
        "" if _follows(before, span) else "\n" for before, span in zip([None, *spans], spans, strict=False)
    ]
    parts = [joint + span.text for joint, span in zip(joints, spans, strict=True)]
    text = in_spoken_order("".join(parts))
    ends = accumulate(map(len, parts))
    return [
        replace(span, text=text[end - len(span.text) : end]) for span, end in zip(spans, ends, strict=True)
    ]


def _follows(before: Span | None, span: Span) -> bool:
    size = span.style.size
    return (
        before is not None and abs(before.y1 - span.y1) < 0.5 * size and abs(span.x0 - before.x1) < 0.5 * size
    )

"""Matches glyphs with the page's spans, and puts formulas in the place of theirs."""

from more_itertools import map_reduce

from pincite.loader.layout.lines import main_span
from pincite.loader.model.formulas import UNBREAKABLE_SPACE, FormulaLine, InkedGlyph
from pincite.loader.model.frames import around, middle_x, middle_y
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import ASCENT, DESCENT, REDACTED, PageContent, Span, Style, glyph_span


def spans_by_glyph(content: PageContent, glyphs: list[InkedGlyph]) -> dict[InkedGlyph, int]:
    """The index of each glyph's span. The spans are the visible text, so a hidden glyph is left out."""
    spans = {n: span for n, span in enumerate(content.spans) if not span.rotation and span.text != REDACTED}
    nearby = Nearby(list(spans.values()))
    indexes = {id(span): index for index, span in spans.items()}
    is_strict = any(part.reason != "duplicate" for part in content.set_aside)
    owners: dict[InkedGlyph, int] = {}
    last, owner = None, 0
    for glyph in glyphs:
        if last and _is_reprint(glyph, last):
            continue
        span = _next_span(glyph, spans, owner) or _nearest_span(glyph, nearby, is_strict=is_strict)
        if span:
            owner, last = indexes[id(span)], glyph
        # A piece of a tall sign, or an accent, that the text layer has elsewhere goes with the glyph before.
        if span or (last and not is_strict and abs(glyph.x0 - last.x0) < glyph.size):
            owners[glyph] = owner
    return owners


def _next_span(glyph: InkedGlyph, spans: dict[int, Span], last: int) -> Span | None:
    """Nearly every glyph is in the span of the one before, or in one of the next."""
    middle, bottom = middle_x(glyph), glyph.baseline + DESCENT * glyph.size
    for span in filter(None, map(spans.get, range(last, last + 3))):
        if span.x0 <= middle <= span.x1 and abs(span.y1 - bottom) < 0.5 and glyph.extracted in span.text:
            return span
    return None


def _nearest_span(glyph: InkedGlyph, spans: Nearby[Span], *, is_strict: bool) -> Span | None:
    """Where some text is hidden, a letter must be right in a span that has it."""
    x, y, size = middle_x(glyph), glyph.baseline, glyph.size
    best, least = None, (0.5 if is_strict else 0.9) * size
    for span in spans.touching(x - size, y - 2 * size, x + size, y + size):
        across = max(span.x0 - x, x - span.x1, 0)
        is_same = abs(span.style.size - size) < 0.3 * size and glyph.extracted[0] in span.text
        distance = 2 * across + abs(span.y1 - DESCENT * size - y) / 4 + (0 if is_same else 0.5 * size)
        is_doubtful = is_strict and glyph.extracted.isalnum() and (across or glyph.extracted not in span.text)
        if distance < least and not is_doubtful:
            best, least = span, distance
    return best


def _is_reprint(glyph: InkedGlyph, last: InkedGlyph) -> bool:
    """Whether it is painted again almost in the same place, for a bold look."""
    shift = abs(glyph.x0 - last.x0) + abs(glyph.baseline - last.baseline)
    return glyph.text == last.text and shift < 0.08 * glyph.size


def with_formula_spans(
    spans: list[Span], owners: dict[InkedGlyph, int], formulas: list[FormulaLine]
) -> list[Span]:
    """A span that a formula shares with other text is cut into that text's words."""
    formula_of = {glyph: one for one in formulas for glyph in one.glyphs}
    glyphs_in = map_reduce(owners, owners.__getitem__)
    touched = {owners[glyph] for glyph in formula_of}
    prose = main_span([span for index, span in enumerate(spans) if index not in touched] or spans).style
    result: list[Span] = []
    waiting = set(formulas)
    for index, span in enumerate(spans):
        if index in touched:
            for glyph in glyphs_in[index]:
                if (one := formula_of.get(glyph)) is None:
                    result.append(glyph_span(glyph, span))
                elif one in waiting:
                    waiting.remove(one)
                    result.append(_formula_span(one, _style_beside(one, result) or prose, span))
        elif index in glyphs_in or not _is_leftover(span, formulas):
            result.append(span)
    return result


def _style_beside(one: FormulaLine, before: list[Span]) -> Style | None:
    """That of the text before it on its line, so that a heading with a formula stays in one style."""
    for span in reversed(before[-3:]):
        is_on_line = abs(span.y1 - DESCENT * one.size - one.baseline) < 0.1 * one.size
        if is_on_line and abs(span.style.size - one.size) < 0.1 * one.size and len(span.text) > 1:
            return span.style
    return None


def _is_leftover(span: Span, formulas: list[FormulaLine]) -> bool:
    """Whether a span with no glyph of its own, such as a space, lies within a formula."""
    x, y = middle_x(span), middle_y(span)
    reach = 2.0 if span.x0 == span.x1 else 0.7  # an accent with no width is put after the last script
    return (
        not span.rotation
        and span.text != REDACTED
        and len(span.text.split()) < 3  # longer text is kept, whatever became of its glyphs
        and any(
            one.left <= x <= one.right and abs(one.baseline - 0.3 * one.size - y) < reach * one.size
            for one in formulas
        )
    )


def _formula_span(one: FormulaLine, style: Style, first: Span) -> Span:
    """It is as tall as a line of text, whatever it holds, so that it stays in its line."""
    size = style.size if abs(style.size - one.size) < 0.1 * style.size else round(one.size, 1)
    top, bottom = one.baseline - ASCENT * size, one.baseline + DESCENT * size
    text = f"${one.inline_latex}$".replace(" ", UNBREAKABLE_SPACE)
    style = style._replace(size=size, mono=False)
    return Span(
        text, one.left, top, max(around(one.glyphs).x1, one.right), bottom, style, 0, first.tag, formula=one
    )

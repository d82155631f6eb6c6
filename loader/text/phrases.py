"""Groups spans into phrases: runs along one baseline with no wide gap."""

from collections.abc import Iterable

from pincite.loader.model.page_content import Span
from pincite.loader.model.thresholds import MONOSPACE_PHRASE_GAP, PHRASE_GAP


def phrases_of(spans: Iterable[Span], widest_gap: float = PHRASE_GAP) -> list[list[Span]]:
    """Chains the spans that follow each other, to the right or left, both as given and on the page.

    `widest_gap` is in font sizes. A " " span joins the phrase before it.
    """
    phrases: list[list[Span]] = []
    phrase: list[Span] = []
    left = right = top = bottom = 0.0
    for span in spans:
        if span.text == " ":
            if phrase:
                phrase.append(span)
            continue
        size, height = span.style.size, bottom - top
        reach = (size if size > height else height) * (
            MONOSPACE_PHRASE_GAP if span.style.mono else widest_gap
        )
        is_next = -0.7 * size < span.x0 - right < reach or -0.2 * size < left - span.x1 < reach
        if (
            is_next
            and phrase
            and min(bottom, span.y1) - max(top, span.y0) > 0.35 * min(size, height)
            and 0.4 < size / height < 2.2
            and span.tag is phrase[0].tag
        ):
            phrase.append(span)
            left, right = min(left, span.x0), max(right, span.x1)
            if size > height:
                top, bottom = span.y0, span.y1
        else:
            phrase = [span]
            phrases.append(phrase)
            left, top, right, bottom = span.x0, span.y0, span.x1, max(span.y1, span.y0 + 0.1)
    return phrases

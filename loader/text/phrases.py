"""Groups spans into phrases: runs along one baseline with no wide gap."""

from collections.abc import Iterable

from pincite.loader.model.page_content import Span
from pincite.loader.model.thresholds import MONOSPACE_PHRASE_GAP, PHRASE_GAP


def phrases_of(spans: Iterable[Span], widest_gap: float = PHRASE_GAP) -> list[list[Span]]:
    """Chains the spans that follow each other, to the right or left, both as given and on the page.

    `widest_gap` is in font sizes. A " " span joins the phrase before it.
    """
    phrases: list[list[Span]] = []
    phrase: list[Span] = []  # until the first phrase starts, it is none of them
    left = right = top = bottom = 0.0
    for span in spans:
        if span.text == " ":
            phrase.append(span)
            continue
        x0, y0, x1, y1, style = span.x0, span.y0, span.x1, span.y1, span.style
        size, height = style.size, bottom - top
        reach = (size if size > height else height) * (MONOSPACE_PHRASE_GAP if style.mono else widest_gap)
        if (
            (-0.7 * size < x0 - right < reach or -0.2 * size < left - x1 < reach)
            and phrases
            and 0.4 < size / height < 2.2
            and span.tag is phrase[0].tag
            and (
                (y0 == top and y1 == bottom)
                or min(bottom, y1) - max(top, y0) > 0.35 * min(size, height)  # a script, or another size
            )
        ):
            phrase.append(span)
            left, right = x0 if x0 < left else left, x1 if x1 > right else right
            if size > height:
                top, bottom = y0, y1
        else:
            phrase = [span]
            phrases.append(phrase)
            left, top, right = x0, y0, x1
            bottom = max(y1, y0 + 0.1)
    return phrases

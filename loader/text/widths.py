"""Where the characters of a span stand, by estimate. Their own boxes are slow to read."""

import re
from itertools import accumulate

from pincite.loader.model.frames import width_of
from pincite.loader.model.page_content import Span

_SERIF = re.compile(r"(?i)times|roman|georgia|garamond|cambria|minion|palat|^CM|(?<!sans)serif")


def _by_character(thousandths: str) -> dict[str, float]:
    """The widths of the printable ASCII characters, from the space on."""
    return {chr(code): int(width) / 1000 for code, width in enumerate(thousandths.split(), ord(" "))}


_TIMES = _by_character(
    "250 333 408 500 500 833 778 180 333 333 500 564 250 333 250 278 500 500 500 500 500 500 500 500 500 "
    "500 278 278 564 564 564 444 921 722 667 667 722 611 556 722 722 333 389 722 611 889 722 722 556 722 "
    "667 556 611 722 722 944 722 722 611 333 278 333 469 500 333 444 500 444 500 444 333 500 500 278 278 "
    "500 278 778 500 500 500 500 333 389 278 500 500 722 500 500 444 480 200 480 541 "
)
_HELVETICA = _by_character(
    "278 278 355 556 556 889 667 191 333 333 389 584 278 333 278 278 556 556 556 556 556 556 556 556 556 "
    "556 278 278 584 584 584 556 1015 667 667 722 722 667 611 778 722 278 500 667 556 833 722 778 667 778 "
    "722 667 611 722 667 944 667 667 611 278 278 278 469 556 333 556 556 500 556 556 278 556 556 222 222 "
    "500 222 833 556 556 556 556 333 500 278 556 500 722 500 500 500 334 260 334 584 "
)


def advances(text: str, font: str = "") -> list[float]:
    """Each character's width, in font sizes, in the standard font most like `font`."""
    known = _TIMES if _SERIF.search(font) else _HELVETICA
    return [known.get(letter) or (1.0 if letter >= "\u2e80" else 0.53) for letter in text]


def offsets_in(span: Span) -> list[float]:
    """How far from the span's left edge each character starts, and last its width."""
    widths = [1.0] * len(span.text) if span.style.mono else advances(span.text, span.style.font)
    sums = [0.0, *accumulate(widths)]
    return [part * width_of(span) / sums[-1] for part in sums]

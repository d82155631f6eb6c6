"""The limits past which a file is refused, or a picture drawn smaller. Real documents stay far below."""

import math
from dataclasses import dataclass

# The most pixels in one picture, by what it is rendered for.
VISIBILITY_PIXELS = 16_000_000  # to see whether words show
EXPORTED_IMAGE_PIXELS = 25_000_000
OCR_PIXELS = 16_000_000
HIGHLIGHT_PIXELS = 32_000_000


@dataclass(slots=True, frozen=True, kw_only=True)
class Limits:
    """`page_seconds` and `memory_bytes` bind worker processes, as only those can be stopped from outside."""

    file_bytes: int = 2_000_000_000
    pages: int = 50_000  # in one load
    page_objects: int = 500_000  # runs of text, paths and images
    tag_depth: int = 200
    page_seconds: float = 120
    file_seconds: float = 6 * 3600  # OCR takes seconds a page
    memory_bytes: int = 8_000_000_000


class PageLimitError(Exception):
    """Raised where the file's name is not known. It reaches the caller as a `LimitError`."""


def capped_scale(scale: float, area: float, most_pixels: int) -> float:
    """`scale`, in pixels a point, or a smaller one at which `area` square points fit in `most_pixels`."""
    return min(scale, math.sqrt(most_pixels / max(area, 1)))

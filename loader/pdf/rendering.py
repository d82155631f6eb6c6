"""Pictures of parts of a page, from which to judge what a reader can see."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING

import pymupdf

from pincite.loader.model.geometry import Rect
from pincite.loader.model.limits import VISIBILITY_PIXELS, capped_scale

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Pixels = NDArray[np.uint8]  # rows, columns, and red, green and blue

SAME_TONE = 8  # of 255; colours closer than this cannot be told apart
DARK = 70  # of 255, in the brightest of red, green and blue
_SCALE = 2.0  # pixels a point
_MOST_CLIPS = 30  # each goes through all the page's objects, so past this the page is rendered once


class PagePicture:
    """Renders a page only when, and at first only where, it is looked at."""

    def __init__(
        self, width: float, height: float, render: Callable[[float, Rect | None], "Pixels"], clips: int = 0
    ) -> None:
        """`render` takes a scale and an area, or nothing for the whole page. It gets up to `clips` areas."""
        self.scale = capped_scale(_SCALE, width * height, VISIBILITY_PIXELS)
        self._size, self._render, self._clips_left = (width, height), render, clips

    @cached_property
    def whole(self) -> "Pixels":
        self._clips_left = 0
        return self._render(self.scale, None)

    def part(self, rect: Rect) -> "Pixels":
        """The pixels of the rectangle, as far as it is on the page. There may be none."""
        x0, y0, x1, y1 = (
            round(min(max(edge, 0), limit) * self.scale)
            for edge, limit in zip(rect, self._size * 2, strict=True)
        )
        if self._clips_left and x0 < x1 and y0 < y1:
            self._clips_left -= 1
            return self._render(
                self.scale, Rect(x0 / self.scale, y0 / self.scale, x1 / self.scale, y1 / self.scale)
            )
        return self.whole[y0:y1, x0:x1]


def picture_of(page: pymupdf.Page, width: float, height: float) -> PagePicture:
    """The page as displayed, with its annotations."""
    recording = cache(page.get_displaylist)

    def render(scale: float, area: Rect | None) -> "Pixels":
        import numpy as np

        pixmap = recording().get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area, alpha=False)
        return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)

    return PagePicture(width, height, render, _MOST_CLIPS)

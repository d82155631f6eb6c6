"""Pictures of a page, from which to judge what a reader can see."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from pymupdf import mupdf

from pincite.loader.model.geometry import Rect, area_of, size_of
from pincite.loader.model.limits import VISIBILITY_PIXELS, capped_scale
from pincite.loader.pdf.text_page import plain_colors

if TYPE_CHECKING:
    from PIL.Image import Image

# Tones, of 255.
SAME_TONE = 8  # colours closer than this cannot be told apart
FAINT = 32  # nor can those closer than this, in the grain of a scan or photograph
DARK = 70  # nor any two whose red, green and blue are all below this
_SCALE = 2.0  # pixels a point

Render = Callable[[Rect, float, bool], "Image"]  # takes an area, a scale, and whether to paint text


class PagePicture:
    """An area of a page, as displayed and with its text left out. Each is rendered when first looked at."""

    def __init__(self, area: Rect, render: Render) -> None:
        self.area, self._render = area, render
        self.scale = capped_scale(_SCALE, area_of(area), VISIBILITY_PIXELS)

    def within(self, rect: Rect) -> "PagePicture":
        """A part of this picture, which is quicker to render."""
        corner = map(max, map(math.floor, rect[:2]), self.area[:2])  # or a pattern's tiles would have seams
        far_corner = map(min, rect[2:], self.area[2:])
        return PagePicture(Rect(*corner, *far_corner), self._render)

    @cached_property
    def displayed(self) -> "Image":
        return self._render(self.area, self.scale, True)

    @cached_property
    def background(self) -> "Image":
        return self._render(self.area, self.scale, False)

    @cached_property
    def _ink(self) -> "Image":
        from PIL import ImageChops  # most pages are never rendered

        return ImageChops.difference(self.displayed, self.background)

    def shows_text(self, rect: Rect) -> bool:
        """Whether text changes the look of the rectangle by more than a reader would miss."""
        change = self.brightest(rect, self._ink)
        if change >= DARK:
            return True
        grain = self._spread(rect, self.background)
        is_black = max(self.brightest(rect, self.displayed), self.brightest(rect, self.background)) < DARK
        return change >= min(SAME_TONE + grain, FAINT) and not is_black

    def sets_off(self, color: int, rect: Rect) -> bool:
        """Whether all that lies behind the rectangle's text is far from the colour."""
        tones = zip(color.to_bytes(3), self._ranges(rect, self.background), strict=True)
        return any(not low - DARK < tone < high + DARK for tone, (low, high) in tones)

    def is_flat(self, rect: Rect, tolerance: int = SAME_TONE) -> bool:
        """Whether the page shows nothing in the rectangle but one colour."""
        return self._spread(rect, self.displayed) < tolerance or self.is_black(rect)

    def is_black(self, rect: Rect) -> bool:
        return self.brightest(rect, self.displayed) < DARK

    def brightest(self, rect: Rect, image: "Image") -> int:
        return max([high for _, high in self._ranges(rect, image)])

    def tones(self, rect: Rect, image: "Image") -> list[int]:
        """Those of the rectangle's pixels, in the colour of which it has most, from dark to light."""
        return sorted(max([band.tobytes() for band in self.part(rect, image).split()], key=sum))

    def part(self, rect: Rect, image: "Image") -> "Image":
        """The rectangle's pixels in one of the renderings, or else the pixel that is nearest to it."""
        x, y, scale = self.area.x0, self.area.y0, self.scale
        width, height = image.size
        left = min(max(round((rect.x0 - x) * scale), 0), width - 1)
        top = min(max(round((rect.y0 - y) * scale), 0), height - 1)
        right = min(max(round((rect.x1 - x) * scale), left + 1), width)
        bottom = min(max(round((rect.y1 - y) * scale), top + 1), height)
        return image.crop((left, top, right, bottom))

    def _ranges(self, rect: Rect, image: "Image") -> list[tuple[int, int]]:
        """The lowest and the highest tone of red, of green and of blue."""
        return cast("list[tuple[int, int]]", self.part(rect, image).getextrema())

    def _spread(self, rect: Rect, image: "Image") -> int:
        return max([high - low for low, high in self._ranges(rect, image)])


def render_recording(recording: Callable[[], Any], area: Rect, scale: float, with_text: bool) -> "Image":
    """A `Render` of MuPDF's display list."""
    from PIL import Image

    width, height = [max(math.ceil(side * scale), 1) for side in size_of(area)]
    # PyMuPDF's own `Pixmap` has separations, for which all is painted in CMYK first.
    pixmap = mupdf.fz_new_pixmap(mupdf.fz_device_rgb(), width, height, mupdf.FzSeparations(), 0)
    mupdf.fz_clear_pixmap_with_value(pixmap, 255)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
    if not with_text:
        device.m_internal.fill_text = device.m_internal.stroke_text = None
    matrix = mupdf.FzMatrix(scale, 0, 0, scale, -area.x0 * scale, -area.y0 * scale)
    with plain_colors():
        mupdf.fz_run_display_list(
            recording(), device, matrix, mupdf.FzRect(0, 0, width, height), mupdf.FzCookie()
        )
    mupdf.fz_close_device(device)
    return Image.frombytes("RGB", (width, height), mupdf.fz_pixmap_samples_memoryview(pixmap))

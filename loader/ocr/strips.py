"""What both OCR engines work with: the strip of a picture that a line of text lies in, and its words."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]

HEIGHT = 48  # pixels, of a strip's own picture
_LONGEST = 8000  # the same
_LONG = 2.2  # heights; a shorter strip does not show which way its text runs


class ReadWord(NamedTuple):
    """`start` and `end` are in pixels along its strip's picture. `confidence` is from 0 to 1."""

    text: str
    start: float
    end: float
    confidence: float


Engine = Callable[[list[Pixels]], list[list[ReadWord]]]  # from the pictures of strips to the words in each


class Strip(NamedTuple):
    """A rectangle by its centre and size. Its text runs `angle` degrees clockwise from left-to-right."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    @property
    def is_long(self) -> bool:
        return self.length > _LONG * self.height

    @property
    def zoom(self) -> float:
        """How many times larger its own picture is."""
        return min(HEIGHT / self.height, _LONGEST / self.length)

    def turned(self, degrees: float) -> "Strip":
        return self._replace(angle=self.angle + degrees)

    def at(self, along: float, down: float) -> tuple[float, float]:
        """Where a point of its own picture lies in the large one."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        along, down = along / self.zoom - self.length / 2, (down - HEIGHT / 2) / self.zoom
        return self.x + along * cos - down * sin, self.y + along * sin + down * cos

    def cut_from(self, picture: Pixels) -> Pixels:
        """Its own picture, in which the text is level and upright."""
        # Sampling straight to a smaller size would skip pixels, and with them decimal points.
        times = math.ceil(1 / self.zoom)
        corners = np.array([(0, 0), (HEIGHT, 0), (0, HEIGHT)], np.float32)
        sources = np.array([self.at(*corner) for corner in corners], np.float32)
        size = times * max(round(self.length * self.zoom), 1), times * HEIGHT
        matrix = cv2.getAffineTransform(sources - 0.5, times * corners - 0.5)
        large = cv2.warpAffine(picture, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return cv2.resize(large, (size[0] // times, HEIGHT), interpolation=cv2.INTER_AREA)

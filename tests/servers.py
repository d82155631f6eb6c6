"""A real server over an index, and PDFs whose ink shows where a highlight belongs."""

import io
import socket
import threading
from contextlib import contextmanager

import numpy as np
import uvicorn
from PIL import Image

import pincite
from pincite.server import create_app
from pincite.server.security import HOST
from tests.indexes import write_pdf
from tests.loader.layout.test_geometry import FRAMES, UPRIGHT
from tests.pdfs import PROSE, Pdf

# Each rotation, with its text upright or sideways, on a whole or a cropped page.
TURNS = [
    (0, "whole page", True),
    (0, "offset media box", True),
    (90, "offset crop box", True),
    (90, "whole page", False),
    (180, "offset media box", True),
    (270, "offset crop box", True),
    (270, "offset media box", False),
]
BLUE = 0, 0, 1
TOKEN = "token-of-the-tests"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}


@contextmanager
def serving(index, *, app=None, **options):
    app = app or create_app(index, token=TOKEN, **options)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server((HOST, 0)) as listener:
        url = f"http://{HOST}:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def template(folder, files, location, **options):
    """A folder with these PDFs and their index, for tests to copy, since a sync takes most of a second.

    It is renamed, so that each copy's index takes the PDFs beside it for its own.
    """
    for name, sections in files.items():
        write_pdf(folder / "built/pdfs" / name, sections)
    with pincite.Index(folder / "built" / location, **options) as index:
        index.sync(folder / "built/pdfs")
    return (folder / "built").rename(folder / "template")


def turned_pdf(rotation, frame, upright):
    """Three sections, each a chunk at 90 tokens. The one about chlorine is black, and the others blue."""
    pdf = Pdf()
    page = pdf.page(700, 700)
    page.entries = {"Rotate": rotation} | FRAMES[frame]
    with page.between(f"q {UPRIGHT[rotation if upright else 0]} cm", "Q"):
        for y, name, text in [(80, "Settling", 1), (250, "Chlorine", 3), (420, "Pumping", 4)]:
            color = (0, 0, 0) if name == "Chlorine" else BLUE
            page.prose(page.heading(y, name, x=100, color=color), PROSE[text], x=100, width=330, color=color)
    return pdf.to_bytes()


def colours(png, palest=170):
    """Masks of a picture's black, blue and highlighted pixels. The last have less blue than `palest`."""
    red, green, blue = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int).transpose(2, 0, 1)
    is_black = (red < 110) & (green < 110) & (blue <= red + 8)
    return is_black, blue > red + 100, (red > 240) & (green > 205) & (blue < palest)


def extent(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max(), rows.max()


def assert_only_black_is_highlighted(png, palest=170):
    black, blue, yellow = colours(png, palest)
    assert black.sum() > 200 and blue.sum() > 200
    left, top, right, bottom = extent(yellow)
    slack = len(black) / 70  # under a line's height
    assert np.allclose(extent(black), (left, top, right, bottom), atol=slack)
    assert not blue[top : bottom + 1, left : right + 1].any()
    # All black ink has the marker's colour beside it.
    near = np.zeros_like(yellow)
    for shift in range(-3, 4):
        near |= np.roll(yellow, shift, 0) | np.roll(yellow, shift, 1)
    assert near[black].mean() > 0.97

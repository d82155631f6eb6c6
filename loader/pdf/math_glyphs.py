"""A second look at a page with maths: each glyph with its ink, and the thin bars among them."""

import ctypes
import re
import struct
import unicodedata
from typing import Any, NamedTuple, get_args

from pymupdf import TEXT_FONT_BOLD, TEXT_FONT_ITALIC, mupdf

from pincite.loader.model.formulas import UNKNOWN, Alphabet, InkedGlyph
from pincite.loader.model.geometry import Rect
from pincite.loader.pdf.glyph_names import character_of
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.math_fonts import alphabet_of, is_math_font
from pincite.loader.pdf.mupdf_reader import style_of
from pincite.loader.pdf.objects import rect_of

_THICKEST_BAR = 1.6  # points
_LETTER_GAP = 0.1  # font sizes; kerning stays below it, and a thin space is above
_LETTER_TOP, _LETTER_DEPTH = 0.68, 0.05  # font sizes; a text font's letters are not measured
_ITEM = struct.Struct("3f3i")  # MuPDF's fz_text_item: x, y, advance, glyph, Unicode and code in the font
_NO_GLYPH = InkedGlyph("", 0, 0, 0, 0, 0, 0, "upright", False, "")
_SUBSET = re.compile(r"^[A-Z]{6}\+")
_ALPHABET_NAMES = sorted(get_args(Alphabet), key=len, reverse=True)


class _Outline(NamedTuple):
    """A glyph of a font. Lengths are in font sizes, from its origin, with y growing upwards."""

    text: str
    extracted: str
    alphabet: Alphabet
    run: str  # "word" or "number" if it joins such neighbours
    ink: Rect


def read_inked_glyphs(page: LazyPage) -> tuple[list[InkedGlyph], list[Rect]]:
    """The upright glyphs in the order of painting, visible or not, and the horizontal bars."""
    device = _GlyphDevice()
    mupdf.fz_run_page(page.source.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return device.glyphs, device.bars


class _Font:
    def __init__(self, font: Any) -> None:
        self.font = mupdf.FzFont(mupdf.ll_fz_keep_font(font))
        self.name = _SUBSET.sub("", mupdf.ll_fz_font_name(font))
        self.is_math = is_math_font(self.name)
        bold, italic = mupdf.ll_fz_font_is_bold(font), mupdf.ll_fz_font_is_italic(font)
        flags = bold * TEXT_FONT_BOLD | italic * TEXT_FONT_ITALIC
        self.alphabet = alphabet_of(style_of(self.name, 0, 0, flags, 0))
        self.outlines: dict[int, _Outline] = {}

    def outline(self, number: int, code: int, advance: float) -> _Outline:
        text = extracted = chr(code) if code > 0 and not 0xD800 <= code < 0xE000 else UNKNOWN
        if self.is_math:
            name = mupdf.fz_get_glyph_name2(self.font, number)
            text = character_of(self.name, name, number, extracted)
        text, alphabet = _plain_letter(text, self.alphabet)
        is_letter = text.isalpha() and not "ʰ" <= text <= "Ͽ"  # neither an accent nor Greek
        is_word = is_letter and (alphabet == "upright" if self.is_math else alphabet == self.alphabet)
        run = "word" if is_word else "number" if text.isdecimal() else ""
        if run:
            ink = Rect(0.0, -_LETTER_DEPTH, advance, _LETTER_TOP)
        else:
            ink = rect_of(mupdf.fz_bound_glyph(self.font, number, mupdf.FzMatrix()))
        self.outlines[number] = _Outline(text, extracted, alphabet, run, ink)
        return self.outlines[number]

    def glyph(
        self, outline: _Outline, x: float, right: float, y: float, width: float, height: float
    ) -> InkedGlyph:
        """`height` is negative for a bitmap font whose glyphs are drawn upside down and then mirrored."""
        text, extracted, alphabet, run, ink = outline
        if right == x or unicodedata.combining(text):
            x, right = x + ink.x0 * width, x + ink.x1 * width
        upward = abs(height) if run else height
        top, bottom = sorted((y - ink.y1 * upward, y - ink.y0 * upward))
        size = min(width, abs(height)) if self.is_math else abs(height)
        return InkedGlyph(text, x, top, right, bottom, y, size, alphabet, self.is_math, extracted)


def _plain_letter(character: str, alphabet: Alphabet) -> tuple[str, Alphabet]:
    """Parts a letter of one of Unicode's mathematical alphabets, such as 𝐱 or ℝ, from that alphabet."""
    kind, _, code = unicodedata.decomposition(character).partition(" ")
    if kind != "<font>" or character in "ℓℏℜℑ":
        return character, alphabet
    name = unicodedata.name(character).lower().replace("black-letter", "fraktur")
    return chr(int(code, 16)), next((known for known in _ALPHABET_NAMES if known in name), "italic")


class _GlyphDevice(mupdf.FzDevice2):  # type: ignore[misc]
    """MuPDF calls these methods as it runs the page."""

    def __init__(self) -> None:
        super().__init__()
        self.use_virtual_fill_text()
        self.use_virtual_fill_path()
        self.use_virtual_stroke_path()
        self.use_virtual_fill_image_mask()
        self.glyphs: list[InkedGlyph] = []
        self.bars: list[Rect] = []
        self._fonts: dict[int, _Font] = {}

    def fill_text(self, _context: Any, text: Any, matrix: Any, *paint: Any) -> None:
        span, alpha = text.head, paint[2]
        while span and alpha:
            shape, key = mupdf.ll_fz_concat(span.trm, matrix), int(span.font.this)
            if span.len and shape.d and abs(shape.b) < 0.01 * shape.a:
                if key not in self._fonts:
                    self._fonts[key] = _Font(span.font)
                # Reading the items' fields through the bindings takes much longer.
                items = ctypes.string_at(int(span.items.this), span.len * _ITEM.size)
                self._add_items(items, self._fonts[key], matrix, shape.a, -shape.d)
            span = span.next

    def _add_items(self, items: bytes, font: _Font, matrix: Any, width: float, height: float) -> None:
        """The letters of a word, or the digits of a number, become one glyph."""
        a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
        gap = _LETTER_GAP * abs(height)
        last, run = _NO_GLYPH, ""  # `run` is the kind of glyph that `last` can take
        for across, up, advance, number, code, _ in _ITEM.iter_unpack(items):
            if number < 0:  # a further letter of a ligature
                if run == "word" and chr(max(code, 0)).isalpha():
                    last.text += chr(code)
                    last.extracted += chr(code)
                continue
            outline = font.outlines.get(number) or font.outline(number, code, advance)
            x, y = across * a + up * c + e, across * b + up * d + f
            right = x + advance * width
            if run and run == outline.run and -2 * gap < x - last.x1 < gap and y == last.baseline:
                last.text += outline.text
                last.extracted += outline.extracted
                last.x1 = right
                continue
            # An accent is painted before its letter, which must not vanish into a word.
            is_accented = not run and x < last.x1 - 2 * gap and right > last.x0
            run = "" if is_accented else outline.run
            if not outline.text.isspace():
                last = font.glyph(outline, x, right, y, width, height)
                self.glyphs.append(last)

    def fill_path(self, _context: Any, path: Any, _manner: Any, matrix: Any, *_paint: Any) -> None:
        self._add_bar(mupdf.ll_fz_bound_path(path, None, matrix))

    stroke_path = fill_path

    def fill_image_mask(self, _context: Any, _image: Any, matrix: Any, *_paint: Any) -> None:
        """dvips paints its rules as pictures of one pixel."""
        self._add_bar(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix))

    def _add_bar(self, box: Any) -> None:
        x0, y0, x1, y1 = rect = rect_of(box)
        if 0 <= y1 - y0 < _THICKEST_BAR < x1 - x0:
            self.bars.append(rect)

"""A second look at a page with maths: each glyph with its ink, and the thin bars among them."""

import ctypes
import re
import struct
import unicodedata
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple, get_args

from pymupdf import mupdf

from pincite.loader.model.formulas import UNKNOWN, Alphabet, InkedGlyph
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent
from pincite.loader.pdf.glyph_names import character_of
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.math_fonts import alphabet_of, is_math_font
from pincite.loader.pdf.mupdf_reader import style_of
from pincite.loader.pdf.objects import rect_of
from pincite.loader.pdf.prose_lines import prose_baselines

_THICKEST_BAR = 1.6  # points
_LETTER_GAP = 0.1  # font sizes; kerning stays below it, and a thin space is above
_LETTER_TOP, _LETTER_DEPTH = 0.68, 0.05  # font sizes; a text font's letters are not measured
_ITEM = struct.Struct("3f3i")  # MuPDF's fz_text_item: x, y, advance, glyph, Unicode and code in the font
_UP = itemgetter(1)
_SUBSET = re.compile(r"^[A-Z]{6}\+")
_ALPHABET_NAMES = sorted(get_args(Alphabet), key=len, reverse=True)


class _Outline(NamedTuple):
    """A glyph of a font. Lengths are in font sizes, from its origin, with y growing upwards."""

    text: str
    extracted: str
    alphabet: Alphabet
    run: str  # "word" or "number" if it joins such neighbours
    ink: Rect


def read_inked_glyphs(page: LazyPage, content: PageContent) -> tuple[list[InkedGlyph], list[Rect]]:
    """The upright glyphs in the order of painting, visible or not, and the horizontal bars.

    Lines of plain prose are passed over.
    """
    device = _GlyphDevice(prose_baselines(content))
    mupdf.fz_run_page(page.source.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return device.glyphs, device.bars


class _Font:
    def __init__(self, font: Any) -> None:
        self.font = mupdf.FzFont(mupdf.ll_fz_keep_font(font))
        self.name = _SUBSET.sub("", mupdf.ll_fz_font_name(font))
        self.is_math = is_math_font(self.name)
        style = style_of(self.name, 0, 0, 0, 0)
        bold, italic = mupdf.ll_fz_font_is_bold(font), mupdf.ll_fz_font_is_italic(font)
        self.alphabet = alphabet_of(
            self.name, bold=bool(style.bold or bold), italic=bool(style.italic or italic), mono=style.mono
        )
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


def _items_of(span: Any) -> bytes:
    """The span's array of glyphs. Reading their fields through the bindings takes much longer."""
    count = span.len
    return ctypes.string_at(int(span.items.this), count * _ITEM.size) if count else b""


def _plain_letter(character: str, alphabet: Alphabet) -> tuple[str, Alphabet]:
    """Parts a letter of one of Unicode's mathematical alphabets, such as 𝐱 or ℝ, from that alphabet."""
    kind, _, code = unicodedata.decomposition(character).partition(" ")
    if kind != "<font>" or character in "ℓℏℜℑ":
        return character, alphabet
    name = unicodedata.name(character).lower().replace("black-letter", "fraktur")
    return chr(int(code, 16)), next((known for known in _ALPHABET_NAMES if known in name), "italic")


class _GlyphDevice(mupdf.FzDevice2):  # type: ignore[misc]
    """MuPDF calls these methods as it runs the page."""

    def __init__(self, skipped_baselines: set[int]) -> None:
        super().__init__()
        self._skipped_baselines = skipped_baselines
        self.use_virtual_fill_text()
        self.use_virtual_fill_path()
        self.use_virtual_stroke_path()
        self.use_virtual_fill_image_mask()
        self.glyphs: list[InkedGlyph] = []
        self.bars: list[Rect] = []
        self._fonts: dict[int, _Font] = {}

    def fill_text(self, _context: Any, text: Any, matrix: Any, *paint: Any) -> None:
        span, alpha = text.head, paint[2]
        placing = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
        while span and alpha:
            shape = mupdf.ll_fz_concat(span.trm, matrix)
            width, height = shape.a, -shape.d
            if width > 0 and height and abs(shape.b) < 0.01 * width:
                self._add_span(span, placing, width, height)
            span = span.next

    def _add_span(self, span: Any, matrix: tuple[float, ...], width: float, height: float) -> None:
        """`height` is negative for a bitmap font whose glyphs are drawn upside down and then mirrored."""
        size = abs(height)
        a, b, c, d, e, f = matrix
        rows = groupby(_ITEM.iter_unpack(_items_of(span)), key=_UP)
        items = (row for up, row in rows if round(up * d + f) not in self._skipped_baselines)
        key = int(span.font.this)
        font = self._fonts.get(key) or self._fonts.setdefault(key, _Font(span.font))
        glyphs, outlines, gap = self.glyphs, font.outlines, _LETTER_GAP * size
        last, last_run = None, ""
        for across, up, advance, number, code, _ in chain.from_iterable(items):
            if number < 0:  # a further letter of a ligature
                if last and last_run == "word" and code > 0 and chr(code).isalpha():
                    last.text += chr(code)
                    last.extracted += chr(code)
                continue
            text, extracted, alphabet, run, ink = outlines.get(number) or font.outline(number, code, advance)
            x, y = across * a + up * c + e, across * b + up * d + f
            right = x + advance * width
            if last and run and run == last_run and -2 * gap < x - last.x1 < gap and y == last.baseline:
                last.text += text
                last.extracted += extracted
                last.x1 = right
                continue
            # An accent is painted before its letter, which must not vanish into a word.
            last_run = "" if last and x < last.x1 - 2 * gap and right > last.x0 and not last_run else run
            if text.isspace():
                continue
            if right == x or unicodedata.combining(text):
                x, right = x + ink[0] * width, x + ink[2] * width
            upward = size if run else height
            top, bottom = sorted((y - ink.y1 * upward, y - ink.y0 * upward))
            last = InkedGlyph(
                text,
                x,
                top,
                right,
                bottom,
                y,
                min(width, size) if font.is_math else size,
                alphabet,
                font.is_math,
                extracted,
            )
            glyphs.append(last)

    def fill_path(self, _context: Any, path: Any, _even_odd: int, matrix: Any, *_paint: Any) -> None:
        self._add_bar(mupdf.ll_fz_bound_path(path, None, matrix))

    def stroke_path(self, _context: Any, path: Any, _stroke: Any, matrix: Any, *_paint: Any) -> None:
        self._add_bar(mupdf.ll_fz_bound_path(path, None, matrix))

    def fill_image_mask(self, _context: Any, _image: Any, matrix: Any, *_paint: Any) -> None:
        """dvips paints its rules as pictures of one pixel."""
        self._add_bar(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix))

    def _add_bar(self, box: Any) -> None:
        x0, y0, x1, y1 = rect = rect_of(box)
        if 0 <= y1 - y0 < _THICKEST_BAR < x1 - x0:
            self.bars.append(rect)

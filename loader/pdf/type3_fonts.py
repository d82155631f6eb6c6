"""Mends Type 3 fonts in memory, before a page is read. The page looks the same afterwards.

Old TeX files draw bitmap glyphs at any scale, so that text claims to be 0.1 or 120 points high, and MuPDF
finds neither its words nor its lines. Nor do they say which glyphs are ligatures, dashes or quotation marks,
or which fonts are for maths.
"""

import math
import re
from statistics import median_high
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from pincite.loader.pdf.math_fonts import is_math_font
from pincite.loader.pdf.objects import entries_of, items_of, stream_of
from pincite.loader.pdf.tex_fonts import GlyphBox, TexFont, recognise

_TRUE_SCALES = 0.3, 3.5  # a font whose glyphs are within these multiples of its stated size is left alone
_CAPITAL_HEIGHT = 0.69  # font sizes
_TALL_LETTERS = frozenset(b"ABCDEFGHIKLMNOPRSTUVWXYZbdhkl0123456789")
_SMALL_HEIGHT = 0.44
_SMALL_LETTERS = frozenset(b"acemnorsuvwxz")
_GLYPH_BOX = re.compile(rb"\s*(?:\S+\s+){2}" + rb"(-?\d*\.?\d+)\.?\s+" * 4 + rb"d1")

# By code in TeX's two text encodings. Its maths fonts have other signs there, so each shape is checked.
_LIGATURES = {
    first + offset: ligature
    for first in (0x0B, 0x1B)
    for offset, ligature in enumerate(
        [("ff", 0.58), ("fi", 0.56), ("fl", 0.56), ("ffi", 0.83), ("ffl", 0.83)]
    )
}
_DASHES = {0x15: "–", 0x16: "—", 0x3D: "−", 0x7B: "–", 0x7C: "—"}
_QUOTES = {0x10: "“", 0x11: "”", 0x5C: "“"}
# In its font of text symbols. The text fonts have capitals there, which stand on the baseline.
_BULLET = 0x88
_DAGGERS = {0x84: "†", 0x85: "‡"}


class _Glyph(NamedTuple):
    """Its extent above the baseline, in the units of the font's stated size."""

    name: str
    width: float
    bottom: float
    top: float
    left: float
    right: float

    @property
    def box(self) -> GlyphBox:
        return GlyphBox(self.width, self.left, self.bottom, self.right, self.top)


class Type3Fonts:
    """Those of one file. Each font and each form is mended once."""

    def __init__(self, pdf: pymupdf.Document) -> None:
        self._pdf = mupdf.pdf_specifics(pdf.this)
        self._scales: dict[int, float] = {}  # by the font's object number
        self._unscaled: set[int] = set()  # the fonts that most pages have, and that need no second look
        self._visited: set[int] = set()  # pages and forms
        self._by_resources: dict[int, dict[str, float]] = {}

    def mend(self, page: pymupdf.Page) -> None:
        source = mupdf.pdf_page_from_fz_page(page.this).obj()
        if self._is_new(source) and (
            scales := self._scales_in(mupdf.pdf_dict_gets_inheritable(source, "Resources"))
        ):
            content = _buffer(_rescaled(page.read_contents(), scales))
            mupdf.pdf_dict_puts(
                source, "Contents", mupdf.pdf_add_stream(self._pdf, content, mupdf.PdfObj(), 0)
            )

    def _is_new(self, source: Any) -> bool:
        number = mupdf.pdf_to_num(source)
        is_new = number not in self._visited
        self._visited.add(number)
        return is_new

    def _scales_in(self, resources: Any) -> dict[str, float]:
        """The fonts that were rescaled, by their name in the resources, whose forms it mends on the way."""
        number = mupdf.pdf_to_num(resources)
        if number and number in self._by_resources:
            return self._by_resources[number]
        scales = {
            f"/{mupdf.pdf_to_name(name)}": scale
            for name, font in entries_of(mupdf.pdf_dict_gets(resources, "Font"), skip=self._unscaled)
            if (scale := self._scale_of(font)) != 1
        }
        self._by_resources[number] = scales
        for _, form in entries_of(mupdf.pdf_dict_gets(resources, "XObject"), skip=self._visited):
            if self._is_new(form) and mupdf.pdf_to_name(mupdf.pdf_dict_gets(form, "Subtype")) == "Form":
                own = mupdf.pdf_dict_gets(form, "Resources")
                if inner := self._scales_in(own) if own.m_internal else scales:
                    mupdf.pdf_update_stream(self._pdf, form, _buffer(_rescaled(stream_of(form), inner)), 0)
        return scales

    def _scale_of(self, font: Any) -> float:
        number = mupdf.pdf_to_num(font)
        if not number or number not in self._scales:
            is_type3 = mupdf.pdf_to_name(mupdf.pdf_dict_gets(font, "Subtype")) == "Type3"
            self._scales[number] = self._mend_font(font) if is_type3 else 1
            if number and self._scales[number] == 1:
                self._unscaled.add(number)
        return self._scales[number]

    def _mend_font(self, font: Any) -> float:
        """Returns the factor by which its glyphs were shrunk, and so by which its text must grow."""
        matrix = [mupdf.pdf_to_real(part) for part in items_of(mupdf.pdf_dict_gets(font, "FontMatrix"))]
        glyphs = _glyphs(font, matrix) if len(matrix) == 6 else {}
        tex = _tex_font(glyphs)
        if not tex and sum(glyph.bottom + glyph.top for glyph in glyphs.values()) < 0:
            glyphs = _upside_down(glyphs)  # as some drivers draw them
            tex = _tex_font(glyphs)
        name, size, characters = tex or ("", 0, {})
        if name:  # by which a font is known as bold, as a typewriter's or as one for maths
            mupdf.pdf_dict_puts(font, "Name", mupdf.pdf_new_name(name))
        elif not (size := _true_size(glyphs)):
            return 1
        if not is_math_font(name):
            characters = characters | _tex_characters(glyphs, size)
        if characters:
            known = stream_of(mupdf.pdf_dict_gets(font, "ToUnicode"))
            unicode_map = _buffer(_unicode_map(characters, known))
            mupdf.pdf_dict_puts(
                font, "ToUnicode", mupdf.pdf_add_stream(self._pdf, unicode_map, mupdf.PdfObj(), 0)
            )
        if _TRUE_SCALES[0] < size < _TRUE_SCALES[1]:
            return 1
        shrunk = mupdf.FzMatrix(*(part / size for part in matrix))
        mupdf.pdf_dict_puts(font, "FontMatrix", mupdf.pdf_new_matrix(self._pdf, shrunk))
        return size


def _buffer(data: bytes) -> Any:
    return mupdf.fz_new_buffer_from_copied_data(data)


def _glyphs(font: Any, matrix: list[float]) -> dict[int, _Glyph]:
    """By character code, those that state their box."""
    across, up = math.hypot(*matrix[:2]), math.hypot(*matrix[2:4])
    procedures, widths = mupdf.pdf_dict_gets(font, "CharProcs"), mupdf.pdf_dict_gets(font, "Widths")
    first = mupdf.pdf_to_int(mupdf.pdf_dict_gets(font, "FirstChar"))
    glyphs, code = {}, 0
    for item in items_of(mupdf.pdf_dict_getp(font, "Encoding/Differences")):
        if mupdf.pdf_is_number(item):
            code = mupdf.pdf_to_int(item)
            continue
        if 0 <= code < 256 and (box := _GLYPH_BOX.match(stream_of(mupdf.pdf_dict_get(procedures, item)))):
            low, high = sorted((float(box[2]) * up, float(box[4]) * up))
            width = abs(mupdf.pdf_to_real(mupdf.pdf_array_get(widths, code - first))) * across
            glyphs[code] = _Glyph(
                mupdf.pdf_to_name(item), width, low, high, float(box[1]) * across, float(box[3]) * across
            )
        code += 1
    return glyphs


def _upside_down(glyphs: dict[int, _Glyph]) -> dict[int, _Glyph]:
    return {code: glyph._replace(bottom=-glyph.top, top=-glyph.bottom) for code, glyph in glyphs.items()}


def _tex_font(glyphs: dict[int, _Glyph]) -> TexFont | None:
    has_tex_codes = 2 * sum(_is_named_by_code(glyph, code) for code, glyph in glyphs.items()) > len(glyphs)
    return recognise({code: glyph.box for code, glyph in glyphs.items()}, has_tex_codes=has_tex_codes)


def _true_size(glyphs: dict[int, _Glyph]) -> float:
    """The size of the glyphs, as a multiple of the size at which the file says that it shows them."""
    for letters, height in (_TALL_LETTERS, _CAPITAL_HEIGHT), (_SMALL_LETTERS, _SMALL_HEIGHT):
        tops = [
            glyph.top for code, glyph in glyphs.items() if code in letters and _is_named_by_code(glyph, code)
        ]
        if tops and median_high(tops) > 0.3 * max(glyph.top for glyph in glyphs.values()):
            return max(median_high(tops) / height, 0)
    sizes = sorted(max(g.top / _CAPITAL_HEIGHT, g.top - g.bottom, 1.2 * g.width) for g in glyphs.values())
    return sizes[len(sizes) * 3 // 4] if sizes else 0


def _is_named_by_code(glyph: _Glyph, code: int) -> bool:
    """As TeX's drivers name them. Other programs number their glyphs in the order of first use."""
    return glyph.name in (chr(code), f"a{code}")


def _tex_characters(glyphs: dict[int, _Glyph], size: float) -> dict[int, str]:
    """What the glyphs stand for, where their names and TeX's encodings tell."""
    characters = {}
    is_text = any(ord(mark) in glyphs for mark in ".,")
    for code, glyph in glyphs.items():
        width, bottom, top = (length / size for length in glyph[1:4])
        if not _is_named_by_code(glyph, code):
            continue
        ligature, usual_width = _LIGATURES.get(code, ("", 0))
        if ligature and 0.8 < width / usual_width < 1.2 and top > 0.6 and (is_text or bottom > -0.1):
            characters[code] = ligature
        elif code in _DASHES and 0.1 < bottom < top < min(bottom + 0.12, 0.45):
            characters[code] = _DASHES[code]
        elif code in _QUOTES and bottom > 0.3:
            characters[code] = _QUOTES[code]
        elif code == _BULLET and bottom > 0.05:
            characters[code] = "•"
        elif code in _DAGGERS and bottom < -0.1:
            characters[code] = _DAGGERS[code]
        elif glyph.name.isdigit():  # MuPDF would take the name for a code
            characters[code] = glyph.name
    if ord("\\") in characters:  # the opening mark has a closing one in place of the straight quote
        characters[ord('"')] = "”"
    return characters


def _unicode_map(characters: dict[int, str], known: bytes) -> bytes:
    """The font's map, or an empty one, with the characters added."""
    pairs = "".join(
        f"1 beginbfchar <{code:02x}> <{text.encode('utf-16-be').hex()}> endbfchar\n"
        for code, text in characters.items()
    )
    start = known.rpartition(b"endcmap")[0] or b"begincmap 1 begincodespacerange <00> <ff> endcodespacerange"
    return start + f"\n{pairs}endcmap".encode()


def _rescaled(content: bytes, scales: dict[str, float]) -> bytes:
    """The content with those fonts' sizes multiplied. Offsets within `TJ` count in sizes, so they shrink."""
    import pikepdf

    scale, saved = 1.0, []
    instructions: list[Any] = []
    with pikepdf.new() as scratch:
        for instruction in pikepdf.parse_content_stream(scratch.make_stream(content)):
            operands: list[Any] = list(instruction.operands)
            operator = str(instruction.operator)
            if operator == "q":
                saved.append(scale)
            elif operator == "Q" and saved:
                scale = saved.pop()
            elif operator == "Tf" and len(operands) == 2:
                scale = scales.get(str(operands[0]), 1)
                instructions.append(([operands[0], float(operands[1]) * scale], instruction.operator))
                continue
            elif operator == "TJ" and operands and scale != 1:
                shown = [p if isinstance(p, pikepdf.String) else float(p) / scale for p in operands[0]]
                instructions.append(([pikepdf.Array(shown)], instruction.operator))
                continue
            instructions.append(instruction)
        return pikepdf.unparse_content_stream(instructions)

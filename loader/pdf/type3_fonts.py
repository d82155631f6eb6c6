"""Mends Type 3 fonts in memory, before a page is read. The page looks the same afterwards.

Old TeX files draw bitmap glyphs at any scale, so that text claims to be 0.1 or 120 points high, and MuPDF
finds neither its words nor its lines. Nor do they say which glyphs are ligatures, dashes or quotation marks,
or which fonts are for maths.
"""

import math
import re
import string
from statistics import median_high
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.formulas import UNKNOWN
from pincite.loader.pdf.math_fonts import is_math_font
from pincite.loader.pdf.objects import dictionary_of, entries_of, items_of, stream_of, text_at
from pincite.loader.pdf.tex_fonts import GlyphBox, GlyphBoxes, TexFont, recognise

_TRUE_SCALES = 0.3, 3.5  # a font whose glyphs are within these multiples of its stated size is left alone
_CAPITAL_HEIGHT = 0.69  # font sizes
_TALL_LETTERS = frozenset(b"ABCDEFGHIKLMNOPRSTUVWXYZbdhkl0123456789")
_SMALL_HEIGHT = 0.44
_SMALL_LETTERS = frozenset(b"acemnorsuvwxz")
_GLYPH_BOX = re.compile(rb"\s*(?:\S+\s+){2}" + rb"(-?\d*\.?\d+)\.?\s+" * 4 + rb"d1")

_LEAST_INK = 0.1  # font sizes; a space may state a box of one pixel
_buffer = mupdf.fz_new_buffer_from_copied_data
_BASE_36 = string.digits + string.ascii_uppercase

_LIGATURE_WIDTHS = {"ff": 0.58, "fi": 0.56, "fl": 0.56, "ffi": 0.83, "ffl": 0.83}
# By code in TeX's two text encodings and its font of text symbols. Its other fonts have other signs there.
_SIGNS = (
    dict(enumerate(_LIGATURE_WIDTHS, 0x0B))
    | dict(enumerate(_LIGATURE_WIDTHS, 0x1B))
    | dict(zip(b"\x10\x11\x5c\x15\x16\x3d\x7b\x7c\x84\x85\x88", "“”“–—−–—†‡•", strict=True))
)


class Type3Fonts:
    """Those of one file. Each font and each form is mended once."""

    def __init__(self, pdf: pymupdf.Document) -> None:
        self._pdf = mupdf.pdf_specifics(pdf.this)
        self._scales: dict[int, float] = {}  # by the font's object number
        self._unscaled: set[int] = set()  # the fonts that most pages have, and that need no second look
        self._visited: set[int] = set()  # pages and forms
        self._by_resources: dict[int, dict[str, float]] = {}

    def mend(self, page: pymupdf.Page) -> None:
        source = dictionary_of(page)
        if self._is_new(source) and (
            scales := self._scales_in(mupdf.pdf_dict_gets_inheritable(source, "Resources"))
        ):
            self._put_stream(source, "Contents", _rescaled(page.read_contents(), scales))

    def _put_stream(self, owner: Any, key: str, data: bytes) -> None:
        mupdf.pdf_dict_puts(owner, key, mupdf.pdf_add_stream(self._pdf, _buffer(data), mupdf.PdfObj(), 0))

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
            if self._is_new(form) and text_at(form, "Subtype") == "Form":
                own = mupdf.pdf_dict_gets(form, "Resources")
                if inner := self._scales_in(own) if own.m_internal else scales:
                    mupdf.pdf_update_stream(self._pdf, form, _buffer(_rescaled(stream_of(form), inner)), 0)
        return scales

    def _scale_of(self, font: Any) -> float:
        number = mupdf.pdf_to_num(font)
        if not number or number not in self._scales:
            is_type3 = text_at(font, "Subtype") == "Type3"
            self._scales[number] = self._mend_font(font) if is_type3 else 1
            if number and self._scales[number] == 1:
                self._unscaled.add(number)
        return self._scales[number]

    def _mend_font(self, font: Any) -> float:
        """Returns the factor by which its glyphs were shrunk, and so by which its text must grow."""
        matrix = list(map(mupdf.pdf_to_real, items_of(mupdf.pdf_dict_gets(font, "FontMatrix"))))
        names = _glyph_names(font)
        glyphs = _boxes(font, names, matrix) if len(matrix) == 6 else {}
        coded = {code for code in glyphs if names[code] in _names_by_code(code)}
        glyphs, tex = _upright(glyphs, has_tex_codes=2 * len(coded) > len(glyphs))
        name, size, characters = tex or ("", 0, {})
        if name:  # by which a font is known as bold, as a typewriter's or as one for maths
            mupdf.pdf_dict_puts(font, "Name", mupdf.pdf_new_name(name))
        elif not (size := _true_size(glyphs, coded)):
            return 1
        if not is_math_font(name):
            characters |= _tex_characters({code: glyphs[code] for code in coded}, size)
        known = stream_of(mupdf.pdf_dict_gets(font, "ToUnicode"))
        if characters := ({} if known else _misnamed(glyphs, names, coded, size)) | characters:
            self._put_stream(font, "ToUnicode", _unicode_map(characters, known))
        if _TRUE_SCALES[0] < size < _TRUE_SCALES[1]:
            return 1
        shrunk = mupdf.FzMatrix(*(part / size for part in matrix))
        mupdf.pdf_dict_puts(font, "FontMatrix", mupdf.pdf_new_matrix(self._pdf, shrunk))
        return size


def _upright(glyphs: GlyphBoxes, *, has_tex_codes: bool) -> tuple[GlyphBoxes, TexFont | None]:
    """The glyphs, which some drivers draw upside down, and the font of TeX's that they are, if any."""
    tex = recognise(glyphs, has_tex_codes=has_tex_codes)
    if tex or sum(glyph.bottom + glyph.top for glyph in glyphs.values()) >= 0:
        return glyphs, tex
    turned = {code: glyph._replace(bottom=-glyph.top, top=-glyph.bottom) for code, glyph in glyphs.items()}
    return turned, recognise(turned, has_tex_codes=has_tex_codes)


def _glyph_names(font: Any) -> dict[int, str]:
    names, code = {}, 0
    for item in items_of(mupdf.pdf_dict_getp(font, "Encoding/Differences")):
        if mupdf.pdf_is_number(item):
            code = mupdf.pdf_to_int(item)
        elif code in range(256):
            names[code], code = mupdf.pdf_to_name(item), code + 1
    return names


def _boxes(font: Any, names: dict[int, str], matrix: list[float]) -> GlyphBoxes:
    """Of the glyphs that state theirs, in the units of the font's stated size."""
    across, up = math.hypot(*matrix[:2]), math.hypot(*matrix[2:4])
    procedures, widths, first = (
        mupdf.pdf_dict_gets(font, key) for key in ("CharProcs", "Widths", "FirstChar")
    )
    boxes = {}
    for code, name in names.items():
        if box := _GLYPH_BOX.match(stream_of(mupdf.pdf_dict_gets(procedures, name))):
            left, low, right, high = map(float, box.groups())
            bottom, top = sorted((low * up, high * up))
            width = abs(mupdf.pdf_to_real(mupdf.pdf_array_get(widths, code - mupdf.pdf_to_int(first))))
            boxes[code] = GlyphBox(width * across, left * across, bottom, right * across, top)
    return boxes


def _names_by_code(code: int) -> tuple[str, ...]:
    """As TeX's drivers name a glyph: c is "c", "a99" or "CR". Other programs count glyphs as they come."""
    return chr(code), f"a{code}", string.ascii_uppercase[code // 36] + _BASE_36[code % 36]


def _true_size(glyphs: GlyphBoxes, coded: set[int]) -> float:
    """The size of the glyphs, as a multiple of the size at which the file says that it shows them."""
    for letters, height in (_TALL_LETTERS, _CAPITAL_HEIGHT), (_SMALL_LETTERS, _SMALL_HEIGHT):
        tops = [glyphs[code].top for code in coded & letters]
        if tops and median_high(tops) > 0.3 * max(glyph.top for glyph in glyphs.values()):
            return max(median_high(tops) / height, 0)
    sizes = sorted(max(g.top / _CAPITAL_HEIGHT, g.top - g.bottom, 1.2 * g.width) for g in glyphs.values())
    return sizes[len(sizes) * 3 // 4] if sizes else 0


def _misnamed(glyphs: GlyphBoxes, names: dict[int, str], coded: set[int], size: float) -> dict[int, str]:
    """The characters of glyphs whose names mislead: "7" is no code, and a glyph with ink is never a space."""
    characters = {}
    for code, glyph in glyphs.items():
        named = chr(mupdf.ll_fz_unicode_from_glyph_name_strict(names[code]) or code)
        is_inked_space = named <= " " and glyph.top - glyph.bottom > _LEAST_INK * size
        if is_inked_space or (code in coded and code > ord(" ")):
            characters[code] = chr(code) if code > ord(" ") else UNKNOWN
    return characters


def _tex_characters(glyphs: GlyphBoxes, size: float) -> dict[int, str]:
    """What the glyphs stand for where TeX's encodings differ from ASCII, if their shapes agree."""
    characters = {}
    is_text = not glyphs.keys().isdisjoint(b".,")
    for code, glyph in glyphs.items():
        width, _, bottom, _, top = (length / size for length in glyph)
        sign = _SIGNS.get(code, "")
        if sign in _LIGATURE_WIDTHS:
            fits = 0.8 < width / _LIGATURE_WIDTHS[sign] < 1.2 and top > 0.6 and (is_text or bottom > -0.1)
        elif sign in "–—−":
            fits = 0.1 < bottom < top < min(bottom + 0.12, 0.45)
        else:  # where other fonts have signs that stand on the baseline
            fits = bottom < -0.1 if sign in "†‡" else bottom > (0.05 if sign == "•" else 0.3)
        if sign and fits:
            characters[code] = sign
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
            match str(instruction.operator), operands:
                case "q", _:
                    saved.append(scale)
                case "Q", _ if saved:
                    scale = saved.pop()
                case "Tf", [name, size]:
                    scale = scales.get(str(name), 1)
                    operands[1] = float(size) * scale
                case "TJ", [parts] if scale != 1:
                    operands[0] = [p if isinstance(p, pikepdf.String) else float(p) / scale for p in parts]
            is_image = isinstance(instruction, pikepdf.ContentStreamInlineImage)
            instructions.append(instruction if is_image else (operands, instruction.operator))
        return pikepdf.unparse_content_stream(instructions)

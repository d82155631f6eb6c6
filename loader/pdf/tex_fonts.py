"""TeX's fonts where a file gives neither their names nor those of their glyphs, as in bitmap fonts.

Such a font is told by the boxes of its glyphs. `tex_fonts.json` has those of Computer Modern, by code, in
hundredths of the font size; `python -m training.tex_fonts` writes it.
"""

import json
import string
from functools import cache
from importlib import resources
from statistics import fmean, median
from typing import NamedTuple

_LOOSEST_FIT = 0.045  # font sizes; the mean distance of the glyphs' edges from the reference's
_CLOSE_FIT = 0.02
_FEWEST_IN_TEXT = 8  # glyphs

ITALIC = (
    "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁↪↩▷◁0123456789.,</>⋆∂"
    f"{string.ascii_uppercase}♭♮♯⌣⌢ℓ{string.ascii_lowercase}ıȷ℘\u20d7⁀"
)
SYMBOLS = (
    "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338↦∀∃¬∅ℜℑ⊤⊥ℵ"
    f"{string.ascii_uppercase}∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{{}}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
)
EXTENSION = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐"
    "⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√⏐⏐‖↑↓⏞⏞⏟⏟⇑⇓"
)
_ENCODINGS = {
    "CMMI": ITALIC,
    "CMSY": SYMBOLS,
    "CMEX": EXTENSION,
    "MSBM": "\ufffd" * 65 + string.ascii_uppercase,
}
# Formulas take their Greek capitals and accents from the text font.
_TEXT_SIGNS = (
    dict(enumerate(ITALIC[:11]))
    | dict(enumerate("ıȷ`´ˇ˘¯˚¸ßæœøÆŒØ", 16))
    | {39: "’", 96: "‘", 94: "ˆ", 95: "˙", 126: "˜", 127: "¨"}
)


class GlyphBox(NamedTuple):
    """From the glyph's origin, with y growing upwards."""

    width: float
    left: float
    bottom: float
    right: float
    top: float

    @property
    def extent(self) -> float:
        return self.width + self.top - self.bottom


GlyphBoxes = dict[int, GlyphBox]  # those of one font, by code


class TexFont(NamedTuple):
    """`size` is that of its glyphs, in the units of their boxes. It has no `name` if that is in doubt."""

    name: str
    size: float
    characters: dict[int, str]


def recognise(glyphs: GlyphBoxes, *, has_tex_codes: bool) -> TexFont | None:
    """The font that has these glyphs at these codes. If those may be anyone's, it must fit closely."""
    fits = [(*_fit(glyphs, boxes), name) for name, boxes in _references().items()] if glyphs else []
    error, size, name = min(fits, default=(1, 0, ""))
    if error > (_LOOSEST_FIT if has_tex_codes else _CLOSE_FIT):
        return None
    if encoding := _ENCODINGS.get(name[:4]):
        return TexFont(name, size, {code: encoding[code] for code in glyphs if code < len(encoding)})
    is_sure = error < _CLOSE_FIT and len(glyphs) >= _FEWEST_IN_TEXT
    # TeX's other text encoding has the same letters, but other signs.
    boxes = _references()[name]
    own = [code for code, glyph in glyphs.items() if _distance(glyph, boxes[code], size) < _LOOSEST_FIT]
    signs = {} if name.startswith("CMTT") else _TEXT_SIGNS
    return TexFont(name if is_sure else "", size, {code: signs[code] for code in own if code in signs})


def _fit(glyphs: GlyphBoxes, boxes: GlyphBoxes) -> tuple[float, float]:
    """How far the glyphs are from those boxes at the size that fits best, and that size."""
    if not glyphs.keys() <= boxes.keys():
        return 1, 0
    size = median(glyph.extent / boxes[code].extent for code, glyph in glyphs.items())
    return fmean(_distance(glyphs[code], boxes[code], size) for code in glyphs) if size > 0 else 1, size


def _distance(glyph: GlyphBox, box: GlyphBox, size: float) -> float:
    return fmean(abs(own / size - edge) for own, edge in zip(glyph, box, strict=True))


@cache
def _references() -> dict[str, GlyphBoxes]:
    table = json.loads(resources.files(__package__).joinpath("tex_fonts.json").read_bytes())
    return {
        name: {code: GlyphBox(*(edge / 100 for edge in box)) for code, box in enumerate(boxes) if box}
        for name, boxes in table.items()
    }

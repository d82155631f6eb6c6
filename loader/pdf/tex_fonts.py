"""TeX's maths fonts where a file gives neither their names nor those of their glyphs, as in bitmap fonts.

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
    dict(enumerate(ITALIC[:11])) | dict(enumerate("´ˇ˘¯˚", 19)) | {94: "ˆ", 95: "˙", 126: "˜", 127: "¨"}
)


class GlyphBox(NamedTuple):
    """From the glyph's origin, with y growing upwards."""

    width: float
    left: float
    bottom: float
    right: float
    top: float


class TexFont(NamedTuple):
    """`size` is that of its glyphs, in the units of their boxes."""

    name: str
    size: float
    characters: dict[int, str]
    is_maths: bool


def recognise(glyphs: dict[int, GlyphBox]) -> TexFont | None:
    """The font that has these glyphs at these codes."""
    fits = [(*_fit(glyphs, boxes), name) for name, boxes in _references().items()] if glyphs else []
    error, size, name = min(fits, default=(1, 0, ""))
    if error > _LOOSEST_FIT or name.startswith("CMTT"):
        return None
    signs = dict(enumerate(_ENCODINGS[name[:4]])) if name[:4] in _ENCODINGS else _TEXT_SIGNS
    return TexFont(
        name, size, {code: signs[code] for code in glyphs if code in signs}, name[:4] in _ENCODINGS
    )


def _fit(glyphs: dict[int, GlyphBox], boxes: list[list[int] | None]) -> tuple[float, float]:
    """How far the glyphs are from those boxes at the size that fits best, and that size."""
    pairs = [(glyph, box) for code, glyph in glyphs.items() if code < len(boxes) and (box := boxes[code])]
    if len(pairs) < len(glyphs):
        return 1, 0
    size = median(100 * (own.width + own.top - own.bottom) / (box[0] + box[4] - box[2]) for own, box in pairs)
    if size <= 0:
        return 1, 0
    return fmean(abs(a / size - b / 100) for own, box in pairs for a, b in zip(own, box, strict=True)), size


@cache
def _references() -> dict[str, list[list[int] | None]]:
    table: dict[str, list[list[int] | None]] = json.loads(
        resources.files(__package__).joinpath("tex_fonts.json").read_bytes()
    )
    return table

"""Decodes the fonts whose signs stand on the codes of letters, or on those codes moved to U+F020 and up."""

import re
from collections.abc import Mapping
from functools import lru_cache

from pincite.loader.text.cleaning import clean

_PRIVATE = 0xF000
# Adobe's Symbol encoding. Its m is given as the micro sign, which is what it mostly stands for.
_LOW = " !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫∫⎮⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭"
SYMBOL = dict(enumerate(_LOW, _PRIVATE + 0x20)) | dict(enumerate(_HIGH, _PRIVATE + 0xA0))
# By a pattern for the font's name: the letters whose pictures say more than a bullet does, and those signs.
_PICTURES = {
    "wingdings.?2": ("OPRST£", "✗✓☑☒☒☐"),
    "wingdings.?3": ("pq", "▲▼"),
    "wingdings": ("(*oqxûý\x81\x82\x83\x84\x85\x86\x87\x88\x89", "☎✉☐☐☒✗☒①②③④⑤⑥⑦⑧⑨"),
    "webdings": ("arc", "✓✗☐"),
    "dingbats|monotype.?sorts": ("345678Hopq", "✓✓✗✗✗✗★☐☐☐"),
}
_SYMBOL_NAME = re.compile(r"(?i)symbol(?:mt|ps|std)?(?:[-,].*)?|standardsym.*")
_NO_NAME = re.compile(r"(?:CIDFont\+)?F\d+|TT\w+")  # as printer drivers name fonts


@lru_cache(maxsize=1024)
def signs_of(font: str, *, is_in_line: bool = True) -> Mapping[int, str | int]:
    """For `str.translate`. A nameless font counts as Symbol within a line; at its start it has bullets."""
    if _SYMBOL_NAME.fullmatch(font) or (is_in_line and _NO_NAME.fullmatch(font)):
        return SYMBOL
    name = font.lower()
    if "rupee" in name:
        return dict.fromkeys(range(ord("A"), ord("z")) if "itf" in name else b"`", "₹")
    for pattern, (letters, signs) in _PICTURES.items():
        if re.search(pattern, name):
            pictures = {code: _picture(code) for code in range(0x21, 0x100)} | str.maketrans(letters, signs)
            return pictures | {_PRIVATE + code: sign for code, sign in pictures.items()} | {0xA0: " "}
    return {}


def _picture(code: int) -> str:
    sign = clean(chr(_PRIVATE + code))
    return sign if sign.isprintable() else "•"

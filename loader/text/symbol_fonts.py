"""Decodes the Symbol and Wingdings fonts, which word processors map to U+F020 to U+F0FF."""

import re

PRIVATE_CODE = re.compile("[\uf020-\uf0ff]")

# Adobe's Symbol encoding from 0x20 and from 0xA0, less the pieces of tall brackets.
# Its m is given as the micro sign, which is what it mostly stands for.
_LOW = " !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_SYMBOL = dict(enumerate(_LOW, 0xF020)) | dict(enumerate(_HIGH, 0xF0A0)) | {0xF0F1: "⟩", 0xF0F2: "∫"}
_WINGDINGS = {0xF028: "☎", 0xF02A: "✉", 0xF06F: "☐", 0xF078: "☒", 0xF0FB: "✗", 0xF0FD: "☒"}
_WINGDINGS_2 = {0xF04F: "✗", 0xF050: "✓", 0xF052: "☑", 0xF053: "☒", 0xF054: "☒", 0xF0A3: "☐"}

_SYMBOL_NAME = re.compile(r"(?i)symbol(?:mt|ps|std)?(?:[-,].*)?|standardsym.*")
_NO_NAME = re.compile(r"(?:CIDFont\+)?F\d+|TT\w+")  # as printer drivers name fonts


def with_symbols(text: str, font: str, *, is_in_line: bool) -> str:
    """A nameless font's sign counts as Symbol if it `is_in_line`; at a line's start it may be a bullet."""
    if _SYMBOL_NAME.fullmatch(font) or (is_in_line and _NO_NAME.fullmatch(font)):
        return text.translate(_SYMBOL)
    if wingdings := re.match(r"(?i)wingdings[- ]?(\d?)", font):
        return text.translate({"": _WINGDINGS, "2": _WINGDINGS_2}.get(wingdings[1], {}))
    return text

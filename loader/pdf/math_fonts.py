"""Tells maths fonts by their names, and which alphabet their letters are in."""

import re
from functools import lru_cache

from pincite.loader.model.formulas import Alphabet
from pincite.loader.model.page_content import Span, Style

_MATH = re.compile(
    r"(?i)math|^(?:cmb?(?:mi|sy|ex)|cmbr(?:mi|sy)|ms[abxy]m|eu[frs][mb]|euex|rsfs|lasy|stmary|wasy|esint|bbm|bbold|dsrom"
    r"|r?n?[tp]xb?(?:mi|sy|ex)|newtxb?mi|r?mt2?(?:mi|sy|ex)|blex|rblmi|mt-?extra|mnsymbol|fdsymbol|kp--m|pazo"
    r"|stix(?:size|integrals|variants|nonuni)|euclid(?:symbol|extra|fraktur)|advp4c4e(?:51|74|46))"
)
# Word processors take Greek letters, operators and bullets from these, in formulas and in prose alike.
_SYMBOL = re.compile(r"(?i)^(?:symbol|opensymbol|standardsym)")
_ALPHABETS: list[tuple[re.Pattern[str], Alphabet]] = [
    (re.compile(r"(?i)msbm|msym|bbm|bbold|dsrom|[tp]xsyb|-syb|blackboard|mathbb"), "double-struck"),
    (re.compile(r"(?i)euf[mb]|frak|[tp]xmia"), "fraktur"),
    (
        re.compile(r"(?i)cmb?r?sy|[tp]xb?sy|mt2?sy|-sy|math.*symbol|eus[mb]|rsfs|callig|script|4c4e74"),
        "script",
    ),
    (re.compile(r"(?i)cmmib|[tp]xbmi|eurb|mathitalic.*bold|(?:bold|medium).*italic"), "bold italic"),
    (re.compile(r"(?i)mi\d*$|eurm|italic|4c4e51"), "italic"),
]
_SANS_SERIF = re.compile(r"(?i)^(?:cm|sf|rtx)ss|sans|sanl|^sf-")
# A maths font that prints only these is there for list bullets, note marks or dotted lines.
_NOT_MATHS = " •◦∙·†‡§¶∗*⋆■□▪►▶✓©®™.\uf0b7\uf020\uf0a7"
_OPERATOR = re.compile("[=+∑∫∏√\uf03d\uf02b\uf0e5\uf0f2\ue080-\ue0ff]")


def has_maths(spans: list[Span]) -> bool:
    """Whether the page is worth reading glyph by glyph."""
    return any(_is_maths(span) for span in spans if is_math_font(span.style.font))


def _is_maths(span: Span) -> bool:
    if is_symbol_font(span.style.font):
        return _OPERATOR.search(span.text) is not None
    return bool(span.text.strip(_NOT_MATHS))


@lru_cache(maxsize=1024)
def is_math_font(name: str) -> bool:
    return _MATH.search(name) is not None or is_symbol_font(name)


def is_symbol_font(name: str) -> bool:
    return _SYMBOL.match(name) is not None


def alphabet_of(style: Style) -> Alphabet:
    """That of the font's letters. TeX's symbol fonts have script or double-struck capitals."""
    if is_math_font(style.font):
        return next((alphabet for pattern, alphabet in _ALPHABETS if pattern.search(style.font)), "upright")
    if style.mono:
        return "monospace"
    if style.bold:
        return "bold italic" if style.italic else "bold"
    if style.italic:
        return "italic"
    return "sans-serif" if _SANS_SERIF.search(style.font) else "upright"

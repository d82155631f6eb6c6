"""What a maths font's glyph stands for. Its name says more than its Unicode map, which is often wrong."""

import re
import string
import unicodedata

from pymupdf import mupdf

from pincite.loader.model.formulas import UNKNOWN
from pincite.loader.pdf.math_fonts import is_symbol_font
from pincite.loader.pdf.tex_fonts import EXTENSION, ITALIC, SYMBOLS
from pincite.loader.text.symbol_fonts import SYMBOL

# The names that Adobe's glyph list lacks, or gives another meaning.
_NAMED = """
    Delta Δ Omega Ω mu μ phi ϕ phi1 φ epsilon ε epsilon1 ϵ theta1 ϑ pi1 ϖ rho1 ϱ sigma1 ς kappa1 ϰ lscript ℓ
    weierstrass ℘ dotlessj ȷ vector ⃗ tie ⁀ star ⋆ flat ♭ natural ♮ sharp ♯ slurbelow ⌣ slurabove ⌢
    triangleright ▷ triangleleft ◁ triangle △ triangleinv ▽ arrowhookleft ↪ arrowhookright ↩
    arrowlefttophalf ↼ arrowleftbothalf ↽ arrowrighttophalf ⇀ arrowrightbothalf ⇁ harpoonleftright ⇋
    harpoonrightleft ⇌ diamondmath ⋄ minusplus ∓ circleminus ⊖ circledivide ⊘ circledot ⊙ circlecopyrt ◯
    openbullet ∘ equivasymptotic ≍ precedesequal ⪯ followsequal ⪰ lessmuch ≪ greatermuch ≫ follows ≻
    precedes ≺ similarequal ≃ simequal ≅ arrownortheast ↗ arrowsoutheast ↘ arrownorthwest ↖
    arrowsouthwest ↙ prime ′ owner ∋ negationslash ̸ mapsto ↦ mapstochar ↦ Rfractur ℜ Ifractur ℑ
    latticetop ⊤ unionmulti ⊎ turnstileleft ⊢ turnstileright ⊣ floorleft ⌊ floorright ⌋ ceilingleft ⌈
    ceilingright ⌉ angbracketleft ⟨ angbracketright ⟩ angleleft ⟨ angleright ⟩ bardbl ‖ arrowbothv ↕
    arrowdblbothv ⇕ wreathproduct ≀ coproduct ∐ nabla ∇ unionsq ⊔ intersectionsq ⊓ subsetsqequal ⊑
    supersetsqequal ⊒ club ♣ diamond ♢ heart ♡ spade ♠ contintegral ∮ vextendsingle | vextenddouble ‖
    hat ˆ tilde ˜ nequal ≠ nelement ∉ planckover2pi ℏ planckover2pi1 ℏ hbar ℏ square □ squaresolid ■
    lessorequalslant ⩽ greaterorequalslant ⩾ lessorsimilar ≲ greaterorsimilar ≳ defines ≜ subsetnoteql ⊊
    notsubsetoreql ⊊ subsetnotequal ⊊ supersetnoteql ⊋ notsubseteql ⊈ notexistential ∄ notbar ∤
    notparallel ∦ forces ⊩ satisfies ⊨ dblarrowheadright ↠ squiggleright ⇝ complement ∁ fork ⋔
    multicloseleft ⋉ multicloseright ⋊ squaremultiply ⊠ squareplus ⊞ check ✓ lozenge ◊ beth ℶ gimel ℷ
    harpoonupright ↾ lessorgreater ≶ triangleleftequal ⊴ trianglerightequal ⊵ intercal ⊺ colonequal ≔
    dblarrowright ⇉ dblbracketleft ⟦ dblbracketright ⟧ llbracket ⟦ rrbracket ⟧ doubleintegral ∬ iintegral ∬
    parenlefttp ⎛ parenleftex ⎜ parenleftbt ⎝ parenrighttp ⎞ parenrightex ⎟ parenrightbt ⎠
    bracketlefttp ⎡ bracketleftex ⎢ bracketleftbt ⎣ bracketrighttp ⎤ bracketrightex ⎥ bracketrightbt ⎦
    bracelefttp ⎧ braceleftmid ⎨ braceleftbt ⎩ braceex ⎪ bracerighttp ⎫ bracerightmid ⎬ bracerightbt ⎭
    radicalbt √ radicalvertex ⏐ radicaltp ⏐ arrowvertex ⏐ arrowtp ↑ arrowbt ↓ integraltp ∫ integralex ⎮
    integralbt ⎮ bracehtipdownleft ⏞ bracehtipdownright ⏞ bracehtipupleft ⏟ bracehtipupright ⏟
    """
_TEX_NAMES = dict(re.findall(r"(\S+)\s+(\S+)", _NAMED))
_SIZE_SUFFIX = re.compile(r"(?:[bB]igg?\d*|wide(?:r|st)?\d*|text|display)$")
_LARGE_OPERATORS = dict(zip("∪∩⊎∧∨⊔⊙⊕⊗", "⋃⋂⨄⋀⋁⨆⨀⨁⨂", strict=True))
_STIX_SCRIPT = {f"uni{code:X}": letter for code, letter in enumerate(string.ascii_uppercase, 0xE22D)}
_DOUBLE_STRUCK = re.compile(r"([A-Z])bbb")
_AS_IN_FORMULAS = str.maketrans("-—⁄φϕ", "−−/ϕφ")  # of the Symbol font's signs
_ITALIC_LETTERS = "".join(map(chr, range(0x1D434, 0x1D468))).replace("\U0001d455", "ℎ")
_ITALIC_GREEK = "".join(map(chr, range(0x1D6FC, 0x1D71C)))
# By glyph number. Word maps none of the larger and smaller forms of Cambria Math's signs to Unicode.
_CAMBRIA_RUNS = {
    0x372: string.digits, 0x3BE: "√", 0x3C3: "∑", 0x522: "′", 0x526: "⃗", 0x5D0: "∈", 0x5EC: "∫", 0x684: "⋅",
    0x723: _ITALIC_LETTERS, 0x7D9: _ITALIC_GREEK, 0xB34: "0123456789+−=()", 0xBBA: _ITALIC_LETTERS,
    0xC08: _ITALIC_GREEK, 0xD24: "¯¯", 0xD45: "+−±×", 0xD4C: "=≠≈<>≤≥", 0xD5B: "{{{{}}}}[[[[]]]](((())))",
    0xDA5: "√", 0xDA7: "√√√√", 0xDB1: "∫", 0xDCD: "∑", 0xDD1: "∏", 0xDDC: "ˆ", 0xDE0: "ˆˆ", 0xDE4: "˜",
    0xDE8: "˜˜", 0xE2B: "|||‖", 0x1236: "˙¨", 0x123A: "(){}[]()[]{}()[]{}", 0x1250: "{}", 0x125A: "|",
    0x1264: "|",
}  # fmt: skip
_CAMBRIA_MATH = {n: sign for first, signs in _CAMBRIA_RUNS.items() for n, sign in enumerate(signs, first)}

# Many journals are set in Advent's copies of TeX's fonts, whose glyphs have the names of their codes.
_ADVENT_FONT = re.compile("(?:AdvP4C4E|TeXCMMaths)(51|74|46|Italic|Symbols|Extension)")
_ADVENT_ENCODINGS = {
    "51": ITALIC,
    "74": SYMBOLS,
    "46": EXTENSION,
    "Italic": ITALIC,
    "Symbols": SYMBOLS,
    "Extension": EXTENSION,
}
_ADVENT_SIGNS = {"onequarter": "=", "thorn": "+", "eth": "(", "Thorn": ")", "onehalf": "[", "C138": "]"}


def character_of(font: str, name: str, glyph: int, mapped: str) -> str:
    """`glyph` is its number in the font, and `mapped` its Unicode by the file."""
    if font.startswith("CambriaMath") and mapped in (UNKNOWN, chr(glyph)) and glyph > 0x100:
        return _CAMBRIA_MATH.get(glyph, UNKNOWN)
    if advent := _ADVENT_FONT.match(font):
        code = int(name[1:]) if re.fullmatch(r"C\d+", name) else ord(mapped)
        return _ADVENT_SIGNS.get(name) or _ADVENT_ENCODINGS[advent[1]][code : code + 1] or UNKNOWN
    if is_symbol_font(font):
        symbol = SYMBOL.get(ord(mapped), UNKNOWN).translate(_AS_IN_FORMULAS)
        return _TEX_NAMES.get(name) or _usable(mapped) or _named(name) or symbol
    return _named(name) or _usable(mapped) or (font.startswith("STIX") and _STIX_SCRIPT.get(name)) or UNKNOWN


def _usable(character: str) -> str:
    """Nothing for a control character, or one that means nothing outside its font."""
    return "" if character == UNKNOWN or unicodedata.category(character).startswith("C") else character


def _named(name: str) -> str:
    """The character of that name, in any of its sizes; or nothing."""
    name = name.partition(".")[0]
    if letter := _DOUBLE_STRUCK.fullmatch(name):
        block = "" if letter[1] in "CHNPQRZ" else "MATHEMATICAL "
        return unicodedata.lookup(f"{block}DOUBLE-STRUCK CAPITAL {letter[1]}")
    base = _SIZE_SUFFIX.sub("", name)
    character = _TEX_NAMES.get(base) or chr(mupdf.ll_fz_unicode_from_glyph_name_strict(base))
    if name.endswith(("text", "display")):
        character = _LARGE_OPERATORS.get(character, character)
    if code := re.fullmatch("u(?:ni)?([0-9A-F]{4,5})", base):
        character = chr(int(code[1], 16))
    return _usable(character)

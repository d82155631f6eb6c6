"""Signs by their part in a formula, and their spelling in LaTeX. KaTeX knows every command here."""

import re
import unicodedata
from collections.abc import Iterable
from functools import reduce

from more_itertools import chunked


def _commands(table: str) -> dict[str, str]:
    return {sign: "\\" + name for sign, name in chunked(table.split(), 2)}


GREEK = _commands(
    """
    α alpha β beta γ gamma δ delta ϵ epsilon ε varepsilon ζ zeta η eta θ theta ϑ vartheta ι iota κ kappa
    ϰ varkappa λ lambda μ mu µ mu ν nu ξ xi π pi ϖ varpi ρ rho ϱ varrho σ sigma ς varsigma τ tau υ upsilon
    ϕ phi φ varphi χ chi ψ psi ω omega Γ Gamma Δ Delta ∆ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon
    ϒ Upsilon Φ Phi Ψ Psi Ω Omega \u2126 Omega
    """
) | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
RELATIONS = _commands(
    """
    ≤ leq ≥ geq ⩽ leqslant ⩾ geqslant ≦ leqq ≧ geqq ≠ neq ≡ equiv ≈ approx ∼ sim ~ sim ≃ simeq ≅ cong ≍ asymp
    ∝ propto ≪ ll ≫ gg ≺ prec ≻ succ ⪯ preceq ⪰ succeq ≼ preccurlyeq ≽ succcurlyeq ≲ lesssim ≳ gtrsim
    ≶ lessgtr ≜ triangleq ≐ doteq ∈ in ∉ notin ∋ ni ⊂ subset ⊃ supset ⊆ subseteq ⊇ supseteq ⊊ subsetneq
    ⊋ supsetneq ⊈ nsubseteq ⊏ sqsubset ⊐ sqsupset ⊑ sqsubseteq ⊒ sqsupseteq ⊢ vdash ⊣ dashv ⊨ models ⊧ models
    ⊩ Vdash ⊥ perp ⟂ perp ∤ nmid ∦ nparallel ⊴ trianglelefteq ⊵ trianglerighteq ⋔ pitchfork ⌣ smile
    ⌢ frown ⋈ bowtie → to ← leftarrow ↔ leftrightarrow ⇒ Rightarrow ⇐ Leftarrow ⇔ Leftrightarrow ↦ mapsto
    ⟶ longrightarrow ⟵ longleftarrow ⟷ longleftrightarrow ⟹ Longrightarrow ⟸ Longleftarrow
    ⟺ Longleftrightarrow ⟼ longmapsto ↪ hookrightarrow ↩ hookleftarrow ↠ twoheadrightarrow ⇝ rightsquigarrow
    ⇉ rightrightarrows ↑ uparrow ↓ downarrow ↕ updownarrow ⇑ Uparrow ⇓ Downarrow ⇕ Updownarrow ↗ nearrow
    ↘ searrow ↖ nwarrow ↙ swarrow ⇀ rightharpoonup ⇁ rightharpoondown ↼ leftharpoonup ↽ leftharpoondown
    ⇌ rightleftharpoons ⇋ leftrightharpoons ↾ upharpoonright ∴ therefore ∵ because
    """
) | {"=": "=", "<": "<", ">": ">", ":": ":", "∶": ":", "≔": ":="}
NEGATION = "\u0338"  # a slash through the sign before it
# The struck form of each relation.
NEGATED = {sign: unicodedata.normalize("NFC", sign + NEGATION) for sign in RELATIONS}
RELATIONS = {NEGATED[sign]: rf"\not{latex}" for sign, latex in RELATIONS.items()} | RELATIONS
OPERATORS = _commands(
    """
    ± pm ∓ mp × times ÷ div · cdot ⋅ cdot ∘ circ ◦ circ • bullet ∙ bullet ⋆ star ⋄ diamond ∩ cap ∪ cup ⊎ uplus
    ⊓ sqcap ⊔ sqcup ∧ wedge ∨ vee ∖ setminus ⧵ setminus ≀ wr ⊕ oplus ⊖ ominus ⊗ otimes ⊘ oslash ⊙ odot
    ⊞ boxplus ⊠ boxtimes ⋉ ltimes ⋊ rtimes ◁ triangleleft ▷ triangleright ⨿ amalg
    """
) | {"+": "+", "−": "-", "∗": "*"}
LARGE_OPERATORS = _commands(
    """
    ∑ sum ∏ prod ∐ coprod ∫ int ∬ iint ∭ iiint ∮ oint ∯ oiint ⋃ bigcup ⋂ bigcap ⨄ biguplus ⨆ bigsqcup
    ⋀ bigwedge ⋁ bigvee ⨀ bigodot ⨁ bigoplus ⨂ bigotimes
    """
)
OPENING = _commands("{ { ⟨ langle 〈 langle ⌊ lfloor ⌈ lceil ⟦ llbracket") | {"(": "(", "[": "["}
CLOSING = _commands("} } ⟩ rangle 〉 rangle ⌋ rfloor ⌉ rceil ⟧ rrbracket") | {")": ")", "]": "]"}
BARS = {"|": "|", "∣": "|", "‖": r"\|", "∥": r"\|"}
DELIMITERS = OPENING | CLOSING | BARS
ACCENTS = _commands(
    """
    ˆ hat ^ hat \u0302 hat ˜ tilde \u0303 tilde ¯ bar ˉ bar \u0304 bar \u0305 bar ‾ bar ˙ dot \u0307 dot
    ¨ ddot \u0308 ddot ˇ check \u030c check ˘ breve \u0306 breve ´ acute \u0301 acute ` grave \u0300 grave
    ˚ mathring \u030a mathring \u20d7 vec \u20db dddot
    """
)
_OTHERS = _commands(
    """
    ∞ infty ∂ partial ∇ nabla ∀ forall ∃ exists ∄ nexists ¬ neg ∅ emptyset ℓ ell ℏ hbar ħ hbar ℘ wp ℜ Re ℑ Im
    ℵ aleph ℶ beth ℷ gimel ı imath ȷ jmath ′ prime ⊤ top ⊺ intercal ∠ angle △ triangle ▽ bigtriangledown
    □ square ■ blacksquare ◊ lozenge ◯ bigcirc ♭ flat ♮ natural ♯ sharp ♣ clubsuit ♢ diamondsuit ♡ heartsuit
    ♠ spadesuit † dagger ‡ ddagger § S ✓ checkmark ∁ complement √ surd … ldots ⋯ cdots ⋮ vdots ⋱ ddots
    \\ backslash % % # # & & _ _ $ $
    """
) | {
    NEGATION: r"\not{}",
    "″": r"\prime\prime",
    "‴": r"\prime\prime\prime",
    "°": r"{}^{\circ}",
    "’": "{}'",
    "–": "-",
    "∕": "/",
}
LATEX = GREEK | RELATIONS | OPERATORS | LARGE_OPERATORS | DELIMITERS | _OTHERS
BREAK_POINTS = (*RELATIONS.values(), *OPERATORS.values(), r"\mid")  # a formula may end its line with these

_FUNCTIONS = """
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log
    max min Pr sec sin sinh sup tan tanh
    """
FUNCTIONS = frozenset(_FUNCTIONS.split())
ALPHABETS = {
    "upright": r"\mathrm",
    "bold": r"\mathbf",
    "bold italic": r"\boldsymbol",
    "script": r"\mathcal",
    "fraktur": r"\mathfrak",
    "double-struck": r"\mathbb",
    "sans-serif": r"\mathsf",
    "monospace": r"\mathtt",
}
_TEXT_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "{}%#&_$"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)
_COMMAND_END = re.compile(r"\\[A-Za-z]+$")


def as_text(words: str) -> str:
    return rf"\text{{{words.translate(_TEXT_ESCAPES)}}}"


def joined(parts: Iterable[str]) -> str:
    """The parts in a row, with a space only where a command would run into a letter."""
    return reduce(lambda left, right: left + (" " if needs_space(left, right) else "") + right, parts, "")


def needs_space(left: str, right: str) -> bool:
    return right[:1].isalnum() and left[-1:].isalpha() and _COMMAND_END.search(left) is not None

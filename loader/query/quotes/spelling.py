"""What two copies of a sentence share: their letters and digits, and the signs that carry meaning."""

import html
import re
import unicodedata
from itertools import accumulate

from pincite.loader.layout.formulas.symbols import FUNCTIONS, LATEX
from pincite.loader.query.passages import LIKELY_FORMULA, masked
from pincite.loader.text.folding import letters_of

BLANK = "\u200b"  # takes the place of markup, so that the text keeps its offsets
# Struck-out words, also where a chunk's edge has cut off one of the brackets.
STRUCK = re.compile(r"\[struck out: (?:\[[^\]]*\]|[^\]])*\]?|^[^\[\]]{2,}\](?![\d,])")

_MARKUP = re.compile(r"\\(?:begin|end)\{[a-z*]+\}(?:\{[lcr|]+\})?|\\[A-Za-z]+|\}\{|(?<!\\)\$")
_PRINTED = {command: sign for sign, command in reversed(LATEX.items())}
_PRINTED |= {rf"\{name}": name for name in FUNCTIONS} | {r"\le": "≤", r"\ge": "≥", r"\ne": "≠", "}{": "/"}
_PRINTED["$"] = ""
# A raised number is a power, and no note's mark, after a small number, a variable or a unit of length.
_NOTE_MARKS = re.compile(
    r"""\[\^[^\]\s]+\]|\^[a-z]\b|\[\d{1,3}(?:[,–-]\ ?\d{1,3})*\]|(?<=[a-z]{3}[.,;])\d{1,3}(?=\ |$)
    |(?<!(?<![\w.,-])\w)(?<!(?<![\w.,-])(?:\d\d|[ckm]m|ft))(?<![⁰¹²³⁴-⁹⁻])[⁰¹²³⁴-⁹]+(?:[,˒⁻–-][⁰¹²³⁴-⁹]+)*""",
    re.VERBOSE,
)
_LINK = re.compile(r"!?\[([^\]]*)\]\((?:\w+:|#|[^\s)]*[./])[^\s)]*\)")
_CELL_OR_BLOCK_TAG = re.compile(r"</?(?:t[dhr]|table|thead|tbody|br|p|li)\b[^<>]*>|<!--.*?-->")
_COPIED_MARKUP = re.compile(
    r"""</?(?:su[bp]|b|i|em|strong|mark|code)>|\[sic\]|\\(?=[!-/:-@\[-`{-~])
    |^(?:>\ )+(?:Figure:\ )?  # a block quote, with the label of Pincite's Markdown
    |(?<=[^\W\d])(?:-\r?\n|[\xad\ufffe\x02]\s*)(?=[^\W\d])  # a broken word""",
    re.VERBOSE | re.MULTILINE,
)

# In this order, these bring the ways to type one sign to a single form.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"[{BLANK}{{}}]|(?<=−) ", ""),
        (r"[⁰¹²³⁴-⁻]+", r"^\g<0>"),
        (r"[₀-₋]+", r"_\g<0>"),
        (r"(?=[¼-¾⅐-⅞])|\s+", " "),
        (r"\+/?[-−]", "±"),
        ("<=", "≤"),
        (">=", "≥"),
    ]
]
_SPECIAL_FORM = re.compile("[²³¹⁰-₎¼-¾⅐-⅞！-～]")
SAME_SIGNS = str.maketrans("‐‑‒–—―−⁄∕٫٬٪⩽⩾☑✔✘“”‘’|", "-------//.,%≤≥☒✓✗\"\"'' ")
# Each match is one character that the other copy must have too, between the same two letters.
_TELLING = re.compile(
    r"""[+=<>±∓÷≈≠≤≥∈∉↑↓%‰☐☒✓✗]
    |(?<=\d)[-.:/^](?=-?\d)|(?<![\w.])\.(?=\d)|(?<=\d)[,\ ](?=\d)(?!\d{3}(?!\d))  # but groups of digits
    |(?<=\d)\ (?=\ )|(?<=\ \ )-(?=\ \ )|(?<=\d\ )-(?=\ \d)  # the end of a cell, an empty one, a range
    |(?<![\w)-])-(?=[$€£¥₹]?\.?\d)|\((?=[$€£¥₹\ ]*[\d.,]+\ ?%?\))  # a negative number
    |(?<=[A-Z])-(?![\w-])|(?<=\b[AB]a)-(?!\w)  # a grade
    |(?<![^\W\d])m(?=[A-Z][a-z]?\b)|(?<=[\d\ ])M(?=[gm]\b)|(?<=[\d\ ][kMGT])b(?=ps\b|\b)  # mW, Mg, Mb""",
    re.VERBOSE,
)
# A quote may leave these out, as a table prints its currency only once, but it may not add them.
_NOT_TO_ADD = re.compile(r"[$€£¥₹]|(?<=\w)[_^](?=\d)")

Signs = set[tuple[int, str]]  # each with the number of letters before it


def letter_offsets(characters: str) -> list[int]:
    """For each of the folded letters and digits, which of the characters it comes from."""
    return [offset for offset, character in enumerate(characters) for _ in letters_of(character)]


def plain(text: str) -> str:
    """The text at the same length, with the LaTeX of its formulas as the characters that it prints."""
    if "$" not in text:  # a formula may lack its delimiters
        return _as_printed(text) if "\\" in text and "{" in text else text
    return LIKELY_FORMULA.sub(lambda formula: _as_printed(formula[0]), text)


def _as_printed(latex: str) -> str:
    return _MARKUP.sub(lambda markup: _PRINTED.get(markup[0], "").ljust(len(markup[0]), BLANK), latex)


def as_read_aloud(text: str) -> str:
    """The text at the same length, with blanks for the marks of notes and for struck-out words."""
    return masked(STRUCK, masked(_NOTE_MARKS, text, BLANK), BLANK)


def clean_quote(quote: str) -> str:
    """The quote without the Markdown, HTML and broken words that copying leaves in it."""
    quote = _CELL_OR_BLOCK_TAG.sub(" ", _LINK.sub(r"\1", quote))
    return _COPIED_MARKUP.sub("", plain(html.unescape(quote))).strip()


def has_same_signs(quote: str, printed: str) -> bool:
    """Whether two texts with the same letters and digits also agree in what lies between them."""
    quote_has, quote_needs = _signs(quote, _TELLING, _NOT_TO_ADD)
    print_has, print_needs = _signs(printed, _TELLING)
    return quote_needs <= print_has and print_needs <= quote_has


def _signs(text: str, *telling: re.Pattern[str]) -> tuple[Signs, Signs]:
    """All the characters of the text, and those that the patterns find."""
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    text = _SPECIAL_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text).translate(SAME_SIGNS)
    signs = list(zip(accumulate(map(len, map(letters_of, text)), initial=0), text, strict=False))
    return set(signs), {signs[match.start()] for pattern in telling for match in pattern.finditer(text)}

"""Cleans characters, and joins printed lines into running text."""

import re
import unicodedata
from collections.abc import Callable
from itertools import accumulate

from pincite.loader.text.scripts import CJK, UNSPACED

SOFT_HYPHEN = "\xad"
# CJK lines may wrap anywhere, even between the digits of a number.
_START_OF_CJK_NUMBER = f"[{CJK}] ?[0-9]{{1,7}}$"
_REST_OF_CJK_NUMBER = f"^([0-9]+) ?(?=[{CJK}])"
_UNSPACED = re.compile(f"[{UNSPACED}]")

# Ligatures and Arabic presentation forms only: normalising everything would flatten ² and ½.
_PRESENTATION_FORMS = [*range(0xFB00, 0xFDFA), *range(0xFE70, 0xFEFD), *range(0x2F00, 0x2FD6)]
_REPLACEMENTS: dict[int, str] = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000)], ""),
    **dict.fromkeys(
        [0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, 0xFEFF, 0xFFFD, 0xFFFE, 0xFFFF], ""
    ),
    **dict.fromkeys([*range(9, 14), 0xA0, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F], " "),
    **{code: unicodedata.normalize("NFKC", chr(code)).strip() for code in _PRESENTATION_FORMS},
    # Symbol and Wingdings glyphs that word processors leave in the private use area.
    **dict.fromkeys([0xF0B7, 0xF0A7, 0xF09F, 0xF06C, 0xF06E, 0xF076, 0xF0D8, 0xF0A1, 0xF0E0, 0xF0E8], "•"),
    0xF020: " ",
    0xF02D: "-",
    0xF0FC: "✓",
    0xF0A8: "☐",
    0xF0FE: "☑",
    0x2010: "-",
    0x2011: "-",
}
_UNUSUAL = re.compile("[^ -~¡-ɏ‒-…]")  # translating is slow, and most text has nothing to translate
ACCENTS = "´¨ˆ˜¯˘˙˚˝ˇ¸˛"
COMBINING = dict(
    zip(
        ACCENTS + "`",
        "\u0301\u0308\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328\u0300",
        strict=True,
    )
)
_LOOSE_GRAVE = re.compile(r"(?<=[a-z])`([aeiouı])")
_DOTLESS = re.compile("ı(?=[\u0300-\u030c])")
_SUPERSCRIPTS = str.maketrans("0123456789+-−–=(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾,")
_SUBSCRIPTS = str.maketrans("0123456789+-−–=(),", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎,")
_HAS_SCRIPT_FORM = re.compile(r"[0-9+\-−–=(), ]+")
_ORDINALS = frozenset({"st", "nd", "rd", "th", "er", "re", "e", "ème", "o"})
_ADDRESS = re.compile(r"[(<\[“\"]?(?:https?:/|ftp:/|www\.|[\w.+-]+@|(?:[a-z\d-]+\.)+[a-z]{2,}/)")
_UNFINISHED_ADDRESS = re.compile(r"(?:[-_=&?#%~@\xad]|//|(?:www\.|@)[\w-]+\.)$")
_PATH = re.compile(r"[/_=]|\w[-.]\w")
_WORD_END = re.compile(r"[\w-]*\w(?=-$)")
_WORD_START = re.compile(r"[\w-]*\w")
# First parts that nearly always keep their hyphen, and last parts that do.
_COMPOUND_HEAD = re.compile(
    "all|cross|full|half|high|ill|large|long|low|non|one|real|self|short|three|two|well"
)
_COMPOUND_TAIL = re.compile(
    "based|dependent|dimensional|driven|free|friendly|known|level|like|made|making|of|off|old|oriented"
    "|owned|party|quality|related|scale|sized|specific|term|the|to|up|year"
)


def clean(text: str) -> str:
    """Plain letters for ligatures, plain spaces, and no control characters."""
    if text.isascii() and text.isprintable():
        return text
    text = text.replace("\xa0", " ")
    return text.translate(_REPLACEMENTS) if _UNUSUAL.search(text) else text


def compose_accents(text: str) -> str:
    """One character for a letter and its accent. A grave is ASCII, so only its place in a word shows it."""
    text = _LOOSE_GRAVE.sub("\\1\u0300", text) if "`" in text else text
    return unicodedata.normalize("NFC", _DOTLESS.sub("i", text))


def as_script(text: str, *, raised: bool, after: str) -> str:
    """A superscript or subscript, written so that it does not fuse with the text it comes `after`."""
    if _HAS_SCRIPT_FORM.fullmatch(text):
        return text.translate(_SUPERSCRIPTS if raised else _SUBSCRIPTS)
    if not (after[-1:].isalnum() and text[0].isalnum()) or (text in _ORDINALS and after[-1].isdigit()):
        return text
    return ("^" if raised else "_") + text


def stack_lines(texts: list[str]) -> tuple[str, list[int]]:
    """The texts one a line, and where each starts."""
    return "\n".join(texts), [*accumulate([len(text) + 1 for text in texts], initial=0)][:-1]


def join_lines(
    texts: list[str], is_used: Callable[[str], bool] = lambda word: False
) -> tuple[str, list[int]]:
    """The running text, and where each line starts in it.

    `is_used` tells whether the document has a word elsewhere, which decides a hyphen at a line's end.
    """
    parts: list[str] = []
    for text, following in zip(texts, [*texts[1:], ""], strict=True):
        part = _with_joint(text, following, is_used) if text and following else text
        if parts and _is_wrapped_number(parts[-1], part):
            part = re.sub(_REST_OF_CJK_NUMBER, r"\1", part)
        parts.append(part.replace(SOFT_HYPHEN, ""))
    return "".join(parts), list(accumulate(map(len, parts[:-1]), initial=0))


def _is_wrapped_number(text: str, following: str) -> bool:
    may_go_on = (
        following[:1].isdigit() and not following.isascii() and re.match(_REST_OF_CJK_NUMBER, following)
    )
    return bool(may_go_on and re.search(_START_OF_CJK_NUMBER, text))


def _with_joint(text: str, following: str, is_used: Callable[[str], bool]) -> str:
    """The line with a space after it, or with none, or without the hyphen that broke its last word."""
    last = text[-1]
    word, first = text.rpartition(" ")[2], following.partition(" ")[0]
    if not word.isalpha() and (_ADDRESS.match(word) or (last == "-" and "@" in first)):
        return text if _continues_address(word, first) else text + " "
    if last == SOFT_HYPHEN or _UNSPACED.search(last + following[0]) or _is_wrapped_number(text, following):
        return text
    if last not in "-–—/" or text[-2:-1] in " ":
        return text + " "
    before, after = _WORD_END.search(text[-40:]), _WORD_START.match(following)
    if not (before and after):
        return text
    if after[0] in ("and", "or") and not is_used(before[0].lower() + after[0]):
        return text + " "  # "pre- and post-war"
    return text if _is_compound(before[0], after[0], is_used) else text[:-1]


def _continues_address(word: str, following: str) -> bool:
    """Whether a web or email address goes on in the next line. Its hyphens are its own."""
    if _UNFINISHED_ADDRESS.search(word):
        return True
    if _ADDRESS.match(following):
        return False
    if following[0] in "/?#=_":
        return True
    is_path = _PATH.search(following) is not None
    if word[-1] == "/":
        return is_path or following[-1] in ".,)"
    return word[-1] == "." and is_path and not following[0].isupper()


def _is_compound(before: str, after: str, is_used: Callable[[str], bool]) -> bool:
    if not (before[-1].isalpha() and after[0].isalpha()) or before[-1].isupper() != after[0].isupper():
        return True
    head, tail = before.lower().rpartition("-")[2], after.lower().partition("-")[0]
    if is_used(head + tail):
        return False
    is_inner_word = "-" in before[-12:] and len(head) < 4  # "state-of-" and "the-art"
    if is_used(f"{head}-{tail}") or len(head) == 1 or is_inner_word or _COMPOUND_HEAD.fullmatch(head):
        return True
    are_words = len(tail) > 2 and is_used(head) and is_used(tail)
    return len(head) > 2 and bool(are_words or _COMPOUND_TAIL.fullmatch(tail))

"""Indic vowel signs. Unicode has each after its consonant, even one that is drawn left of it."""

import re

# For Devanagari, Bengali, Gurmukhi, Gujarati, Oriya, Tamil and Malayalam.
_SIGNS = "\u093f\u09bf\u09c7\u09c8\u0a3f\u0abf\u0b47\u0bc6-\u0bc8\u0d46-\u0d48"
_CONSONANTS = (
    "\u0915-\u0939\u0958-\u095f\u0995-\u09b9\u09dc-\u09df\u0a15-\u0a39\u0a59-\u0a5e\u0a95-\u0ab9"
    "\u0b15-\u0b39\u0b95-\u0bb9\u0d15-\u0d39"
)
_NUKTAS = "\u093c\u09bc\u0a3c\u0abc\u0b3c"
_VIRAMAS = "\u094d\u09cd\u0a4d\u0acd\u0b4d\u0d4d"  # Tamil's is left out: it joins no consonants

LEFT_VOWEL_SIGN = re.compile(f"[{_SIGNS}]")
_LETTER = f"[{_CONSONANTS}][{_NUKTAS}]?"
_BEFORE_CLUSTER = re.compile(f"([{_SIGNS}])((?:{_LETTER}[{_VIRAMAS}]\u200d?)*{_LETTER})")
_AFTER_NO_CONSONANT = re.compile(f"(?<![{_CONSONANTS}{_NUKTAS}])[{_SIGNS}]")
_BEFORE_NO_CONSONANT = re.compile(f"[{_SIGNS}](?![{_CONSONANTS}])")
_SIGN_AFTER = re.compile("[ाीुूो्াীুূ্ਾੀੁੂાીુૂ્ାୀୁୂ୍ாிீுூ்ాిీుూ్ಾಿೀುೂ್ാിീുൂ്]")  # its consonant, in drawing too
_AFTER_ASCII = re.compile(f"{_SIGN_AFTER.pattern}(?<=[!-~].)")
_MOST_STRAY = 0.03  # of those signs


def in_spoken_order(text: str) -> str:
    """The text, as long as before. It changes only if its signs show that it is in the order of drawing."""
    if len(_AFTER_NO_CONSONANT.findall(text)) <= len(_BEFORE_NO_CONSONANT.findall(text)):
        return text
    return _BEFORE_CLUSTER.sub(r"\2\1", text)


def is_miscoded(text: str, fewest: int = 3) -> bool:
    """Whether its font gives ASCII for some consonants, as the signs that then follow ASCII show."""
    stray = len(_AFTER_ASCII.findall(text))
    return stray >= fewest and stray > _MOST_STRAY * len(_SIGN_AFTER.findall(text))

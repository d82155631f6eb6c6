"""Where sentences end."""

import re
from collections.abc import Iterator

_STOPS = ".!?。！？؟"
# At the end of a line: a stop, a colon or a semicolon, with any closing marks and footnote numbers.
SENTENCE_END = re.compile(rf"[{_STOPS}:;：][\"'”’)\]）」]*[⁰¹²³⁴-⁹,]*$")
# Within running text: before a space and no small letter, unless on an initial or an abbreviation ("Dr.").
_NO_ABBREVIATION = r"(?<!\b[A-Z].)(?<!\b(?:[A-Z][a-z]|al|vs).)(?<!\b(?:Inc|Ltd|Fig|Sec|Art|Mrs|e\.g|i\.e).)"
# Those do end a sentence before a word that only opens one: "… by 0.4 K. The board …".
_BEFORE_OPENER = r"(?= (?:The|This|These|It|We|An?|In|If|Each|Any|All) )"
# A footnote's marker in plain digits, after a word and before a capital: "… its activities.4 The board …".
_PLAIN_MARKER = r"""(?:(?<=[a-z)]{2}.)|(?<=["”)]))(?:\d{1,3}(?:,\d{1,3})*|\[\d{1,3}\])(?= +["“]?[A-Z])"""
_CLOSING = rf"""["'”’)\]]*(?:[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,]*|{_PLAIN_MARKER})?"""
_AFTER_STOP = (
    rf"(?<=[.!?])(?:{_NO_ABBREVIATION}{_CLOSING}(?= +[^a-z ])|{_BEFORE_OPENER})|(?<![.!?|])[」』”）]*"
)
SENTENCE_BREAK = re.compile(rf"[{_STOPS}।\n](?:{_AFTER_STOP})")
SENTENCE_OR_CELL_BREAK = re.compile(rf"[{_STOPS}।|](?:{_AFTER_STOP}|(?<= \|)(?= ))")


def sentence_ranges(text: str, breaks: re.Pattern[str] = SENTENCE_BREAK) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. The ranges cover the text: a space goes with what follows it."""
    start, last = 0, len(text.rstrip())
    for match in breaks.finditer(text):
        if (end := match.end()) < last and not text[start:end].isspace():
            yield start, end
            start = end
    yield start, len(text)

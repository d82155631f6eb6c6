"""Where sentences end."""

import re

_STOPS = ".!?。！？؟"
# At the end of a line: a stop, a colon or a semicolon, with any closing marks and footnote numbers.
SENTENCE_END = re.compile(rf"[{_STOPS}:;：][\"'”’)\]）」]*[⁰¹²³⁴-⁹,]*$")
# Within running text: before a space and no small letter, unless on an initial or a title ("J.", "Dr.").
_AFTER_STOP = r"""(?<=[.!?])(?<!\b[A-Z].)(?<!\b[A-Z][a-z].)["'”’)\]]*(?= +[^a-z ])|(?<![.!?|])[」』”）]*"""
SENTENCE_BREAK = re.compile(rf"[{_STOPS}।\n](?:{_AFTER_STOP})")
SENTENCE_OR_CELL_BREAK = re.compile(rf"[{_STOPS}।|](?:{_AFTER_STOP}|(?<= \|)(?= ))")

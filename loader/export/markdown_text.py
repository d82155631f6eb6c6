"""Running text as Markdown. What the PDF says stays text: only what the loader found becomes markup."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote

# Only what could start markup is escaped, so that ordinary text reads as it is printed.
_INLINE = re.compile(r"\\(?=[\0!-/:-@\[-`{-~]|$)|`|<(?=[A-Za-z/!?])|&(?=#?\w+;)|\](?=[(\[:])|\[(?=\^)")
_EDGE_UNDERSCORES = re.compile(r"(?<!\w)_+(?=[^\s_].*_)")
_LINE_START = re.compile(r"(?m)^(\s*)(#{1,6}(?= |$)|>|[-+*](?= |$)|[-=_*](?=[-=_* ]*$)|\|)")
_NUMBER_START = re.compile(r"(?m)^(\d{1,9})(?=[.)](?: |$))")
_SPECIAL = re.compile(r"[\\`<&\]~*_$]")
_BRACKETS = re.compile(r"\\.|([][])")
# In escaped text: a web address with a path, less the punctuation after it, and whether an escape follows.
_URL = re.compile(
    r"(?<![\w.\\])(?:(?:https?|ftp)://|www\.)(?:(?:[\w-]+\.)+\w{2,}|localhost|[\d.]{7,})(?::\d+)?[/?#]"
    r"(?:\\[][_*~$&]|[^\s<>\\`\0])*(?<![.,;:!?)\]'\"*])(?=(\\?))"
)
_KEPT = "\0"  # holds the place of markup while the text around it is escaped; no text has it


class Mark(NamedTuple):
    """`text[start:end]` is more than text. `target` is a link's address, or a note's label."""

    start: int
    end: int
    kind: Literal["link", "formula", "code", "note"]
    target: str = ""


def marks_within(marks: Sequence[Mark], start: int, end: int) -> list[Mark]:
    """Those of `text[start:end]`, from those of the whole text."""
    return [
        one._replace(start=one.start - start, end=one.end - start)
        for one in marks
        if start <= one.start and one.end <= end
    ]


def inline(text: str, marks: Sequence[Mark] = (), *, stars_around: int = 0, is_label: bool = False) -> str:
    """Text that is safe within a line. Only a link may have other marks in it, and its text `is_label`."""
    if not (marks or is_label or _SPECIAL.search(text)):  # as in most text
        return text
    plain, markups, done = [], [], 0
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end, mark.kind != "link")):
        if mark.start >= done:
            plain.append(text[done : mark.start])
            markups.append(_markup(text, mark, marks))
            done = mark.end
    escaped = _escaped(_KEPT.join([*plain, text[done:]]), stars_around)
    if is_label:
        escaped = _BRACKETS.sub(lambda match: "\\" + match[1] if match[1] else match[0], escaped)
    elif "\\" in escaped:
        escaped = _URL.sub(_intact_url, escaped)
    result, *parts = escaped.split(_KEPT)
    for markup, part in zip(markups, parts, strict=True):
        if markup.startswith("[") and result.endswith("!"):  # which would make an image
            result = result[:-1] + r"\!"
        elif markup.startswith("$") and result.endswith("$"):  # which would open a display
            result += " "
        is_continued = markup.endswith("]") and part.startswith(("(", "[", ":"))
        result += markup + ("\\" if is_continued else "") + part
    return result


def block(text: str, marks: Sequence[Mark] = ()) -> str:
    """Text that is safe at the start of a line too."""
    text = inline(text, marks)
    if text[:1].isalpha() and "\n" not in text:
        return text
    return _NUMBER_START.sub(r"\1\\", _LINE_START.sub(r"\1\\\2", text))


def backticks_for(code: str, fewest: int) -> str:
    """More than any run of them in the code."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def address(url: str) -> str:
    return quote(url, safe="%/:?#@!&'*+,;=~")


def _markup(text: str, mark: Mark, marks: Sequence[Mark]) -> str:
    own = text[mark.start : mark.end]
    match mark.kind:
        case "note":
            return f"[^{mark.target}]"
        case "code":
            ticks, padding = backticks_for(own, 1), " " if "`" in own else ""
            return f"{ticks}{padding}{own}{padding}{ticks}"
        case "link":
            inner = marks_within(
                [one for one in marks if one.kind in ("formula", "code")], mark.start, mark.end
            )
            return f"[{inline(own, inner, stars_around=2, is_label=True)}]({address(mark.target)})"
    return own


def _intact_url(match: re.Match[str]) -> str:
    """Readers take a backslash at a bare address for a part of it, so such an address gets markup instead."""
    url = match[0].replace("\\", "")
    if url == match[0] and not match[1]:
        return url
    return f"`{url}`" if url.startswith("www.") else f"<{url}>"


def _escaped(text: str, stars_around: int) -> str:
    """A single star, tilde or dollar sign has nothing to pair with."""
    text = _INLINE.sub(r"\\\g<0>", text)
    if text.count("$") > 1 or _KEPT in text:
        text = text.replace("$", r"\$")
    if text.count("~") > 1:
        text = text.replace("~", r"\~")
    if text.count("*") + stars_around > 1:
        text = text.replace("*", r"\*")
    return _EDGE_UNDERSCORES.sub(lambda match: r"\_" * len(match[0]), text)

"""The context line that starts a chunk's `embed_text`: the document's title and the heading path."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from pathlib import PurePath

from pincite.chunking.parameters import (
    LONGEST_TITLE_CHARACTERS,
    MOST_CHARACTERS_A_TOKEN,
    SHORT_HEADING_CHARACTERS,
)
from pincite.loader.document import Document
from pincite.loader.model.elements import Element
from pincite.loader.pdf.source import printable

_WORD = re.compile(r"[^\W\d_]+|\d+")
_HASH = re.compile(r"\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{8,}\b", re.IGNORECASE)
# What authoring programs write where the author gave no title.
_PLACEHOLDER = re.compile(
    r"^(untitled|microsoft \w+ - |powerpoint pres|slide \d|(document|layout|print)\s*\d*$)|\.[a-z]{2,4}$",
    re.IGNORECASE,
)
# What a form or a template prints in large type on every document of its kind.
_BOILERPLATE = re.compile(
    r"(?:united states|securities and exchange commission|washington,? d\.? ?c\.?,? ?\d{0,5}"
    r"|form \d{1,2}-?[a-z](?:/a)?"
    r"|(?:current|annual|quarterly|transition) report pursuant.*|current report|(?:table of )?contents|\W)+",
    re.IGNORECASE,
)
_ENOUGH_TEXT = 2000  # characters, to tell that a title is not about them
_OPENING = 100_000  # characters


def document_title(document: Document) -> str:
    """The stated title if it is one, else the largest heading of the first page, else the file's name."""
    stated = " ".join(document.metadata.title.split())[:LONGEST_TITLE_CHARACTERS]
    if _could_be_title(stated) and not _PLACEHOLDER.search(stated) and _is_about(stated, document):
        return stated
    largest = max(
        _possible_titles(document),
        key=lambda title: (round(title.font_size), title.type == "heading"),
        default=None,
    )
    return (
        " ".join(largest.text.split())[:LONGEST_TITLE_CHARACTERS] if largest else file_name(document.source)
    )


def _possible_titles(document: Document) -> Iterator[Element]:
    first_page = list(takewhile(lambda element: element.page == 1, document.elements))
    # On a form, what names the document is filled in, and need not be a heading.
    is_form = any(
        e.type == "heading" and _BOILERPLATE.fullmatch(e.text[:LONGEST_TITLE_CHARACTERS]) for e in first_page
    )
    is_cover = document.page_count > 2 and sum(len(e.text) for e in first_page) < LONGEST_TITLE_CHARACTERS
    text_size = -1.0
    for element in first_page:
        is_line = is_form and element.type == "paragraph" and len(element.lines) == 1
        if (element.type == "heading" or is_line or is_cover) and element.font_size > text_size:
            if _could_be_title(element.text[:LONGEST_TITLE_CHARACTERS]):
                yield element
        elif len(element.text) > LONGEST_TITLE_CHARACTERS:
            # After body text, a heading that is no larger than it names a section.
            text_size = max(text_size, element.font_size)


def _could_be_title(text: str) -> bool:
    """One word in small letters is a logo, a piece of one, or a file's name."""
    is_scrap = text.isalpha() and text.islower()
    return _is_wordy(text) and not is_scrap and not _BOILERPLATE.fullmatch(text)


def _is_about(title: str, document: Document) -> bool:
    """Whether the text has most of the title's words. One left by a template or a website has few."""
    text = " ".join([element.text for element in document.elements])[:_OPENING].casefold()
    words = [word for word in _WORD.findall(title.casefold()) if len(word) > 3 and word.isalpha()]
    is_whole = len(document.pages) == document.page_count
    # A word may have an ending in the text, but "equi" is not "equipment".
    found = sum(re.search(f"{word}(?![a-z]{{3}})", text) is not None for word in words)
    return len(text) < _ENOUGH_TEXT or not is_whole or 2 * found >= len(words)


def file_name(source: str) -> str:
    """The name of a file as words."""
    stem = printable(PurePath(source).stem)
    return " ".join(stem.replace("_", " ").split())


def full_title(title: str, source: str) -> str:
    """The title, and the file's name where it says more: many reports share a title, but not a name."""
    name = _HASH.sub("", file_name(source)).strip(" -")
    words = set(_WORD.findall(name.lower()))
    says_more = len(words) > 1 and _is_wordy(name) and not words <= set(_WORD.findall(title.lower()))
    return f"{title} ({name})" if says_more else title


def context_line(
    title: str, headings: Sequence[str], count: Callable[[str], int], limit: int
) -> tuple[str, int]:
    """`Title > Chapter > Section` and a blank line, and its tokens, shortened to at most `limit` of them."""
    names = [title, *(heading for heading in headings if not title.startswith(heading))]
    parts = [name[: MOST_CHARACTERS_A_TOKEN * limit] for name in names]
    while parts := [part for part in parts if part]:
        line = " > ".join(parts) + "\n\n"
        if (tokens := count(line)) <= limit:
            return line, tokens
        longest = max(parts, key=len)
        if len(longest) > SHORT_HEADING_CHARACTERS or len(parts) == 1:
            parts[parts.index(longest)] = longest[: len(longest) * 3 // 4].rsplit(" ", 1)[0]
        else:
            del parts[1 if len(parts) > 2 else 0]  # the outermost heading, and last the title
    return "", 0


def _is_wordy(text: str) -> bool:
    """Whether words make up at least a quarter of it, unlike a code, a number or a hash."""
    letters = sum(len(word) for word in re.findall(r"[^\W\d_]{2,}", _HASH.sub("", text)))
    return letters >= (3 if text.isascii() else 2) and letters * 4 >= len(text)

"""Sections: each heading with all that stands under it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from pincite.loader.model.elements import (
    CELL_SEPARATOR,
    FURNITURE,
    Element,
    Footnote,
    Heading,
    HeadingPath,
    with_headings,
    with_items,
)
from pincite.loader.model.errors import SectionNotFoundError
from pincite.loader.model.json_values import Json
from pincite.loader.text.folding import letters_of
from pincite.loader.text.scripts import UNSPACED
from pincite.loader.text.words import WORD

if TYPE_CHECKING:
    from pincite.loader.document import Document

_PATH_SEPARATOR = " > "
# "2.1" and "7A" are one word each, so that neither "2" nor "7" finds them.
_TITLE_WORD = re.compile(rf"[{UNSPACED}]|[^\s\d{UNSPACED}.,:;()/—–-]+|\d+(?:\.\d+)*[A-Za-z]?(?![A-Za-z])|\d+")

Words = tuple[str, ...]


@dataclass(slots=True, frozen=True)
class Section:
    """A heading and its subsections, which are `document.elements[start:end]`.

    `id` is the heading's, and `path` ends with its title. `words` does not count headers and footers.
    """

    id: int
    level: int
    path: HeadingPath
    first_page: int
    last_page: int
    words: int
    start: int
    end: int

    @property
    def title(self) -> str:
        return self.path[-1]

    def to_dict(self) -> Json:
        """The section as JSON values."""
        names = ("id", "title", "level", "path", "first_page", "last_page", "words")
        return {name: getattr(self, name) for name in names} | {"path": list(self.path)}


def sections_of(elements: Sequence[Element]) -> list[Section]:
    """A section for each heading, in reading order."""
    texts = ("" if element.type in FURNITURE else element.text for element in elements)
    words = [0, *accumulate(len(WORD.findall(text.replace(CELL_SEPARATOR, " "))) for text in texts)]
    sections = []
    headings = [
        (start, element, path)
        for start, (element, path) in enumerate(with_headings(elements))
        if isinstance(element, Heading) and element.text.strip()
    ]
    following: list[tuple[int, int]] = []  # the level and start of later headings, the nearest last
    for start, heading, path in reversed(headings):
        while following and following[-1][0] > heading.level:
            following.pop()
        end = following[-1][1] if following else len(elements)
        following.append((heading.level, start))
        while elements[end - 1].type in FURNITURE:  # the next section's page may have begun
            end -= 1
        last_page = max(_last_page(element) for element in elements[start:end])
        size = words[end] - words[start]
        sections.append(Section(heading.id, heading.level, path, heading.page, last_page, size, start, end))
    return sections[::-1]


def _last_page(element: Element) -> int:
    return element.lines[-1].page if element.lines else element.page


def find_section(document: "Document", name: str | int) -> Section:
    """The section with this id, or the one whose title fits the name best. "A > B" names B under A."""
    sections = sections_of(document.elements)
    if isinstance(name, int):
        found = [section for section in sections if section.id == name]
    else:
        *outer, inner = name.split(_PATH_SEPARATOR)
        found = _titled(name, sections) or _titled(inner, [s for s in sections if _is_under(outer, s)])
    if found:
        # A list of contents, or a page's running title, may repeat the heading with little under it.
        return max(found, key=lambda section: section.words)
    titles = {section.title.casefold(): section.title for section in sections}
    likely = " or ".join(repr(titles[title]) for title in get_close_matches(str(name).casefold(), titles))
    hint = f"; did you mean {likely}?" if likely else ""
    raise SectionNotFoundError(f"{document.source}: no section is named {name!r}{hint}")


def _title_words(title: str) -> Words:
    words = (".".join(map(letters_of, word.split("."))) for word in _TITLE_WORD.findall(title))
    return tuple(filter(None, words))


def _contains(title: Words, name: Words) -> bool:
    return any(title[start : start + len(name)] == name for start in range(len(title)))


def _follows_number(title: Words, name: Words) -> bool:
    """Whether the title is the name after a label such as "2.1" or "Item 7"."""
    label = title[: -len(name)]
    is_label = 0 < len(label) <= 2 and (
        label[-1][0].isdigit() or not label[-1].strip("ivx") or len(label[-1]) == 1
    )
    return is_label and title[len(label) :] == name


# Strictest first. A bare "Item 7" counts as no better than "Item 7. Results": it may be a running title.
_FITS: list[Callable[[Words, Words], bool]] = [
    lambda title, name: title == name and not name[-1][0].isdigit(),
    _follows_number,
    lambda title, name: title[: len(name)] == name,
    _contains,
]


def _titled(name: str, sections: list[Section]) -> list[Section]:
    """The sections whose titles fit the name in the strictest way that any does."""
    wanted = _title_words(name)
    titles = [_title_words(section.title) for section in sections]
    for fits in _FITS if wanted else []:
        if found := [s for s, title in zip(sections, titles, strict=True) if fits(title, wanted)]:
            return found
    return []


def _is_under(names: list[str], section: Section) -> bool:
    outer = map(_title_words, section.path[:-1])  # shared by all the names, so that their order counts
    return all(any(_contains(title, _title_words(name)) for title in outer) for name in names)


def cut_to(document: "Document", section: Section) -> "Document":
    """The document with only the section's elements, and only what else is on their pages."""
    inside = {part.id for part in with_items(document.elements[section.start : section.end])}

    def belongs(element: Element) -> bool:
        """A footnote goes with the text that refers to it, wherever on the page that is."""
        if isinstance(element, Footnote) and element.linked_id is not None:
            return element.linked_id in inside
        return element.id in inside

    elements = [element for element in document.elements if belongs(element)]
    numbers = range(section.first_page, max(map(_last_page, elements)) + 1)

    def on_its_pages(records: list[Any]) -> list[Any]:
        return [record for record in records if record.page in numbers]

    return replace(
        document,
        elements=elements,
        pages=[page for page in document.pages if page.number in numbers],
        outline=on_its_pages(document.outline),
        fields=on_its_pages(document.fields),
        links=on_its_pages(document.links),
        annotations=on_its_pages(document.annotations),
        report=replace(document.report, pages=on_its_pages(document.report.pages)),
        printed={number: words for number, words in document.printed.items() if number in numbers},
    )

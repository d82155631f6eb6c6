"""Finds what only repeats other text of a document, and so needs no place in its chunks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pincite.loader.layout.document.page_labels import without_page_numbers
from pincite.loader.layout.document.toc_titles import title_key
from pincite.loader.layout.patterns import CONTENTS_TITLE, PAGE_NUMBER
from pincite.loader.model.elements import FURNITURE, Element
from pincite.loader.text.folding import letters_of


def without_repeats(elements: Sequence[Element]) -> tuple[list[Element], list[Element]]:
    """The body without its tables of contents, and the first copy of each running line that it lacks."""
    body = [element for element in elements if element.type not in FURNITURE]
    titles = {title_key(element.text) for element in body if element.type in ("heading", "caption")}
    contents = set(_contents(body, titles))
    running = [element for element in elements if element.type in FURNITURE]
    return [e for e in body if e.id not in contents], list(_first_copies(running, titles))


def _contents(body: list[Element], titles: set[str]) -> Iterator[int]:
    """The ids of those called so or that list a heading, and of their titles. Price lists look alike."""
    for before, element in pairwise([*body[:1], *body]):
        if element.type != "contents":
            continue
        is_titled = CONTENTS_TITLE.match(before.text)
        entries = (title_key(line.rstrip("0123456789")) for line in element.text.splitlines())
        if is_titled or not titles.isdisjoint(entries):
            yield element.id
            if before.type == "heading":
                yield before.id


def _first_copies(running: list[Element], titles: set[str]) -> Iterator[Element]:
    rests = without_page_numbers({(element.page, element.text) for element in running})
    seen = {""}
    for element in running:
        text = rests.get((element.page, element.text), element.text)
        letters = letters_of(text)
        is_count = PAGE_NUMBER.fullmatch(element.text) or (
            element.type == "watermark" and letters.isdecimal()
        )
        if letters not in seen and not is_count and title_key(text) not in titles:
            yield element
        seen.add(letters)

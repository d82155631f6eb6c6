"""Elements that stand for something which is not printed on a page."""

from dataclasses import replace

from pincite.loader.forms.field_text import CHECK_MARKS
from pincite.loader.layout.document.assemble import assemble
from pincite.loader.layout.page.analysis import PageLayout
from pincite.loader.model.elements import Caption, Element, Footnote, Heading, LineBox, with_items
from pincite.loader.model.geometry import Box
from pincite.loader.model.records import Bookmark, Field, value_text
from pincite.loader.pdf.portfolio import Member

_DEEPEST_HEADING = 6


def portfolio_elements(
    members: tuple[Member, ...], layouts: list[PageLayout], outline: list[Bookmark]
) -> list[Element]:
    """The cover, then each document under a heading that names it. Each is analysed on its own."""
    elements = assemble([layout.blocks for layout in layouts if layout.number < members[0].pages.start], [])
    for name, pages in members:
        if not (own := [layout for layout in layouts if layout.number in pages]):
            continue
        bookmarks = [replace(mark, level=mark.level - 1) for mark in outline if mark.page in pages][1:]
        parts = assemble([layout.blocks for layout in own], bookmarks)
        title = _over_whole_page(Heading, name, own[0], _last_id(elements) + 1)
        for part in with_items(parts):
            part.id += title.id
            if isinstance(part, Caption | Footnote) and part.linked_id is not None:
                part.linked_id += title.id
            if isinstance(part, Heading):
                part.level = min(part.level + 1, _DEEPEST_HEADING)
        elements += [title, *parts]
    return elements


def xfa_paragraphs(fields: list[Field], page: PageLayout, before: list[Element]) -> list[Element]:
    """A dynamic XFA form has no pages of its own, so its values follow the notice that stands in for them."""
    texts = [f"{field.label}: {value_text(field.value, *CHECK_MARKS)}" for field in fields if field.value]
    return [_over_whole_page(Element, text, page, n) for n, text in enumerate(texts, _last_id(before) + 1)]


def _over_whole_page(kind: type[Element], text: str, page: PageLayout, number: int) -> Element:
    box = Box((0.0, 0.0, page.width, page.height))
    lines = [LineBox(page.number, box, 0, len(text))]
    return kind(
        type="heading" if kind is Heading else "paragraph",
        page=page.number,
        bbox=box,
        text=text,
        lines=lines,
        id=number,
    )


def _last_id(elements: list[Element]) -> int:
    return max((part.id for part in with_items(elements)), default=0)

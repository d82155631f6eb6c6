"""Markdown is checked by reading it back with a CommonMark parser."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pincite.loader.export.markdown import MarkdownWriter
from pincite.loader.export.markdown_text import Mark, inline
from pincite.loader.model.elements import Cell, Element, Heading, Image, ListBlock, ListItem, Row, Table

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PLACE = {"page": 1, "bbox": (0, 0, 1, 1)}
PIECES = [*"\\`*_[]()<>&#|~!:;-+=.1 a", "<b>", "&amp;", "](x)", "**", "```", "1. ", "http://a", "<!--", "---"]
TEXTS = (
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=8)
    .map(lambda p: " ".join("".join(p).split()))
    .filter(bool)
)


def table(text, span=1):
    cells = [Cell(text, 0, 0, PLACE["bbox"], column_span=span, is_header=True)]
    return Table(type="table", rows=[Row(1, PLACE["bbox"], cells)], column_count=span, **PLACE)


KINDS = {
    "paragraph": (lambda text: Element(type="paragraph", text=text, **PLACE), "p"),
    "heading": (lambda text: Heading(type="heading", text=text, level=2, **PLACE), "h2"),
    "item": (
        lambda text: ListBlock(
            type="list", items=[ListItem(type="list item", text=f"• {text}", marker="•", **PLACE)], **PLACE
        ),
        "ul li",
    ),
    "code": (lambda text: Element(type="code", text=text, **PLACE), "pre code"),
    "pipe table": (table, "table thead tr th"),
    "merged cell": (lambda text: table(text, span=2), "table tr th"),
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=300, derandomize=True, deadline=None)
@given(text=TEXTS)
def test_text_never_becomes_markup(kind, text):
    make, tags = KINDS[kind]
    page = READER.render(MarkdownWriter().write(make(text)))
    assert re.findall(r"<(\w+)", page) == tags.split()
    assert html.unescape(re.sub(r"<[^>]*>", "", page)).strip() == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(alt=TEXTS)
def test_alternative_text_stays_inside_its_image(alt):
    image = Image(type="image", alt=alt, source="my images/a (1).png", **PLACE)
    page = READER.render(MarkdownWriter().write(image))
    assert re.findall(r"<(\w+)", page) == ["p", "img"]
    assert 'src="my%20images/a%20%281%29.png"' in page


def test_ordinary_text_is_written_as_printed():
    text = "Net income* rose 5% (to $1.2m) where x < y & flow_rate > 3 [see 4]."
    assert MarkdownWriter().write(Element(type="paragraph", text=text, **PLACE)) == text


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/_static/a_b.html",
        "http://cs.example.edu/~ada/~old",
        "https://example.org/a?$top=1&$skip=2&copy;x",
        "http://10.0.0.1:8080/*/a/*/b",
        "www.example.org/_a_/b",
    ],
)
def test_a_bare_address_has_no_escapes_in_it(url):
    text = f"See *this* ({url}), or {url}* and {url}."
    markdown = MarkdownWriter().write(Element(type="paragraph", text=text, **PLACE))
    assert markdown.count(url) == 3 and f"{url}\\" not in markdown
    page = READER.render(markdown)
    assert "<em>" not in page and html.unescape(re.sub(r"<[^>]*>", "", page)).strip() == text


def test_a_check_box_before_an_item_keeps_its_state():
    items = [ListItem(type="list item", text=f"{box} Annual", marker=box, **PLACE) for box in "☒☐"]
    assert MarkdownWriter().write(ListBlock(type="list", items=items, **PLACE)) == "- ☒ Annual\n- ☐ Annual"


def test_two_formulas_that_touch_do_not_open_a_display():
    assert inline("$a$$b$", [Mark(0, 3, "formula"), Mark(3, 6, "formula")]) == "$a$ $b$"

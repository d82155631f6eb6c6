"""A document as one HTML page. What the PDF says stays text: it never becomes markup."""

import re
from collections.abc import Iterable
from html import escape
from urllib.parse import quote

from pincite.loader.export.markdown import CHECK_BOXES, table_html, text_html
from pincite.loader.model.elements import (
    DESCRIPTION_LABEL,
    Element,
    Heading,
    Image,
    ListBlock,
    ListItem,
    Table,
)

_PAGE = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }}
table {{ border-collapse: collapse; margin: 1rem 0 }}
th, td {{ border: 1px solid #bbb; padding: .2rem .5rem }}
img {{ max-width: 100% }}
pre {{ overflow-x: auto }}
.marked {{ list-style: none }}
.contents, .formula, figure {{ white-space: pre-line }}
.caption, .footnote, .header, .footer, .watermark, figure {{ font-size: .875rem; color: #555 }}
</style>
</head>
<body>
{body}
</body>
</html>
"""
_LIST_NUMBER = re.compile(r"(\d{1,9})[.)]")


def html_page(title: str, elements: Iterable[Element]) -> str:
    """A whole page, with its own styles and no scripts."""
    return _PAGE.format(title=escape(title), body="\n".join(filter(None, map(element_html, elements))))


def element_html(element: Element) -> str:
    """The element's markup, or an empty string for an image with nothing to show."""
    place = f'id="e{element.id}" data-page="{element.page}" dir="auto"'
    text = text_html(element.text)
    if isinstance(element, Heading):
        tag = f"h{min(element.level, 6)}"
        return f"<{tag} {place}>{text}</{tag}>"
    if isinstance(element, Table):
        return table_html(element).replace("<table>", f"<table {place}>", 1)
    if isinstance(element, ListBlock):
        return _list_html(element.items, f" {place}")
    if isinstance(element, Image):
        shown = escape(element.alt)
        if element.source:
            shown = f'<img src="{quote(element.source, errors="surrogateescape")}" alt="{shown}">'
        described = escape(DESCRIPTION_LABEL + element.description) if element.description else ""
        inside = "\n".join(filter(None, [shown, text, described]))
        return f"<figure {place}>{inside}</figure>" if inside else ""
    if element.type == "code":
        return f"<pre {place}><code>{text}</code></pre>"
    role = "" if element.type == "paragraph" else f' class="{element.type}"'
    return f"<p {place}{role}>{text}</p>"


def _list_html(items: list[ListItem], attributes: str) -> str:
    lines: list[str] = []
    open_lists: list[str] = []
    for item in items:
        while len(open_lists) > item.depth + 1:
            lines.append(f"</li></{open_lists.pop()}>")
        if len(open_lists) <= item.depth:
            open_lists.append("ol" if _LIST_NUMBER.fullmatch(item.marker) else "ul")
            lines.append(f"<{open_lists[-1]}{'' if lines else attributes}>")
        else:
            lines[-1] += "</li>"
        lines.append(_open_list_item(item, open_lists[-1]))
    return "\n".join([*lines, *(f"</li></{tag}>" for tag in reversed(open_lists))])


def _open_list_item(item: ListItem, list_tag: str) -> str:
    """A browser draws bullets and plain numbers itself. Any other marker stays as printed."""
    number = _LIST_NUMBER.fullmatch(item.marker)
    is_bullet = len(item.marker) == 1 and item.marker not in CHECK_BOXES
    without_marker = text_html(item.text[len(item.marker) :].lstrip())
    if list_tag == "ol" and number:
        return f'<li value="{int(number[1])}">{without_marker}'
    if list_tag == "ul" and is_bullet:
        return f"<li>{without_marker}"
    return f'<li class="marked">{text_html(item.text)}'

"""How documents and passages show in a notebook. Styles are inline, and suit light and dark themes."""

import base64
from collections.abc import Callable, Iterable
from dataclasses import replace
from html import escape
from pathlib import PurePath
from typing import TYPE_CHECKING

from pincite.loader.export.html_output import element_html
from pincite.loader.model.elements import Element, Table
from pincite.loader.model.errors import LoadError
from pincite.loader.model.paging import renumbered
from pincite.loader.pdf.source import printable

if TYPE_CHECKING:
    from pincite.loader.document import Document

_MOST_ELEMENTS = 30
_MOST_ROWS = 12
_DPI = 110
_PICTURE_STYLE = "max-width:100%;border:1px solid #8885"
# The classes keep MathJax from reading "$5 to $7" as a formula.
_CARD = (
    '<div class="tex2jax_ignore mathjax_ignore" style="max-width:48rem;margin:.5rem 0;padding:.75rem 1rem;'
    'border:1px solid #8885;border-radius:8px;line-height:1.5"><b dir="auto">{}</b> {}{}</div>'
)


def document_html(document: "Document") -> str:
    """A card with the document's title, size and problems, and its first elements."""
    elements = document.content()
    counts = {"page": len(document.pages), "element": len(elements), "table": len(document.tables)}
    facts = [f"{number:,} {noun if number == 1 else noun + 's'}" for noun, number in counts.items()]
    parts = [
        *map(_muted, filter(None, [document.metadata.title, *document.report.problems])),
        '<div style="max-height:30rem;overflow:auto;margin-top:.5rem;border-top:1px solid #8885">',
        *map(_preview, elements[:_MOST_ELEMENTS]),
        _more(len(elements) - _MOST_ELEMENTS, "elements"),
        "</div>",
    ]
    return _card(document.source, facts, parts)


def passage_html(
    source: str,
    facts: list[str],
    headings: list[str],
    runs: Iterable[tuple[str, bool]],
    draw: Callable[..., bytes] | None,
) -> str:
    """A card for a chunk or hit, with a picture of it on its page.

    `runs` are the parts of its text, each with whether to mark it. `draw` is its `highlight_png`.
    """
    text = "".join(f"<mark>{escape(run)}</mark>" if is_marked else escape(run) for run, is_marked in runs)
    parts = [
        _muted(" › ".join(headings)),
        f'<div dir="auto" style="white-space:pre-wrap;margin:.4rem 0">{text}</div>',
    ]
    try:
        if draw:
            picture = f"data:image/png;base64,{base64.b64encode(draw(crop=True, dpi=_DPI)).decode()}"
            parts.append(f'<img src="{picture}" alt="The passage on its page" style="{_PICTURE_STYLE}">')
    except LoadError as error:
        parts.append(_muted(f"No picture: {error.cause}"))
    return _card(source, facts, parts)


def _card(source: str, facts: list[str], parts: list[str]) -> str:
    name = printable(PurePath(source).name)
    return _CARD.format(escape(name), _muted(" · ".join(["", *facts]), "span"), "".join(parts))


def _preview(element: Element) -> str:
    if not isinstance(element, Table):
        return element_html(element)
    top = replace(element, rows=renumbered(element.rows[:_MOST_ROWS]))
    return element_html(top) + _more(len(element.rows) - _MOST_ROWS, "rows")


def _more(number: int, things: str) -> str:
    return _muted(f"More {things}: {number:,}") if number > 0 else ""


def _muted(text: str, tag: str = "div") -> str:
    return f'<{tag} dir="auto" style="opacity:.7">{escape(text)}</{tag}>'

"""Sets documents as HTML, printed by one Chromium."""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from playwright.sync_api import sync_playwright

from training.corpus.generated.engines.svg import to_svg
from training.corpus.generated.model import (
    PAGE_NUMBER,
    Document,
    Font,
    Grid,
    Node,
    Page,
    Picture,
    Run,
    Slots,
    Text,
    endnotes,
)

BASE_CSS = """
body { margin: 0 } p { white-space: pre-line } svg { display: block; margin: 8pt 0 }
table { border-collapse: collapse; table-layout: fixed } tr { break-inside: avoid }
td { vertical-align: top; box-sizing: border-box }
"""


def render(documents: Iterable[Document]) -> Iterator[bytes | None]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page()
        for document in documents:
            tab.set_content(_source(document))
            yield tab.pdf(prefer_css_page_size=True, print_background=True)


def _source(document: Document) -> str:
    page = document.page
    css = [
        BASE_CSS,
        f"@page {{ size: {page.width}pt {page.height}pt; margin: {page.margin_y}pt {page.margin_x}pt; "
        f"background: {page.background}; {_font(page.furniture_font)} }}",
        f"@page :first {{ counter-increment: page {page.first_number} }}",
    ]
    body = []
    for index, part in enumerate(document.parts):
        sides = ("right", part.odd_header, part.odd_footer), ("left", part.even_header, part.even_footer)
        for side, header, footer in sides:
            boxes = _margin_boxes("top", header, page) + _margin_boxes("bottom", footer, page)
            css.append(f"@page part{index}:{side} {{ {boxes} }}")
        columns = f"columns: {part.columns}; column-gap: {page.gutter}pt" if part.columns > 1 else ""
        flow = f'<div style="{columns}">{_nodes([*part.body, *endnotes(part)])}</div>'
        body.append(f'<section style="page: part{index}">{_nodes(part.banner)}{flow}</section>')
    return f'<!doctype html><html lang="{document.language}"><style>{"".join(css)}</style>{"".join(body)}'


def _margin_boxes(edge: str, slots: Slots, page: Page) -> str:
    contents = (
        json.dumps(slot, ensure_ascii=False).replace(PAGE_NUMBER, '" counter(page) "') for slot in slots
    )
    return "".join(
        f"@{edge}-{place} {{ content: {content}; white-space: nowrap; {_font(page.furniture_font)} }}"
        for place, content in zip(("left", "center", "right"), contents, strict=True)
    )


def _nodes(nodes: Sequence[Node]) -> str:
    return "".join(map(_node, nodes))


def _node(node: Node) -> str:
    if isinstance(node, Picture):
        return to_svg(node)
    return _grid(node) if isinstance(node, Grid) else _text(node)


def _grid(grid: Grid) -> str:
    rows = []
    for row in grid.rows:
        rows.append("<tr>")
        for cell, width in zip(row, grid.widths, strict=True):
            borders = "".join(f"border-{side}: 0.5pt solid;" for side in cell.borders)
            style = (
                f"width: {width}pt; padding: {grid.padding}pt; background: {cell.fill or 'none'}; {borders}"
            )
            rows.append(f'<td style="{style}">{_nodes(cell.nodes)}</td>')
    return f'<table style="width: {sum(grid.widths)}pt; margin: {grid.space}pt 0">{"".join(rows)}</table>'


def _text(text: Text) -> str:
    layout = text.layout
    style = [
        f"font: {text.size}pt/{layout.leading} '{text.runs[0].font.family}'; text-align: {layout.align}",
        f"margin: {layout.before}pt 0 {layout.after}pt; text-indent: {layout.first_line - text.hang}pt",
        f"padding: {3 if layout.fill else 0}pt {layout.right}pt {3 if layout.fill else 0}pt {layout.left}pt",
    ]
    if layout.fill:
        style.append(f"background: {layout.fill}")
    if layout.rule_below:
        style.append(f"border-bottom: 0.7pt solid {layout.rule_below}")
    if layout.keep_with_next:
        style.append("break-after: avoid; break-inside: avoid")
    content = "".join(map(_run, text.runs_with_note_mark))
    if text.marker:
        box = f"display: inline-block; width: {text.hang}pt; text-indent: 0; white-space: nowrap"
        content = f'<span style="{box}">{_run(text.marker)}</span>{content}'
    if text.tail:
        leader = "border-bottom: 1pt dotted; margin: 0 3pt" if text.leader else ""
        style.append("display: flex; align-items: last baseline")
        tail = f'<span style="text-indent: 0; flex: none">{_run(text.tail)}</span>'
        content = f'<span>{content}</span><span style="flex: 1; {leader}"></span>{tail}'
    return f'<p style="{"; ".join(style)}">{content}</p>'


def _run(run: Run) -> str:
    tag = {"super": "sup", "sub": "sub", None: "span"}[run.font.script]
    font = run.font.scaled(0.7) if run.font.script else run.font
    return f'<{tag} style="{_font(font)}">{escape(run.text)}</{tag}>'


def _font(font: Font) -> str:
    switches = {"italic": font.italic, "small-caps": font.small_caps, str(font.weight): True}
    return (
        f"font: {' '.join(name for name, on in switches.items() if on)} {font.size}pt/1 '{font.family}'; "
        f"color: {font.color}; letter-spacing: {font.tracking}pt; "
        f"text-decoration: {'underline' if font.underline else 'none'}"
    )

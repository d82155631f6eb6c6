"""Sets documents with Typst."""

import json
from collections.abc import Iterable, Iterator, Sequence

import typst

from training.corpus.generated.engines.svg import to_svg
from training.corpus.generated.model import (
    PAGE_NUMBER,
    Document,
    Grid,
    Node,
    Page,
    Part,
    Picture,
    Run,
    Slots,
    Text,
)


def render(documents: Iterable[Document]) -> Iterator[bytes | None]:
    fonts = typst.Fonts()
    for document in documents:
        yield typst.compile(
            _source(document).encode(), font_paths=fonts, format="pdf", timestamp=0, pdf_tags=False
        )


def _source(document: Document) -> str:
    page = document.page
    lines = [
        f'set text(lang: "{document.language}", top-edge: 0.8em, bottom-edge: -0.2em)',
        "show footnote.entry: entry => entry.note.body",
        "" if page.footnote_rule else "set footnote.entry(separator: none)",
        f"set page(width: {page.width}pt, height: {page.height}pt, fill: {_color(page.background)}, "
        f"margin: (x: {page.margin_x}pt, y: {page.margin_y}pt))",
    ]
    for index, part in enumerate(document.parts):
        header = _furniture(part.odd_header, part.even_header, part, page, page.header_rule)
        if part.bare_first_page:
            header = f"context if here().page() > locate(<part{index}>).page() {{ {header} }}"
        footer = _furniture(part.odd_footer, part.even_footer, part, page, ruled=False)
        body = _nodes(part.body)
        if part.columns > 1:
            body = f"columns({part.columns}, gutter: {page.gutter}pt, {body})"
        start = f"[#metadata(none)<part{index}>] + {_mark(part.running_head)}"
        lines.append(f"page(header: {header}, footer: {footer}, {start} + {_nodes(part.banner)} + {body})")
    return "#{\n" + "\n".join(lines) + "\n}"


def _mark(running_head: str) -> str:
    return f"[#metadata({_string(running_head)})<head>]"


def _furniture(odd: Slots, even: Slots, part: Part, page: Page, ruled: bool) -> str:
    def line(slots: Slots) -> str:
        texts = [f'{_string(slot)}.replace("{PAGE_NUMBER}", str(number))' for slot in slots]
        if part.running_head:
            head = "query(<head>).filter(it => it.location().page() <= here().page()).last().value"
            texts = [f"{text}.replace({_string(part.running_head)}, {head})" for text in texts]
        cells = ", ".join(_styled(text, Run("", page.furniture_font)) for text in texts)
        rule = ", stroke: (bottom: 0.4pt), inset: (bottom: 3pt)" if ruled and any(slots) else ""
        return f"grid(columns: (auto, 1fr, auto), align: (left, center, right){rule}, {cells})"

    number = f"let number = here().page() + {page.first_number - 1}"
    return f"context {{ {number}; if calc.odd(number) {{ {line(odd)} }} else {{ {line(even)} }} }}"


def _nodes(nodes: Sequence[Node]) -> str:
    return "{[]\n" + "\n".join(map(_node, nodes)) + "}"


def _node(node: Node) -> str:
    if isinstance(node, Picture):
        return f"block(spacing: 8pt, image(bytes({_string(to_svg(node))}), width: {node.width}pt))"
    return _grid(node) if isinstance(node, Grid) else _text(node)


def _grid(grid: Grid) -> str:
    cells = ", ".join(
        f"grid.cell(fill: {_color(cell.fill)}, "
        f"stroke: ({', '.join(f'{side}: 0.5pt' for side in cell.borders) or ':'}), {_nodes(cell.nodes)})"
        for row in grid.rows
        for cell in row
    )
    widths = "".join(f"{width}pt, " for width in grid.widths)
    table = f"grid(columns: ({widths}), inset: {grid.padding}pt, {cells})"
    return f"block(spacing: {grid.space}pt, breakable: {json.dumps(grid.is_table)}, {table})"


def _text(text: Text) -> str:
    layout = text.layout
    gap = (layout.leading - 1) * text.size
    pieces = [f"h({layout.first_line - text.hang}pt)"]
    if text.marker:
        pieces.append(f"box(width: {text.hang}pt, {_run(text.marker)})")
    if text.math:
        color = _color(text.runs[0].font.color)
        pieces.append(f"text(size: {text.size}pt, fill: {color}, $display({text.math.typst})$)")
    else:
        pieces += map(_run, text.runs_with_note_mark)
    if text.running_head:
        pieces.append(_mark(text.running_head))
    if text.tail:
        filler = f"repeat(gap: 1.5pt, {_run(Run('.', text.tail.font))})" if text.leader else "[]"
        pieces += [f"box(width: 1fr, inset: (x: 3pt), {filler})", _run(text.tail)]
    if text.footnote:
        pieces.append(f"footnote(numbering: _ => [], {_text(text.footnote)})")
    justified = layout.align == "justify"
    paragraph = f"par(justify: {json.dumps(justified)}, leading: {gap}pt, {{{'; '.join(pieces)}}})"
    padding = 4 if layout.fill or layout.rule_below else 0
    stroke = f"(bottom: 0.7pt + {_color(layout.rule_below)})" if layout.rule_below else "none"
    return (
        f"block(width: 100%, above: {layout.before + gap}pt, below: {layout.after + gap}pt, "
        f"sticky: {json.dumps(layout.keep_with_next)}, fill: {_color(layout.fill)}, stroke: {stroke}, "
        f"inset: (left: {layout.left}pt, right: {layout.right}pt, y: {padding}pt), "
        f"align({'left' if justified else layout.align}, {paragraph}))"
    )


def _run(run: Run) -> str:
    return " + ".join(_styled(_string(piece.text), piece) for piece in run.with_drawn_small_caps())


def _styled(content: str, run: Run) -> str:
    font = run.font
    if font.underline:
        content = f"underline({content})"
    if font.script:
        content = f"{font.script}(typographic: false, {content})"
    return (
        f'text(font: "{font.family}", size: {font.size}pt, fill: {_color(font.color)}, '
        f'weight: {font.weight}, style: "{"italic" if font.italic else "normal"}", '
        f"tracking: {font.tracking}pt, {content})"
    )


def _color(color: str | None) -> str:
    return f'rgb("{color}")' if color else "none"


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

"""What stands between paragraphs: tables, figures and formulas."""

import re
from dataclasses import replace
from io import BytesIO

from PIL import Image

from training.corpus.generated.fonts import MATH
from training.corpus.generated.model import Align, Cell, Font, Grid, Math, Node, Picture, Run, Text
from training.corpus.generated.writer import Writer

ALL_SIDES = ("top", "bottom", "left", "right")
# As plain text with one-letter scripts, as LaTeX, and as Typst.
TERMS = (
    ("x_i^2", "x_i^2", "x_i^2"),
    ("αf(x)", r"\alpha f(x)", "alpha f(x)"),
    ("∑w_ky_k", r"\sum_{k=1}^{n} w_k y_k", "sum_(k=1)^n w_k y_k"),
    ("(a + b)/2σ", r"\frac{a+b}{2\sigma}", "(a+b)/(2 sigma)"),
    ("√(1 − ρ^2)", r"\sqrt{1-\rho^2}", "sqrt(1-rho^2)"),
    ("∫g(t)dt", r"\int_0^T g(t)\,dt", "integral_0^T g(t) dif t"),
    ("log p(y|θ)", r"\log p(y|\theta)", "log p(y|theta)"),
    ("λR_t", r"\lambda R_t", "lambda R_t"),
    ("Ae^t", "Ae^t", "A e^t"),
    ("max{u, v}", r"\max\{u,v\}", "max{u,v}"),
    ("∂L/∂z_j", r"\frac{\partial L}{\partial z_j}", "(partial L)/(partial z_j)"),
    ("cost(N)", r"\mathrm{cost}(N)", '"cost"(N)'),
    ("(1 + r)^n", "(1+r)^n", "(1+r)^n"),
    ("2π", r"2\pi", "2 pi"),
)


def caption(writer: Writer, word: str) -> Text:
    theme, body = writer.theme, writer.body
    # Taken from the theme, so that all of a document's captions look alike.
    font = {"grid": body.bold, "rows": replace(body, italic=True), "stripes": theme.display.bold}.get(
        theme.table_rules, body
    )
    font = font.scaled(1 if theme.title_case else 0.9)
    label = Run(
        f"{word} {writer.count(word)}{theme.caption_separator} ", font.bold if theme.list_gap else font
    )
    text = writer.title() if writer.chance(0.6) else writer.prose.sentences(1, 2)
    line = writer.line(text, font, "caption", align="center" if theme.list_indent > body.size else "left")
    return replace(line, runs=[label, *line.runs], layout=replace(line.layout, before=6, after=8))


def source_note(writer: Writer) -> list[Node]:
    if writer.chance(0.7):
        return []
    text = writer.pick(
        writer.prose.fill("Source: {company}, {year}."),
        f"{writer.pick('(1)', '*', '1', writer.prose.words.note + ':')} {writer.prose.sentence()}",
    )
    return [writer.line(text, writer.body.scaled(0.78), "note", after=8)]


def table(writer: Writer) -> list[Node]:
    """A table of numbers or of text, perhaps with section rows and a total."""
    prose, rules = writer.prose, writer.theme.table_rules
    font = writer.body.scaled(writer.pick(0.85, 0.9, 1))
    most_columns = max(2, min(6, int(writer.width / font.size / 7)))
    numeric = writer.chance(0.75 if prose.register in ("business", "academic") else 0.3)
    columns = writer.rng.randint(2, most_columns if numeric else min(3, most_columns))
    width = writer.width * (writer.pick(1, 1, 0.8) if most_columns > 4 else 1)
    first = width * (max(0.34, 1 - 0.2 * (columns - 1)) if numeric else 0.34)
    sections, digits = numeric and writer.chance(0.4), writer.pick(0, 0, 1, 2)

    def value() -> str:
        if not numeric:
            return writer.pick(prose.fragment(14), prose.label(), prose.fill("{value}"))
        number = f"{10 ** writer.rng.uniform(0, 4):,.{digits}f}"
        return writer.pick(number, number, number, number, f"({number})", "–")

    names = [prose.fill("{period}") if numeric else prose.label() for _ in range(columns - 1)]
    rows = [([writer.pick("", prose.label()), *names], font.bold)]
    for index in writer.times(2, 9):
        if sections and index % 4 == 0:
            rows.append(([prose.label(), *[""] * (columns - 1)], font.bold))
        rows.append(([prose.label(), *(value() for _ in names)], font))
    if numeric and writer.chance(0.5):
        rows[-1] = (rows[-1][0], font.bold)
    banded = writer.theme.accent != font.color and rules in ("grid", "rows", "stripes")
    cells = []
    for index, (texts, row_font) in enumerate(rows):
        fill = writer.theme.tint if rules == "stripes" and index % 2 else None
        if banded and index == 0:
            fill, row_font = writer.theme.accent, replace(row_font, color=writer.theme.page.background)
        booktabs = {0: ("top", "bottom"), len(rows) - 1: ("bottom",)}.get(index, ())
        borders = {"grid": ALL_SIDES, "rows": ("bottom",), "booktabs": booktabs}.get(rules, ())
        value_align: Align = "right" if numeric else "left"
        aligns: list[Align] = ["left", *[value_align] * (columns - 1)]
        lines = (
            writer.line(text, row_font, align=align, after=0)
            for text, align in zip(texts, aligns, strict=True)
        )
        cells.append([Cell([line] if line.runs[0].text else [], fill, borders) for line in lines])
    widths = [first] + [(width - first) / (columns - 1)] * (columns - 1)
    return [Grid(cells, widths, padding=writer.pick(2, 3, 4), is_table=True), *source_note(writer)]


def captioned_table(writer: Writer) -> list[Node]:
    title = caption(writer, writer.prose.words.table)
    return [replace(title, layout=replace(title.layout, keep_with_next=True, after=2)), *table(writer)]


def figure(writer: Writer) -> list[Node]:
    picture = writer.pick(chart, chart, diagram, photo)(writer)
    return [*picture, caption(writer, writer.prose.words.figure), *source_note(writer)]


def chart(writer: Writer) -> list[Node]:
    font = writer.body.scaled(writer.pick(0.7, 0.85, 1))
    width, height = min(writer.width, 400), writer.rng.randint(8, 14) * writer.body.size
    bars = max(2, min(writer.rng.randint(3, 8), int(width / font.size / 4)))
    step, floor, year = width / (bars + 0.5), height - 1.6 * font.size, int(writer.prose.fill("{year}"))
    value_font = writer.pick(font, font.bold, font.bold.scaled(1.2))
    rects, labels = [(0.0, floor, width, 0.6, font.color)], []
    for bar in range(bars):
        x, tall = step * (bar + 0.5), writer.rng.uniform(0.2, 1) * (floor - 2 * font.size)
        rects.append((x, floor - tall, step * 0.6, tall, writer.theme.accent))
        labels += [
            (x, floor - tall - 3, Run(f"{tall:.1f}", value_font)),
            (x, height - 3, Run(str(year + bar), font)),
        ]
    return [Picture(width, height, rects, labels)]


def diagram(writer: Writer) -> list[Node]:
    font = writer.pick(writer.body, writer.body.bold).scaled(0.9)
    columns, rows = max(1, min(4, int(writer.width / font.size / 12))), writer.rng.randint(2, 3)
    step, pitch = writer.width / columns, 4.5 * font.size
    rects, labels = [], []
    for x, y in ((column * step, row * pitch) for row in range(rows) for column in range(columns)):
        rects += [
            (x + step * 0.4, y, 1.0, pitch, font.color),
            (x, y, step * 0.85, pitch * 0.65, writer.theme.tint),
        ]
        labels.append((x + 6, y + pitch * 0.4, Run(writer.prose.label().split()[0][:12], font)))
    return [Picture(writer.width, rows * pitch, rects, labels)]


def photo(writer: Writer) -> list[Node]:
    """A blur of colours in the place of a photograph."""
    width, png = writer.width, BytesIO()
    height = min(width * 0.6, writer.theme.page.height / 5)
    Image.frombytes("RGB", (4, 3), writer.rng.randbytes(36)).resize((64, 48)).save(png, "PNG")
    return [Picture(width, height, [(0, 0, width, height, writer.theme.tint)], photo=png.getvalue())]


def formula(writer: Writer) -> list[Node]:
    terms = writer.rng.sample(TERMS, writer.rng.randint(2, 4 if writer.width > 300 else 3))
    plain, latex, typst = (f"{first} = {' + '.join(rest)}" for first, *rest in zip(*terms, strict=True))
    font = Font(MATH, writer.body.size, writer.body.color, italic=True)
    scripts = {"_": replace(font, script="sub"), "^": replace(font, script="super")}
    runs = [
        Run(text, scripts.get(sign, font)) for sign, text in re.findall(r"([_^]?)((?<=[_^]).|[^_^]+)", plain)
    ]
    line = replace(
        writer.line("", role="formula", before=8, after=8, align="center"), runs=runs, math=Math(latex, typst)
    )
    if writer.chance(0.4):
        return [line]
    number = Run(f"({writer.count('formula')})", writer.body)
    return [replace(line, tail=number, layout=replace(line.layout, align="left", left=writer.width * 0.15))]

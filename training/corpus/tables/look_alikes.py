"""What stands in rows and columns but is no table. Each is drawn from `top`, and returns its bottom."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from training.corpus.generated.model import Align, Run
from training.corpus.tables import wording
from training.corpus.tables.model import Cell, Design, Row, Rules, Table, cells_of
from training.corpus.tables.setting import set_table
from training.corpus.tables.sheet import Sheet, wrapped

Piece = Callable[[Sheet, float], float]


def _panels(
    sheet: Sheet, top: float, panel: Callable[[], Sequence[Run]], narrowest: float, align: Align = "left"
) -> float:
    """Alike panels side by side, in one or more rows. They may be shaded, boxed or ruled off."""
    size = sheet.body.size
    count = sheet.rng.randint(2, max(2, min(6, int(sheet.width / size / narrowest))))
    look = sheet.pick(
        "plain", "plain", "plain", "shaded", "boxed", "titled", "ruled above", "underlined", "parted"
    )
    gap, space = sheet.pick(0.8, 1.2, 2) * size, sheet.pick(0.2, 0.4, 0.9) * size
    padding = 0.6 * size if look in ("shaded", "boxed", "titled") else 0
    width, shape = (sheet.width + gap) / count - gap, sheet.pick("square", "square", "round")
    is_level, is_by_row = sheet.chance(0.5), sheet.chance(0.2)
    for _ in range(sheet.pick(1, 1, 1, 2, 2, 3)):
        panels = [panel() for _ in range(count)]
        heights = [
            [len(wrapped(run, width - 2 * padding)) * 1.2 * run.font.size + space for run in runs]
            for runs in panels
        ]
        if is_level:
            heights = [[max(own) for own in zip(*heights, strict=True)]] * count
        bottom = top + max(map(sum, heights)) + 2 * padding
        texts = []
        for index, (runs, own) in enumerate(zip(panels, heights, strict=True)):
            x0 = sheet.left + index * (width + gap)
            x1, under_title = x0 + width, top + padding + own[0] - space / 2
            if look in ("shaded", "boxed", "titled"):
                sheet.box((x0, top, x1, bottom), sheet.theme.tint if look == "shaded" else None, shape)
            if look == "titled":
                sheet.box((x0, top, x1, under_title), "#c8ccd0")
            elif look in ("ruled above", "underlined"):
                y = top - 3 if look == "ruled above" else under_title
                sheet.rule(x0, y, x1, y)
            elif look == "parted" and index:
                sheet.rule(x0 - gap / 2, top, x0 - gap / 2, bottom)
            column = sheet.column(x0 + padding, width - 2 * padding)
            texts += [(n, column, top + padding + sum(own[:n]), run) for n, run in enumerate(runs)]
        for _, column, y, run in sorted(texts, key=lambda text: text[0]) if is_by_row else texts:
            column.write(y, run, align)
        top = bottom + gap
    return top - gap


def cards(sheet: Sheet, top: float) -> float:
    prose, body = sheet.prose, sheet.body
    title_font = sheet.pick(body.bold, sheet.theme.display.bold, sheet.theme.display).scaled(
        sheet.pick(1, 1.15, 1.3, 1.6)
    )
    passage, has_subtitle = wording.passages(sheet), sheet.chance(0.25)

    def card() -> list[Run]:
        subtitle = [Run(prose.label(), body.bold)] if has_subtitle else []
        return [Run(prose.label(), title_font), *subtitle, Run(passage(), body)]

    return _panels(sheet, top, card, 10, sheet.pick("left", "left", "left", "center"))


def prose_columns(sheet: Sheet, top: float) -> float:
    return _panels(
        sheet, top, lambda: [Run(sheet.prose.sentences(1, 2), sheet.body)], 11, sheet.pick("left", "justify")
    )


def key_figures(sheet: Sheet, top: float) -> float:
    big = sheet.pick(sheet.theme.display, sheet.theme.display.bold).scaled(sheet.rng.uniform(1.4, 3))
    step, has_comparison = sheet.pick(1, 1, -1), sheet.chance(0.4)

    def figure() -> list[Run]:
        value = sheet.prose.fill(
            sheet.pick("{percent}", "${small}bn", "{number}", "{small}", "{small}.{small}m")
        )
        runs = [Run(value, big), Run(sheet.prose.label(), sheet.body)][::step]
        return runs + (
            [Run(sheet.prose.fill("{year}: {percent}"), sheet.body.scaled(0.85))] if has_comparison else []
        )

    return _panels(sheet, top, figure, 10, sheet.pick("left", "center"))


def people(sheet: Sheet, top: float) -> float:
    """Authors, addresses or signatures."""
    first, rest = sheet.pick(
        ("{person}", "{job}\n{company}"),
        ("{person}", "University of {place}\n{place}@example.org"),
        ("{segment} office", "{address}"),
        ("{company}", "By: /s/ {person}\nName: {person}\nTitle: {job}"),
        ("______________", "{person}\nDate: {date}"),
    )
    font, fill = sheet.pick(sheet.body, sheet.body.bold), sheet.prose.fill
    return _panels(
        sheet,
        top,
        lambda: [Run(fill(first), font), Run(fill(rest), sheet.body)],
        13,
        sheet.pick("left", "center"),
    )


def menu(sheet: Sheet, top: float) -> float:
    """The tabs along the top of a report's pages."""
    font, count = sheet.body.scaled(0.75), max(2, min(8, int(sheet.width / sheet.body.size / 7)))
    step, bottom, is_parted = sheet.width / count, top, sheet.chance(0.5)
    for index in range(count):
        column = sheet.column(sheet.left + index * step + 4, step - 10)
        bottom = max(bottom, column.write(top, Run(sheet.prose.label(), font)))
        if is_parted:
            sheet.rule(column.left - 4, top, column.left - 4, top + 2.4 * font.size)
    return bottom


def aligned(
    sheet: Sheet, top: float, rows: list[Row], share: float = 0, rules: Rules = "none", leaders: bool = False
) -> float:
    design = Design(
        rules, sheet.pick(0.45, 0.6, 1), sheet.pick(0, 0, 0.15, 0.35), share=share, leaders=leaders
    )
    return set_table(sheet, top, Table(sheet.body, design, rows, is_table=False))


def hanging_list(sheet: Sheet, top: float) -> float:
    form = sheet.pick("{}.", "({})", "[{}]", "{}", "•", "–", "3.{}", "{})")
    item = sheet.pick(sheet.prose.sentence, sheet.prose.label, sheet.prose.fragment)
    across = sheet.pick(1, 1, 1, 2)
    rows = [
        Row(
            cells_of(
                [text for k in range(across) for text in (form.format(n + 1 + 9 * k), item())],
                sheet.body,
                ["left"] * 4,
            )
        )
        for n in sheet.times(2, 7)
    ]
    return aligned(sheet, top, rows)


def contents(sheet: Sheet, top: float) -> float:
    page, rows, is_numbered = sheet.rng.randint(1, 60), [], sheet.chance(0.5)
    form = sheet.pick("{}", "2.{}", "Item {}.", "Chapter {}", "Note {}")
    aligns: list[Align] = ["left", "left", "right"] if is_numbered else ["left", "right"]
    if sheet.chance(0.3):
        rows.append(Row(cells_of(["Page"], sheet.body.bold, aligns, len(aligns) - 1)))
    for index in sheet.times(4, 14):
        page += sheet.pick(0, 1, 1, 2, 5, 12)
        texts = [form.format(index + 1), sheet.title(), str(page)][0 if is_numbered else 1 :]
        rows.append(Row(cells_of(texts, sheet.body.bold if sheet.chance(0.15) else sheet.body, aligns)))
    return aligned(
        sheet, top, rows, 1, sheet.pick("none", "none", "rows"), leaders=not is_numbered and sheet.chance(0.5)
    )


def fields(sheet: Sheet, top: float) -> float:
    """Labels and values, as at the head of a letter or an invoice."""
    label_font, across, rows = sheet.pick(sheet.body, sheet.body.bold), sheet.pick(1, 1, 2), []
    value = sheet.pick("{value}", "{value}", "{value}", "______________", "{business_title}")
    is_run_in = across > 1 and sheet.chance(0.5)
    field = "{field}" if across > 1 and not is_run_in and sheet.chance(0.5) else "{field}:"
    for index in sheet.times(1, 5):
        cells = []
        for column in range(1 if index and sheet.chance(0.3) else across):
            label, answer = sheet.prose.fill(field), sheet.prose.fill(value)
            if is_run_in:
                cells.append(Cell([Run(f"{label} {answer}", sheet.body)], column))
            else:
                cells += [
                    Cell([Run(label, label_font)], 2 * column),
                    Cell([Run(answer, sheet.body)], 2 * column + 1),
                ]
        rows.append(Row(cells))
    return aligned(sheet, top, rows, sheet.pick(0, 1) if across > 1 else 0)


def jobs(sheet: Sheet, top: float) -> float:
    """The entries of a CV, with dates and places at the right."""
    rows, fill, body = [], sheet.prose.fill, sheet.body
    has_place, has_list = sheet.chance(0.7), sheet.chance(0.8)
    for _ in sheet.times(1, 4):
        rows.append(
            Row(
                cells_of(
                    [fill("{job}"), fill(sheet.pick("{year} – {year}", "May {year} - present"))],
                    body.bold,
                    ["left", "right"],
                )
            )
        )
        if has_place:
            rows.append(Row(cells_of([fill("{company}"), fill("{place}")], body, ["left", "right"])))
        for _ in sheet.times(1, 3) if has_list else range(1):
            text = f"• {sheet.prose.fragment(sheet.pick(5, 14))}" if has_list else sheet.prose.sentence()
            rows.append(Row([Cell([Run(text, body)], 0, columns=2, indent=0.8 if has_list else 0)]))
    return aligned(sheet, top, rows, 1)


def console(sheet: Sheet, top: float) -> float:
    """Code with comments in line, or what a command prints."""
    prose, font = sheet.prose, sheet.theme.mono.scaled(0.85)
    name = prose.identifier
    line: wording.Wording = sheet.pick(
        lambda: f"{name()[:18]:<20}{sheet.pick('#', '//', '%')} {prose.fragment(4)}",
        lambda: f"{name()[:14]:<16}=   {prose.fill('{number}')};",
        lambda: f"  -{name()[2]}, {name()[:14]:<18}{prose.fragment(4).lower()}",
        lambda: prose.fill("-rw-r--r--   1 root   {number}   ") + name(),
        lambda: (
            f"{name()[:12]:<15}{prose.fill('{small}'):>4}{prose.fill('{number}'):>9}{prose.fill('{percent}'):>8}"
        ),
    )
    lines = [sheet.pick(f"$ {name()} {name()}", f"{name()} {{"), *(line() for _ in sheet.times(2, 8))]
    bottom = top + 1.2 * font.size * len(lines) + 8
    if sheet.chance(0.5):
        sheet.box((sheet.left, top, sheet.right, bottom), sheet.pick(None, sheet.theme.tint))
    for index, text in enumerate(lines):
        fitting = text[: int((sheet.width - 8) / font.size / 0.6)]
        sheet.text(sheet.left + 4, top + 4 + 1.2 * font.size * index, Run(fitting, font))
    return bottom


def flowchart(sheet: Sheet, top: float) -> float:
    font, rows = sheet.body.scaled(0.85), sheet.rng.randint(2, 4)
    count = sheet.rng.randint(2, max(2, min(5, int(sheet.width / font.size / 10))))
    step, pitch = sheet.width / count, sheet.pick(4, 5, 6) * font.size
    fill, shape = sheet.pick(None, sheet.theme.tint), sheet.pick("square", "square", "round")
    label: wording.Wording = sheet.pick(
        lambda: wording.word(sheet), lambda: " ".join(sheet.prose.label().split()[:2])
    )
    for row, column in product(range(rows), range(count)):
        if sheet.chance(0.2):
            continue
        x0, y0 = sheet.left + column * step, top + row * pitch
        x1, y1 = x0 + 0.75 * step, y0 + 2.9 * font.size
        sheet.box((x0, y0, x1, y1), fill, shape)
        sheet.column(x0, x1 - x0).write(y0 + 0.4 * font.size, Run(label(), font), "center")
        if column + 1 < count and sheet.chance(0.7):
            sheet.rule(x1, (y0 + y1) / 2, x0 + step, (y0 + y1) / 2)
        if row + 1 < rows and sheet.chance(0.6):
            sheet.rule((x0 + x1) / 2, y1, (x0 + x1) / 2, y0 + pitch)
            if sheet.chance(0.3):
                sheet.text((x0 + x1) / 2 + 3, y1 + 1, Run(sheet.pick("yes", "no"), font))
    return top + rows * pitch


def chart(sheet: Sheet, top: float) -> float:
    """Upright bars or a heat map, with its scales and perhaps grid lines and a legend."""
    font = sheet.body.scaled(sheet.pick(0.65, 0.8, 0.9))
    size, steps, year = font.size, sheet.rng.randint(3, 7), sheet.rng.randint(1995, 2020)
    x0, x1 = sheet.left + 3 * size, sheet.left + min(sheet.width, 380)
    count = sheet.rng.randint(2, max(2, min(9, int((x1 - x0) / size / 3.5))))
    step, pitch = (x1 - x0) / count, sheet.rng.uniform(1.4, 3) * size
    floor, is_heat_map, has_values = top + steps * pitch, sheet.chance(0.25), sheet.chance(0.6)
    has_scale, has_grid = is_heat_map or sheet.chance(0.7), sheet.chance(0.6)
    for level in range(steps + 1):
        if has_scale:
            sheet.text(x0 - 3, floor - level * pitch - size / 2, Run(str(20 * level), font), "right")
        if has_grid or not level:
            sheet.rule(x0, floor - level * pitch, x1, floor - level * pitch)
    for index in range(count):
        x, height = x0 + index * step, sheet.rng.uniform(0.2, 0.85) * steps * pitch
        if is_heat_map:
            for level in range(steps):
                shade = f"#ff{sheet.rng.randrange(90, 250):02x}60"
                sheet.box((x, top + level * pitch, x + step, top + (level + 1) * pitch), shade)
        else:
            sheet.box((x + 0.2 * step, floor - height, x + 0.8 * step, floor), "#7aa0c8")
            if has_values:
                sheet.text(x + step / 2, floor - height - 1.2 * size, Run(f"{height:.1f}", font), "center")
        sheet.text(x + step / 2, floor + 3, Run(str(year + index), font), "center")
    for index, row in product(range(2), range(sheet.pick(0, 0, 1, 2))):
        x, y = x0 + index * (x1 - x0) / 2, floor + (2 + 1.3 * row) * size
        sheet.box((x, y, x + 0.7 * size, y + 0.7 * size), "#7aa0c8")
        sheet.text(x + 1.2 * size, y, Run(wording.word(sheet), font))
    return floor + 4.5 * size


def equations(sheet: Sheet, top: float) -> float:
    font, rows = replace(sheet.body, italic=True), []
    for index in sheet.times(2, 4):
        left, right = (
            sheet.pick("x", "f(x)", "y + 1", "P(A)"),
            sheet.pick("a + b", "2n(n - 1)", "g(t) + c", "0"),
        )
        texts = [f"{left} = {right},", sheet.pick("if x > 0", "for all n", "i = 1, 2", ""), f"({index + 3})"]
        rows.append(Row(cells_of(texts, font, ["right", "left", "right"])))
    return aligned(sheet, top, rows, 0.8)


LOOK_ALIKES: dict[Piece, int] = {
    cards: 8,
    prose_columns: 2,
    key_figures: 4,
    people: 3,
    menu: 1,
    hanging_list: 2,
    contents: 3,
    fields: 3,
    jobs: 3,
    console: 2,
    flowchart: 2,
    chart: 3,
    equations: 1,
}

"""The kinds of table: financial statements, results, text, records and pairs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from training.corpus.generated.model import Align, Font, Run
from training.corpus.generated.prose import title_case
from training.corpus.generated.writer import Writer
from training.corpus.tables import wording
from training.corpus.tables.model import Cell, Design, Row, Rules, Table, cells_of

LEFT: Align = "left"
CENTER: Align = "center"
RIGHT: Align = "right"


def blank_table(writer: Writer, rules: Rules) -> Table:
    is_ruled_by_row = rules in ("grid", "rows")
    design = Design(
        rules,
        padding_x=writer.pick(0.45, 0.5, 0.6, 0.6, 0.8, 1.2),
        padding_y=writer.pick(
            0, 0.05, 0.1, 0.2, 0.3, 0.45, writer.rng.uniform(0, 0.9 if is_ruled_by_row else 0.6)
        ),
        leading=writer.pick(1.1, 1.15, 1.2, 1.2, 1.2, 1.3, writer.rng.uniform(1.2, 1.7)),
        anchor=writer.pick(0, 0, 0, 0, 0.5, 0.5, 1),
        header_anchor=writer.pick(0, 0.5, 0.5, 1, 1),
        fills=writer.pick("none", "none", "none", "none", "none", "header", "header", "stripes", "sections"),
        order=writer.rng.choices(("cells", "lines", "columns"), (80, 15, 5))[0],
        share=writer.pick(0, 0, 0.7, 1, 1),
        group_gap=writer.pick(0, 0, 0, 0, 0.4, 0.7, 1.1, 1.1, 2.2),
        header_gap=writer.pick(0, 0, 0, 0, 0, 0.5, 1, 1.6),
    )
    if rules == "none" and writer.chance(0.15):
        design.fills, design.padding_y = "tiles", 0.5
    return Table(writer.body.scaled(writer.pick(0.75, 0.85, 0.9, 1, 1, 1)), design)


def _header_font(writer: Writer, font: Font, bold: float = 0.65) -> Font:
    font = font.bold if writer.chance(bold) else replace(font, italic=writer.chance(0.1))
    return font.scaled(writer.pick(1, 1, 1, 1, 1, 1, 1, 0.65, 0.8, 0.9, 1.1))


def _room(writer: Writer, table: Table, width: float) -> int:
    """How many columns of this width, in font sizes, fit beside the labels."""
    return max(1, int((writer.width / table.font.size - 9) / width))


def statement(writer: Writer) -> Table:
    """Amounts under periods, in sections with totals."""
    prose = writer.prose
    table = blank_table(
        writer, writer.pick("accounts", "accounts", "accounts", "rows", "header", "groups", "none", "none")
    )
    design, font = table.design, table.font
    design.anchor, design.header_anchor, design.share = (
        writer.pick(1, 1, 1, 0, 0.5),
        1,
        writer.pick(1, 1, 0.8),
    )
    design.hang, design.leaders = writer.pick(0, 0.8, 1.5), writer.chance(0.1)
    design.fills = writer.pick("stripes", "none", design.fills)
    design.padding_y = min(design.padding_y, writer.pick(0.1, 0.3))
    count = writer.rng.randint(1, min(8, _room(writer, table, 5.5)))
    table.rows += _period_header(writer, _header_font(writer, font, 0.8), count)
    values = (
        [wording.numbers(writer)] * count
        if writer.chance(0.6)
        else [wording.numbers(writer) for _ in range(count)]
    )
    sign, indent, ending = writer.pick("$", "$", ""), writer.pick(0, 0.8, 1.5), writer.pick(":", ":", "")
    strong, section_font = writer.pick(font, font.bold), writer.pick(font, font.bold, font.bold.scaled(0.8))
    is_title_case = writer.pick(False, False, False, True)
    aligns: list[Align] = [LEFT, *[RIGHT] * count]

    def record(label: str, own: Font, depth: float, has_sign: bool) -> Row:
        cells = cells_of(
            [title_case(label) if is_title_case else label, *(value() for value in values)], own, aligns
        )
        for cell in cells:
            cell.indent, cell.sign = (
                (0, sign if has_sign and "$" not in cell.runs[0].text else "") if cell.column else (depth, "")
            )
        return Row(cells)

    def label() -> str:
        long = prose.fill(
            "{metric} from {topic}, net of {metric} of {amount} and {amount} in {year}"
        ).capitalize()
        return writer.pick(
            *[prose.label()] * 8, f"{prose.label()} and {prose.label().lower()}", prose.fragment(18), long
        )

    sections = writer.pick(0, 0, 1, 2, 2, 3)
    for section in range(max(sections, 1)):
        for _ in range(writer.pick(1, 1, 1, 2) if sections else 0):
            title = writer.pick(
                prose.label(), prose.label(), prose.label().upper(), label(), prose.fill("{date}")
            )
            table.rows.append(Row(cells_of([title + ending], section_font, aligns), "section", section > 0))
        for index in writer.times(1, 6):
            table.rows.append(record(label(), font, indent if sections else 0, not (index or section)))
            if writer.chance(0.03):  # an item with no amounts
                table.rows.append(Row(cells_of([label()], font, aligns)))
        if writer.chance(0.7):
            name = writer.pick("Total", f"Total {prose.label().lower()}", prose.label(), "")
            total = record(name, strong, writer.pick(0, 2 * indent), section >= sections - 1)
            table.rows.append(replace(total, kind="total"))
    return table


def _period_header(writer: Writer, font: Font, count: int) -> list[Row]:
    """Years or names, perhaps under and over periods that span them."""
    year, size = writer.rng.randint(2005, 2025), writer.pick(count, count, 2, 3)
    size = size if count % size == 0 else count
    align: Align = writer.pick(CENTER, CENTER, RIGHT)
    dated = writer.pick("{}", "{}", "{}", "December 31,\n{}", "June 30, {}", "FY{}", "{}\n£m", "31.12.{}")
    years = [dated.format(year - index) for index in range(size)]
    if size > 2 and writer.chance(0.3):
        years[-1] = writer.pick("Change", "% Change", "Percentage Change")
    name = wording.column_names(writer, are_numeric=False)
    names = years if writer.chance(0.6) else [writer.pick(name(), writer.prose.label()) for _ in range(size)]
    unit = writer.pick("(in millions)", "(Dollars in thousands, except per share data)", "$ million")
    corner = writer.pick("", "", "", unit, unit, writer.prose.label(), "Year ended December 31")
    rows = [Row(cells_of([corner, *names * (count // size)], font, [LEFT, *[align] * count]), "header")]

    def tier(text: str, width: int) -> Row:
        firsts = range(1, count + 1, width)
        return Row([Cell([Run(writer.prose.fill(text), font)], n, align, width) for n in firsts], "header")

    periods = (
        "Year Ended December 31,",
        "Three Months Ended\nJune 30,",
        "As of {date}",
        "{year}",
        "{segment}",
    )
    if size < count or writer.chance(0.5):
        rows.insert(writer.pick(0, 0, 0, 0, 0, 1), tier(writer.pick(*periods), size))
    if size < count and writer.chance(0.2):
        rows.insert(0, tier(writer.pick(*periods), count))
    if corner != unit and writer.chance(0.25):
        rows.append(tier(writer.pick(unit, "(Unaudited)"), count))
    return rows


def results(writer: Writer) -> Table:
    """Measurements, as in papers and statistics: tiers of names over groups of rows."""
    common: list[Rules] = ["booktabs", "groups", "grid"]
    rules: Rules = writer.pick(*common * 3, "columns", "columns", "frame", "rows", "header", "none", "none")
    table = blank_table(writer, rules)
    font, count = table.font, writer.rng.randint(1, min(9, _room(writer, table, 4)))
    if writer.chance(0.5):  # as LaTeX sets it
        table.design = Design(
            rules, 0.6, writer.pick(0, 0, 0, 0.1, 0.4), anchor=writer.pick(0, 0.5), header_anchor=0.5
        )
    grouping = writer.pick(
        "none", "none", "none", "rules", "titles", "centred titles", "labels", "first labels"
    )
    stubs = 2 if "labels" in grouping else 1
    label = writer.pick(wording.labels, wording.labels, wording.labels, wording.keys)(writer)
    makers = (*[wording.numbers] * 8, wording.choices, wording.keys)
    values = (
        [writer.pick(*makers)(writer) for _ in range(count)]
        if writer.chance(0.5)
        else [wording.numbers(writer)] * count
    )
    aligns: list[Align] = [
        *[writer.pick(LEFT, LEFT, LEFT, CENTER)] * stubs,
        *[writer.pick(CENTER, CENTER, RIGHT, LEFT)] * count,
    ]
    table.rows += _tiered_header(writer, _header_font(writer, font, 0.5), aligns, stubs)
    if writer.chance(0.08):
        units = [writer.pick("%", "%", "(mm)", "No.", "$m")] * count
        table.rows.append(Row(cells_of(units, font, aligns, stubs), "header"))
    title_font, group_label = (
        writer.pick(font, font.bold, font.bold.scaled(1.1), replace(font, italic=True)),
        wording.labels(writer),
    )
    second_line = writer.pick(*[""] * 14, "row", "cell" if rules in ("grid", "rows") else "row")
    for group in range(1 if grouping == "none" else writer.rng.randint(2, 4)):
        rows = []
        for _ in writer.times(1, 10) if grouping == "none" else writer.times(1, 4):
            texts = [value() for value in values]
            if second_line == "cell":
                texts = [text and f"{text}\n({writer.rng.random():.2f})" for text in texts]
            rows.append(
                Row(
                    cells_of([label(), *texts], font.bold if writer.chance(0.06) else font, aligns, stubs - 1)
                )
            )
            if second_line == "row":
                rows.append(
                    Row(cells_of([f"({writer.rng.random():.3f})" for _ in texts], font, aligns, stubs))
                )
        if grouping == "centred titles":
            rows.insert(0, Row([Cell([Run(group_label(), title_font)], 0, CENTER, count + 1)], "section"))
        elif grouping == "titles":
            rows.insert(
                0,
                Row([Cell([Run(group_label(), title_font)], 0, LEFT, writer.pick(1, count + 1))], "section"),
            )
        elif stubs == 2:
            rows[0].cells.insert(
                0, Cell([Run(group_label(), font)], 0, rows=len(rows) if grouping == "labels" else 1)
            )
        rows[0].opens_group = group > 0
        table.rows += rows
    return table


def _tiered_header(writer: Writer, font: Font, aligns: Sequence[Align], stubs: int) -> list[Row]:
    count, name = len(aligns) - stubs, wording.column_names(writer, are_numeric=True)
    size = writer.pick(1, 1, 1, 2, 2, 3, count)
    size = size if size <= count else 1
    corner = wording.column_names(writer, are_numeric=False)
    corners = [corner() if writer.chance(0.8) else "" for _ in range(stubs)]
    if size == 1:
        return [Row(cells_of([*corners, *(name() for _ in range(count))], font, aligns), "header")]
    first = stubs + count % size  # the columns before it belong to no group
    names = (
        [name() for _ in range(size)] * (count // size)
        if writer.chance(0.7)
        else [name() for _ in aligns[first:]]
    )
    upper = [Cell([Run(corner(), font)], n, CENTER, size) for n in range(first, len(aligns), size)]
    lower = cells_of(names, writer.pick(font, replace(font, weight=400)), aligns, first)
    alone = cells_of([*corners, *(name() for _ in range(count % size))], font, aligns)
    if writer.chance(0.3):
        lower = alone + lower
    else:
        rows = writer.pick(1, 2, 2)
        upper = [replace(cell, rows=rows) for cell in alone] + upper
    return [Row(upper, "header"), Row(lower, "header")]


def text(writer: Writer) -> Table:
    """Words in every column, which often wrap."""
    rules: Rules = writer.pick(
        "grid",
        "grid",
        "grid",
        "grid",
        "grid",
        "rows",
        "rows",
        "booktabs",
        "booktabs",
        "frame",
        "header",
        "none",
        "none",
    )
    table = blank_table(writer, rules)
    font, count = table.font, writer.rng.randint(1, min(5, _room(writer, table, 8)))
    makers = (
        *[wording.passages] * 5,
        wording.labels,
        wording.labels,
        wording.choices,
        wording.choices,
        wording.keys,
        wording.numbers,
    )
    first = writer.pick(wording.labels, wording.labels, wording.labels, wording.keys, wording.passages)
    columns = [first(writer), *(writer.pick(*makers)(writer) for _ in range(count))]
    if rules == "grid" and writer.chance(0.2):  # alike boxes, as in a calendar or for two addresses
        columns = [writer.pick(wording.passages(writer), lambda: writer.prose.fill("{address}"))] * (
            count + 1
        )
    has_leads = rules in ("grid", "rows") and writer.chance(0.15)
    aligns: list[Align] = [writer.pick(LEFT, LEFT, LEFT, LEFT, LEFT, CENTER) for _ in columns]
    name = wording.column_names(writer, are_numeric=False)
    header_aligns = writer.pick(aligns, aligns, [CENTER] * len(aligns))
    names = [name() if index or count == 1 or writer.chance(0.9) else "" for index in range(count + 1)]
    if writer.chance(0.06):
        table.rows.append(Row([Cell([Run(writer.title(), font.bold)], 0, CENTER, count + 1)], "header"))
    table.rows.append(Row(cells_of(names, _header_font(writer, font, 0.75), header_aligns), "header"))
    is_form = rules != "none" and writer.chance(0.06)  # to be filled in
    blanks = 1 if is_form else writer.pick(0, 0, 0, 0.1, 0.3)
    label_font, sections, groups = (
        writer.pick(font, font, font.bold),
        writer.pick(0, 0, 0, 0, 0.3),
        writer.pick(0, 0, 0, 0, 0.5),
    )
    for index in range(writer.pick(1, 2, 2, 3, 3, 4, 5, 6, 8, 11) + (2 if is_form else 0)):
        if writer.chance(sections):
            title = Cell(
                [Run(writer.prose.label(), font.bold.scaled(writer.pick(1, 1.1)))],
                0,
                writer.pick(LEFT, LEFT, CENTER),
                count + 1,
            )
            table.rows.append(Row([title], "section", index > 0))
        label = "" if index and count > 1 and writer.chance(groups) else columns[0]()
        texts = ["" if writer.chance(blanks) else column() for column in columns[1:]]
        cells = cells_of([label], label_font, aligns) + cells_of(texts, font, aligns, 1)
        for cell in cells:
            cell.runs = [Run(part, cell.runs[0].font) for part in cell.runs[0].text.split("\n")]
            if has_leads:
                cell.runs = [Run(writer.prose.label(), font.bold), *cell.runs]
        table.rows += [Row(cells)] if cells else []
    return table


def records(writer: Writer) -> Table:
    """The items of an invoice or a bank statement, with totals at the right."""
    table = blank_table(
        writer,
        writer.pick("grid", "rows", "rows", "header", "header", "groups", "frame", "none", "none", "none"),
    )
    font, count = table.font, writer.rng.randint(1, min(4, _room(writer, table, 9)))
    table.design.share, table.design.anchor = 1, writer.pick(0, 0, 0, 0.5)
    label, details = wording.labels(writer), writer.pick(0, 0, 0.3, 1)
    detail_font = writer.pick(font, font.scaled(0.85), replace(font, color="#666666"))
    keys = [wording.keys(writer) for _ in range(writer.pick(0, 1, 1, 2))]
    columns = [*keys, label, *(wording.numbers(writer) for _ in range(count))]
    aligns: list[Align] = [*[LEFT] * (len(keys) + 1), *[RIGHT] * count]
    name = wording.column_names(writer, are_numeric=False)
    table.rows.append(Row(cells_of([name() for _ in columns], _header_font(writer, font), aligns), "header"))
    for _ in writer.times(1, 9):
        cells = cells_of([column() for column in columns], font, aligns)
        if writer.chance(details):
            detail = writer.pick(writer.prose.fragment(12), writer.prose.fill("Ref. {number} {company}"))
            cells[len(keys)].runs = [*cells[len(keys)].runs, Run(detail, detail_font)]
        table.rows.append(Row(cells))
    place, ending = writer.pick(len(keys), len(columns) - 2), writer.pick("", "", ":")
    for index, total in enumerate(writer.pick((), ("Total",), ("Subtotal", "VAT 20%", "Total due"))):
        cells = cells_of(
            [total + ending, *[""] * (len(columns) - 2 - place), "1,204.50"], font.bold, aligns, place
        )
        table.rows.append(Row(cells, "body" if index else "total"))
    return table


def one_record(writer: Writer, fewest: int = 3, most: int = 6) -> Table:
    """Short names over one row of values, such as the terms of an order."""
    table = blank_table(writer, writer.pick("none", "none", "none", "header", "grid", "booktabs"))
    count = writer.rng.randint(fewest, max(fewest, min(most, _room(writer, table, 7))))
    aligns: list[Align] = [writer.pick(LEFT, LEFT, LEFT, CENTER)] * count
    name = writer.pick("{field}", "{field}", "{field}:")
    names, values = ([writer.prose.fill(text) for _ in aligns] for text in (name, "{value}"))
    table.design.share = writer.pick(0.7, 1, 1)
    table.rows.append(Row(cells_of(names, _header_font(writer, table.font, 0.5), aligns), "header"))
    table.rows.append(Row(cells_of(values, table.font, aligns)))
    return table


def price_list(writer: Writer) -> Table:
    """Names and prices, each over a line that describes it, in one or two stacks."""
    table = blank_table(writer, writer.pick("none", "none", "rows"))
    table.design.share, table.design.padding_y = 1, writer.pick(0, 0.1)
    stacks = 2 if _room(writer, table, 15) > 1 and writer.chance(0.7) else 1
    label, price = wording.labels(writer), writer.pick("{small}.50 EUR", "${small}.00", "{small}.90 €")
    strong, small = table.font.bold, table.font.scaled(writer.pick(0.75, 0.9))
    is_typed = stacks > 1 and writer.chance(0.5)  # with no column for the prices
    for _ in writer.times(4, 18):
        texts = [text for _ in range(stacks) for text in (label(), writer.prose.fill(price))]
        if is_typed:
            texts = [f"{name} {cost}" for name, cost in zip(texts[::2], texts[1::2], strict=True)]
            table.rows.append(
                Row([Cell([Run(text, strong)], 2 * n, columns=2) for n, text in enumerate(texts)])
            )
        else:
            table.rows.append(Row(cells_of(texts, strong, [LEFT, RIGHT, LEFT, RIGHT])))
        details = (writer.prose.fragment(10).lower() for _ in range(stacks))
        table.rows.append(Row([Cell([Run(text, small)], 2 * n, columns=2) for n, text in enumerate(details)]))
    return table


def pairs(writer: Writer) -> Table:
    """Labels and their values, with no header. With colons and no rules, they would be lines of text."""
    rules: Rules = writer.pick(
        "grid",
        "grid",
        "grid",
        "rows",
        "booktabs",
        "frame",
        "frame",
        "frame",
        "divider",
        "divider",
        "divider",
        "none",
        "none",
        "none",
    )
    table = blank_table(writer, rules)
    font, prose, passage = table.font, writer.prose, wording.passages(writer)
    table.design.fills = writer.pick("none", "none", "none", "stripes")
    ending = writer.pick("", ":") if rules in ("grid", "frame", "divider") else ""
    label_font, label_align = writer.pick(font, font.bold), writer.pick(LEFT, LEFT, LEFT, RIGHT)
    label = writer.pick(lambda: prose.fill("{field}"), prose.label, wording.labels(writer))
    value = writer.pick(
        lambda: prose.fill("{value}"), lambda: prose.fill("{value}"), wording.numbers(writer), prose.fragment
    )
    long = 0 if rules == "none" else writer.pick(0, 0.3, 0.8)
    across = 2 if rules == "grid" and _room(writer, table, 9) > 3 and writer.chance(0.2) else 1
    for _ in writer.times(3 if rules == "none" else 2, writer.pick(6, 9, 9, 24)):
        cells = []
        for column in range(0, 2 * across, 2):
            answer = (passage() if writer.chance(long) else value()) or "None"
            cells.append(Cell([Run(label() + ending, label_font)], column, label_align))
            cells.append(Cell([Run(answer, font)], column + 1))
        table.rows.append(Row(cells, opens_group=rules == "frame" and writer.chance(0.45)))
    if rules == "frame":  # several pairs to a box
        table.design.order = writer.pick("cells", "groups")
    return table


def any_table(writer: Writer) -> Table:
    """Some lack their header, as where a table goes on from the page before."""
    kinds = {statement: 22, results: 28, text: 28, records: 11, pairs: 13, one_record: 5, price_list: 3}
    table = writer.rng.choices(list(kinds), list(kinds.values()))[0](writer)
    body = [row for row in table.rows if row.kind != "header"]
    if len(body) > 3 and writer.chance(0.07):
        table.rows = list(dropwhile(lambda row: row.kind == "section", body))
    return table

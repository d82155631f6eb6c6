"""Kinds of document whose text flows from page to page."""

from dataclasses import replace
from itertools import count

from training.corpus.generated import displays, matter, panels, sections
from training.corpus.generated.matter import Furniture
from training.corpus.generated.model import Node, Part, Run, Text
from training.corpus.generated.prose import PHRASES, capitalize
from training.corpus.generated.writer import Writer


def paper(writer: Writer) -> list[Part]:
    title = f"{writer.title()}: {writer.title()}"
    columns = writer.pick(1, 2) if writer.width > 430 else 1
    writer.footnote_chance = writer.pick(0, 0.05, 0.15)
    inner = writer.within(writer.theme.page.column_width(columns))
    banner = matter.title_block(writer, title, details=1) + matter.authors(writer)
    word, font = (
        writer.prose.words.abstract,
        writer.pick(writer.body, writer.italic, writer.body.bold).scaled(0.9),
    )
    summary = writer.line(writer.prose.sentences(3, 5), font, align="justify", after=10)
    label = writer.line(word, writer.body.bold, "heading", align="center", before=8, after=4)
    abstract: list[Node] = writer.pick(
        [*writer.heading(1, word, numbered=False), summary],
        [replace(label, level=1), summary],
        [replace(summary, runs=[Run(f"{word}. ", font.bold), *summary.runs], level=1, run_in=True)],
    )
    body = sections.sections(inner, sections.PAPER, 28, most=4) + matter.references(inner)
    part = (
        Part(banner + abstract, body, columns)
        if writer.chance(0.5)
        else Part(banner, abstract + body, columns)
    )
    return [Furniture(writer, title).on(part, writer.prose.fill("{person} et al."))]


def manual(writer: Writer) -> list[Part]:
    writer.code_titles = writer.pick(0.02, 0.02, 0.3, 0.7)
    writer.footnote_chance = writer.pick(0, 0, 0.05)
    return _long_document(writer, sections.MANUAL)


def report(writer: Writer) -> list[Part]:
    writer.sloppy = writer.chance(0.3)
    writer.footnote_chance = writer.pick(0, 0, 0.12)
    return _long_document(writer, sections.REPORT)


def book(writer: Writer) -> list[Part]:
    writer.footnote_chance, writer.longest = writer.pick(0, 0.3, 0.6, 0.95), 8
    title, with_authors = writer.title(), writer.chance(0.35)
    has_front_matter = writer.chance(0.5)
    if not has_front_matter:
        writer.numbering.counts[0] = writer.rng.randint(0, 9)
    furniture, parts, drop = Furniture(writer, title), [], writer.pick(0, 30, 70)
    for _ in range(2):
        opening = writer.blank(drop) + writer.heading(1)
        running_title = writer.outline[-1][2]
        if with_authors:
            font = writer.pick(writer.italic, writer.body).scaled(writer.pick(1, 1.2))
            opening.append(
                writer.line(
                    writer.prose.fill("{person}"), font, align=writer.theme.headings[0].layout.align, after=20
                )
            )
        body = sections.content(writer, sections.BOOK, 0, 2) + sections.sections(
            writer, sections.BOOK, 10, level=2
        )
        parts.append(furniture.on(Part(body=opening + body, bare_first_page=True), running_title))
    if not has_front_matter:
        return [*parts, writer.pick(Part(body=matter.references(writer)), matter.index(writer))]
    half_title = [Part(body=[writer.line(title, writer.theme.display.scaled(1.4), align="center")])]
    contents = Part(body=matter.contents(writer, with_authors))
    front = [furniture.on(contents, writer.prose.words.contents, folio="vii")]
    if writer.chance(0.5):
        name = (
            writer.pick("Preface", "Contributors", "Acknowledgements", "Abbreviations")
            if writer.prose.language == "en"
            else writer.title()
        )
        preface = writer.heading(1, name, numbered=False) + writer.pick(Writer.paragraph, Writer.definitions)(
            writer
        )
        front.append(furniture.on(Part(body=preface), name, folio=writer.pick("ix", "xi", "xiii")))
    return [
        *writer.pick(half_title, []),
        matter.cover(writer, title),
        matter.copyright_page(writer),
        *front,
        *parts,
    ]


def _long_document(writer: Writer, mix: sections.Mix) -> list[Part]:
    """A whole document with a cover or a title block, or else pages from the middle of one."""
    title, opening = writer.title(), writer.pick("cover", "cover", "title", "title", "middle")
    columns = 2 if writer.width > 460 and writer.chance(0.2) else 1
    inner, furniture = writer.within(writer.theme.page.column_width(columns)), Furniture(writer, title)
    banner = matter.title_block(writer, title) if opening == "title" else []
    lead = sections.content(inner, mix, 0, 2) if opening != "cover" else []
    if opening == "middle":
        writer.numbering.counts[0] = writer.rng.randint(1, 11)
        lead += sections.sections(inner, mix, writer.pick(0, 4), level=2)
    has_chapters = writer.theme.headings[0].number_place == "above" or writer.chance(0.25)
    parts, bare = [], opening != "middle" and writer.chance(0.6)
    for _ in writer.times(2, 3) if has_chapters else range(1):
        first = len(writer.outline)
        body = lead + sections.sections(inner, mix, 6 if has_chapters else 45)
        _, number, name = writer.outline[first]
        parts.append(
            furniture.on(
                Part(banner, body, columns, bare_first_page=bare),
                f"{number} {name}".strip() if has_chapters else writer.title(),
            )
        )
        banner, lead = [], []
    if opening != "cover":
        return parts
    contents = [furniture.on(Part(body=matter.contents(writer)), writer.prose.words.contents)]
    return [matter.cover(writer, title), *writer.pick(contents, contents, []), *parts]


def filing(writer: Writer) -> list[Part]:
    body: list[Node] = []
    writer.numbering.totals[2] = writer.pick(0, 0, 4, 6)
    while len(body) < 45:
        number = writer.numbering.next(1)
        name = writer.pick("", "", "", " — FINANCIAL INFORMATION", " Other Information")
        body += writer.heading(1, number + name, numbered=False)
        for _ in writer.times(2, 3):
            body += writer.heading(2) + writer.pick(
                _brief_item, _risks, _statement, _discussion, _discussion
            )(writer)
    furniture = Furniture(
        writer,
        writer.prose.fill("{company}"),
        header=("Table of Contents", "", "") if writer.chance(0.6) else None,
    )
    parts = [furniture.on(Part(body=body), "Form 10-K")]
    return (
        [_filing_cover(writer), Part(body=matter.contents(writer)), *parts] if writer.chance(0.4) else parts
    )


def _filing_cover(writer: Writer) -> Part:
    def centered(text: str, scale: float = 1) -> Text:
        return writer.line(writer.prose.fill(text), writer.body.bold.scaled(scale), align="center", after=7)

    agency, city, *rest = PHRASES["filing_cover"]
    form = centered(writer.pick("FORM 10-K", "FORM 10-Q", "FORM 20-F", "Form 8-K"), writer.pick(1.4, 1.8))
    lines = [centered(agency, writer.pick(1.2, 1.5, 1.8)), centered(city), form, *map(centered, rest)]
    name = replace(centered("{company}", writer.pick(1.6, 2, 2.4)), role="title")
    hint = writer.line(
        "(Exact name of registrant as specified in its charter)", writer.body.scaled(0.8), align="center"
    )
    return Part(
        body=[
            *lines,
            name,
            hint,
            centered("{address}"),
            *displays.table(writer),
            *writer.paragraph(),
            *writer.paragraph(),
        ]
    )


def _brief_item(writer: Writer) -> list[Node]:
    return [writer.line(writer.pick("None.", "Not applicable.", writer.prose.sentence()))]


def _discussion(writer: Writer) -> list[Node]:
    return sections.content(writer, sections.FILING, 0, 1) + sections.sections(
        writer, sections.FILING, 7, level=3
    )


def _risks(writer: Writer) -> list[Node]:
    """Risk factors, whose headings are whole sentences."""
    font = writer.pick(writer.body.bold, writer.italic.bold, writer.italic.bold)
    nodes = writer.heading(3)
    for _ in writer.times(2, 3):
        risk = writer.line(
            capitalize(writer.prose.fill("{risk}")), font, "heading", before=8, keep_with_next=True
        )
        nodes += [replace(risk, level=4), *writer.paragraph()]
    return nodes


def _statement(writer: Writer) -> list[Node]:
    title = f"Consolidated Statements of {writer.pick('Income', 'Cash Flows', 'Operations', 'Equity')}"
    lines = [
        writer.line(text, writer.body.bold, align="center", after=0, keep_with_next=True)
        for text in (
            writer.prose.fill("{company}").upper(),
            writer.pick(title, title.upper()),
            writer.prose.fill("{units}"),
        )
    ]
    return [
        *writer.paragraph(),
        *writer.set_apart([lines[0], replace(lines[1], role="heading", level=3), lines[2]]),
        *displays.table(writer),
    ]


def contract(writer: Writer) -> list[Part]:
    title = writer.title()
    if writer.prose.language == "en":
        title = writer.pick("Supply", "License", "Master Services", "Lease", "Employment") + " Agreement"
    exhibit = [writer.line(writer.prose.fill("Exhibit 10.{small}"), writer.body.bold, align="right")]
    columns = 2 if writer.body.size < 9.5 and writer.chance(0.5) else 1
    inner = writer.within(writer.theme.page.column_width(columns))
    banner = [*writer.pick(exhibit, [], []), *matter.title_block(writer, title, details=1)]
    body = sections.content(inner, sections.CONTRACT, 1, 3) + sections.sections(
        inner, sections.CONTRACT, 40, most=2
    )
    return [Furniture(writer, title).on(Part(banner, body + panels.signatures(inner), columns), title)]


def statute(writer: Writer) -> list[Part]:
    """Sections whose titles stand in the margin, or else have only a number to mark them."""
    title, numbers = writer.title(), count(writer.pick(1, 1, 14))
    side_font = writer.pick(writer.body.bold, writer.body.bold, writer.italic).scaled(
        writer.pick(0.75, 0.9, 1)
    )
    is_numbered, share, align = writer.chance(0.7), writer.pick(3, 4, 5.5), writer.pick("left", "center")

    def side_title(inner: Writer) -> list[Node]:
        return [replace(inner.line(inner.title(), side_font, "heading"), level=2)]

    def clause(inner: Writer) -> list[Node]:
        number = f"{next(numbers)}. " if is_numbered else ""
        return [inner.line(number + inner.prose.sentences(2, 5), after=inner.body.size * 1.5)]

    def side_section() -> list[Node]:
        return panels.beside(writer, [side_title, clause], (1, share))

    def plain_section() -> list[Node]:
        text = f"{next(numbers)}. {writer.title()}"
        heading = writer.line(text, role="heading", align=align, before=writer.body.size, keep_with_next=True)
        return [
            replace(heading, level=2),
            *writer.paragraph(first=True),
            *writer.pick(writer.paragraph(), []),
        ]

    section = writer.pick(side_section, plain_section)
    subtitle = writer.line(writer.title(), writer.theme.display.bold.scaled(writer.pick(1.3, 1.5)))
    opening = [
        writer.line(title, writer.theme.display.bold.scaled(2.1), "title"),
        subtitle,
        *writer.paragraph(),
    ]
    body = writer.pick(opening, matter.title_block(writer, title), [])
    for _ in writer.times(2, 3):
        body += writer.heading(1) + [node for _ in writer.times(2, 4) for node in section()]
    return [Furniture(writer, title).on(Part(body=body), title)]


def letter(writer: Writer) -> list[Part]:
    """A letter or a memo, with few headings or none."""
    prose = writer.prose
    sender = writer.line(
        prose.fill("{company}"),
        writer.theme.display.bold.scaled(writer.pick(1.2, 1.6, 2)),
        align=writer.pick("left", "center", "right"),
        after=18,
    )
    addressed = [
        *panels.address(writer),
        writer.line(prose.fill("{date}"), after=12),
        writer.line(prose.fill("{opening}"), after=8),
    ]
    body = [sender, *writer.pick(addressed, writer.fields()), *sections.content(writer, sections.PLAIN, 2, 5)]
    if writer.chance(0.5):
        body += sections.sections(writer, sections.PLAIN, 8)
    body += [
        writer.line(prose.fill("{closing}"), before=8, after=26),
        writer.line(prose.fill("{person}"), writer.pick(writer.body, writer.body.bold), after=0),
        writer.line(prose.fill("{job}")),
    ]
    return [Furniture(writer, sender.runs[0].text).on(Part(body=body), prose.fill("{date}"))]

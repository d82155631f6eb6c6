"""Kinds of document that are laid out page by page."""

from dataclasses import replace
from functools import partial

from training.corpus.generated import displays, matter, panels, sections
from training.corpus.generated.matter import Furniture
from training.corpus.generated.model import Node, Part, Run
from training.corpus.generated.panels import Piece
from training.corpus.generated.prose import capitalize
from training.corpus.generated.writer import Writer


def brochure(writer: Writer) -> list[Part]:
    """Pages of an annual report, a brochure or a fact sheet."""
    tabs = matter.WIDE_SPACE.join(writer.prose.label()[:16] for _ in writer.times(3, 4))
    furniture = Furniture(
        writer, writer.prose.fill("{company}"), header=(tabs, "", "") if writer.chance(0.4) else None
    )
    parts = []
    for _ in range(writer.pick(1, 1, 1, 2, 3)):
        banner: list[Node] = []
        if writer.chance(0.8):
            kicker = [
                writer.line(writer.prose.label().upper(), writer.theme.display.bold.scaled(0.9), after=0)
            ]
            banner = [
                *writer.pick(kicker, [], [], []),
                *writer.heading(1, writer.prose.headline() if writer.chance(0.15) else None),
                *writer.pick(panels.standfirst(writer), []),
            ]
        name = writer.outline[-1][2] if banner else writer.title()
        parts.append(furniture.on(writer.pick(_column_page, _panel_page)(writer, banner), name))
    return parts


def _column_page(writer: Writer, banner: list[Node]) -> Part:
    most = max(2, min(5, int(writer.width / writer.body.size / 17)))
    columns = writer.rng.randint(2, most)
    if writer.chance(0.4):
        banner += writer.pick(panels.key_figures, displays.photo, panels.people)(writer)
    inner = writer.within(writer.theme.page.column_width(columns))
    pieces = round(writer.width * writer.theme.page.height / writer.body.size**2 / 260)
    mix = {**sections.DESIGNED, panels.key_figures: 1, _titled_chart: 1.5, _boxed_story: 1}
    return Part(
        banner,
        sections.content(inner, mix, 0, 1) + sections.sections(inner, mix, pieces, level=2),
        columns,
    )


def _panel_page(writer: Writer, banner: list[Node]) -> Part:
    fitting = max(2, round(writer.theme.page.height / writer.body.size / 24))
    bands = (
        _cards,
        _cards,
        _with_sidebar,
        _with_sidebar,
        _side_headings,
        _charts,
        _key_figures,
        panels.people,
        _story,
    )
    return Part(body=banner + [node for band in writer.rng.sample(bands, fitting) for node in band(writer)])


def _story(writer: Writer, level: int = 2) -> list[Node]:
    return writer.heading(level) + sections.content(writer, sections.PLAIN, 1, 2)


def _boxed_story(writer: Writer) -> list[Node]:
    return panels.beside(writer, [partial(_card, pictured=False)], framed=[0])


def _card(writer: Writer, pictured: bool, level: int = 3) -> list[Node]:
    return [
        *(displays.photo(writer) if pictured else []),
        *writer.heading(level, numbered=False),
        *writer.paragraph(first=True),
    ]


def _cards(writer: Writer) -> list[Node]:
    card = partial(_card, pictured=writer.chance(0.3))
    return writer.heading(2) + panels.row_of(writer, card, narrowest=16)


def _titled_chart(writer: Writer) -> list[Node]:
    title = writer.line(
        writer.prose.label(), writer.theme.display.bold, "heading", before=8, after=0, keep_with_next=True
    )
    units = [
        writer.line(writer.prose.fill("{units}"), writer.body.scaled(0.85), after=0, keep_with_next=True)
    ]
    return [
        replace(title, level=3),
        *writer.pick(units, []),
        *displays.chart(writer),
        *displays.source_note(writer),
    ]


def _charts(writer: Writer) -> list[Node]:
    return writer.heading(2) + panels.row_of(writer, _titled_chart, narrowest=18)


def _key_figures(writer: Writer) -> list[Node]:
    return (writer.heading(2) if writer.chance(0.6) else []) + panels.key_figures(writer)


def _with_sidebar(writer: Writer) -> list[Node]:
    aside = writer.pick(_story, _story, panels.pull_quote, displays.photo, panels.key_figures, panels.address)
    main = partial(sections.section, mix=sections.PLAIN, level=2, depth=2)
    if writer.chance(0.3):
        return panels.beside(writer, [aside, main], (1, 2), framed=writer.pick([0], []))
    return panels.beside(writer, [main, aside], (2, 1), framed=writer.pick([1], [1], []))


def _side_headings(writer: Writer) -> list[Node]:
    """Headings in the margin, each beside its text."""
    pieces = [
        partial(Writer.heading, level=2),
        partial(sections.content, mix=sections.PLAIN, fewest=1, most=2),
    ]
    return [node for _ in writer.times(2, 3) for node in panels.beside(writer, pieces, (1, 2.6))]


def slides(writer: Writer) -> list[Part]:
    title = writer.title()
    writer.longest, headlines = 1, writer.pick(0.05, 0.3, 0.9)
    furniture = Furniture(writer, title, header=("", "", ""))
    parts = [matter.cover(writer, title)] if writer.chance(0.6) else []
    for _ in writer.times(3, 6):
        heading = writer.heading(1, writer.prose.headline() if writer.chance(headlines) else None)
        half = writer.pick(displays.chart, displays.photo, panels.pull_quote, _titled_items)
        bodies: list[Piece] = [
            Writer.items,
            Writer.items,
            Writer.introduced_items,
            displays.table,
            displays.diagram,
            panels.key_figures,
            partial(panels.row_of, piece=partial(_card, pictured=False, level=2)),
            partial(panels.beside, pieces=[_titled_items if half is _titled_items else Writer.items, half]),
        ]
        closing = writer.pick(writer.paragraph(), displays.source_note(writer), [])
        parts.append(furniture.on(Part(body=heading + writer.pick(*bodies)(writer) + closing), title))
    return parts


def _titled_items(writer: Writer) -> list[Node]:
    return writer.heading(2, writer.prose.label()) + writer.items()


def invoice(writer: Writer) -> list[Part]:
    prose, display = writer.prose, writer.theme.display.bold
    name = writer.pick(
        "Invoice", "INVOICE", "Statement", "Purchase Order", "Quotation", "Rechnung", "Facture"
    )

    def issuer(inner: Writer) -> list[Node]:
        return [
            inner.line(prose.fill("{company}"), display.scaled(inner.pick(1, 1.4, 1.8))),
            *panels.address(inner),
        ]

    def title(inner: Writer) -> list[Node]:
        return [inner.line(name, display.scaled(inner.pick(1.6, 2, 2.8)), "title"), *inner.fields()]

    def party(inner: Writer) -> list[Node]:
        return [
            inner.line(inner.pick("Bill to:", "Ship to:", "SOLD TO", "Customer"), display, after=2),
            *panels.address(inner),
        ]

    totals = [
        writer.line(f"{label}   {prose.fill('${number}.00')}", font, align="right", after=3)
        for label, font in (
            ("Subtotal", writer.body),
            ("Tax", writer.body),
            ("Total due", display.scaled(1.2)),
        )
    ]
    body = [
        *panels.beside(writer, writer.pick([issuer, title], [title, issuer])),
        *panels.beside(writer, [party, party], framed=writer.pick((), (0, 1))),
        *displays.table(writer),
        *totals,
    ]
    for _ in writer.times(0, 2):
        body += writer.heading(1) + writer.pick(Writer.paragraph, Writer.fields)(writer)
    return [Furniture(writer, name).on(Part(body=body), prose.fill("{company}"))]


def resume(writer: Writer) -> list[Part]:
    prose, align = writer.prose, writer.pick("left", "center")
    banner: list[Node] = [
        writer.line(
            prose.fill("{person}"),
            writer.theme.display.bold.scaled(writer.pick(1.8, 2.2, 2.8)),
            "title",
            align=align,
        ),
        writer.line(prose.fill("{job}"), writer.body.scaled(writer.pick(1, 1.3)), align=align),
        writer.line(prose.fill("{small} {place} Road, {place}  |  +{small} {number} {number}"), align=align),
    ]

    def topic(inner: Writer) -> list[Node]:
        heading = inner.heading(
            1, capitalize(prose.fill("{cv_title}")) if prose.language == "en" else prose.label()
        )
        is_wide = inner.width > 25 * inner.body.size
        pieces: list[Piece] = [Writer.items, Writer.paragraph, Writer.fields]
        return heading + (_positions if is_wide and inner.chance(0.5) else inner.pick(*pieces))(inner)

    def topics(inner: Writer) -> list[Node]:
        return topic(inner) + topic(inner)

    sidebar = (
        panels.beside(writer, [topics, topic], (1, 2), framed=[0]) if writer.chance(0.35) else topics(writer)
    )
    return [Part(body=banner + sidebar + topics(writer))]


def _positions(writer: Writer) -> list[Node]:
    nodes: list[Node] = []
    for _ in writer.times(1, 3):
        job = writer.line(
            writer.prose.fill("{job}"), writer.body.bold, "heading", before=6, after=0, keep_with_next=True
        )
        years = Run(writer.prose.fill("{year} – {year}"), writer.body)
        employer = writer.line(writer.prose.fill("{company}, {place}"), writer.italic, after=2)
        nodes += [replace(job, level=2), replace(employer, tail=years), *writer.items()]
    return nodes

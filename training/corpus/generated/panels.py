"""The devices of designed pages: boxes, cards, key figures, pull quotes and signatures."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from more_itertools import intersperse

from training.corpus.generated import displays
from training.corpus.generated.model import BOLD, LIGHT, REGULAR, Cell, Grid, Node, Text
from training.corpus.generated.writer import Writer

Piece = Callable[[Writer], list[Node]]
PADDING = 7


def beside(
    writer: Writer, pieces: Sequence[Piece], shares: Sequence[float] = (), framed: Sequence[int] = ()
) -> list[Node]:
    """Pieces side by side, sharing the width. Those at the `framed` places are tinted or ruled."""
    shares = shares or [1] * len(pieces)
    padding = PADDING if framed else 0
    gap = max(writer.theme.page.gutter, 2 * padding + 2)
    widths = [(writer.width - gap * (len(pieces) - 1)) * share / sum(shares) for share in shares]
    tinted = Cell(fill=writer.theme.tint)
    frame = writer.pick(tinted, tinted, tinted, Cell(borders=displays.ALL_SIDES), Cell(borders=("top",)))
    cells = []
    for place, (piece, width) in enumerate(zip(pieces, widths, strict=True)):
        inner = writer.within(width - 2 * padding - 1)
        inner.footnote_chance = 0
        nodes = piece(inner)
        if isinstance(top := nodes[0], Text):
            nodes[0] = replace(top, layout=replace(top.layout, before=0))
        cells.append(replace(frame if place in framed else Cell(), nodes=nodes))
    return [Grid([list(intersperse(Cell(), cells))], list(intersperse(gap, widths)), padding)]


def row_of(writer: Writer, piece: Piece, narrowest: float = 13) -> list[Node]:
    """As many alike cards as fit, each at least `narrowest` ems wide."""
    most = max(1, min(5, int(writer.width / writer.body.size / narrowest)))
    count = writer.rng.randint(min(2, most), most)
    return beside(writer, [piece] * count, framed=range(count) if writer.chance(0.5) else ())


def notice(writer: Writer) -> list[Node]:
    """A box with a label such as "Note", which does not start a section."""
    word = writer.prose.words.note
    label = writer.pick(word, "Warning", "Tip", "IMPORTANT") if writer.prose.language == "en" else word

    def content(inner: Writer) -> list[Node]:
        return [inner.line(label, inner.theme.display.bold, after=2), inner.line(inner.prose.sentences(1, 2))]

    return beside(writer, [content], framed=[0])


def key_figures(writer: Writer) -> list[Node]:
    big = replace(writer.theme.display, weight=writer.pick(LIGHT, BOLD, BOLD)).scaled(
        writer.rng.uniform(1.6, 3)
    )
    small, label_first = writer.pick(writer.body, writer.body.bold), writer.chance(0.3)
    comparison = writer.pick("", "", "{year}: {percent}")

    def key_figure(inner: Writer) -> list[Node]:
        value = inner.prose.fill(
            inner.pick("{percent}", "${small}.{small}bn", "{number}", "+{percent}", "{small}m")
        )
        lines: list[Node] = [inner.line(value, big, after=2), inner.line(inner.prose.label(), small, after=2)]
        lines = lines[::-1] if label_first else lines
        return lines + (
            [inner.line(inner.prose.fill(comparison), inner.body.scaled(0.85))] if comparison else []
        )

    return row_of(writer, key_figure, narrowest=15)


def people(writer: Writer) -> list[Node]:
    name_font = writer.pick(writer.body, writer.theme.display).bold.scaled(writer.pick(1, 1, 1.2))
    job_font, pictured, described = (
        writer.pick(writer.body, writer.italic),
        writer.chance(0.5),
        writer.chance(0.5),
    )

    def person(inner: Writer) -> list[Node]:
        return [
            *(displays.photo(inner) if pictured else []),
            inner.line(inner.prose.fill("{person}"), name_font, after=0),
            inner.line(inner.prose.fill("{job}"), job_font, after=4),
            *(inner.paragraph(first=True) if described else []),
        ]

    return row_of(writer, person)


def standfirst(writer: Writer) -> list[Node]:
    """An opening sentence in large type."""
    font = replace(writer.pick(writer.body, writer.theme.display), weight=writer.pick(LIGHT, REGULAR, BOLD))
    return [writer.line(writer.prose.sentence(), font.scaled(writer.rng.uniform(1.15, 1.7)), after=10)]


def pull_quote(writer: Writer) -> list[Node]:
    font = replace(writer.theme.display, italic=writer.chance(0.5), weight=writer.pick(LIGHT, REGULAR, BOLD))
    align = writer.pick("left", "left", "center")
    return [
        writer.line(
            f"“{writer.prose.sentence()}”",
            font.scaled(writer.rng.uniform(1.2, 1.8)),
            before=10,
            after=4,
            align=align,
        ),
        writer.line(
            writer.prose.fill(writer.pick("{person}", "— {person}, {job}")),
            writer.body.bold,
            after=10,
            align=align,
        ),
    ]


def address(writer: Writer) -> list[Node]:
    return [writer.line(writer.prose.fill("{address}"), after=writer.body.size)]


def signatures(writer: Writer) -> list[Node]:
    def signature(inner: Writer) -> list[Node]:
        lines = (writer.pick("By: ______________", "By: /s/ {person}"), "Name: {person}", "Title: {job}")
        party = inner.line(inner.prose.fill("{company}").upper(), inner.body.bold, before=12, after=14)
        return [party, *(inner.line(inner.prose.fill(line), after=2) for line in lines)]

    return beside(writer, [signature, signature])

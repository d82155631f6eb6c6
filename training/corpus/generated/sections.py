"""Grows a tree of sections, filled with the pieces that a kind of document uses."""

from collections.abc import Mapping

from training.corpus.generated import displays, panels
from training.corpus.generated.model import Node, Text
from training.corpus.generated.panels import Piece
from training.corpus.generated.writer import Writer

# How often each piece is used, beside a plain paragraph's 20.
Mix = Mapping[Piece, float]

PLAIN: Mix = {Writer.paragraph: 20, Writer.items: 2, Writer.introduced_items: 2, Writer.stressed: 0.7}
PAPER: Mix = {
    Writer.paragraph: 20,
    Writer.introduced_items: 1,
    Writer.remark: 2,
    displays.formula: 9,
    displays.figure: 2,
    displays.captioned_table: 1.5,
}
MANUAL: Mix = {
    **PLAIN,
    Writer.code: 7,
    displays.formula: 0.7,
    Writer.definitions: 2.5,
    Writer.remark: 1,
    panels.notice: 1.5,
    displays.figure: 1,
    displays.table: 1,
    displays.captioned_table: 0.7,
}
BOOK: Mix = {
    Writer.paragraph: 20,
    displays.formula: 0.5,
    Writer.quotation: 2.5,
    Writer.introduced_items: 0.6,
    displays.figure: 0.5,
}
REPORT: Mix = {
    **PLAIN,
    Writer.fields: 1,
    Writer.remark: 0.6,
    panels.notice: 0.4,
    displays.table: 2,
    displays.captioned_table: 1.5,
    displays.figure: 1.5,
}
FILING: Mix = {Writer.paragraph: 20, Writer.introduced_items: 2, displays.table: 5}
CONTRACT: Mix = {Writer.paragraph: 20, Writer.introduced_items: 5, Writer.definitions: 2, Writer.stressed: 2}
DESIGNED: Mix = {**PLAIN, panels.pull_quote: 1, displays.photo: 1, displays.table: 1.5, panels.address: 0.5}


def content(writer: Writer, mix: Mix, fewest: int, most: int) -> list[Node]:
    nodes: list[Node] = []
    for piece in writer.rng.choices(list(mix), list(mix.values()), k=writer.rng.randint(fewest, most)):
        nodes += writer.paragraph(first=not nodes) if piece is Writer.paragraph else piece(writer)
    return nodes


def section(writer: Writer, mix: Mix, level: int, depth: int, most: int = 3) -> list[Node]:
    """A heading, up to `most` pieces, and perhaps subsections down to level `depth`."""
    nodes = writer.heading(level)
    is_run_in = isinstance(nodes[0], Text) and nodes[0].run_in
    is_divided = level < depth and writer.chance(0.35 if is_run_in else 0.9 - 0.18 * level)
    nodes += content(writer, mix, 0, most // 2) if is_divided or is_run_in else content(writer, mix, 1, most)
    if is_divided and mix is CONTRACT and writer.chance(0.4):
        return nodes + writer.clauses(level + 1)
    for _ in writer.times(2, 4 if level == 1 else 2) if is_divided else ():
        nodes += section(writer, mix, level + 1, depth, most)
    return nodes


def sections(writer: Writer, mix: Mix, pieces: int, level: int = 1, most: int = 3) -> list[Node]:
    """Sections of one level, until they hold about so many nodes."""
    depth = min(4, level + writer.pick(0, 1, 1, 2, 2, 2, 3))
    nodes: list[Node] = []
    while len(nodes) < pieces:
        nodes += section(writer, mix, level, depth, most)
    return nodes

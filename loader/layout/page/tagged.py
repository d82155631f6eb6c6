"""Blocks from the structure tree, on pages where it is sound."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise, starmap

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line, length_of, merge
from pincite.loader.layout.page.figures import SMALLEST_FIGURE, figure_block
from pincite.loader.layout.ruling_lines import RulingLines
from pincite.loader.layout.tables.cells import cells_in
from pincite.loader.layout.tables.columns import GridCell
from pincite.loader.layout.tables.grid import Grid, borderless_grid
from pincite.loader.layout.tables.ruled_grid import ruled_grid
from pincite.loader.layout.tables.table_block import table_block
from pincite.loader.model.elements import ElementType
from pincite.loader.model.frames import Frame, around, height_of, rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Tag
from pincite.loader.model.thresholds import MARGIN
from pincite.loader.text.cleaning import clean
from pincite.loader.text.sentences import SENTENCE_END

_LEAST_TAGGED = 0.8  # of a page's characters, its margins aside
_HEADINGS = {"H": 1, "Title": 1, **{f"H{level}": level for level in range(1, 7)}}
# Not "TOCI": some tools put whole chapters under it, so the text itself must show what is contents.
_TYPES: dict[str, ElementType] = {
    **dict.fromkeys(_HEADINGS, "heading"),
    "LI": "list item",
    "Caption": "caption",
    "Note": "footnote",
    "FENote": "footnote",
    "Code": "code",
    "Formula": "formula",
}
_LONGEST_HEADING = 250


def drop_stray_tags(lines: list[Line], frame: Frame) -> None:
    """MuPDF files untagged text under the tag before it. A break in the flow shows where that tag ends."""
    for tag, group in groupby(lines, key=lambda line: line.tag):
        own = list(group)
        is_flow = tag and tag.role != "Figure"
        pitch = 2.1
        for index, (above, line) in enumerate(pairwise(own), 1):
            step = (line.y1 - above.y1) / max(line.size, above.size)
            in_margin = not MARGIN * frame.height < line.y0 < (1 - MARGIN) * frame.height
            ends = is_flow and SENTENCE_END.search(above.text) and step > pitch + 0.3
            if ends or (
                in_margin
                and (step > pitch + 0.6 or (step < -2 and (line.x0 < above.x1 or line.size != above.size)))
            ):
                for stray in own[index:]:
                    stray.tag = None
                break
            pitch = step if step > 0.8 else pitch


def is_sound(lines: list[Line], frame: Frame) -> bool:
    """Whether the page's text is tagged, and in paragraphs rather than line by line or all in one."""
    body = [line for line in lines if 0.1 * frame.height < line.y0 < 0.9 * frame.height]
    by_tag: defaultdict[Tag, list[Line]] = defaultdict(list)
    for line in body:
        if line.tag and line.tag.role != "Artifact":
            by_tag[line.tag].append(line)
    if not by_tag or sum(map(length_of, by_tag.values())) < _LEAST_TAGGED * length_of(body):
        return False
    paragraphs = [own for tag, own in by_tag.items() if tag.role == "P" and not _ancestor(tag, "Table", "LI")]
    cut_sentences = sum(own[0].text[0].islower() for own in paragraphs)
    has_junk = any(map(_is_no_paragraph, paragraphs)) or any(starmap(_is_false_heading, by_tag.items()))
    return cut_sentences <= max(2, len(by_tag) // 5) and not (has_junk or _has_grid_of_divisions(by_tag))


def _is_false_heading(tag: Tag, lines: list[Line]) -> bool:
    is_text = length_of(lines) > _LONGEST_HEADING or (len(lines) > 1 and lines[-1].text[-1] == ".")
    return tag.role in _HEADINGS and is_text


def _is_no_paragraph(lines: list[Line]) -> bool:
    """Whether they have several sizes, or the rows of a table."""
    sizes = {line.size for line in lines if len(line.text) > 8}
    return len(sizes) > 2 or sum(len(row) > 2 for row in rows_of(lines)) > 2


def _has_grid_of_divisions(by_tag: dict[Tag, list[Line]]) -> bool:
    """Web pages set out tables with styles alone, and then each cell is tagged as a block of its own."""
    cells = [
        own[0]
        for tag, own in by_tag.items()
        if tag.role == "NonStruct" and len(own) == 1 and not _ancestor(tag, "Table", "Figure")
    ]
    return sum(len(row) > 1 for row in rows_of(cells)) > 2


def _ancestor(tag: Tag | None, *roles: str) -> Tag | None:
    while tag and tag.role not in roles:
        tag = tag.parent
    return tag


def _owner(tag: Tag) -> Tag:
    """The tag whose block a line is part of."""
    if note := _ancestor(tag, "Note", "FENote"):  # which is filed where it is referred to, as in a cell
        return note
    table = _ancestor(tag, "Table")
    while table and (outer := _ancestor(table.parent, "Table")):
        table = outer
    if table and _ancestor(tag, "TD", "TH") and any(len(row.children) > 1 for row in _rows(table)):
        return table
    return _ancestor(tag, "Figure", "Caption") or _ancestor(tag, *_TYPES) or tag


def _owners(lines: list[Line]) -> dict[Tag, Tag]:
    owners = {tag: _owner(tag) for tag in {line.tag for line in lines} if tag and tag.role != "Artifact"}
    with_prose = {line.tag for line in lines if not line.style.mono}
    for tag, owner in owners.items():
        if owner.role == "LI" and tag.role == "NonStruct" and owner in with_prose and tag not in with_prose:
            owners[tag] = tag  # a browser's `pre`, under an item's text
    return owners


def tagged_blocks(
    lines: list[Line], tags: list[Tag], ruling: RulingLines, frame: Frame
) -> tuple[list[Block], list[Line]]:
    """The blocks in the tree's order, and the lines that it leaves out."""
    owners = _owners(lines)
    owned: defaultdict[Tag, list[Line]] = defaultdict(list)
    untagged: list[Line] = []
    for line in lines:
        (owned[owners[line.tag]] if line.tag in owners else untagged).append(line)
    blocks = []
    for tag in tags:
        own = owned.get(tag, [])
        # Word tags a text box as a figure, such as one on a footer's band with the page's number.
        is_text_box = own and not tag.alt and height_of(tag.rect) < SMALLEST_FIGURE
        if tag.role == "Figure" and tag.rect[0] < tag.rect[2] < 1e5 and not is_text_box:
            block = figure_block(frame.enter(tag.rect), own, frame)
            block.alt = " ".join(clean(tag.alt).split())
        elif not own:
            continue
        elif tag.role == "Table" and own[0].tag is not tag:
            block = table_block(_grid(tag, own, ruling), frame)
        else:
            block = text_block(list(_printed_lines(own)), frame, _TYPES.get(tag.role, "paragraph"))
            block.level = _depth(tag) if tag.role == "LI" else _HEADINGS.get(tag.role, 0)
        block.tagged = True
        blocks.append(block)
    return blocks, untagged


def _printed_lines(lines: list[Line]) -> Iterator[Line]:
    """Joins neighbours on a baseline but keeps the tree's order, as a paragraph may cross columns."""
    row = [lines[0]]
    for line in lines[1:]:
        if abs(line.y1 - row[0].y1) > 0.6 * max(line.size, row[0].size):
            yield merge(sorted(row, key=lambda part: part.x0))
            row = []
        row.append(line)
    yield merge(sorted(row, key=lambda part: part.x0))


def _depth(item: Tag) -> int:
    depth = -1
    above = _ancestor(item, "L")
    while above:
        depth, above = depth + 1, _ancestor(above.parent, "L")
    return max(depth, 0)


def _rows(tag: Tag) -> Iterator[Tag]:
    for child in tag.children:
        yield from [child] if child.role == "TR" else _rows(child)


def _grid(table: Tag, lines: list[Line], ruling: RulingLines) -> Grid:
    """The tree's own cells. Where rows differ in length, cells are merged or missing: the page decides."""
    by_cell: defaultdict[Tag | None, list[Line]] = defaultdict(list)
    for line in lines:
        by_cell[_ancestor(line.tag, "TD", "TH")].append(line)
    rows = [row for row in _rows(table) if not by_cell.keys().isdisjoint(row.children)]
    has_strays = by_cell.keys() - {cell for row in rows for cell in row.children}
    rect = around(lines)
    if not has_strays and len({len(row.children) for row in rows}) == 1:
        return _grid_of_cells(rows, by_cell, rect)
    near = ruling.within(rect)
    if any(rect.x0 < upright.at < rect.x1 for upright in near.vertical):
        return ruled_grid(lines, near, rect)
    printed = rows_of(lines)
    header_lines = next((n for n, row in enumerate(printed) if not _ancestor(row[-1].tag, "TH")), 0)
    return borderless_grid([cells_in(row, []) or row for row in printed], near, rect, header_lines)


def _grid_of_cells(rows: list[Tag], by_cell: dict[Tag | None, list[Line]], rect: Rect) -> Grid:
    entries = [
        [
            GridCell(list(_printed_lines(by_cell[c])), n, n, index, index)
            for n, c in enumerate(row.children)
            if c in by_cell
        ]
        for index, row in enumerate(rows)
    ]
    xs = [rect.x1]
    for column in reversed(range(len(rows[0].children))):
        lefts = (line.x0 for row in entries for entry in row if entry.first == column for line in entry.lines)
        xs.insert(0, min([xs[0], *lefts]))
    ys = sorted([*(min(entry.lines[0].y0 for entry in row) for row in entries), rect.y1])
    is_body = [any(cell.role == "TD" and cell in by_cell for cell in row.children) for row in rows]
    header_rows = is_body.index(True) if any(is_body) else 1
    if not header_rows and all(entry.lines[0].style.bold for entry in entries[0]):
        header_rows = 1
    return Grid(entries, xs, ys, header_rows)

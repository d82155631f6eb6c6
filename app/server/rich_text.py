"""Text as the page shows it: blocks that are paragraphs or tables, with formulas and matching words.

A paragraph is `{"runs": [...]}`, and a table `{"rows": [[cell, ...], ...]}`, in which each cell has `runs`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from more_itertools import split_at

from pincite.chunking import Chunk
from pincite.chunking.lines import ROWS, Line, lines_of
from pincite.indexing.search.snippets import Span, best_stretch, matched_spans
from pincite.loader.citation import Citation
from pincite.loader.model.elements import CELL_SEPARATOR, Element, Table
from pincite.loader.query.passages import Excerpt, Passage, with_whole_formulas
from pincite.server.mathml import formulas, mathml

Json = dict[str, Any]
TableRows = Callable[[Chunk | Citation], list[Passage]]  # gives the table rows on its pages

_EXCERPT_CHARACTERS = 220
_EXCERPT_ROWS = 3


def runs(text: str, matches: Sequence[Span] = ()) -> list[Json]:
    """Runs of `text`. One may be a formula with its `math`, or a `match`: one of these ranges."""
    special: dict[Span, Json] = {span: {"match": True} for span in matches}
    special |= {formula.span(): {"math": math} for formula in formulas(text) if (math := mathml(formula[0]))}
    found: list[Json] = []
    done = 0
    for (start, end), facts in sorted(special.items(), key=lambda item: (item[0][0], -item[0][1])):
        if done <= start:
            found += [{"text": text[done:start]}, {"text": text[start:end]} | facts]
            done = end
    return [run for run in [*found, {"text": text[done:]}] if run["text"]]


def element_blocks(element: Element) -> list[Json]:
    if isinstance(element, Table):
        rows = [
            [
                {"runs": runs(cell.text), "is_header": cell.is_header}
                | {"row_span": cell.row_span, "column_span": cell.column_span}
                for cell in row.cells
            ]
            for row in element.rows
        ]
        return [{"rows": rows}]
    return [{"runs": runs(element.text) if element.formulas else [{"text": element.text}]}]


def chunk_blocks(chunk: Chunk) -> list[Json]:
    """The whole chunk. A paragraph or cell is `repeated` if an earlier chunk has it too."""
    blocks: list[Json] = []
    for lines in _elements(chunk):
        start, end = lines[0].start, lines[-1].end
        if lines[-1].type in ROWS:
            blocks.append({"rows": [_row(line.text, repeated=line.end <= chunk.repeated) for line in lines]})
            continue
        cut = min(max(chunk.repeated, start), end)
        if start < cut:
            blocks.append({"runs": runs(chunk.text[start:cut]), "repeated": True})
        if cut < end:
            blocks.append({"runs": runs(chunk.text[cut:end].lstrip(" "))})
    return blocks


def citation_blocks(citation: Citation, claim: str, table_rows: TableRows) -> list[Json]:
    """The whole sentences or rows. The words of the `claim` are marked, or without one the cited words."""
    quoted = re.compile("|".join(map(re.escape, re.split("\n| … ", citation.text))))
    header = citation.text.removesuffix(citation.sentence).splitlines() if claim else []
    blocks: list[Json] = []
    for are_rows, lines in groupby(citation.sentence.split("\n"), lambda line: CELL_SEPARATOR in line):
        if are_rows:
            blocks += _under_header(list(lines), header, table_rows(citation), claim or citation.text)
            continue
        for line in lines:
            marks = matched_spans(line, claim) if claim else [part.span() for part in quoted.finditer(line)]
            blocks.append({"runs": runs(line, marks)})
    return blocks


def excerpt(chunk: Chunk, spans: Sequence[Span], query: str, table_rows: TableRows) -> list[Json]:
    """The chunk's text from its answer on, for a few lines; or the rows that answer, under their header."""
    text = chunk.text
    tables = [lines for lines in _elements(chunk) if lines[-1].type in ROWS]
    for lines in tables:
        if answering := [line for line in lines if any(line.start <= start < line.end for start, _ in spans)]:
            header = [line.text for line in lines if line.type != "row"]
            body = [line for line in answering if line.type == "row"] or lines[len(header) :]
            parts = [line.text for line in body[:_EXCERPT_ROWS]]
            return _under_header(parts, header, table_rows(chunk), query)
    start, end = _stretch(text, spans, query)
    end = min([end, *(lines[0].start for lines in tables if lines[0].start > start)])
    is_cut_before = start > 0 and "\n" not in text[start - 1 : start + 1]
    shown = " ".join(
        f"{'… ' if is_cut_before else ''}{text[start:end]}{' …' if end < len(text) else ''}".split()
    )
    return [{"runs": runs(shown, matched_spans(shown, query))}]


def _under_header(parts: list[str], header: list[str], known: list[Passage], query: str) -> list[Json]:
    """A chunk may hold only part of a wide row or header, so the `known` rows are shown where they fit."""
    found = [row for row in known if row.text in parts]
    holding = [row for row in known if any(part in row.text for part in parts)]
    if not found and len(holding) == 1:
        found = holding
    if len({row.header for row in found}) == 1:
        header = [line for line in header if CELL_SEPARATOR not in line]
        if any(found[0].columns):
            header.append(CELL_SEPARATOR.join(found[0].columns))
        parts = list(dict.fromkeys(row.text for row in found))
    return [{"rows": [_row(line, query, is_header=line in header) for line in header + parts]}]


def _stretch(text: str, spans: Sequence[Span], query: str) -> Span:
    """From the answering sentence with the most words of the query, or in a long one from near them."""
    first, last = max(spans, key=lambda span: len(matched_spans(text[slice(*span)], query)))
    matches = matched_spans(text[first:last], query)
    start = first + best_stretch(text[first:last], matches, _EXCERPT_CHARACTERS)[0]
    end = start + best_stretch(text[start:], [], _EXCERPT_CHARACTERS)[1]
    (whole,) = with_whole_formulas([Excerpt(Passage(text), start, end)])
    return whole.start, whole.end


def _elements(chunk: Chunk) -> Iterator[list[Line]]:
    """A blank line stands between a chunk's elements."""
    return filter(None, split_at(lines_of(chunk), lambda line: not line.text))


def _row(line: str, query: str = "", **facts: bool) -> Sequence[Json]:
    return [{"runs": runs(cell, matched_spans(cell, query)), **facts} for cell in line.split(CELL_SEPARATOR)]

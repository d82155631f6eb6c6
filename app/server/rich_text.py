"""Text as the page shows it: blocks that are paragraphs or tables, with formulas and matching words.

A paragraph is `{"runs": [...]}`, and a table `{"rows": [[cell, ...], ...]}`, in which each cell has `runs`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from more_itertools import split_at

from pincite.chunking import Chunk
from pincite.chunking.lines import ROWS, Line, lines_of
from pincite.indexing.search.snippets import Span, best_stretch, matched_spans
from pincite.loader.model.elements import CELL_SEPARATOR, Element, Table
from pincite.loader.query.passages import Excerpt, Passage, with_whole_formulas
from pincite.server.mathml import formulas, mathml

Json = dict[str, Any]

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


def citation_blocks(text: str, quote: str) -> list[Json]:
    """A citation's text has a line for each paragraph or table row. The words of `quote` are marked."""
    quoted = re.compile("|".join(map(re.escape, re.split("\n| … ", quote))))
    blocks: list[Json] = []
    for are_rows, lines in groupby(text.split("\n"), lambda line: CELL_SEPARATOR in line):
        if are_rows:
            blocks.append({"rows": [_row(line, quote) for line in lines]})
        else:
            blocks += [
                {"runs": runs(line, [part.span() for part in quoted.finditer(line)])} for line in lines
            ]
    return blocks


def excerpt(chunk: Chunk, spans: Sequence[Span], query: str) -> list[Json]:
    """The chunk's text from its answer on, for a few lines; or the rows that answer, under their header."""
    text = chunk.text
    tables = [lines for lines in _elements(chunk) if lines[-1].type in ROWS]
    for lines in tables:
        if answering := [line for line in lines if any(line.start <= start < line.end for start, _ in spans)]:
            return [{"rows": _under_header(answering, lines, query)}]
    start, end = _stretch(text, spans, query)
    end = min([end, *(lines[0].start for lines in tables if lines[0].start > start)])
    is_cut_before = start > 0 and "\n" not in text[start - 1 : start + 1]
    shown = " ".join(
        f"{'… ' if is_cut_before else ''}{text[start:end]}{' …' if end < len(text) else ''}".split()
    )
    return [{"runs": runs(shown, matched_spans(shown, query))}]


def _under_header(answering: list[Line], table: list[Line], query: str) -> list[Sequence[Json]]:
    header = [line for line in table if line.type in ("table", "header row")]
    body = [line for line in answering if line not in header] or table[len(header) :]
    return [
        _row(line.text, query, is_header=line in header)
        for line in header[:_EXCERPT_ROWS] + body[:_EXCERPT_ROWS]
    ]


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

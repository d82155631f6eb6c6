"""Text as the page shows it: blocks that are paragraphs or tables, with formulas and matching words.

A paragraph is `{"runs": [...]}`, and a table `{"rows": [[cell, ...], ...]}`, in which each cell has `runs`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from pincite.chunking import Chunk
from pincite.indexing.search.snippets import Span, matched_spans
from pincite.loader.model.elements import CELL_SEPARATOR, Element, Table
from pincite.server.mathml import formulas, mathml

Json = dict[str, Any]

_EXCERPT_CHARACTERS = 220
_EXCERPT_ROWS = 3
_LINE = re.compile(r"[^\n]+")


def runs(text: str, query: str = "") -> list[Json]:
    """Runs of `text`. One may be a `match` of the query, or a formula with its `math`."""
    found: list[Json] = []
    done = 0
    for formula in formulas(text):
        if math := mathml(formula[0]):
            found += [*_word_runs(text[done : formula.start()], query), {"text": formula[0], "math": math}]
            done = formula.end()
    return [*found, *_word_runs(text[done:], query)]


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
    for start, end in _elements(chunk.text):
        if _is_table(chunk, start, end):
            lines = _LINE.finditer(chunk.text, start, end)
            blocks.append({"rows": [_row(line[0], repeated=line.end() <= chunk.repeated) for line in lines]})
            continue
        cut = min(max(chunk.repeated, start), end)
        if start < cut:
            blocks.append({"runs": runs(chunk.text[start:cut]), "repeated": True})
        if cut < end:
            blocks.append({"runs": runs(chunk.text[cut:end].lstrip(" "))})
    return blocks


def citation_blocks(text: str, quote: str) -> list[Json]:
    """A citation's text has a line for each paragraph or table row. The words of `quote` are marked."""
    blocks: list[Json] = []
    for are_rows, lines in groupby(text.split("\n"), lambda line: CELL_SEPARATOR in line):
        if are_rows:
            blocks.append({"rows": [_row(line, quote) for line in lines]})
        else:
            blocks += [{"runs": _quote_runs(line, quote)} for line in lines]
    return blocks


def _quote_runs(line: str, quote: str) -> list[Json]:
    parts = [part for part in re.split("\n| … ", quote) if part and part in line]
    if not parts:
        return runs(line)
    before, words, after = line.partition(parts[0])
    return [
        *runs(before),
        *(run | {"match": True} for run in runs(words)),
        *_quote_runs(after, quote.partition(words)[2]),
    ]


def excerpt(chunk: Chunk, spans: Sequence[Span], query: str) -> list[Json]:
    """The chunk's text from its answer on, for a few lines; or the rows that answer, under their header."""
    text = chunk.text
    tables = [span for span in _elements(text) if _is_table(chunk, *span)]
    for first, last in tables:
        lines = list(_LINE.finditer(text, first, last))
        answering = [line for line in lines if any(a < line.end() and line.start() < b for a, b in spans)]
        if answering:
            header = [line for line in lines if line.end() <= chunk.header_length] or lines[:1]
            body = [line for line in answering if line not in header] or lines[len(header) :]
            rows = [_row(line[0], query, is_header=True) for line in header[:_EXCERPT_ROWS]]
            return [{"rows": rows + [_row(line[0], query) for line in body[:_EXCERPT_ROWS]]}]
    start = _excerpt_start(text, spans, query)
    end = min([_excerpt_end(text, start), *(first for first, _ in tables if first > start)])
    is_cut_before = start > 0 and "\n" not in text[start - 1 : start + 1]
    shown = f"{'… ' if is_cut_before else ''}{text[start:end]}{' …' if end < len(text) else ''}"
    return [{"runs": runs(" ".join(shown.split()), query)}]


def _excerpt_start(text: str, spans: Sequence[Span], query: str) -> int:
    """That of the answering sentence with the most words of the query; in a long one, shortly before them."""
    start, end = max(spans, key=lambda span: len(matched_spans(text[span[0] : span[1]], query)))
    matches = matched_spans(text[start:end], query)
    if matches and matches[0][1] > _EXCERPT_CHARACTERS * 2 // 3:
        start = max(start, text.rfind(" ", start, start + matches[0][0] - _EXCERPT_CHARACTERS // 6))
    return next(
        (formula.start() for formula in formulas(text) if formula.start() < start < formula.end()), start
    )


def _excerpt_end(text: str, start: int) -> int:
    """It is at a space if one is near, and never inside a formula."""
    end = start + _EXCERPT_CHARACTERS
    if end < len(text):
        end = max(text.rfind(" ", end - _EXCERPT_CHARACTERS // 8, end + 1), 0) or end
    return next((formula.end() for formula in formulas(text) if formula.start() < end < formula.end()), end)


def _elements(text: str) -> Iterator[tuple[int, int]]:
    """A blank line stands between a chunk's elements."""
    return (match.span() for match in re.finditer(r"[^\n]+(?:\n[^\n]+)*", text))


def _is_table(chunk: Chunk, start: int, end: int) -> bool:
    lines = chunk.text[start:end].split("\n")
    with_cells = [line for line in lines if CELL_SEPARATOR in line]
    return "table" in chunk.types and len(lines) > 1 and len(with_cells) >= len(lines) / 3


def _row(line: str, query: str = "", **facts: bool) -> Sequence[Json]:
    return [{"runs": runs(cell, query), **facts} for cell in line.split(CELL_SEPARATOR)]


def _word_runs(text: str, query: str) -> list[Json]:
    found: list[Json] = []
    done = 0
    for start, end in matched_spans(text, query) if query else []:
        found += [{"text": text[done:start]}, {"text": text[start:end], "match": True}]
        done = end
    return [run for run in [*found, {"text": text[done:]}] if run["text"]]

"""Turns a document of the corpus into examples for the table models.

A document is read once, and what the loader hands to its two table finders is kept. For each stage the
finders then run again, with the stage's questions put to an oracle that knows the truth and notes examples.
It is asked in place of the loader's short cuts too, so that the models learn from plain cases as well.
"""

import math
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from pincite.loader.layout.forest import Features
from pincite.loader.layout.lines import Line
from pincite.loader.layout.tables.borderless_tables import find_borderless_tables
from pincite.loader.layout.tables.grid import Grid
from pincite.loader.layout.tables.header_odds import TableHead
from pincite.loader.layout.tables.row_odds import Band
from pincite.loader.layout.tables.rows import GridRow
from pincite.loader.layout.tables.ruled_tables import find_ruled_tables
from pincite.loader.layout.tables.table_odds import Candidate
from pincite.loader.model.frames import around, is_inside
from pincite.loader.model.geometry import Rect, area_of
from training.corpus import truth
from training.corpus.truth import letters
from training.examples import Example, read_pages, read_truth

_SURE = 10.0  # log-odds
_LAYOUT = "pincite.loader.layout"
_FINDERS: dict[str, Callable[..., Any]] = {
    "page.flow.find_borderless_tables": find_borderless_tables,
    "page.analysis.find_ruled_tables": find_ruled_tables,
}


class Search(NamedTuple):
    """One call of a table finder. Its arguments are pickled, as the analysis goes on to change them."""

    finder: str
    page: int
    arguments: bytes


def _lines_of(strip: GridRow) -> list[Line]:
    return [cell.lines[0] for cell in strip]


class TrueRow(NamedTuple):
    rect: Rect
    table: int
    is_header: bool | None


class Oracle:
    """Answers the finders' questions about one page from the truth, and notes the examples."""

    def __init__(self, blocks: Sequence[truth.Block], page: int, source: str) -> None:
        self.examples: list[Example] = []
        self._page, self._source = page, source
        self._rows: list[TrueRow] = []
        self._rows_of_lines: dict[Line, TrueRow | None] = {}
        table = 0
        for block in blocks:
            if block.role != "table" or source == "teacher":  # whose tables are one block each
                table += 1
            if block.role == "table" and block.box and block.page == page:
                self._rows.append(TrueRow(Rect(*block.box), block.table or table, block.header))
        # Flowing documents' truth has no boxes, and a block may have started on the page before.
        near = [block for block in blocks if not block.box and block.page in (page - 1, page, None)]
        self._table_text = "".join(letters(block.text) for block in near if block.role == "table")
        self._other_text = "".join(letters(block.text) for block in near if block.role != "table")

    def _note(self, model: str, features: Features, answer: bool, lines: Sequence[Line]) -> None:
        text = " | ".join(line.text for line in lines[:8])
        self.examples.append(Example(model, features, answer, f"p{self._page} {text}"))

    def _row_of(self, line: Line) -> TrueRow | None:
        if line not in self._rows_of_lines:
            self._rows_of_lines[line] = next((row for row in self._rows if is_inside(line, row.rect)), None)
        return self._rows_of_lines[line]

    def _table_share(self, lines: list[Line]) -> float:
        """How much of the text is in tables. Without boxes, only text counts that is not also elsewhere."""
        if self._rows or not self._table_text:
            return sum(self._row_of(line) is not None for line in lines) / len(lines)
        lengths: Counter[tuple[bool, bool]] = Counter()
        for key in (letters(line.text) for line in lines):
            lengths[key in self._table_text, key in self._other_text] += len(key)
        return (lengths[True, False] + 0.5) / (lengths[True, False] + lengths[False, True] + 1)

    def _is_whole(self, lines: list[Line], grid: Grid) -> bool:
        """Whether the grid covers most of its table, as far as is known."""
        tables = {row.table for line in lines if (row := self._row_of(line))}
        rects = [row.rect for row in self._rows if row.table in tables]
        covered = area_of(grid.rect)
        return not rects or covered > 0.75 * area_of(around(rects))

    def _main_row(self, lines: list[Line]) -> TrueRow | None:
        """The row that most of the lines are in."""
        return Counter(map(self._row_of, lines)).most_common(1)[0][0]

    def is_header(self, head: TableHead, index: int) -> bool:
        lines = _lines_of(head.strips[index])
        row = self._main_row(lines)
        if row and row.is_header is not None:
            self._note("table header", head.features(index), row.is_header, lines)
        return row.is_header if row and row.is_header is not None else not index

    def starts_row(self, band: Band, row: GridRow, index: int) -> bool:
        above, lines = _lines_of(band.strips[index - 1]), _lines_of(band.strips[index])
        upper, lower = ({self._row_of(line) for line in own} for own in (above[-1:], lines))
        if self._source != "teacher" and len(lower) == 1 and None not in upper | lower:
            self._note("table row", band.features(row, index), upper != lower, [*above[:3], *lines])
        return upper != lower

    def log_odds(self, candidate: Candidate) -> float:
        """Boxes around a part of a table are none, so that the search for borderless ones gets it all."""
        if not candidate.has_columns:
            return -math.inf
        grid, features = candidate.grid, candidate.features()
        lines = [line for entry in grid.entries for line in entry.lines]
        share, is_whole = self._table_share(lines), self._is_whole(lines, grid)
        answer = share > 0.7 and (is_whole or not candidate.is_boxed)
        is_mixed = 0.3 < share <= 0.7
        is_scrap = answer and not is_whole and len(grid.rows) <= 3
        may_be_contents = answer and self._source == "teacher" and features["rising page numbers"] > 0.4
        if not (is_mixed or is_scrap or may_be_contents):
            self._note("table", features, answer, lines)
        return _SURE if answer else -_SURE


# For each stage, the loader's questions that the oracle answers by its method of the same name.
STAGES = {
    "structure": ((TableHead, "is_header"), (Band, "starts_row")),
    "tables": ((Candidate, "log_odds"),),
}


def _as_method(answer: Callable[..., Any]) -> Callable[..., Any]:
    """A function that, put on a class, hands the instance on to the oracle."""
    return lambda *arguments: answer(*arguments)


@contextmanager
def _answered_by(oracle: Oracle, stages: Iterable[str]) -> Iterator[None]:
    with ExitStack() as stack:
        for asker, question in (question for stage in stages for question in STAGES[stage]):
            stack.enter_context(patch.object(asker, question, _as_method(getattr(oracle, question))))
        yield


def read_searches(path: Path) -> list[Search]:
    """Those on level pages that have anything to find. They do not depend on any table model."""
    searches, blocks = [], read_truth(path)

    def noting(finder: str) -> Callable[..., Any]:
        def find(*arguments: Any) -> Any:
            text, ruling, *_, frame = arguments
            has_cells = any(len(row) > 1 for row in text) if "borderless" in finder else ruling.vertical
            if has_cells and not (frame.rotation or frame.mirrored):
                searches.append(Search(finder, frame.page, pickle.dumps(arguments)))
            if "borderless" in finder:
                return []  # no later search depends on it
            with _answered_by(Oracle(blocks, frame.page, path.parent.name), STAGES):
                return _FINDERS[finder](*arguments)

        return find

    with ExitStack() as stack:
        for finder in _FINDERS:
            stack.enter_context(patch(f"{_LAYOUT}.{finder}", noting(finder)))
        read_pages(path)
    return searches


def table_examples(stage: str, path: Path, searches: list[Search]) -> Iterator[Example]:
    """The questions of earlier stages go to their models, and the others to the truth."""
    blocks, stages = read_truth(path), list(STAGES)
    for page, own in groupby(searches, key=lambda search: search.page):
        oracle = Oracle(blocks, page, path.parent.name)
        with _answered_by(oracle, stages[stages.index(stage) :]):
            for search in own:
                _FINDERS[search.finder](*pickle.loads(search.arguments))
        is_last = stage == stages[-1]  # the model `table` learns only from grids that the other models made
        yield from (example for example in oracle.examples if is_last or example.model != "table")

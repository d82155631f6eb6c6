"""Metrics that compare multisets: cell relations, headings and words."""

import html
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise, product

from eval import markdown
from eval.markdown import Cell

PlacedCell = tuple[int, int, Cell]  # row, column, cell

_LEADING_NUMBER = re.compile(r"^[\s*_]*(?:\d+(?:\.\d+)*\.?|[IVX]+\.?|[A-Z]\.)[\s*_]+")
_TAG = re.compile(r"(?<!\\)</?(?:table|thead|tbody|tr|td|th|br|sup|sub|u|mark)\b[^<>]*>")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: each character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)[-\u00ad\u2010] *\n *([^\W\d_]+)")


def f1(truth: Iterable[Hashable], found: Iterable[Hashable]) -> float:
    true_counts, found_counts = Counter(truth), Counter(found)
    total = true_counts.total() + found_counts.total()
    return 2 * (true_counts & found_counts).total() / total if total else 1.0


def cut_down(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def icdar(truth_json: str, found: str, key: Callable[[str], str] = cut_down) -> dict[str, float]:
    """Cells are compared by the `key` of their text."""
    true_tables = (
        [(c["row"], c["column"], Cell(c["text"], c["row span"], c["column span"])) for c in table["cells"]]
        for table in json.loads(truth_json)
    )
    found_tables = map(_place, markdown.tables(found))
    return {"relation F1": f1(_relations(true_tables, key), _relations(found_tables, key))}


def _place(table: markdown.Table) -> list[PlacedCell]:
    """Give each cell its column, as a browser does."""
    placed: list[PlacedCell] = []
    taken: set[tuple[int, int]] = set()
    for row, cells in enumerate(table):
        column = 0
        for cell in cells:
            while (row, column) in taken:
                column += 1
            placed.append((row, column, cell))
            taken.update(_covered(row, column, cell))
    return placed


def _covered(row: int, column: int, cell: Cell) -> Iterator[tuple[int, int]]:
    return product(range(row, row + cell.row_span), range(column, column + cell.column_span))


def _relations(
    tables: Iterable[list[PlacedCell]], key: Callable[[str], str]
) -> Iterator[tuple[str, str, str]]:
    for table in tables:
        texts = [key(cell.text) for _, _, cell in table]
        owners = {at: index for index, placed in enumerate(table) if texts[index] for at in _covered(*placed)}
        tracks: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for (row, column), index in sorted(owners.items()):
            tracks["right", row].append(index)
            tracks["below", column].append(index)
        pairs = {(way, a, b) for (way, _), track in tracks.items() for a, b in pairwise(track) if a != b}
        yield from ((way, texts[a], texts[b]) for way, a, b in pairs)


def readoc(truth: str, found: str) -> dict[str, float]:
    true_pairs, found_pairs = _titles_and_parents(truth), _titles_and_parents(found)
    return {
        "heading F1": f1((title for title, _ in true_pairs), (title for title, _ in found_pairs)),
        "parent F1": f1(true_pairs, found_pairs),
    }


def _titles_and_parents(text: str) -> list[tuple[str, str]]:
    cut = ((level, cut_down(_LEADING_NUMBER.sub("", title))) for level, title in markdown.headings(text))
    headings = [(level, title) for level, title in cut if title]
    pairs: list[tuple[str, str]] = []
    path: list[tuple[int, str]] = []
    for level, title in headings:
        path = [above for above in path if above[0] < level]
        is_document_title = not pairs and all(level < other for other, _ in headings[1:])
        pairs.append((title, path[-1][1] if path else ""))
        if not is_document_title:
            path.append((level, title))
    return pairs


def missing_words(text_layer: str, found: str) -> tuple[Counter[str], int]:
    """The text layer's words that the Markdown lacks, and how many words the text layer has.

    A word that is broken at a line end counts whether it was rejoined or not.
    """
    expected = Counter(_words(text_layer))
    present = Counter(_words(html.unescape(_TAG.sub(" ", found))))
    missing, spare = expected - present, present - expected
    for head, tail in _BROKEN_WORD.findall(_fold(text_layer)):
        if spare[head + tail] > 0:
            spare[head + tail] -= 1
            missing.subtract((head, tail))
    return +missing, expected.total()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words(text: str) -> list[str]:
    return _WORD.findall(_fold(text))

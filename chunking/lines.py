"""A chunk's lines with what each of them is: a paragraph, a table's row, a label in a figure."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from pincite.chunking.model import Chunk
from pincite.loader.model.elements import CELL_SEPARATOR, DESCRIPTION_LABEL
from pincite.loader.query.passages import PassageType

ROWS = ("row", "header row")
_LOWER_TIER = re.compile(r" \| |.*?(?: \| (?:(?:19|20)\d\d)?)+$")  # it has no label, or only years
_LABELS = re.compile(r"(?:[^\n•]{0,30}[^\n.,:;]\n){2,}")


class Line(NamedTuple):
    """It begins at `start` in the chunk's text. A blank one stands between two elements."""

    start: int
    text: str
    type: PassageType

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def lines_of(chunk: Chunk) -> list[Line]:
    """Chunks from earlier releases or other stores have no `line_types`, and are judged by their text."""
    texts, types = chunk.text.split("\n"), chunk.line_types
    if len(types) != len(texts):
        types = [kind for element in chunk.text.split("\n\n") for kind in (*_guessed(element), "paragraph")]
    return list(map(Line, accumulate((len(text) + 1 for text in texts), initial=0), texts, types))


def _guessed(element: str) -> Iterator[PassageType]:
    kind: PassageType = "paragraph"
    if CELL_SEPARATOR in element:
        kind = "table"
    elif _LABELS.fullmatch(f"{element}\n"):
        kind = "image"
    for line in element.split("\n"):
        if line.startswith(DESCRIPTION_LABEL):
            kind = "description"
        elif kind == "header row" and not _LOWER_TIER.match(line):
            kind = "row"
        elif kind == "table" and CELL_SEPARATOR in line:
            kind = "header row"
        yield kind

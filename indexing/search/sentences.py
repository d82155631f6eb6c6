"""Divides a chunk's text into the sentences and table rows that a pinpoint can name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pincite.chunking import Chunk
from pincite.indexing.search.parameters import SHORTEST_SENTENCE
from pincite.loader.model.elements import CELL_SEPARATOR
from pincite.loader.query.passages import LIKELY_FORMULA
from pincite.loader.text.sentences import sentence_ranges

_HAS_A_WORD = re.compile(r"[^\W\d_]{2}")
_LINE = re.compile(r"[^\n]*\S")


class Sentence(NamedTuple):
    """A sentence or a table row, which is `chunk.text[start:end]`.

    `context` is what it stands under: headings, and for a row the header of its table.
    """

    start: int
    end: int
    text: str
    context: str
    is_row: bool = False
    is_header: bool = False

    @property
    def is_label(self) -> bool:
        """Whether it only introduces what follows, as "Net sales:" does in a table."""
        return len(self.text) < SHORTEST_SENTENCE and self.text.endswith((":", "："))

    @property
    def embed_text(self) -> str:
        """A row goes without its numbers, which mean little to a model and cost many tokens."""
        if not self.is_row:
            return self.text
        return " ".join(cell for cell in self.text.split(CELL_SEPARATOR) if _HAS_A_WORD.search(cell))


def sentences_of(chunk: Chunk) -> list[Sentence]:
    """The chunk's own sentences and rows. Headings and repeated headers count only if there are no others."""
    headings = "\n".join((*chunk.headings, *chunk.subheadings))
    header = chunk.text[: chunk.header_length]
    sentences = []
    for line in _LINE.finditer(chunk.text, chunk.header_length):
        if "table" in chunk.types and CELL_SEPARATOR in line[0]:
            is_header = not header or line[0].startswith(CELL_SEPARATOR)  # a lower tier has no first cell
            if is_header:
                header += f"\n{line[0]}"
            sentences.append(Sentence(*line.span(), line[0], f"{headings}\n{header}", True, is_header))
        elif " ".join(line[0].split()) not in headings.split("\n"):
            sentences += (
                Sentence(start, end, chunk.text[start:end], headings) for start, end in _ranges(line)
            )
        if chunk.text.startswith("\n\n", line.end()):  # an element ends
            header = ""
    return sentences or [Sentence(0, len(chunk.text), chunk.text, "")]


def _ranges(line: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Each sentence's place in the chunk. A short one, such as "8.2 Term.", goes with the next."""
    text, start = line[0], 0
    for _, end in sentence_ranges(LIKELY_FORMULA.sub(lambda formula: "$" * len(formula[0]), text)):
        if end - start >= SHORTEST_SENTENCE or end == len(text):
            yield line.start() + end - len(text[start:end].lstrip()), line.start() + end
            start = end

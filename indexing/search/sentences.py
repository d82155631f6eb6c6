"""Divides a chunk's text into the sentences and table rows that a pinpoint can name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pincite.chunking import Chunk
from pincite.chunking.lines import ROWS, lines_of
from pincite.indexing.search.parameters import SHORTEST_SENTENCE
from pincite.loader.query.passages import Passage, sentences_in

_CELL_WITH_A_WORD = re.compile(r"(?<![^|])[^|]*[^\W\d_]{2}[^|]*")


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
        return " ".join(map(str.strip, _CELL_WITH_A_WORD.findall(self.text))) or self.text


def sentences_of(chunk: Chunk) -> list[Sentence]:
    """The chunk's own sentences and rows. Headings and repeated headers count only if there are no others."""
    headings = "\n".join((*chunk.headings, *chunk.subheadings))
    header = ""
    sentences = []
    for start, text, kind in lines_of(chunk):
        is_repeated = start < chunk.header_length
        if not text:  # an element ends
            header = ""
        elif is_repeated or kind == "header row":
            header += f"\n{text}"
        if is_repeated or not text.strip():
            continue
        if kind in ROWS:
            context = f"{headings}\n{header}"
            sentences.append(Sentence(start, start + len(text), text, context, True, kind == "header row"))
        elif " ".join(text.split()) not in headings.split("\n"):
            sentences += (Sentence(start + a, start + b, text[a:b], headings) for a, b in _ranges(text))
    return sentences or [Sentence(0, len(chunk.text), chunk.text, "")]


def _ranges(text: str) -> Iterator[tuple[int, int]]:
    """Each sentence's place in the text. A short one, such as "8.2 Term.", goes with the next."""
    first = None
    for _, start, end in sentences_in(Passage(text)):
        first = start if first is None else first
        if end - first >= SHORTEST_SENTENCE or end == len(text):
            yield first, end
            first = None

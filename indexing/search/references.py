"""Finds the figure, table or section that a query names by its number."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pincite.chunking import Chunk
from pincite.indexing.search.query import fts_phrase

_FIGURE = ("figure", "fig")
_NUMBERED_ALONE = ("section", "clause", "article", "chapter", "paragraph")  # often headed by just a number
_OTHERS = ("table", "appendix", "annex", "exhibit", "schedule", "note", "item", "part", "step")
_REFERENCE = re.compile(
    rf"\b((?i:{'|'.join((*_FIGURE, *_NUMBERED_ALONE, *_OTHERS))}))\.? ?"
    r"([A-Z]?\d+(?:[.-]\d+)*[A-Z]?|(?<= )(?:[IVX]+|[A-Z]))\b"
)
_MOST_REFERENCES = 4


class Reference(NamedTuple):
    """Such as "table" and "2"."""

    kind: str
    number: str

    @property
    def expression(self) -> str:
        """The FTS5 expression that finds the chunks that may have the thing, or mention it."""
        if self.kind in _NUMBERED_ALONE:
            return fts_phrase(self.number)
        return " OR ".join(fts_phrase(f"{name} {self.number}") for name in self._names)

    def is_in(self, chunk: Chunk) -> bool:
        """Whether a line or a heading starts with it, as a caption does and a mention seldom does."""
        number = rf"{re.escape(self.number)}(?!\w|[.-]\d)"
        label = rf"(?im)^(?:{'|'.join(self._names)})\.? ?{number}"
        if re.search(label, "\n".join((*chunk.headings, chunk.text))):
            return True
        # A whole number alone starts many a list item.
        lines = [*chunk.headings, *chunk.subheadings, *([chunk.text] if "." in self.number else [])]
        return self.kind in _NUMBERED_ALONE and bool(re.search(rf"(?m)^{number}\.? \w", "\n".join(lines)))

    @property
    def _names(self) -> tuple[str, ...]:
        return _FIGURE if self.kind in _FIGURE else (self.kind,)


def references(query: str) -> Iterator[Reference]:
    """Each "Figure 3" or "clause 8.2" of the query."""
    found = dict.fromkeys(Reference(kind.lower(), number) for kind, number in _REFERENCE.findall(query))
    return islice(found, _MOST_REFERENCES)

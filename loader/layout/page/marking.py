"""The one way in which a drawn mark becomes text: find the words beside it, and put a span in its place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from pincite.loader.model.frames import BY_X, Boxed, gap_between, is_inside, middle_y
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import PageContent, Shape, Span


class Marking:
    """The changes to a page, which `marked` makes all at once."""

    def __init__(self, content: PageContent, read_glyphs: Callable[[], Sequence[Boxed]]) -> None:
        self.content, self._read_glyphs = content, read_glyphs
        self.used: set[Shape] = set()  # the shapes that were read as text
        self.struck: list[Rect] = []  # the areas that a line strikes out
        self._spans = Nearby(content.spans)
        self._cells = [tag for tag in content.tags if tag.role == "TD"]
        self._parts: dict[int, list[Span]] = {}  # by the id of the span that they replace

    @cached_property
    def glyphs(self) -> Nearby[Boxed]:
        """They are slow to read, so ask only once a mark is likely."""
        return Nearby(self._read_glyphs())

    def level_with(self, mark: Boxed, reach: float = 0) -> list[Span]:
        """The upright spans at the height of the mark's middle, or `reach` points from it, left to right."""
        y = middle_y(mark)
        spans = self._spans.touching(0, y - reach, self.content.width, y + reach)
        return sorted((span for span in spans if not span.rotation), key=BY_X)

    def beside(self, mark: Boxed, reach: float) -> list[Span]:
        """Those of its line that have ink, and are at most `reach` font sizes away."""
        level = self.level_with(mark)
        return [
            span for span in level if gap_between(span, mark) < reach * span.style.size and span.text.strip()
        ]

    def parts_of(self, span: Span) -> list[Span]:
        """What will stand in its place: at first, a copy of it."""
        return self._parts.setdefault(id(span), [replace(span)])

    def put(self, text: str, mark: Boxed, word: Span) -> None:
        """Puts the text where the mark is, in the word's style and next to it in the page's order.

        In a tagged table, it goes in the cell where the mark is.
        """
        drop = 0 if word.y0 < middle_y(mark) < word.y1 else middle_y(mark) - middle_y(word)
        cells = (tag for tag in self._cells if is_inside(mark, tag.rect) and not is_inside(word, tag.rect))
        tag = next(cells, word.tag)
        self.parts_of(word).append(
            Span(text, mark.x0, word.y0 + drop, mark.x1, word.y1 + drop, word.style, 0, tag)
        )

    def marked(self) -> PageContent:
        content = self.content
        if not (self._parts or self.used):
            return content
        spans = [new for span in content.spans for new in sorted(self._parts.get(id(span), [span]), key=BY_X)]
        return replace(content, spans=spans, shapes=[s for s in content.shapes if s not in self.used])

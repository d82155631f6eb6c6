"""`Citation`: printed words and where they are. `Evidence`: the citation of a passage near a claim."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Self

from more_itertools import map_reduce

from pincite.loader.export.highlight import Highlights
from pincite.loader.export.notebook import passage_html
from pincite.loader.export.pages import page_range
from pincite.loader.model.geometry import WHOLE_PAGE, Location, location_values, to_box
from pincite.loader.model.json_values import Json
from pincite.loader.pdf.characters import Character, read_characters
from pincite.loader.pdf.source import Source
from pincite.loader.query.passages import Excerpt, Match
from pincite.loader.query.word_boxes import areas_to_read, word_boxes

if TYPE_CHECKING:
    from pincite.loader.document import Document


@dataclass(slots=True, frozen=True, kw_only=True)
class Citation(Highlights):
    """`text` is as printed, and `locations` has a box around its words on each line.

    `sentence` is the whole sentence or row around it, or several. `exact` is false if an ellipsis skipped
    words, and for evidence, whose `score` says how near it is to the claim. Any other `score` is 1.
    """

    source: str
    text: str
    sentence: str = ""
    pages: list[int]
    page_labels: list[str]
    locations: list[Location] = field(repr=False)
    exact: bool
    score: float
    digest: str = field(default="", repr=False)  # the SHA-256 of the file that `locations` are in
    file: str = field(default="", repr=False)  # where that file is kept, if not at `source`

    @classmethod
    def of(
        cls,
        match: Match,
        locations: list[Location],
        *,
        source: str,
        labels: Mapping[int, str],
        digest: str = "",
        file: str = "",
    ) -> Self:
        """The citation of the match. `labels` are the numbers printed on the pages."""
        pages = sorted({location.page for location in locations})
        return cls(
            source=source,
            text=f"{match.header}\n{_joined(match.excerpts)}".lstrip("\n"),
            sentence=_joined(match.sentences),
            pages=pages,
            page_labels=[labels.get(page) or str(page) for page in pages],
            locations=[location for location in locations if location.bbox != WHOLE_PAGE],
            exact=match.is_exact,
            score=match.score,
            digest=digest,
            file=file,
        )

    @property
    def page_range(self) -> str:
        """Such as "page 4", or "pages ii–iii (PDF pages 2–3)" where other numbers are printed."""
        return page_range(self.pages, self.page_labels) if self.pages else "page unknown"

    def to_dict(self) -> Json:
        """The citation as JSON values."""
        names = ("source", "text", "sentence", "pages", "page_labels", "locations", "exact", "score")
        return {name: getattr(self, name) for name in names} | {"locations": location_values(self.locations)}

    def _repr_html_(self) -> str:
        before, words, after = self.sentence.partition(self.text)
        runs = [(before, False), (words, True), (after, False)]
        return passage_html(self.source, [self.page_range], [], runs, self.highlight_png)


@dataclass(slots=True, frozen=True)
class Evidence:
    """A whole sentence or table row that is near a claim.

    A row's `citation.text` starts with its table's title, unit and header.
    `differences` name what the claim has and the passage lacks. That there are none does not make it true.
    """

    citation: Citation
    differences: list[str]

    def to_dict(self) -> Json:
        """The evidence as JSON values."""
        return {"citation": self.citation.to_dict(), "differences": self.differences}


def citations_in(
    document: "Document",
    matches: list[Match],
    source: Source | None,
    password: str | None,
    measure: bool = True,
) -> list[Citation]:
    """The citations of matches among its passages. Unless told to `measure`, it estimates their boxes."""
    areas = areas_to_read(excerpt for match in matches for excerpt in match.excerpts) if measure else []
    glyphs = read_characters(source or document.file or document.source, document.digest, areas, password)
    glyphs |= ocr_characters(document, areas)
    labels = {page.number: page.label for page in document.pages}
    of = partial(
        Citation.of, source=document.source, labels=labels, digest=document.digest, file=document.file
    )
    return [of(match, word_boxes(match.excerpts, glyphs)) for match in matches]


def ocr_characters(document: "Document", areas: list[Location]) -> dict[int, list[Character]]:
    """Those of the areas' pages that OCR read, which the file itself lacks. Each word has its own box."""
    pages = {page.page for page in document.report.pages if page.ocr} & {area.page for area in areas}
    return {
        page.number: [
            Character(letter.text, to_box(letter.rect, page.height))
            for letter in document.printed[page.number].words(re.compile(r"\S"))
        ]
        for page in document.pages
        if page.number in pages and page.number in document.printed
    }


def tally(citations: list[Citation], name_of: Callable[[str], str]) -> list[str]:
    """The total, and for each file a line such as "a.pdf: 4, on p. 2 (3), 7"."""
    by_file = map_reduce(citations, lambda one: one.source, lambda one: one.pages[0], Counter)
    lines = [f"Occurrences: {len(citations)}. Files: {len(by_file)}."]
    for source, counts in by_file.items():
        pages = ", ".join(f"{page} ({count})" if count > 1 else str(page) for page, count in counts.items())
        lines.append(f"{name_of(source)}: {counts.total()}, on p. {pages}")
    return lines


def _joined(excerpts: Sequence[Excerpt]) -> str:
    """A line for each passage, and an ellipsis where words within one are left out."""
    text = excerpts[0].text
    for before, excerpt in pairwise(excerpts):
        if excerpt.passage is not before.passage:
            text += "\n"
        else:
            omitted = excerpt.passage.text[before.end : excerpt.start]
            text += omitted if omitted.isspace() else " … "
        text += excerpt.text
    return text

"""Quotes and claims among chunks, which have their text and boxes but not the document's lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path

from pincite.chunking.context import file_name
from pincite.chunking.foreign import Among, chunk_of
from pincite.chunking.lines import ROWS, lines_of
from pincite.chunking.model import Chunk
from pincite.loader.citation import Citation, Evidence, ocr_characters
from pincite.loader.document import Document
from pincite.loader.formats.conversion import has_digest, is_conversion
from pincite.loader.model.elements import CELL_SEPARATOR, LineBox
from pincite.loader.model.errors import LoadError
from pincite.loader.model.geometry import Location
from pincite.loader.model.report import TRANSCRIBED
from pincite.loader.pdf.characters import read_characters
from pincite.loader.pdf.source import Source, read_bytes
from pincite.loader.query.passages import Excerpt, Match, Passage, passages_of, row_text, sentences_in
from pincite.loader.query.quotes.matching import check_quote, find_quote
from pincite.loader.query.word_boxes import areas_to_read, holds, word_boxes

DocumentOf = Callable[[Chunk], Document | None]


def cite(quote: str, *, among: Among, password: str | None = None) -> Citation | None:
    """Where the quote is printed in these hits, chunks or LangChain documents, from any store; or None."""
    return Sources([[chunk_of(one)] for one in among], password).cite(quote)


def evidence(claim: str, k: int = 3, *, among: Among, password: str | None = None) -> list[Evidence]:
    """The `k` sentences or rows nearest to the claim in these hits, chunks or LangChain documents."""
    return Sources([[chunk_of(one)] for one in among], password).evidence(claim, k)


class Sources:
    """Chunks to cite from, but for those whose file has changed since they were cut.

    Each of `runs` is chunks that follow one another in one file. `document_of` gives a chunk's document, if
    that is at hand; its lines place the words where the PDF cannot, as on a scan.
    """

    def __init__(
        self,
        runs: Sequence[Sequence[Chunk]],
        password: str | None = None,
        document_of: DocumentOf | None = None,
    ) -> None:
        self._runs, self._password, self._document_of = runs, password, document_of
        self._owners: dict[Passage, Chunk] = {}
        self._has_changed = cache(_has_changed)

    def cite(self, quote: str) -> Citation | None:
        """Of several places, that in the earliest run."""
        check_quote(quote)
        # With what it repeats, a later chunk is a text of its own.
        repeating = ([chunk] for run in self._runs for chunk in run[1:] if chunk.repeated)
        matches = (
            match for run in chain(self._runs, repeating) for match in find_quote(quote, self._read(run))
        )
        return next(map(self._citation, filter(self._is_current, matches)), None)

    def evidence(self, claim: str, k: int) -> list[Evidence]:
        from pincite.loader.query.evidence.ranking import nearest

        apart = Passage("", type="description")  # so that no sentence goes on in another run
        matches = nearest(claim, [passage for run in self._runs for passage in (*self._read(run), apart)])
        best = islice(filter(self._is_current, matches), max(k, 0))
        return [Evidence(self._citation(match), list(match.differences)) for match in best]

    def _read(self, run: Sequence[Chunk]) -> list[Passage]:
        owners = {
            passage: chunk
            for place, chunk in enumerate(run)
            for passage in _passages(chunk, chunk.repeated if place else 0)
        }
        self._owners |= owners
        return list(owners)

    def _is_current(self, match: Match) -> bool:
        chunk = self._owners[match.excerpts[0].passage]
        return not self._has_changed(chunk.file, chunk.source, chunk.digest)

    def _citation(self, match: Match) -> Citation:
        chunks = [self._owners[excerpt.passage] for excerpt in match.excerpts]
        return chunk_citation(match, chunks, self._password, self._document_of)


def _has_changed(kept: str, source: str, digest: str) -> bool:
    """Of a file that is out of reach, nothing is known. A PDF that was made of a file says nothing of it."""
    try:
        data = read_bytes(kept or source)
        if is_conversion(data, digest) and Path(source).is_absolute():
            data = read_bytes(source)
    except (LoadError, ValueError):
        return False
    return not has_digest(data, digest)


def chunk_citation(
    match: Match,
    chunks: Sequence[Chunk],
    password: str | None,
    document_of: DocumentOf | None,
    source: Source | None = None,
) -> Citation:
    """The citation of a match in these chunks of one file, which is at `source` if it has moved."""
    first, excerpts = chunks[0], match.excerpts
    glyphs = read_characters(
        source or first.file or first.source, first.digest, areas_to_read(excerpts), password
    )
    locations = word_boxes(excerpts, glyphs)
    has_text_layer = 2 * sum(map(len, glyphs.values())) >= sum(len(one.text) for one in excerpts)
    if document_of and not has_text_layer and (document := document_of(first)):
        locations = _estimated(excerpts, document) or locations
    if document_of and "chart" in first.types and (document := document_of(first)):
        locations = _with_marks(locations, excerpts, document)
    labels = {page: label for one in chunks for page, label in zip(one.pages, one.page_labels, strict=True)}
    return Citation.of(
        match,
        locations or first.locations,
        source=first.source,
        labels=labels,
        digest=first.digest,
        file=first.file,
    )


def _with_marks(words: list[Location], excerpts: list[Excerpt], document: Document) -> list[Location]:
    """A whole row of a chart is shown by its bars, points or slices, whose values may not be printed."""
    texts, pages = {excerpt.text for excerpt in excerpts}, {area.page for area in areas_to_read(excerpts)}
    rows = [row for chart in document.charts if chart.page in pages for row in chart.rows[1:]]
    marks = [Location(row.page, row.bbox) for row in rows if row_text(row) in texts]
    return marks if len(marks) == len(excerpts) else words + marks


def _estimated(excerpts: list[Excerpt], document: Document) -> list[Location]:
    """The excerpts' boxes, from those of the document's lines that lie in the chunks' boxes."""
    areas = areas_to_read(excerpts)
    passages = [
        passage
        for passage in passages_of(document.elements)
        if any(
            area.page == line.page and holds(area.bbox, line.bbox) for line in passage.lines for area in areas
        )
    ]
    matches = (match for excerpt in excerpts for match in islice(find_quote(excerpt.text, passages), 1))
    return word_boxes([one for match in matches for one in match.excerpts], ocr_characters(document, areas))


def _passages(chunk: Chunk, start: int) -> Iterator[Passage]:
    """The printed paragraphs, list items and table rows of `chunk.text[start:]`."""
    context = "\n".join((f"{file_name(chunk.source)} {chunk.title}", *chunk.headings))
    title: list[str] = []  # what introduces the table
    tiers: list[str] = []
    label = ""  # of the section row above
    for offset, line, kind in lines_of(chunk):
        if not line:
            title, tiers, label = [] if tiers else title, [], ""
        elif kind == "header row":
            tiers.append(line)
        elif kind != "row" and not tiers:
            title = _title_with(title, line, kind)
        elif CELL_SEPARATOR not in line:
            label = line
        text = line[max(start - offset, 0) :]
        if not text.strip() or kind == "description":
            continue
        if offset < chunk.header_length:
            places, boxed_from = chunk.locations[: chunk.header_boxes], 0
        else:
            places, boxed_from = chunk.locations[chunk.header_boxes :], chunk.header_length
        yield Passage(
            text,
            [LineBox(place.page, place.bbox, 0, len(text)) for place in places],
            kind,
            f"{context}\n{label}",
            columns=_column_names(tiers, line) if kind in ROWS else (),
            header="\n".join(title + tiers) if kind in ROWS else "",
            font=TRANSCRIBED if TRANSCRIBED in chunk.unsure else "",
            is_loose=True,
            before=chunk.text[boxed_from : max(start, offset)],
        )


def _title_with(title: list[str], line: str, kind: str) -> list[str]:
    """A remark adds to what introduces a table. Any other line takes its place."""
    is_remark = kind == "table" or line.startswith("(")
    return [*(title if is_remark else ()), sentences_in(Passage(line))[-1].text]


def _column_names(tiers: Iterable[str], row: str) -> list[str]:
    """Each column's tiers joined. A merged cell stands once, at the first of its columns."""
    *upper, lowest = [tier.split(CELL_SEPARATOR) for tier in tiers] or [[]]
    names = [cell for cell, _ in zip_longest(lowest, row.split(CELL_SEPARATOR), fillvalue="")]
    for tier in reversed(upper):
        for column, name in enumerate(names):
            spanning = [cell for cell in tier[min(column, 1) : column + 1] if cell]
            names[column] = " ".join([*spanning[-1:], name])
    return names

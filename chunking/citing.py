"""Cites a quote in chunks, which have their text and boxes but not the document's lines."""

from collections.abc import Callable, Iterator, Sequence

from pincite.chunking.context import file_name
from pincite.chunking.model import Chunk
from pincite.loader.citation import Citation
from pincite.loader.document import Document
from pincite.loader.model.elements import CELL_SEPARATOR, DESCRIPTION_LABEL, LineBox
from pincite.loader.model.geometry import Box, Location
from pincite.loader.pdf.characters import read_characters
from pincite.loader.pdf.source import Source
from pincite.loader.query.passages import Excerpt, Passage, passages_of
from pincite.loader.query.quotes.matching import match_quote
from pincite.loader.query.word_boxes import areas_to_read, locate

DocumentOf = Callable[[Chunk], Document | None]

_LONGEST_CAPTION = 400  # characters


def cite_in_chunks(
    quote: str,
    runs: Sequence[Sequence[Chunk]],
    password: str | None = None,
    document_of: DocumentOf = lambda chunk: None,
) -> Citation | None:
    """Where the chunks print or support the quote; of several places, that in the earliest run.

    Each of `runs` is chunks that follow one another in one file. `document_of` gives a chunk's document, if
    that is at hand; its lines place the words where the PDF cannot, as on a scan.
    """
    owners: dict[Passage, Chunk] = {}
    texts = []
    for run in runs:
        parts = [(chunk, chunk_passages(chunk, chunk.repeated if n else 0)) for n, chunk in enumerate(run)]
        # With what it repeats, a later chunk is a text of its own.
        repeating = [(chunk, chunk_passages(chunk)) for chunk in run[1:] if chunk.repeated]
        owners |= {passage: chunk for chunk, passages in parts + repeating for passage in passages}
        texts += [[passage for _, passages in parts for passage in passages]]
        texts += [passages for _, passages in repeating]
    if (match := match_quote(quote, *texts)) is None:
        return None
    chunks = [owners[excerpt.passage] for excerpt in match.excerpts]
    first = chunks[0]
    if any((chunk.source, chunk.digest) != (first.source, first.digest) for chunk in chunks):
        return None  # its sentences are in several files, so no one citation holds
    locations = excerpt_boxes(match.excerpts, first, password, document_of)
    labels = {page: label for one in chunks for page, label in zip(one.pages, one.page_labels, strict=True)}
    return Citation.of(
        match.excerpts,
        locations or first.locations,
        match.score,
        source=first.source,
        labels=labels,
        digest=first.digest,
        file=first.file,
    )


def excerpt_boxes(
    excerpts: list[Excerpt],
    chunk: Chunk,
    password: str | None,
    document_of: DocumentOf,
    source: Source | None = None,
) -> list[Location]:
    """Boxes around the words of excerpts from the chunk's file, which is at `source` if it has moved."""
    glyphs = read_characters(
        source or chunk.file or chunk.source, chunk.digest, areas_to_read(excerpts), password
    )
    locations = locate(excerpts, glyphs)
    has_text_layer = 2 * sum(map(len, glyphs.values())) >= sum(len(one.text) for one in excerpts)
    if not has_text_layer and (document := document_of(chunk)):
        return _estimated(excerpts, document) or locations
    return locations


def _estimated(excerpts: list[Excerpt], document: Document) -> list[Location]:
    """The excerpts' boxes, from those of the document's lines that lie in the chunks' boxes."""
    areas = areas_to_read(excerpts)
    passages = [
        passage
        for passage in passages_of(document.elements)
        if any(
            area.page == line.page and _holds(area.bbox, line.bbox)
            for line in passage.lines
            for area in areas
        )
    ]
    matches = (match_quote(excerpt.text, passages) for excerpt in excerpts)
    return locate([one for match in matches if match and match.score == 1 for one in match.excerpts], {})


def _holds(area: Box, line: Box) -> bool:
    return area[0] <= (line[0] + line[2]) / 2 <= area[2] and area[1] <= (line[1] + line[3]) / 2 <= area[3]


def chunk_passages(chunk: Chunk, start: int = 0) -> list[Passage]:
    """The paragraphs, list items and table rows of `chunk.text[start:]`."""
    passages = []
    for offset, line, caption, columns in _lines(chunk):
        text = line[max(start - offset, 0) :]
        if not text.strip() or line.startswith(DESCRIPTION_LABEL):  # a figure's description is not printed
            continue
        if offset < chunk.header_length:
            places, boxed_from = chunk.locations[: chunk.header_boxes], 0
        else:
            places, boxed_from = chunk.locations[chunk.header_boxes :], chunk.header_length
        passages.append(
            Passage(
                text,
                [LineBox(place.page, place.bbox, 0, len(text)) for place in places],
                context="\n".join((file_name(chunk.source), chunk.title, *chunk.headings, caption)),
                columns=columns,
                is_loose=True,
                before=chunk.text[boxed_from : max(start, offset)],
            )
        )
    return passages


def _lines(chunk: Chunk) -> Iterator[tuple[int, str, str, list[str]]]:
    """Each line with its offset. A row has what it stands under, and the names of the columns, too."""
    offset = 0
    previous = ""
    for element in chunk.text.split("\n\n"):
        lines = element.split("\n")
        columns = _column_names(lines)
        caption = previous if columns and len(previous) <= _LONGEST_CAPTION else ""
        label = ""
        for line in lines:
            if columns and CELL_SEPARATOR not in line:  # a title, a unit, or the label of the rows below
                label = f"{label}\n{line}" if offset < chunk.header_length else line
            yield offset, line, f"{caption}\n{label}", columns
            offset += len(line) + 1
        offset += 1
        previous = element


def _column_names(lines: list[str]) -> list[str]:
    """From the first row with cells, and the next ones while they have no label or no number beside it."""
    rows = [line.split(CELL_SEPARATOR) for line in lines if CELL_SEPARATOR in line]
    if not rows:
        return []
    header = rows[:1]
    for row in rows[1:3]:
        is_years = all(
            len(cell) == 4 and cell[:2] in ("19", "20") and cell.isdecimal() for cell in row[1:] if cell
        )
        if row[0].strip() and not is_years:
            break
        header.append(row)
    names = [""] * max(map(len, rows))
    for tier in header:
        spanning = ""
        for column in range(len(names)):
            cell = tier[column] if column < len(tier) else ""
            # In an upper tier, a merged cell stands once, at the first of its columns.
            spanning = cell or (spanning if column > 1 and tier is not header[-1] else "")
            names[column] = f"{names[column]} {spanning}".strip()
    return names

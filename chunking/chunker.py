"""A document's chunks: sections, pieces, packing, then each chunk's text, context and boxes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, takewhile

from pincite.chunking.blocks import Block, sections
from pincite.chunking.context import context_line, document_title, full_title
from pincite.chunking.hub import DEFAULT_MAX_TOKENS
from pincite.chunking.locations import Span, locate
from pincite.chunking.model import Chunk, digest, source_id
from pincite.chunking.packing import best_end, merge_sections, overlap_start
from pincite.chunking.pieces import Piece, cut
from pincite.chunking.tokens import Tokenizer, TokenizerLike, get_tokenizer
from pincite.loader.document import Document

CHUNKER_VERSION = 1  # raise it when the same document gives other chunks, so that indexes redo their files
FEWEST_TOKENS = 16

HeadingPath = tuple[str, ...]


@dataclass(slots=True)
class _Draft:
    """`lead` is a repeated caption and header. The pieces from `fresh` on are in no earlier chunk."""

    path: HeadingPath
    lead: list[Span]
    pieces: Sequence[Piece]
    fresh: int
    spans: list[Span]
    text: str
    embed_text: str
    tokens: int


def chunk(
    document: Document,
    *,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    overlap: int = 0,
    tokenizer: TokenizerLike | None = None,
) -> list[Chunk]:
    """Cuts a document along its headings into chunks whose `embed_text` has at most `max_tokens` tokens.

    Within a section, a chunk repeats up to `overlap` tokens of the one before. The defaults are the default
    embedder's tokenizer and limit.
    """
    check_sizes(max_tokens, overlap)
    title = document_title(document)
    labels = {page.number: page.label for page in document.pages}
    prefix = source_id(document.source)
    seen: Counter[str] = Counter()
    chunks = []
    drafts = _drafts(
        document, full_title(title, document.source), get_tokenizer(tokenizer), max_tokens, overlap
    )
    for draft in drafts:
        seen[draft.embed_text] += 1
        locations = locate(draft.spans)
        pages = sorted({location.page for location in locations})
        if draft.lead:  # shown where it is printed beside these rows, but no reason to cite an earlier page
            locations = [at for at in locate(draft.lead + draft.spans) if at.page in pages]
        elements = [span.block.element for span in draft.spans]
        inner = (" ".join(element.text.split()) for element in elements if element.type == "heading")
        chunks.append(
            Chunk(
                id=f"{prefix}-{digest(f'{seen[draft.embed_text]} {draft.embed_text}')}",
                source=document.source,
                title=title,
                headings=list(draft.path),
                text=draft.text,
                embed_text=draft.embed_text,
                tokens=draft.tokens,
                pages=pages,
                page_labels=[labels.get(page) or str(page) for page in pages],
                locations=locations,
                types=sorted({element.type for element in elements}),
                subheadings=[heading for heading in inner if heading not in draft.path],
                repeated=len(_join(draft.lead + _spans(draft.pieces[: draft.fresh]))),
            )
        )
    return chunks


def check_sizes(max_tokens: int, overlap: int) -> None:
    if max_tokens < FEWEST_TOKENS:
        raise ValueError(f"max_tokens is {max_tokens}; it must be at least {FEWEST_TOKENS}")
    if not 0 <= overlap <= max_tokens // 2:
        raise ValueError(f"overlap is {overlap}; it must be from 0 to half of max_tokens ({max_tokens})")


def _drafts(
    document: Document, title: str, tokenizer: Tokenizer, max_tokens: int, overlap: int
) -> Iterator[_Draft]:
    room = max_tokens - tokenizer.special
    largest = room // 3  # as is the most for the context, and for a table's lead: so the three always fit
    grain = min(largest, max(overlap, 4)) if overlap else largest

    @cache
    def context(path: HeadingPath) -> tuple[str, int]:
        line = context_line(title, path, tokenizer, largest)
        return (f"{line}\n\n", tokenizer.count(f"{line}\n\n")) if line else ("", 0)

    @cache
    def lead(blocks: tuple[Block, ...]) -> tuple[list[Span], int]:
        return _fit_lead(blocks, tokenizer, largest)

    cut_sections = [
        [
            piece
            for block in section.blocks
            for piece in cut(block, section.path, tokenizer.count, largest, grain)
        ]
        for section in sections(document)
    ]
    for pieces in merge_sections(cut_sections, max_tokens):
        yield from _pack(pieces, context, lead, tokenizer, room, overlap)


def _pack(
    pieces: list[Piece],
    context: Callable[[HeadingPath], tuple[str, int]],
    lead: Callable[[tuple[Block, ...]], tuple[list[Span], int]],
    tokenizer: Tokenizer,
    room: int,
    overlap: int,
) -> Iterator[_Draft]:
    joint = 0 if tokenizer.additive else 1  # what a line break between blocks may cost
    totals = [0, *accumulate(piece.tokens + (0 if piece.start else joint) for piece in pieces)]
    start = fresh = excess = 0
    while fresh < len(pieces):
        repeats, lead_tokens = lead(pieces[start].block.lead)
        budget = room - context(pieces[fresh].path)[1] - lead_tokens - excess
        end = best_end(pieces, totals, start, fresh, budget)
        taken = pieces[start:end]
        path = _shared_path(taken)
        line, line_tokens = context(path)
        if budget < 0:  # only a tiny limit comes to this: the text goes without any context
            repeats, lead_tokens, line, line_tokens = [], 0, "", 0
        spans = _spans(taken)
        text = _join(repeats + spans)
        if tokenizer.additive and all(_starts_a_word(piece) for piece in taken[1:]):
            tokens = line_tokens + lead_tokens + totals[end] - totals[start]
        else:
            tokens = tokenizer.count(line + text)
        if tokens > room and (budget >= 0 or start < fresh):
            excess += tokens - room
            start += start < fresh and end == fresh + 1
            continue
        if spans:
            yield _Draft(
                path, repeats, taken, fresh - start, spans, text, line + text, tokens + tokenizer.special
            )
        start = overlap_start(pieces, totals, start, end, overlap) if end < len(pieces) else end
        fresh, excess = end, 0


def _fit_lead(blocks: tuple[Block, ...], tokenizer: Tokenizer, limit: int) -> tuple[list[Span], int]:
    """As much of a caption and header as fits. The longest line gives way first."""
    ends = {block: min(len(block.text), 8 * limit) for block in blocks[-limit:]}
    while spans := [Span(block, 0, end) for block, end in ends.items() if end]:
        if (tokens := tokenizer.count(_join(spans) + "\n")) <= limit:
            return spans, tokens
        block, _, end = max(spans, key=lambda span: span.end * (1 if span.block.row else 4))
        ends[block] = max(0, block.text.rfind(" ", 0, end * 7 // 8))
    return [], 0


def _shared_path(pieces: Sequence[Piece]) -> HeadingPath:
    """The headings that all the body text stands under."""
    paths = {piece.path for piece in pieces if piece.block.element.type != "heading"} or {pieces[0].path}
    if len(paths) == 1:
        return paths.pop()
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))
    return tuple(level[0] for level in levels)


def _starts_a_word(piece: Piece) -> bool:
    return not piece.start or piece.block.text[piece.start] in " \n"


def _spans(pieces: Sequence[Piece]) -> list[Span]:
    """The pieces of each block as one span, without the spaces at a cut."""
    starts = {piece.block: piece.start for piece in reversed(pieces)}
    spans = []
    for block, end in {piece.block: piece.end for piece in pieces}.items():
        start = starts[block]
        if start or end < len(block.text):
            text = block.text[start:end]
            end = start + len(text.rstrip(" \n"))
            start += len(text) - len(text.lstrip("\n" if block.element.type == "code" else " \n"))
        if start < end:
            spans.append(Span(block, start, end))
    return spans


def _join(spans: Sequence[Span]) -> str:
    parts = []
    element = None
    for block, start, end in spans:
        parts += ["\n" if block.element is element else "\n\n", block.text[start:end]]
        element = block.element
    return "".join(parts[1:])

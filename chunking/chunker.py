"""A document's chunks: sections, pieces, packing, then each chunk's id and boxes."""

from pincite.chunking.blocks import sections
from pincite.chunking.context import document_title, full_title
from pincite.chunking.fitting import Fitter
from pincite.chunking.hub import DEFAULT_MAX_TOKENS
from pincite.chunking.locations import locate
from pincite.chunking.model import UNNAMED_SOURCE, Chunk, digest, source_id
from pincite.chunking.packing import merge_sections
from pincite.chunking.tokens import TokenizerLike, get_tokenizer
from pincite.loader.document import Document

CHUNKER_VERSION = 1  # raise it when the same document gives other chunks, so that indexes redo their files
FEWEST_TOKENS = 16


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
    fitter = Fitter(full_title(title, document.source), get_tokenizer(tokenizer), max_tokens, overlap)
    runs = merge_sections([fitter.pieces(section) for section in sections(document)], max_tokens)
    labels = {page.number: page.label for page in document.pages}
    is_unnamed = document.source == UNNAMED_SOURCE
    prefix = digest(document.digest, 6) if is_unnamed else source_id(document.source)
    seen: dict[str, int] = {}
    chunks = []
    for draft in (draft for run in runs for draft in fitter.drafts(run)):
        name = digest(draft.embed_text)
        seen[name] = copies = seen.get(name, 0) + 1
        # A repeated header is shown where it is printed beside these rows; it is no reason to cite its page.
        page = draft.body[0].block.lines[0].page
        lead = [piece for piece in draft.lead if piece.block.lines and piece.block.lines[0].page == page]
        locations = locate(lead + draft.body)
        pages = sorted({location.page for location in locations})
        elements = [piece.block.element for piece in draft.body]
        inner = [" ".join(element.text.split()) for element in elements if element.type == "heading"]
        chunks.append(
            Chunk(
                id=f"{prefix}-{name if copies == 1 else digest(f'{name} {copies}')}",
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
                repeated=draft.repeated,
                digest=document.digest,
            )
        )
    return chunks


def check_sizes(max_tokens: int, overlap: int) -> None:
    if max_tokens < FEWEST_TOKENS:
        raise ValueError(f"max_tokens is {max_tokens}; it must be at least {FEWEST_TOKENS}")
    if not 0 <= overlap <= max_tokens // 2:
        raise ValueError(f"overlap is {overlap}; it must be from 0 to half of max_tokens ({max_tokens})")

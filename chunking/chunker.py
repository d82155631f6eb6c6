"""The stages that turn a document into chunks: sections, pieces, merged runs, drafts, then ids and boxes."""

from collections import Counter

from pincite.chunking.context import document_title, full_title
from pincite.chunking.fitting import Draft, Fitter
from pincite.chunking.hub import DEFAULT_MAX_TOKENS
from pincite.chunking.locations import locate, locate_header
from pincite.chunking.model import UNNAMED_SOURCE, Chunk, Ending, digest, source_id
from pincite.chunking.packing import merge_sections
from pincite.chunking.parameters import FEWEST_TOKENS
from pincite.chunking.pieces import line_types, text_of
from pincite.chunking.segments import sections
from pincite.chunking.tokens import TokenizerLike, get_tokenizer
from pincite.loader.document import Document
from pincite.loader.model.elements import Caption, Image
from pincite.loader.model.geometry import Location, rounded_box
from pincite.loader.parallel.gc_tuning import rare_collections

CHUNKER_VERSION = 6  # raise it when the same document gives other chunks, so that indexes redo their files


@rare_collections()
def chunk(
    document: Document,
    *,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    overlap: int = 0,
    tokenizer: TokenizerLike | None = None,
    title: str | None = None,
) -> list[Chunk]:
    """Cuts a document along its headings into chunks whose `embed_text` has at most `max_tokens` tokens.

    Within a section, a chunk repeats up to `overlap` tokens of the one before. The defaults are the default
    embedder's tokenizer and limit. A `title` takes the place of the document's own.
    """
    if not isinstance(document, Document):
        raise TypeError(f"chunk takes the Document that pincite.load returns, not {type(document).__name__}")
    check_sizes(max_tokens, overlap)
    title = title or document_title(document)
    fitter = Fitter(full_title(title, document.source), get_tokenizer(tokenizer), max_tokens, overlap)
    found = sections(document)
    runs = merge_sections(list(map(fitter.pieces, found)), [section.slide for section in found], max_tokens)
    drafts = [draft for run in runs for draft in fitter.drafts(run)]
    if drafts:
        drafts[-1].ending = Ending("document")
    labels = {page.number: page.label for page in document.pages}
    figures, doubts = _figures(document), document.report.doubts
    return [
        _finished(draft, chunk_id, document, title, labels, figures, doubts)
        for draft, chunk_id in zip(drafts, _chunk_ids(drafts, document), strict=True)
    ]


def check_sizes(max_tokens: int, overlap: int) -> None:
    """Raises a `ValueError` unless chunks can be cut with these sizes."""
    if max_tokens < FEWEST_TOKENS:
        raise ValueError(f"max_tokens is {max_tokens}; it must be at least {FEWEST_TOKENS}")
    if not 0 <= overlap <= max_tokens // 2:
        raise ValueError(f"overlap is {overlap}; it must be from 0 to half of max_tokens ({max_tokens})")


def _chunk_ids(drafts: list[Draft], document: Document) -> list[str]:
    """Each id is a hash of the file and a hash of the text, in which a repeated text is numbered."""
    is_unnamed = document.source == UNNAMED_SOURCE
    prefix = digest(document.digest, 6) if is_unnamed else source_id(document.source)
    seen: Counter[str] = Counter()
    ids = []
    for draft in drafts:
        name = digest(draft.embed_text)
        seen[name] = copies = seen[name] + 1
        ids.append(f"{prefix}-{name if copies == 1 else digest(f'{name} {copies}')}")
    return ids


def _figures(document: Document) -> dict[int, Location]:
    """Where each figure is, by its own id and by its caption's."""
    figures = {e.id: Location(e.page, rounded_box(e.bbox)) for e in document.elements if isinstance(e, Image)}
    captions = (element for element in document.elements if isinstance(element, Caption))
    return figures | {one.id: figures[one.linked_id] for one in captions if one.linked_id in figures}


def _finished(
    draft: Draft,
    chunk_id: str,
    document: Document,
    title: str,
    labels: dict[int, str],
    figures: dict[int, Location],
    doubts: dict[int, str],
) -> Chunk:
    header_locations = (
        locate_header(draft.header, draft.body[0].segment.lines[0].page) if draft.header else []
    )
    locations = header_locations + locate(draft.body)
    pages = sorted({location.page for location in locations})
    elements = [piece.segment.element for piece in draft.body]
    headings = [" ".join(element.text.split()) for element in elements if element.type == "heading"]
    own_figures = [figures[element.id] for element in elements if element.id in figures]
    return Chunk(
        id=chunk_id,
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
        subheadings=[heading for heading in headings if heading not in draft.path],
        figures=list(dict.fromkeys(own_figures)),
        repeated=draft.repeated,
        header_length=len(text_of(draft.header)),
        header_boxes=len(header_locations),
        line_types=line_types(draft.header + draft.body),
        unsure="; ".join(sorted({doubts[page] for page in pages if page in doubts})),
        digest=document.digest,
        ending=draft.ending,
    )

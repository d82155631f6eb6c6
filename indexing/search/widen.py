"""Grows a hit into its surroundings, to give a language model more to read."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.chunking import Chunk
from pincite.chunking.lines import lines_of


def widen(chunks: Sequence[Chunk], centre: int, max_tokens: int, *, section: bool) -> Chunk:
    """`chunks[centre]` joined with its neighbours, one from each side in turn, while they fit.

    With `section`, only those under its heading. The budget counts each chunk's `tokens`, context included,
    so the result is somewhat under it.
    """
    hit = chunks[centre]
    first = last = centre
    tokens = hit.tokens
    open_sides = [1, -1]
    while open_sides:
        side = open_sides.pop(0)
        place = last + 1 if side > 0 else first - 1
        if not 0 <= place < len(chunks) or tokens + chunks[place].tokens > max_tokens:
            continue
        if not section or _is_in_section_of(hit, chunks[place]):
            tokens += chunks[place].tokens
            first, last = min(first, place), max(last, place)
            open_sides.append(side)
    return _joined(chunks[first : last + 1], hit, tokens)


def _is_in_section_of(hit: Chunk, other: Chunk) -> bool:
    """Subsections count. The text before a document's first heading has none."""
    if not hit.headings:
        return not other.headings
    return other.headings[: len(hit.headings)] == hit.headings


def _joined(parts: Sequence[Chunk], hit: Chunk, tokens: int) -> Chunk:
    text, types = parts[0].text, [line.type for line in lines_of(parts[0])]
    for part in parts[1:]:
        text += part.text[part.repeated :] if part.repeated else f"\n\n{part.text}"
        own = [line.type for line in lines_of(part) if not part.repeated or line.start > part.repeated]
        types += own if part.repeated else ["paragraph", *own]
    labels = {page: label for part in parts for page, label in zip(part.pages, part.page_labels, strict=True)}
    return replace(
        hit,
        text=text,
        embed_text=hit.embed_text.removesuffix(hit.text) + text,
        tokens=tokens,
        pages=sorted(labels),
        page_labels=[labels[page] for page in sorted(labels)],
        locations=list(dict.fromkeys(location for part in parts for location in part.locations)),
        types=sorted({name for part in parts for name in part.types}),
        line_types=types,
        unsure="; ".join(sorted({part.unsure for part in parts if part.unsure})),
        repeated=parts[0].repeated,
        header_length=parts[0].header_length,
        header_boxes=parts[0].header_boxes,
    )

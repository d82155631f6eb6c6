"""Some roles mark either a block or a few words in a line. This gives such words to their paragraph's tag.

Browsers put every piece of text under a "NonStruct" of its own, and use the same role for `div` and `pre`.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse, pairwise

from pincite.loader.model.frames import gap_between
from pincite.loader.model.page_content import PageContent, Span, Tag

_BLOCK_OR_INLINE = frozenset({"NonStruct", "Code", "Formula"})
_HOLDS_NO_BLOCKS = frozenset({"P", "H", "H1", "H2", "H3", "H4", "H5", "H6"})
_SECTIONS = frozenset({"Document", "Part", "Art", "Sect"})
_GROUPS = _SECTIONS | {"Div", "BlockQuote", "NonStruct"}
_WIDEST_SPACE = 1.0  # font sizes
_PARAGRAPH_GAP = 0.9  # font sizes from the foot of one line to the top of the next


def with_inline_tags_merged(content: PageContent) -> PageContent:
    """The page with no span under an inline tag. Words between the blocks of a group get a new paragraph."""
    if not any(tag.role in _BLOCK_OR_INLINE for tag in content.tags):
        return content
    with_own_text = {span.tag for span in content.spans}
    inline = _inline_tags(content, with_own_text)
    hosts = {tag: next(filterfalse(inline.__contains__, _upwards(tag)), tag) for tag in inline}
    groups_of_blocks = {host for host in set(hosts.values()) - with_own_text if _has_blocks(host, inline)}
    spans: list[Span] = []
    new_paragraphs: dict[Tag, Tag] = {}  # by the inline tag that each starts with
    target = last_host = None
    for span in content.spans:
        host = hosts.get(span.tag, span.tag) if span.tag else None
        if not span.tag or host not in groups_of_blocks:
            target = host
        elif host is not last_host or _is_set_off(spans[-1], span):
            target = new_paragraphs.setdefault(span.tag, Tag("P", host))
        spans.append(span if target is span.tag else replace(span, tag=target))
        last_host = host
    return replace(content, spans=spans, tags=[new_paragraphs.get(tag, tag) for tag in content.tags])


def _has_blocks(host: Tag, inline: set[Tag]) -> bool:
    return host.role in _GROUPS and not inline.issuperset(host.children)


def _inline_tags(content: PageContent, with_own_text: set[Tag | None]) -> set[Tag]:
    """Those whose place in the tree shows it, and those that share a line with other words."""
    inline = {tag for tag in content.tags if tag.role in _BLOCK_OR_INLINE and _is_within_text(tag)}
    inline |= {tag for tag in content.tags if _is_code_opening_item(tag) and tag.parent not in with_own_text}
    for before, span in pairwise(span for span in content.spans if span.text.strip()):
        if before.tag is not span.tag and (_follows(before, span) or _wraps(before, span)):
            between = set(_upwards(before.tag)) ^ set(_upwards(span.tag))
            if all(tag.role in _BLOCK_OR_INLINE for tag in between):
                inline |= between
    return inline


def _is_bare_text(tag: Tag) -> bool:
    return tag.role == "NonStruct" and not tag.children


def _is_within_text(tag: Tag) -> bool:
    if _is_bare_text(tag) and tag.parent and tag.parent.role not in _SECTIONS:
        return True
    above = next((one for one in _upwards(tag) if one.role not in _BLOCK_OR_INLINE), None)
    has_blocks = any(child.role not in _BLOCK_OR_INLINE for child in tag.children)
    return above is not None and above.role in _HOLDS_NO_BLOCKS and not has_blocks


def _is_code_opening_item(tag: Tag) -> bool:
    item = tag.parent
    return tag.role == "Code" and item is not None and item.role == "LI" and item.children[0] is tag


def _upwards(tag: Tag | None) -> Iterator[Tag]:
    while tag:
        yield tag
        tag = tag.parent


def _is_set_off(before: Span, span: Span) -> bool:
    """Some versions of Chromium tag no paragraphs, so that only the space between them shows."""
    return span.y0 - before.y1 > _PARAGRAPH_GAP * span.style.size and not span.text[:1].islower()


def _wraps(before: Span, span: Span) -> bool:
    """Whether a sentence goes on at the start of the next line, under a tag beside the last."""
    if not (before.tag and span.tag and before.tag.parent is span.tag.parent and _is_bare_text(span.tag)):
        return False
    is_next_line = span.x0 < before.x0 and -1 < span.y0 - before.y1 < _PARAGRAPH_GAP * span.style.size
    return is_next_line and span.text[0].islower()


def _follows(before: Span, span: Span) -> bool:
    """Whether it is next on the line, in either direction of writing."""
    overlap = min(before.y1, span.y1) - max(before.y0, span.y0)
    sizes = before.style.size, span.style.size
    return gap_between(before, span) < _WIDEST_SPACE * max(sizes) and overlap > 0.35 * min(sizes)

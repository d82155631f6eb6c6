"""Proposes the roles that each block could have, by plain conditions, with the features for their models."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Literal, NamedTuple

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.document.features import LONGEST_TITLE, Survey, basic_features, is_sentence
from pincite.loader.layout.document.furniture import mark_furniture
from pincite.loader.layout.document.notes import footnote_features
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.slides import is_deck, title_features
from pincite.loader.layout.document.styles import body_style, titles_accounts
from pincite.loader.layout.document.toc_titles import TocEntry, contents_features, toc_entries
from pincite.loader.layout.patterns import BULLET, CAPTION, LEADER, LIST_MARKER
from pincite.loader.model.elements import FURNITURE
from pincite.loader.model.frames import width_of
from pincite.loader.model.page_content import Style

Role = Literal["heading", "list item", "caption", "footnote", "code", "contents"]
Question = Role | Literal["slide title"]  # each has a model
Features = dict[str, float]

_MOST_TITLE_LINES = 6
_MOST_CAPTION_LINES = 20
_LARGER_THAN_CELLS = 1.1
_SHORT_REST = 8  # characters, such as a unit after a title
_NO_TITLE = re.compile(r"@(?<=\w@)\w+\.\w|https?://|www\.|[,;]$|^\[.*\]$")


class Proposal(NamedTuple):
    """The roles that a block could have, and its features for each; none, if it plainly has the role."""

    block: Block
    roles: dict[Question, Features]
    within: Block | None = None  # the figure or table that it would be taken from


def propose_roles(pages: list[list[Block]]) -> tuple[list[Proposal], list[TocEntry]]:
    """Marks the furniture, and proposes roles for the rest. Also gives what may be a table of contents."""
    body = body_style(list(chain(*pages)))
    mark_furniture(pages, body.size)
    texts = [own for page in pages if (own := [block for block in page if block.type not in FURNITURE])]
    by_page = list(map(toc_entries, texts))
    survey = Survey(texts, body)
    proposals = list(chain(*map(_on_page, texts, by_page, repeat(survey))))
    if is_deck([page[0].frame for page in pages], (block.text for block in chain(*texts))):
        proposals = _with_slide_titles(proposals, texts, body)
    return proposals, list(chain(*by_page))


def _with_slide_titles(proposals: list[Proposal], slides: list[list[Block]], body: Style) -> list[Proposal]:
    """A slide's title may be in the picture that is its background."""
    by_block = {own.block: own for own in proposals}
    pictured = {own.within: own.block for own in proposals if own.within and not own.within.table}
    for slide in slides:
        for block, features in title_features([pictured.get(block, block) for block in slide], body).items():
            by_block.setdefault(block, Proposal(block, {})).roles["slide title"] = features
    return list(by_block.values())


def _on_page(page: list[Block], entries: list[TocEntry], survey: Survey) -> Iterator[Proposal]:
    body = survey.body
    contents, notes = contents_features(page, entries), footnote_features(page, body.size)
    for block in page:
        roles: dict[Question, Features] = {}
        if block.type in ("image", "table"):
            if title := _title_in(block):
                yield Proposal(title, {"heading": survey.features(title, block)}, block)
        elif block.type == "paragraph" and not block.settled:
            if block in contents:
                roles["contents"] = basic_features(block, body) | contents[block]
            if block not in contents or not LEADER.search(block.text):
                roles |= _roles_by_text(block, survey)
            if _closes(page, block):
                roles.pop("heading", None)
        elif block.tagged or block.type == "formula":
            continue
        if block in notes:
            roles["footnote"] = basic_features(block, body) | notes[block]
        if roles:
            yield Proposal(block, roles)


def _closes(page: list[Block], block: Block) -> bool:
    """Whether it is a sentence at the end of a page of text, which would have nothing to head."""
    return block is page[-1] and len(page) > 2 and is_sentence(block.text) and not numbering_of(block.text)


def _roles_by_text(block: Block, survey: Survey) -> dict[Question, Features]:
    text, count, body = block.text, len(block.lines), survey.body
    if BULLET.match(text) and len(text) > 1:
        return {"list item": {}}
    if titles_accounts(block):
        return {"heading": {}}
    roles: dict[Question, Features] = {}
    monospaced = 0 if body.mono else sum([line.style.mono for line in block.lines])
    if 2 * monospaced > count:
        roles["code"] = {} if 1 < monospaced == count else basic_features(block, body)
    asked: dict[Question, object] = {
        "heading": _may_be_title(block, body) or (count == 1 and survey.is_subsection(block)),
        "caption": count <= _MOST_CAPTION_LINES and CAPTION.match(text),
        "list item": LIST_MARKER.match(text),
    }
    if surveyed := [role for role, is_possible in asked.items() if is_possible]:
        roles |= dict.fromkeys(surveyed, survey.features(block))
    return roles


def _may_be_title(block: Block, body: Style) -> bool:
    """Rules out running text and listings, which are most blocks, to save the model's time."""
    text, style, count = block.text, block.style, len(block.lines)
    if len(text) > LONGEST_TITLE or count > _MOST_TITLE_LINES:
        return False
    is_marked = style.bold or block.underlined or text.isupper() or style.size > 1.02 * body.size
    is_text = style == body and (is_sentence(text) or text[0].islower() or count > 2)
    is_ordinary = (is_text or style.mono > body.mono) and not is_marked
    return not (is_ordinary or _is_emphasis(block) or _NO_TITLE.search(text)) and any(map(str.isalnum, text))


def _is_emphasis(block: Block) -> bool:
    """Whether its bold words are part of a sentence, as in "**Revenue** increased, driven by:"."""
    first = block.lines[0]
    if len(block.lines) > 2:
        return block.style.bold and 2 * sum([line.plain for line in block.lines]) > len(block.text)
    goes_on = first.lead > 0 and first.text[first.lead :].lstrip()[:1].islower()
    return goes_on and first.plain > _SHORT_REST and not numbering_of(first.text)


def _title_in(display: Block) -> Block | None:
    """The extent of a drawing or a table may take in the heading over it."""
    line = display.table.title if display.table else display.lines[0] if display.lines else None
    if not line or display.tagged or CAPTION.match(line.text):
        return None
    is_background = display.frame.height < display.frame.width < 1.05 * width_of(display)
    if line.y0 > display.y0 + 2 * line.size and not is_background:
        return None
    # A table's own first row stands out too, so a heading there must have a number or larger type.
    if display.table and line.size <= _LARGER_THAN_CELLS * display.style.size and not numbering_of(line.text):
        return None
    title = text_block([line], display.frame)
    title.left, title.right = display.left, display.right
    return title

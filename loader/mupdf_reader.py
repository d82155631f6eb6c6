"""Reads a page with PyMuPDF. No other module knows its page data."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.layout.bidi import RIGHT_TO_LEFT, Glyph, words_of
from pincite.loader.marks import ASCENT, DESCENT, SLANTED, PageMarks, Rect, Shape, Span, Style, Tag
from pincite.loader.report import Reason, SetAside
from pincite.loader.struct_tree import add_alt_texts
from pincite.loader.unseen import Painting, set_aside_unseen

_FLAGS = mupdf.FZ_STEXT_PRESERVE_WHITESPACE | mupdf.FZ_STEXT_PRESERVE_LIGATURES
_GRAPHICS = mupdf.FZ_STEXT_COLLECT_VECTORS | mupdf.FZ_STEXT_PRESERVE_IMAGES
_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED | mupdf.FZ_STEXT_CLIPPED
_OUTLINED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_TEXT, _IMAGE, _STRUCT, _VECTOR = range(4)
_FAR = 1e6
_INLINE_ROLES = frozenset(
    {"Span", "Link", "Em", "Strong", "Sub", "Quote", "Reference", "Annot", "Lbl", "LBody", "NonStruct"}
)

_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|semib|extrab)|[-,.](Medi?|B[dI]?|Blk|Sb)(It\w*)?$|(CM|SF)\w*BX|TB$"
)
_ITALIC = re.compile(r"(?i:ital|obli)|[-.]\w*(It|\bI)$|(CM|SF)\w*TI")
_MONO = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|monaco|typewriter)|(CM|SF)TT|NimbusMon")


def read_page(page: pymupdf.Page, *, with_tags: bool) -> PageMarks:
    """The page's content is interpreted once, into a display list that everything else replays."""
    bounds = mupdf.fz_bound_page(page.this)
    marks = PageMarks(page.number + 1, bounds.x1 - bounds.x0, bounds.y1 - bounds.y0)
    recording = mupdf.fz_new_display_list_from_page(page.this)
    structure = mupdf.FZ_STEXT_COLLECT_STRUCTURE if with_tags else 0
    shown = _replay(recording, _FLAGS | _GRAPHICS | mupdf.FZ_STEXT_CLIP | structure)
    marks.images = list(_lift_images(shown.m_internal, shown.m_internal.first_block))

    painting = Painting()
    text_page = pymupdf.TextPage(shown)
    _collect(text_page.extractDICT()["blocks"], None, marks, painting)
    text = "".join([span.text for span in marks.spans])
    if RIGHT_TO_LEFT.search(text):
        marks.spans, marks.shapes, marks.tags, painting = [], [], [], Painting()
        _collect(text_page.extractRAWDICT()["blocks"], None, marks, painting)
    set_aside_unseen(marks, painting, lambda rect: _is_blank(recording, rect))

    unclipped = _plain_text(_replay(recording, _FLAGS))
    marks.set_aside += _surplus(unclipped, text, "clipped")
    marks.set_aside += _on_hidden_layers(page, unclipped)
    if any(tag.role == "Figure" for tag in marks.tags):
        add_alt_texts(page, marks.tags)
    return marks


def _replay(recording: Any, flags: int) -> Any:
    text_page = mupdf.FzStextPage(mupdf.FzRect(-_FAR, -_FAR, _FAR, _FAR))
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(flags))
    everywhere = mupdf.FzRect(mupdf.fz_infinite_rect)
    mupdf.fz_run_display_list(recording, device, mupdf.FzMatrix(), everywhere, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return text_page


def _lift_images(text_page: Any, block: Any) -> Iterator[Rect]:
    """Each image's place. The image is then moved out of sight, or PyMuPDF would encode it as a file."""
    while block:
        kind = block.type
        if kind == _IMAGE:
            box = block.bbox
            yield box.x0, box.y0, box.x1, box.y1
            box.x0 = box.x1 = 2 * _FAR
        elif kind == _STRUCT:
            here = mupdf.ll_fz_stext_page_block_iterator_begin_from(text_page, block, None)
            yield from _lift_images(text_page, mupdf.ll_fz_stext_page_block_iterator_down(here).block)
        block = block.next


def _collect(blocks: list[dict[str, Any]], tag: Tag | None, marks: PageMarks, painting: Painting) -> None:
    for block in blocks:
        kind = block["type"]
        if kind == _TEXT:
            for line in block["lines"]:
                _collect_line(line, tag, marks.spans, painting)
        elif kind == _VECTOR and block["alpha"]:
            x0, y0, x1, y1 = block["bbox"]
            shape = Shape(x0, y0, x1, y1, block["isrect"], block["stroked"], block["color"])
            marks.shapes.append(shape)
            if not shape.stroked:
                painting.fills.append((len(marks.spans), shape))
        elif kind == _STRUCT:
            child = tag
            if block["std"] not in _INLINE_ROLES:
                child = Tag(block["std"], tag, rect=block["bbox"])
                marks.tags.append(child)
                if tag:
                    tag.children.append(child)
            _collect(block.get("blocks", []), child, marks, painting)


def _collect_line(line: dict[str, Any], tag: Tag | None, spans: list[Span], painting: Painting) -> None:
    across, down = line["dir"]
    turn = (
        0 if across > 0.99 else 1 if down > 0.99 else 2 if across < -0.99 else 3 if down < -0.99 else SLANTED
    )
    for raw in line["spans"]:
        x0, y0, x1, y1 = raw["bbox"]
        size, flags = raw["size"], raw["char_flags"]
        if raw["font"].startswith("Type3") and not turn and not 0.5 < size / (y1 - y0 or size or 1) < 2:
            size = y1 - y0  # such fonts may be drawn at any scale
        style = _style(raw["font"], size, raw["color"], raw["flags"], flags)
        x, y = raw["origin"]
        if turn == 0:
            y0, y1 = y - ASCENT * size, y + DESCENT * size
        elif turn == 3:
            x0, x1 = x - ASCENT * size, x + DESCENT * size
        elif turn == 1 and not line["wmode"]:
            x0, x1 = x - DESCENT * size, x + ASCENT * size
        first = len(spans)
        if "chars" not in raw:
            spans.append(Span(raw["text"], x0, y0, x1, y1, style, turn, tag))
        elif turn:
            spans.append(Span("".join(c["c"] for c in raw["chars"]), x0, y0, x1, y1, style, turn, tag))
        else:
            glyphs = [Glyph(c["c"], c["bbox"][0], c["bbox"][2]) for c in raw["chars"]]
            spans += [Span(word.text, word.x0, y0, word.x1, y1, style, 0, tag) for word in words_of(glyphs)]
        if not (flags & _PAINTED and (raw["alpha"] or flags & mupdf.FZ_STEXT_CLIPPED)):
            painting.unpainted.update(range(first, len(spans)))


@lru_cache(maxsize=4096)
def _style(font: str, size: float, color: int, font_flags: int, paint_flags: int) -> Style:
    bold = font_flags & pymupdf.TEXT_FONT_BOLD or paint_flags & mupdf.FZ_STEXT_BOLD or _BOLD.search(font)
    return Style(
        font,
        round(size, 1),
        color & 0xFFFFFF,
        bold=bool(bold or paint_flags & _OUTLINED == _OUTLINED),
        italic=bool(font_flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC.search(font)),
        mono=bool(_MONO.search(font)),
    )


def _is_blank(recording: Any, rect: Rect) -> bool:
    """Whether this part of the page renders in a single tone."""
    area = mupdf.fz_round_rect(mupdf.FzRect(*rect))
    if mupdf.fz_is_empty_irect(area):
        return False
    picture = mupdf.fz_new_pixmap_with_bbox(mupdf.fz_device_gray(), area, mupdf.FzSeparations(), 0)
    mupdf.fz_clear_pixmap_with_value(picture, 255)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), picture)
    mupdf.fz_run_display_list(recording, device, mupdf.FzMatrix(), mupdf.FzRect(*rect), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    tones = set(pymupdf.Pixmap("raw", picture).samples)
    return max(tones) - min(tones) < 8


def _plain_text(text_page: Any) -> str:
    buffer = mupdf.fz_new_buffer_from_stext_page(text_page)
    return str(mupdf.fz_buffer_extract(buffer), "utf-8", "replace")


def _surplus(whole: str, part: str, reason: Reason) -> list[SetAside]:
    """The words of `whole` that `part` lacks."""
    part = "".join(part.split())
    if len("".join(whole.split())) <= len(part):
        return []
    lacking = Counter("".join(whole.split())) - Counter(part)
    # Words with no twin in `part` come first, as letters alone cannot tell which word is missing.
    words = whole.split()
    missing = []
    for index in sorted(range(len(words)), key=lambda index: words[index] in part):
        letters = Counter(words[index])
        if letters <= lacking:
            lacking -= letters
            missing.append(index)
        if not lacking:
            break
    text = " ".join([*(words[index] for index in sorted(missing)), "".join(lacking.elements())])
    return [SetAside(text.strip(), reason)]


def _on_hidden_layers(page: pymupdf.Page, shown: str) -> list[SetAside]:
    pdf = mupdf.pdf_specifics(page.parent.this)
    off = [n for n in range(mupdf.pdf_count_layers(pdf)) if not mupdf.pdf_layer_is_enabled(pdf, n)]
    if not off:
        return []
    for layer in off:
        mupdf.pdf_enable_layer(pdf, layer, 1)
    try:
        everything = _plain_text(_replay(mupdf.fz_new_display_list_from_page(page.this), _FLAGS))
    finally:
        for layer in off:
            mupdf.pdf_enable_layer(pdf, layer, 0)
    return _surplus(everything, shown, "hidden layer")

"""Reads a page with PyMuPDF, in one pass. No other module knows its page data."""

import re
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import (
    ASCENT,
    DESCENT,
    SLANTED,
    PageContent,
    Shape,
    Span,
    Style,
    Tag,
    Word,
)
from pincite.loader.model.thresholds import CODE_WORD_GAP, PHRASE_GAP, THICKEST_RULE
from pincite.loader.pdf.hidden_text import without_hidden_text
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.mupdf_checks import blocks_of, unshown_text
from pincite.loader.pdf.painting import Painting
from pincite.loader.pdf.rendering import SAME_TONE
from pincite.loader.pdf.strokes import read_strokes
from pincite.loader.pdf.struct_tree import add_alt_texts
from pincite.loader.pdf.unlisted_covers import faint_groups, has_tiling_pattern, typed_bars
from pincite.loader.text.bidi import RIGHT_TO_LEFT, words_of
from pincite.loader.text.cleaning import ACCENTS

_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED | mupdf.FZ_STEXT_CLIPPED
_OUTLINED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_GUESSED_SPACE = mupdf.FZ_STEXT_SYNTHETIC_LARGE
_LOOK_OF = itemgetter("font", "size", "color", "flags", "char_flags", "alpha")  # a span
_PAINT_OF = itemgetter("isrect", "stroked", "color")  # a path
_TEXT, _IMAGE, _STRUCT, _VECTOR = range(4)
_SPACE = 0.45  # font sizes; the widest gap that is surely just a space
_UNEVEN_PITCH = 0.015
_MOST_EXACT = 3000  # paths; a page with more is a drawing, whatever their exact boxes
_ACCENT = re.compile(f"[{ACCENTS}]")
_LETTER_SPACED = re.compile(
    r"\n(?:\d[\d. ]*)?(?:(?:f?f[fil]|[^\W\d]) {1,3}|[ﬀ-ﬄ]){4}"
)  # a ligature is one letter
_INLINE_ROLES = frozenset(
    {"Span", "Link", "Em", "Strong", "Sub", "Quote", "Reference", "Annot", "Lbl", "LBody"}
)
_MISSPELLED_ROLES = {"NonDtruct": "NonStruct"}  # by MuPDF

_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|semib|extrab|ultrab)|[-,.](Medi?|B[dI]?|Blk|Sb)(It\w*)?$|(CM|SF)\w*BX|TB$"
)
_ITALIC = re.compile(r"(?i:ital|obli)|[-.]\w*(It|\bI)$|(CM|SF)\w*TI")
_MONO = re.compile(
    r"(?i:mono(?!type)|courier|consol|menlo|monaco|typewriter|code ?(?:pro|-|$)|t1?xtt|gyrecursor"
    r"|lettergothic|iosevka|^hack\b)|(CM|SF)TT|CM(I|SL)TT|SF[IS]T\d|NimbusMon"
)


def read_page(lazy: LazyPage, *, audit: bool) -> PageContent:
    """The page's visible content. `audit` lists clipped text and hidden layers too."""
    page, shown, pictures = lazy.source, lazy.text_page, lazy.pictures
    blank = PageContent(lazy.number, lazy.width, lazy.height)
    blocks = blocks_of(shown)
    content, painting = _filled(blank, blocks, pictures)
    lazy.check_size(len(content.spans) + len(content.shapes) + len(content.images))
    text = "\n".join([span.text for span in content.spans])
    # Only the glyphs' own boxes show the order of right-to-left text, or which letter a loose accent is on.
    is_plain = text.isascii()
    needs_all = (not is_plain and RIGHT_TO_LEFT.search(text)) or _LETTER_SPACED.search("\n" + text)
    spread = _spread_typewriter_fonts(content.spans)
    if needs_all or spread or (not is_plain and _ACCENT.search(text)):
        pairs = zip(blocks, lazy.raw_blocks, strict=True)
        blocks = [raw if needs_all or _needs_glyphs(block, spread) else block for block, raw in pairs]
        content, painting = _filled(blank, blocks, pictures)
    if any(s.stroked and min(s.x1 - s.x0, s.y1 - s.y0) > THICKEST_RULE for s in content.shapes):
        painting.is_complete = len(content.shapes) < _MOST_EXACT
        if painting.is_complete:
            strokes, painting.thick_strokes = read_strokes(page, lazy.drawings)
            content = replace(content, shapes=[*(s for s in content.shapes if not s.stroked), *strokes])
    painting.is_complete = painting.is_complete and not has_tiling_pattern(page)
    painting.thick_strokes += faint_groups(page) + (typed_bars(content.spans) if "█" in text else [])
    painting.glyph_boxes = lambda: [Rect(*glyph[1:5]) for glyph in lazy.glyphs]
    if any(tag.role == "Figure" for tag in content.tags):
        add_alt_texts(page, content.tags)
    content = without_hidden_text(content, painting, lazy.picture)
    unshown = unshown_text(page, shown, text) if audit else []
    return replace(content, set_aside=content.set_aside + unshown) if unshown else content


def _spread_typewriter_fonts(spans: list[Span]) -> set[str]:
    """Those whose characters are unevenly spaced, as by LaTeX's `listings`: MuPDF guesses spaces there."""
    typed = [span for span in spans if span.style.mono and not span.rotation and span.text.isascii()]
    pitches: dict[Style, float] = {}
    is_uneven = False
    for word in typed:
        if len(word.text) > 2 and " " not in word.text:
            pitch = (word.x1 - word.x0) / len(word.text)
            if abs(pitches.setdefault(word.style, pitch) - pitch) > _UNEVEN_PITCH * pitch:
                is_uneven = True
    return {span.style.font for span in typed if " " in span.text.strip()} if is_uneven else set()


def _needs_glyphs(block: dict[str, Any], fonts: set[str]) -> bool:
    """Whether it has a loose accent, or text in one of the fonts."""
    spans = [span for line in block.get("lines", ()) for span in line["spans"]]
    if any(span["font"] in fonts for span in spans) or _ACCENT.search(
        "".join([span["text"] for span in spans])
    ):
        return True
    return any(_needs_glyphs(child, fonts) for child in block.get("blocks", ()))


def _filled(
    blank: PageContent, blocks: list[dict[str, Any]], pictures: list[tuple[int, Rect]]
) -> tuple[PageContent, Painting]:
    """The page with all that is on it, whether or not it can be seen."""
    content = PageContent(blank.number, blank.width, blank.height, images=[rect for _, rect in pictures])
    painting, spans_after = Painting(), [0]
    _collect(blocks, None, content, painting, spans_after)
    painting.pictures = [(spans_after[min(texts, len(spans_after) - 1)], rect) for texts, rect in pictures]
    return content, painting


def _collect(
    blocks: list[dict[str, Any]],
    tag: Tag | None,
    content: PageContent,
    painting: Painting,
    spans_after: list[int],
) -> None:
    """`spans_after` gets the count of spans after each text block."""
    for block in blocks:
        kind = block["type"]
        if kind == _TEXT:
            for line in block["lines"]:
                _collect_line(line, tag, content.spans, painting)
            spans_after.append(len(content.spans))
        elif kind == _VECTOR and block["alpha"]:
            shape = Shape._make(block["bbox"] + _PAINT_OF(block))
            content.shapes.append(shape)
            if not shape.stroked:
                painting.fills.append((len(content.spans), shape))
        elif kind == _STRUCT:
            child = tag
            if block["std"] not in _INLINE_ROLES:
                child = Tag(_MISSPELLED_ROLES.get(block["std"], block["std"]), tag, rect=Rect(*block["bbox"]))
                content.tags.append(child)
                if tag:
                    tag.children.append(child)
            _collect(block.get("blocks", []), child, content, painting, spans_after)


def _collect_line(line: dict[str, Any], tag: Tag | None, spans: list[Span], painting: Painting) -> None:
    across, down = line["dir"]
    rotation = (
        0 if across > 0.99 else 1 if down > 0.99 else 2 if across < -0.99 else 3 if down < -0.99 else SLANTED
    )
    growing: Span | None = None  # the last span, while words can still be added to it
    look, is_leader = None, False
    for raw in line["spans"]:
        if raw["char_flags"] & _GUESSED_SPACE and not rotation:
            continue  # the gap itself says more
        if look != (look := _LOOK_OF(raw)):
            size, style, is_painted = _appearance(look)
        x0, y0, x1, y1 = raw["bbox"]
        x, y = raw["origin"]
        if rotation == 0:
            y0, y1 = y - ASCENT * size, y + DESCENT * size
        elif rotation == 3:
            x0, x1 = x - ASCENT * size, x + DESCENT * size
        elif line["wmode"]:  # MuPDF places a vertical font's boxes one glyph too far along
            y0, y1 = y0 - size, y1 - size
        elif rotation == 1:
            x0, x1 = x - DESCENT * size, x + ASCENT * size
        first = len(spans)
        text = raw["text"] if "text" in raw else "".join([glyph["c"] for glyph in raw["chars"]])
        if "chars" in raw and not rotation:
            glyphs = [Word(c["c"], *c["bbox"]) for c in raw["chars"]]
            if style.mono:
                glyphs = [g for g in glyphs if g.text != " " or g.x1 - g.x0 > CODE_WORD_GAP * size]
            spans += [Span(word.text, word.x0, y0, word.x1, y1, style, 0, tag) for word in words_of(glyphs)]
        elif (
            growing
            and growing.style is style
            and growing.y1 == y1
            and (text == "." or not is_leader)
            and 0 < x0 - growing.x1 < (PHRASE_GAP if is_leader else _SPACE) * size
            and is_painted
            and not style.mono
        ):
            # TeX places each word, and each dot of a leader, on its own. One span saves most of the work.
            growing.text += " " + text
            growing.x1 = x1
        else:
            spans.append(Span(text, x0, y0, x1, y1, style, rotation, tag))
            is_leader = text == "."
            growing = spans[-1] if is_painted and not rotation and (len(text) > 2 or is_leader) else None
        if not is_painted:
            painting.unpainted.update(range(first, len(spans)))


@lru_cache(maxsize=4096)
def _appearance(look: tuple[str, float, int, int, int, int]) -> tuple[float, Style, bool]:
    """A span's exact size, its style, and whether it is painted."""
    font, size, color, font_flags, paint_flags, alpha = look
    is_painted = paint_flags & _PAINTED and (alpha >= SAME_TONE or paint_flags & mupdf.FZ_STEXT_CLIPPED)
    return size, style_of(font, size, color, font_flags, paint_flags), bool(is_painted)


@lru_cache(maxsize=4096)
def style_of(font: str, size: float, color: int, font_flags: int, paint_flags: int) -> Style:
    bold = font_flags & pymupdf.TEXT_FONT_BOLD or paint_flags & mupdf.FZ_STEXT_BOLD or _BOLD.search(font)
    return Style(
        font,
        round(size, 1),
        color & 0xFFFFFF,
        bold=bool(bold or paint_flags & _OUTLINED == _OUTLINED),
        italic=bool(font_flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC.search(font)),
        mono=bool(_MONO.search(font)),
    )

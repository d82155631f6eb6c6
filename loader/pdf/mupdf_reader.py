"""Reads a page with PyMuPDF, in one pass."""

import re
from functools import lru_cache
from operator import itemgetter
from typing import Literal

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.frames import height_of, joined_text, width_of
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
from pincite.loader.pdf.painting import ANY_COLOR, Paint, Painting
from pincite.loader.pdf.rendering import SAME_TONE
from pincite.loader.pdf.strokes import read_strokes
from pincite.loader.pdf.struct_tree import add_alt_texts
from pincite.loader.pdf.text_page import Data, blocks_of
from pincite.loader.text.bidi import RIGHT_TO_LEFT, words_of
from pincite.loader.text.cleaning import ACCENTS

PaintKind = Literal["ink", "stencil", "none"]

_OUTLINED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_GUESSED_SPACE = mupdf.FZ_STEXT_SYNTHETIC_LARGE
_LOOK_OF = itemgetter("font", "size", "color", "flags", "char_flags", "alpha")  # a span
_PAINT_OF = itemgetter("isrect", "stroked", "color")  # a path
_TEXT, _IMAGE, _STRUCT, _VECTOR = range(4)
_new_tuple = tuple.__new__  # makes a named tuple in half the time
_OPAQUE = 255
_BLOCK = "█"
_PARALLEL = 0.99  # the cosine between a line and an edge of the page
_TILTED = 0.005  # the sine between them
_SPACE = 0.45  # font sizes; the widest gap that is surely just a space
_UNEVEN_PITCH = 0.015
_MOST_EXACT = 3000  # paths; a page with more is a drawing, whatever their exact boxes
_ACCENT = re.compile(f"[{ACCENTS}]")
# A line that opens with short pieces, among them two lone letters. Kerning makes the longer ones.
_LETTER_SPACED = re.compile(r"\n(?:\S{1,3} +){0,8}[^\W\d] [^\W\d] \S{1,3}\s")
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


def read_page(page: LazyPage, *, has_effects: bool = False) -> PageContent:
    """The page's visible content. `has_effects` says that more may hide its text than MuPDF lists."""
    blocks = blocks_of(page.text_page)
    found = _Collector(page, blocks)
    page.check_size(len(found.spans) + len(found.shapes) + len(page.pictures))
    text = joined_text(found.spans, "\n")
    if exact := _with_glyphs(page, blocks, found.spans, text):
        found = _Collector(page, exact)
    spans, shapes, painting = found.spans, found.shapes, found.painting
    painting.is_complete &= not has_effects
    painting.glyphs_in = page.glyphs_in
    markers = _typed_bars(spans) if _BLOCK in text else []
    if any(s.stroked and height_of(s) > THICKEST_RULE and width_of(s) > THICKEST_RULE for s in shapes):
        if len(shapes) < _MOST_EXACT:
            strokes, thick_strokes = read_strokes(page.source, page.drawings)
            shapes = [shape for shape in shapes if not shape.stroked] + strokes
            markers += thick_strokes
        else:
            painting.is_complete = False
    painting.paints += [Paint(*marker, len(spans)) for marker in markers]
    add_alt_texts(page.source, found.tags)
    images = [rect for _, rect in page.pictures]
    content = PageContent(page.number, page.width, page.height, spans, shapes, images, found.tags)
    return without_hidden_text(content, painting, page.picture)


def _typed_bars(spans: list[Span]) -> list[Shape]:
    """A run of full blocks hides other text as a marker's stroke does."""
    return [Shape(*span.rect, False, True, ANY_COLOR) for span in spans if set(span.text.strip()) == {_BLOCK}]


def _with_glyphs(page: LazyPage, blocks: list[Data], spans: list[Span], text: str) -> list[Data]:
    """The blocks, with raw ones where only the glyphs' own boxes can tell the text. None, if there are none.

    They tell the order of right-to-left text, which gaps are spaces, and which letter a loose accent is on.
    """
    unusual = "" if text.isascii() else text
    if RIGHT_TO_LEFT.search(unusual) or _LETTER_SPACED.search("\n" + text):
        return page.raw_blocks
    spread = _spread_typewriter_fonts(spans)
    if not (spread or _ACCENT.search(unusual)):
        return []
    pairs = zip(blocks, page.raw_blocks, strict=True)
    return [raw if _needs_glyphs(block, spread) else block for block, raw in pairs]


def _spread_typewriter_fonts(spans: list[Span]) -> set[str]:
    """Those whose characters are unevenly spaced, as by LaTeX's `listings`: MuPDF guesses spaces there."""
    typed = [span for span in spans if span.style.mono and not span.rotation and span.text.isascii()]
    pitches: dict[Style, float] = {}
    is_uneven = False
    for word in typed:
        if len(word.text) > 2 and " " not in word.text:
            pitch = width_of(word) / len(word.text)
            if abs(pitches.setdefault(word.style, pitch) - pitch) > _UNEVEN_PITCH * pitch:
                is_uneven = True
    return {span.style.font for span in typed if " " in span.text.strip()} if is_uneven else set()


def _needs_glyphs(block: Data, fonts: set[str]) -> bool:
    """Whether it has a loose accent, or text in one of the fonts."""
    spans = (span for line in block.get("lines", ()) for span in line["spans"])
    return any(span["font"] in fonts or _ACCENT.search(span["text"]) for span in spans) or any(
        _needs_glyphs(child, fonts) for child in block.get("blocks", ())
    )


class _Collector:
    """Gathers all that is in a page's blocks, whether or not it can be seen."""

    def __init__(self, page: LazyPage, blocks: list[Data]) -> None:
        self.spans: list[Span] = []
        self.shapes: list[Shape] = []
        self.tags: list[Tag] = []
        self.painting = Painting()
        self._spans_after = [0]  # their count after each text block
        self._add_blocks(blocks, None)
        for texts, rect in page.pictures:
            spans_before = self._spans_after[min(texts, len(self._spans_after) - 1)]
            self.painting.paints.append(Paint(*rect, False, False, ANY_COLOR, spans_before))

    def _add_blocks(self, blocks: list[Data], tag: Tag | None) -> None:
        for block in blocks:
            kind = block["type"]
            if kind == _VECTOR and block["alpha"]:
                self._add_path(block)
            elif kind == _TEXT:
                for line in block["lines"]:
                    across, down = line["dir"]
                    (self._add_level_line if across > _PARALLEL else self._add_turned_line)(line, tag)
                    if abs(down) > _TILTED and across > _PARALLEL:
                        self.painting.is_complete = False  # the line leaves its box, so covers are missed
                self._spans_after.append(len(self.spans))
            elif kind == _STRUCT:
                inner = tag if block["std"] in _INLINE_ROLES else self._add_tag(block, tag)
                self._add_blocks(block.get("blocks", []), inner)

    def _add_path(self, block: Data) -> None:
        values = block["bbox"] + _PAINT_OF(block)
        self.shapes.append(_new_tuple(Shape, values))
        if not block["stroked"]:
            paint = _new_tuple(Paint, (*values, len(self.spans)))
            self.painting.paints.append(
                paint if block["alpha"] == _OPAQUE else paint._replace(color=ANY_COLOR)
            )

    def _add_tag(self, block: Data, parent: Tag | None) -> Tag:
        role: str = block["std"]
        tag = Tag(_MISSPELLED_ROLES.get(role, role), parent, rect=Rect(*block["bbox"]))
        self.tags.append(tag)
        if parent:
            parent.children.append(tag)
        return tag

    def _add_level_line(self, line: Data, tag: Tag | None) -> None:
        """TeX places each word, and each dot of a leader, on its own. To join them saves much later work."""
        spans = self.spans
        growing: Span | None = None  # the last span, while words can still be added to it
        last_look, widest_gap, is_leader = None, 0.0, False
        for raw in line["spans"]:
            if raw["char_flags"] & _GUESSED_SPACE:
                continue  # the gap itself says more
            if (look := _LOOK_OF(raw)) != last_look:
                last_look, growing = look, None
                size, style, paint = _appearance(look)
            x0, _, x1, _ = raw["bbox"]
            baseline, text = raw["origin"][1], raw.get("text")
            bottom = baseline + DESCENT * size
            is_dot = text == "."
            if (
                growing
                and growing.y1 == bottom
                and 0 < x0 - growing.x1 < widest_gap
                and (is_dot or not is_leader)
            ):
                growing.text += " " + text
                growing.x1 = x1
                continue
            span = Span(text, x0, baseline - ASCENT * size, x1, bottom, style, 0, tag)
            if text and paint == "ink":
                spans.append(span)
                is_leader = is_dot
                widest_gap = (PHRASE_GAP if is_leader else _SPACE) * size
                growing = span if not style.mono and (len(text) > 2 or is_leader) else None
            else:
                self._add(word_spans(_glyphs(raw, style), span) if text is None else [span], paint)

    def _add_turned_line(self, line: Data, tag: Tag | None) -> None:
        across, down = line["dir"]
        rotation = (
            1 if down > _PARALLEL else 2 if across < -_PARALLEL else 3 if down < -_PARALLEL else SLANTED
        )
        for raw in line["spans"]:
            size, style, paint = _appearance(_LOOK_OF(raw))
            x0, y0, x1, y1 = raw["bbox"]
            baseline = raw["origin"][0]
            if rotation == 3:
                x0, x1 = baseline - ASCENT * size, baseline + DESCENT * size
            elif line["wmode"]:  # MuPDF places a vertical font's boxes one glyph too far along
                y0, y1 = y0 - size, y1 - size
            elif rotation == 1:
                x0, x1 = baseline - DESCENT * size, baseline + ASCENT * size
            text = raw["text"] if "text" in raw else "".join([glyph["c"] for glyph in raw["chars"]])
            self._add([Span(text, x0, y0, x1, y1, style, rotation, tag)], paint)

    def _add(self, spans: list[Span], paint: PaintKind) -> None:
        if paint != "ink":
            listed = self.painting.stencils if paint == "stencil" else self.painting.unpainted
            listed.update(range(len(self.spans), len(self.spans) + len(spans)))
        self.spans += spans


def _glyphs(raw: Data, style: Style) -> list[Word]:
    """Those of a raw span, without the narrow spaces that MuPDF guesses in code."""
    glyphs = [Word(character["c"], *character["bbox"]) for character in raw["chars"]]
    if style.mono:
        return [g for g in glyphs if g.text != " " or width_of(g) > CODE_WORD_GAP * style.size]
    return glyphs


def word_spans(glyphs: list[Word], span: Span) -> list[Span]:
    """A level span as words that are placed by its own glyphs."""
    return [Span(w.text, w.x0, span.y0, w.x1, span.y1, span.style, 0, span.tag) for w in words_of(glyphs)]


@lru_cache(maxsize=4096)
def _appearance(look: tuple[str, float, int, int, int, int]) -> tuple[float, Style, PaintKind]:
    """A span's exact size, its style, and how it is painted."""
    font, size, color, font_flags, paint_flags, alpha = look
    style = style_of(font, size, color, font_flags, paint_flags)
    if paint_flags & _OUTLINED and alpha >= SAME_TONE:
        return size, style, "ink"
    return size, style, "stencil" if paint_flags & mupdf.FZ_STEXT_CLIPPED else "none"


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

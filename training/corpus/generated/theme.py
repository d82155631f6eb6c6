"""Samples a design: page, fonts, colours, spacing, and the look of each heading level."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from training.corpus.generated.fonts import CYRILLIC, FAMILIES
from training.corpus.generated.model import BOLD, LIGHT, MEDIUM, REGULAR, WHITE, Align, Font, Layout, Page
from training.corpus.generated.numbering import DECIMAL, Scheme
from training.corpus.generated.prose import CJK

PORTRAIT = ((595, 842), (612, 792))
# Ways to mark a heading at body size, from the strongest down. A design takes some of them, in order.
EMPHASES = (
    "bold caps center",
    "bold caps center underline",
    "bold caps band",
    "bold caps",
    "bold center",
    "small_caps center",
    "caps center",
    "bold caps color",
    "bold small_caps",
    "caps spaced",
    "caps",
    "bold underline",
    "bold color",
    "bold",
    "bold",
    "bold",
    "bold other_family",
    "medium other_family",
    "bold caps smaller other_family",
    "bold smaller other_family",
    "small_caps",
    "bold italic",
    "bold italic",
    "medium color",
    "caps spaced smaller color",
    "caps spaced smaller",
    "color",
    "underline",
    "italic center",
    "italic",
    "italic",
    "italic color",
    "bold run_in",
    "bold run_in",
    "underline run_in",
    "bold italic run_in",
    "italic run_in",
)


@dataclass(frozen=True)
class Brief:
    """What a kind of document asks of its design. Each tuple lists choices."""

    schemes: Sequence[Scheme]
    sizes: Sequence[float] = (9, 9.5, 10, 10, 10.5, 11, 11, 12)
    papers: Sequence[tuple[int, int]] = PORTRAIT
    margins: Sequence[float] = (50, 57, 64, 72, 72, 90)
    top_scales: Sequence[float] = (1, 1, 1.1, 1.2, 1.3, 1.45, 1.6, 2)  # first-level headings over body size
    serif: float = 0.5  # this and the rest are chances
    colorful: float = 0.4
    indented: float = 0.15
    dark: float = 0
    run_in_clauses: float = 0


@dataclass(frozen=True)
class HeadingStyle:
    font: Font
    layout: Layout
    caps: bool = False
    run_in: bool = False
    number_place: Literal["inline", "detached", "above"] = "inline"


@dataclass(frozen=True)
class Theme:
    page: Page
    body: Font
    display: Font  # at body size, in the family of the headings
    mono: Font
    paragraph: Layout
    headings: Sequence[HeadingStyle]
    scheme: Scheme
    accent: str
    tint: str
    title_case: bool
    bullet: str
    list_indent: float
    list_gap: float
    table_rules: str
    caption_separator: str


def sample_theme(rng: Random, brief: Brief, language: str) -> Theme:
    size = rng.choice(brief.sizes)
    dark, colorful = rng.random() < brief.dark, rng.random() < brief.colorful
    hue, saturation = rng.choice((0.58, 0.6, 0.62, rng.random())), rng.uniform(0.5, 0.9) if colorful else 0
    ink = (
        WHITE if dark else rng.choice(("#000000", "#000000", "#231f20", "#404040" if colorful else "#000000"))
    )
    accent = _color(hue, 0.75 if dark else rng.uniform(0.2, 0.42), saturation) if colorful else ink
    family = _family(rng, "serif" if rng.random() < brief.serif else "sans", language)
    body = Font(family, size, ink, LIGHT if colorful and rng.random() < 0.2 else REGULAR)
    other = _family(rng, rng.choice(("sans", "sans", "sans", "serif")), language)
    display = Font(other if rng.random() < 0.4 else family, size, accent)
    indented = rng.random() < brief.indented
    paragraph = Layout(
        align="justify" if rng.random() < (0.85 if indented else 0.3) else "left",
        leading=rng.choice((1.12, 1.15, 1.2, 1.2, 1.2, 1.25, 1.3, 1.4, 1.5, rng.uniform(1.3, 2))),
        after=0 if indented else round(size * rng.uniform(0.35, 1.2), 1),
        first_line=round(size * rng.uniform(1, 3), 1) if indented or rng.random() < 0.1 else 0,
    )
    margin = rng.choice(brief.margins)
    page = Page(
        *rng.choice(brief.papers),
        margin_x=margin,
        margin_y=max(46, round(margin * rng.uniform(0.85, 1.35))),
        gutter=rng.choice((12, 14, 18, 22, 28)),
        furniture_font=replace(
            rng.choice((body, body, display)),
            size=min(12, round(size * rng.choice((0.75, 0.85, 0.9, 1, 1)), 1)),
            italic=rng.random() < 0.25,
            weight=BOLD if rng.random() < 0.2 else REGULAR,
        ),
        header_rule=rng.random() < 0.35,
        footnote_rule=rng.random() < 0.55,
        background=_color(hue, 0.14, saturation) if dark else WHITE,
    )
    scheme = rng.choice(brief.schemes)
    return Theme(
        page=page,
        body=body,
        display=display,
        mono=Font(_family(rng, "mono", language), round(size * rng.choice((0.82, 0.9, 1)), 1), ink),
        paragraph=paragraph,
        headings=_heading_styles(rng, brief, scheme, body, display, other, paragraph),
        scheme=scheme,
        accent=accent,
        tint=_color(hue, 0.24 if dark else rng.uniform(0.88, 0.95), saturation),
        title_case=language == "en" and rng.random() < 0.55,
        bullet=rng.choice("•••••●▪–-o►✓*"),
        list_indent=size * rng.choice((0, 0, 1, 1.5, 2.5)),
        list_gap=size * rng.choice((0, 0, 0.2, 0.4, 0.7)),
        table_rules=rng.choice(("grid", "grid", "rows", "booktabs", "booktabs", "stripes", "none")),
        caption_separator=rng.choice((":", ":", ".", ".", " –", "")),
    )


def _heading_styles(
    rng: Random, brief: Brief, scheme: Scheme, body: Font, display: Font, other_family: str, paragraph: Layout
) -> list[HeadingStyle]:
    top = rng.choice(brief.top_scales)
    emphases = _emphases(rng, scheme, top, colorful=display.color != body.color)
    if rng.random() < brief.run_in_clauses:
        emphases[1:] = [rng.choice(("bold", "bold", "underline", "italic")) + " run_in"] * 3
    detached = rng.random() < 0.55
    air, tight = rng.uniform(0.7, 1.7), rng.random() < 0.3
    step = rng.choice((0, 0, 0, 0, 0, 1.5)) * body.size
    shrink = rng.uniform(0.25, 0.6) if top < 2.1 else rng.uniform(0.1, 0.4)
    styles = []
    for depth, emphasis in enumerate(emphases):
        traits = set(emphasis.split())
        size = body.size if "run_in" in traits else body.size * (1 + (top - 1) * shrink**depth)
        size = body.size if size < 1.05 * body.size or depth == 3 else round(2 * size) / 2
        if "smaller" in traits:
            size = round(0.87 * size, 1)
        font = Font(
            other_family if "other_family" in traits else display.family,
            size,
            WHITE if "band" in traits else display.color if "color" in traits else body.color,
            next(
                (w for name, w in (("bold", BOLD), ("medium", MEDIUM), ("light", LIGHT)) if name in traits),
                REGULAR,
            ),
            italic="italic" in traits,
            underline="underline" in traits,
            small_caps="small_caps" in traits,
            tracking=round(size * 0.1, 1) if "spaced" in traits else 0,
        )
        align: Align = "center" if "center" in traits else "left"
        layout = Layout(
            align,
            leading=min(paragraph.leading, 1.25),
            before=round(max(paragraph.after, air * size * 0.85**depth), 1),
            after=0
            if tight and size < 1.3 * body.size
            else round(max(paragraph.after * 0.8, size * 0.35), 1),
            left=step * depth if align == "left" else 0,
            fill=("#404040" if display.color == WHITE else display.color) if "band" in traits else None,
            rule_below=display.color if "rule" in traits else None,
            keep_with_next=True,
        )
        style = HeadingStyle(font, layout, "caps" in traits, "run_in" in traits)
        is_named = len(scheme[depth].split()) > 1 or (scheme[depth] == "{n}" and top > 1.5)
        if depth == 0 and is_named and rng.random() < 0.65:
            style = replace(style, number_place="above")
        elif detached and align == "left":
            style = replace(style, number_place="detached")
        styles.append(style)
    return styles


def _emphases(rng: Random, scheme: Scheme, top_scale: float, colorful: bool) -> list[str]:
    """The traits of each of four levels."""
    usable = [emphasis for emphasis in EMPHASES if colorful or "color" not in emphasis]
    if scheme in DECIMAL and rng.random() < 0.3:  # the numbers alone tell the levels apart
        lower = rng.choice(("bold", "bold", "bold color", "italic", ""))
        last = lower if scheme[2] else "bold italic"
        return [rng.choice(("bold", "bold caps", lower)), lower, last, lower if scheme[3] else "underline"]
    if top_scale < 1.15:
        distinct = dict.fromkeys(usable[at] for at in sorted(rng.sample(range(len(usable)), 7)))
        standing = [emphasis for emphasis in distinct if "run_in" not in emphasis] or ["bold caps"]
        chosen = [standing[at] for at in sorted(rng.sample(range(len(standing)), min(3, len(standing))))]
        return [*chosen, "bold run_in", "underline run_in", "italic run_in"][:4]
    weight = rng.choice(
        ("bold", "bold", "bold", "bold", "medium", "light" if top_scale > 1.5 else "bold", "")
    )
    shared = f"{weight} {rng.choice(('color', 'color', ''))}"
    extra = rng.choice(
        ("", "", "", "", "caps", "caps", "center", "center caps", "rule", "band", "small_caps")
    )
    second = (
        shared if weight == "bold" and top_scale > 1.25 else rng.choice(("bold", "bold color", "bold italic"))
    )
    like_second = " ".join(trait for trait in second.split() if colorful or trait != "color")
    minor = [traits for traits in dict.fromkeys(usable[usable.index("bold") :]) if traits != like_second]
    third, fourth = (minor[at] for at in sorted(rng.sample(range(len(minor)), 2)))
    if 1.4 < top_scale < 2.5 and rng.random() < 0.6:
        third = second
    return [f"{shared} {extra}", second, third, fourth]


def _family(rng: Random, style: str, language: str) -> str:
    wanted = "cjk" if language in CJK and style != "mono" else style
    names = [name for name, family in FAMILIES.items() if family.style == wanted]
    if language == "ru" and style != "mono":
        names = [name for name in names if name in CYRILLIC]
    return rng.choices(names, [FAMILIES[name].weight for name in names])[0]


def _color(hue: float, lightness: float, saturation: float) -> str:
    return "#" + bytes(round(255 * value) for value in colorsys.hls_to_rgb(hue, lightness, saturation)).hex()

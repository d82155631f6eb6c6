"""The kinds of document, how often each is made, and what design each asks for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from training.corpus.generated import designed, flowing
from training.corpus.generated.model import Document, Part
from training.corpus.generated.numbering import CHAPTERS, DECIMAL, FILING, LEGAL, OUTLINE, STEPS, UNNUMBERED
from training.corpus.generated.prose import Library, Prose, Register
from training.corpus.generated.theme import PORTRAIT, Brief, sample_theme
from training.corpus.generated.writer import Writer

ENGLISH_SHARE = 0.7
ENGLISH_ONLY = ("filing", "invoice")


class Kind(NamedTuple):
    weight: int
    write: Callable[[Writer], list[Part]]
    register: Register
    brief: Brief


PLAIN = Brief([UNNUMBERED], top_scales=(1, 1, 1.2, 1.4))
KINDS = {
    "paper": Kind(
        13,
        flowing.paper,
        "academic",
        Brief(
            [*DECIMAL[:5], *DECIMAL[:3], *OUTLINE[:2], UNNUMBERED, UNNUMBERED],
            sizes=(9, 10, 10, 11),
            margins=(50, 57, 72, 90, 115),
            top_scales=(1, 1, 1.1, 1.2, 1.2, 1.44),
            serif=0.9,
            colorful=0.12,
            indented=0.75,
        ),
    ),
    "manual": Kind(
        15,
        flowing.manual,
        "technical",
        Brief(
            [*DECIMAL, *DECIMAL[:3], *CHAPTERS[:3], *[UNNUMBERED] * 4],
            margins=(57, 72, 72, 90, 110, 125),
            top_scales=(1, 1.2, 1.3, 1.44, 1.44, 1.7, 2, 2.4),
            serif=0.65,
            colorful=0.3,
            indented=0.25,
        ),
    ),
    "book": Kind(
        10,
        flowing.book,
        "academic",
        Brief(
            [*CHAPTERS, UNNUMBERED, UNNUMBERED],
            sizes=(9.5, 10, 10.5, 11),
            papers=((442, 666), (482, 680), (499, 709)),
            margins=(50, 57, 64, 72),
            top_scales=(1.1, 1.3, 1.5, 1.7, 2, 2.3),
            serif=0.95,
            colorful=0.08,
            indented=0.85,
        ),
    ),
    "report": Kind(
        16,
        flowing.report,
        "business",
        Brief([*DECIMAL, *OUTLINE, CHAPTERS[0], *[UNNUMBERED] * 10], serif=0.4, colorful=0.55, indented=0.04),
    ),
    "filing": Kind(
        6,
        flowing.filing,
        "business",
        Brief(
            FILING,
            sizes=(8, 9, 10, 10),
            margins=(30, 40, 54),
            top_scales=(1, 1, 1, 1.1, 1.2),
            serif=0.7,
            colorful=0.2,
            indented=0,
        ),
    ),
    "contract": Kind(
        9,
        flowing.contract,
        "legal",
        Brief(
            [*LEGAL, *DECIMAL[2:4], UNNUMBERED],
            sizes=(8, 9, 10, 10, 11, 12),
            top_scales=(1, 1, 1, 1, 1.1, 1.2),
            serif=0.7,
            colorful=0.08,
            indented=0,
            run_in_clauses=0.6,
        ),
    ),
    "statute": Kind(4, flowing.statute, "legal", PLAIN),
    "letter": Kind(3, flowing.letter, "business", PLAIN),
    "brochure": Kind(
        22,
        designed.brochure,
        "business",
        Brief(
            [*[UNNUMBERED] * 9, DECIMAL[4], OUTLINE[6]],
            sizes=(7, 7.5, 8, 8.5, 9, 9, 10),
            papers=(*PORTRAIT, *PORTRAIT, (842, 595), (792, 612)),
            margins=(32, 40, 48, 56),
            top_scales=(1.5, 1.8, 2.2, 2.6, 3, 3.6),
            serif=0.15,
            colorful=0.92,
            indented=0.04,
            dark=0.05,
        ),
    ),
    "slides": Kind(
        6,
        designed.slides,
        "business",
        Brief(
            [*[UNNUMBERED] * 6, STEPS, DECIMAL[2]],
            sizes=(12, 14, 16, 18, 20),
            papers=((960, 540), (720, 540), (842, 595)),
            margins=(36, 48),
            top_scales=(1.3, 1.5, 1.7, 2),
            serif=0.1,
            colorful=0.85,
            indented=0,
            dark=0.2,
        ),
    ),
    "invoice": Kind(
        3, designed.invoice, "business", replace(PLAIN, serif=0.15, indented=0, sizes=(8, 9, 10))
    ),
    "resume": Kind(
        3, designed.resume, "business", replace(PLAIN, indented=0, sizes=(9, 10, 10.5), margins=(40, 54))
    ),
}


def compose(seed: str, libraries: Sequence[Library], kind: str | None = None) -> Document:
    """The document for a seed. The first library is the English one."""
    rng = Random(seed)
    kind = kind or rng.choices(list(KINDS), [kind.weight for kind in KINDS.values()])[0]
    _, write, register, brief = KINDS[kind]
    library = libraries[0] if kind in ENGLISH_ONLY or rng.random() < ENGLISH_SHARE else rng.choice(libraries)
    theme = sample_theme(rng, brief, library.language)
    parts = write(Writer(rng, Prose(rng, library, register), theme))
    # Odd, because some engines would add a blank page to start on a left-hand one.
    first_number = rng.choice((1, 1, rng.randrange(3, 200, 2)))
    return Document(kind, library.language, replace(theme.page, first_number=first_number), parts)

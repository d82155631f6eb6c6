"""The font families that documents are set in. docs/models.md names their packages."""

from typing import Literal, NamedTuple


class Family(NamedTuple):
    style: Literal["serif", "sans", "mono", "cjk"]
    tex: str  # the family that pdfLaTeX uses in its place
    weight: int = 1  # how often it is chosen


FAMILIES = {
    "Liberation Serif": Family("serif", "ptm", 5),
    "Caladea": Family("serif", "lmr", 2),
    "Charis SIL": Family("serif", "bch"),
    "PT Serif": Family("serif", "ppl"),
    "Linux Libertine O": Family("serif", "lmr"),
    "Latin Modern Roman": Family("serif", "lmr", 2),
    "Liberation Sans": Family("sans", "phv", 5),
    "Carlito": Family("sans", "lmss", 3),
    "Open Sans": Family("sans", "phv", 2),
    "Lato": Family("sans", "lmss"),
    "Roboto": Family("sans", "phv"),
    "Roboto Condensed": Family("sans", "lmss"),
    "PT Sans": Family("sans", "lmss"),
    "DejaVu Sans": Family("sans", "pag"),
    "Liberation Mono": Family("mono", "pcr"),
    "DejaVu Sans Mono": Family("mono", "lmtt"),
    "WenQuanYi Micro Hei": Family("cjk", "lmr"),
}
CYRILLIC = ("Liberation Serif", "Liberation Sans", "PT Serif", "PT Sans", "Open Sans", "Roboto")
SYMBOLS = "DejaVu Sans"
MATH = "Liberation Serif"

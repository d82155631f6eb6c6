"""LaTeX reduced to its characters and structure, so that fonts, spacing and spelling do not count."""

import html
import unicodedata
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_LOOK_ALIKES = str.maketrans("−–∗·∙◦∣∥∶〈〉∼ˆ˜‾―ˉ⟂⧵∖'", "--*⋅•∘|‖:⟨⟩~^~¯¯¯⊥\\\\′")
# What each child after the first is, by its parent's tag. Under and over count as sub and super.
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^"}
_GROUPS = {"msqrt": "root", "mroot": "root", "mtr": "row", "mtd": "cell"}


def flattened(latex: str) -> list[str]:
    """Its characters, and the start and end of each script, fraction, root, row and cell."""
    try:
        return list(_tokens(convert_to_element(latex)))
    except Exception:  # the converter has no common class for its errors
        return list("".join(latex.split()))


def characters(latex: str) -> str:
    return "".join(token for token in flattened(latex) if len(token) == 1)


def _tokens(element: Element) -> Iterator[str]:
    if element.tag == "mphantom":
        return
    text = html.unescape(element.text or "").translate(_LOOK_ALIKES)
    yield from "".join(unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES).split())
    if element.tag in _SCRIPTS:
        names = ["", *_SCRIPTS[element.tag]]
    else:
        names = ["numerator", "denominator"] if element.tag == "mfrac" else []
    inner = []
    for index, child in enumerate(element):
        inner += _marked(names[index] if index < len(names) else "", list(_tokens(child)))
    yield from _marked(_GROUPS.get(element.tag, ""), inner)


def _marked(name: str, tokens: list[str]) -> list[str]:
    return [f"<{name}>", *tokens, f"</{name}>"] if name else tokens

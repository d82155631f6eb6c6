"""Finds the LaTeX in a text, and turns it into MathML that the page can build without parsing any markup."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# As in Pandoc's Markdown, no space stands inside the signs and no digit follows: "$5 or $6" is no formula.
_MARKUP = re.compile(r"(?<![\\$])(\$\$?)(?! )((?:\\.|[^\\$\n])++)(?<![^\\] )\1(?![\d$])")
_COMMAND_OR_GROUP = re.compile(r"\\[A-Za-z]+|\{[^{}]*\}")
_WORD = re.compile(r"[^\W\d_]{4}")
_CHARACTER = re.compile(r"&#x([0-9A-F]{1,5});")
_LONGEST = 5000  # characters
_TAGS = frozenset(
    [
        "math",
        "mrow",
        "mi",
        "mn",
        "mo",
        "mtext",
        "mspace",
        "msub",
        "msup",
        "msubsup",
        "munder",
        "mover",
        "munderover",
        "mfrac",
        "msqrt",
        "mroot",
        "mtable",
        "mtr",
        "mtd",
        "mstyle",
        "mpadded",
        "mphantom",
    ]
)
_ATTRIBUTES = frozenset(
    [
        "display",
        "displaystyle",
        "mathvariant",
        "stretchy",
        "fence",
        "form",
        "accent",
        "movablelimits",
        "linethickness",
        "columnalign",
    ]
)


def formulas(text: str) -> Iterator[re.Match[str]]:
    """Each formula with its `$` signs. A formula's words are in braces, so "$HOME/$USER" is none."""
    for match in _MARKUP.finditer(text):
        if "\\" in match[2] or not _WORD.search(_COMMAND_OR_GROUP.sub(" ", match[2])):
            yield match


def mathml(markup: str) -> list[Any] | None:
    """A formula as nested `[tag, attributes, *children]`, or None if its LaTeX cannot be read."""
    if len(markup) > _LONGEST:
        return None
    latex = markup.strip("$").replace("{aligned}", "{split}").replace(r"\tag{", r"\quad\tag{")
    try:
        return _tree(convert_to_element(latex, display="block" if markup.startswith("$$") else "inline"))
    except Exception:  # latex2mathml's errors share no base class
        return None


def _tree(element: Element) -> list[Any]:
    """Keeps only what lays out a formula, since LaTeX can also ask for links and styles."""
    attributes = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    if element.tag == "mspace" and re.fullmatch(r"[0-2](\.\d+)?em", element.get("width", "")):
        attributes["width"] = element.attrib["width"]
    text = _CHARACTER.sub(lambda match: chr(int(match[1], 16)), element.text or "")
    children = [text.encode(errors="replace").decode()] if text else [_tree(child) for child in element]
    return [element.tag if element.tag in _TAGS else "mrow", attributes, *children]

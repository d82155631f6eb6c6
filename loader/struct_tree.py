"""What the structure tree holds beyond the tags that come with a page's text."""

from collections import deque
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.marks import Tag

_NODES_TO_SAMPLE = 1500
_HEADINGS = frozenset({"H", "H1", "H2", "H3", "H4", "H5", "H6"})


def _root(pdf: pymupdf.Document) -> Any:
    return mupdf.pdf_dict_getp(mupdf.pdf_trailer(mupdf.pdf_specifics(pdf.this)), "Root/StructTreeRoot")


def _items(value: Any) -> list[Any]:
    if not mupdf.pdf_is_array(value):
        return [value]
    return [mupdf.pdf_array_get(value, index) for index in range(mupdf.pdf_array_len(value))]


def _role(root: Any, node: Any) -> str:
    name = mupdf.pdf_dict_gets(node, "S")
    mapped = mupdf.pdf_dict_get(mupdf.pdf_dict_gets(root, "RoleMap"), name)
    return str(mupdf.pdf_to_name(mapped) or mupdf.pdf_to_name(name))


def is_tagged(pdf: pymupdf.Document) -> bool:
    return bool(mupdf.pdf_dict_gets(_root(pdf), "K").m_internal)


def tags_headings(pdf: pymupdf.Document) -> bool:
    """Whether the tree marks any heading. One that does not was made by a tool, with no eye for structure."""
    root = _root(pdf)
    waiting = deque([root])
    for _ in range(_NODES_TO_SAMPLE):
        if not waiting:
            break
        node = waiting.popleft()
        role = _role(root, node)
        if role in _HEADINGS:
            return True
        if role not in ("P", "Table", "L", "TOC", "Figure"):
            waiting.extend(kid for kid in _items(mupdf.pdf_dict_gets(node, "K")) if mupdf.pdf_is_dict(kid))
    return False


def add_alt_texts(page: pymupdf.Page, tags: list[Tag]) -> None:
    """Gives the page's figure tags their alternative texts, where the two can be paired."""
    root = _root(page.parent)
    key = mupdf.pdf_dict_gets(mupdf.pdf_page_from_fz_page(page.this).obj(), "StructParents")
    owners = mupdf.pdf_lookup_number(mupdf.pdf_dict_gets(root, "ParentTree"), mupdf.pdf_to_int(key))
    alts = {
        mupdf.pdf_to_num(node): mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(node, "Alt"))
        for node in _items(owners)
        if _role(root, node) == "Figure"
    }
    figures = [tag for tag in tags if tag.role == "Figure"]
    if len(figures) == len(alts):
        for figure, alt in zip(figures, alts.values(), strict=True):
            figure.alt = alt

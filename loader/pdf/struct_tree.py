"""What the structure tree holds beyond the tags that come with a page's text."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.page_content import Tag
from pincite.loader.pdf.objects import dictionary_of, entries_of, in_catalog, items_of

_NODES_TO_SAMPLE = 1500
_LONGEST_ROLE_CHAIN = 10
_HEADINGS = frozenset({"H", "H1", "H2", "H3", "H4", "H5", "H6"})


def flatten_role_map(pdf: pymupdf.Document) -> None:
    """A role may reach a standard one through several names, but MuPDF follows only one. Works in memory."""
    role_map = in_catalog(pdf, "StructTreeRoot/RoleMap")
    for name, role in entries_of(role_map):
        for _ in range(_LONGEST_ROLE_CHAIN):
            is_standard = _is_standard(str(mupdf.pdf_to_name(role)))
            if is_standard or not mupdf.pdf_is_name(role := mupdf.pdf_dict_get(role_map, role)):
                break
            mupdf.pdf_dict_put(role_map, name, role)


def _is_standard(role: str) -> bool:
    return role.isascii() and mupdf.fz_structure_from_string(role) != mupdf.FZ_STRUCTURE_INVALID


def _role(root: Any, node: Any) -> str:
    name = mupdf.pdf_dict_gets(node, "S")
    mapped = mupdf.pdf_dict_get(mupdf.pdf_dict_gets(root, "RoleMap"), name)
    return str(mupdf.pdf_to_name(mapped) or mupdf.pdf_to_name(name))


def is_tagged(pdf: pymupdf.Document) -> bool:
    return bool(in_catalog(pdf, "StructTreeRoot/K").m_internal)


def tags_headings(pdf: pymupdf.Document) -> bool:
    """Whether the tree marks any heading. One that does not was made by a tool, with no eye for structure."""
    root = in_catalog(pdf, "StructTreeRoot")
    return any(role in _HEADINGS for role in islice(_roles_by_depth(root), _NODES_TO_SAMPLE))


def _roles_by_depth(root: Any) -> Iterator[str]:
    """Those of the nodes that could be headings. Of thousands of kids, only those asked for are read."""
    parents = deque([root])
    while parents:
        kids = mupdf.pdf_dict_gets(parents.popleft(), "K")
        listed = map(partial(mupdf.pdf_array_get, kids), range(mupdf.pdf_array_len(kids)))
        for node in filter(mupdf.pdf_is_dict, listed if mupdf.pdf_is_array(kids) else [kids]):
            yield (role := _role(root, node))
            if role not in ("P", "Table", "L", "TOC", "Figure"):
                parents.append(node)


def add_alt_texts(page: pymupdf.Page, tags: list[Tag]) -> None:
    """Gives the page's figure tags their alternative texts, where the two can be paired."""
    if not (figures := [tag for tag in tags if tag.role == "Figure"]):
        return
    root = in_catalog(page.parent, "StructTreeRoot")
    key = mupdf.pdf_dict_gets(dictionary_of(page), "StructParents")
    owners = mupdf.pdf_lookup_number(mupdf.pdf_dict_gets(root, "ParentTree"), mupdf.pdf_to_int(key))
    alts = {
        mupdf.pdf_to_num(node): mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(node, "Alt"))
        for node in items_of(owners)
        if _role(root, node) == "Figure"
    }
    if len(figures) == len(alts):
        for figure, alt in zip(figures, alts.values(), strict=True):
            figure.alt = alt

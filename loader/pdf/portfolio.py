"""A portfolio is a cover with other files attached. Its PDFs are added to it as pages, one after another."""

from collections.abc import Callable
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.errors import LoadError
from pincite.loader.pdf.metadata import page_labels
from pincite.loader.pdf.objects import (
    as_text,
    entries_of,
    in_catalog,
    is_switched_off,
    items_of,
    stream_of,
    text_at,
)


class Member(NamedTuple):
    """A document of a portfolio: its file name, and its place among the portfolio's pages."""

    name: str
    pages: range


def is_portfolio(pdf: pymupdf.Document) -> bool:
    return bool(in_catalog(pdf, "Collection").m_internal)


def append_members(
    pdf: pymupdf.Document, open_member: Callable[[bytes, str], pymupdf.Document]
) -> tuple[list[Member], list[str]]:
    """Makes the portfolio an ordinary PDF. Returns its documents, and a line for each that is unread."""
    members, unread, bookmarks = [], [], pdf.get_toc()
    labels = "0 <</S/D>>"
    names = mupdf.pdf_load_name_tree(mupdf.pdf_specifics(pdf.this), mupdf.PDF_ENUM_NAME_EmbeddedFiles)
    for key, details in entries_of(names):
        name = text_at(details, "UF") or text_at(details, "F") or as_text(key)
        try:
            member = open_member(stream_of(mupdf.pdf_dict_getp(details, "EF/F")), name)
        except LoadError as error:
            unread.append(f"{name} in the portfolio unread: {error.cause}")
            continue
        with member:
            before = pdf.page_count
            members.append(Member(name, range(before + 1, before + member.page_count + 1)))
            own = page_labels(member)
            for n in range(1, member.page_count + 1):
                labels += f" {before + n - 1} <</P {pymupdf.get_pdf_str(f'{own.get(n) or n} of {name}')}>>"
            bookmarks.append([1, name, before + 1])
            bookmarks += [
                [level + 1, title, max(page, 1) + before] for level, title, page in member.get_toc()
            ]
            _append(pdf, member)
    pdf.set_toc(bookmarks)
    pdf.xref_set_key(pdf.pdf_catalog(), "PageLabels", f"<</Nums[{labels}]>>")
    mupdf.pdf_dict_dels(in_catalog(pdf, ""), "Collection")
    return members, unread


def _append(pdf: pymupdf.Document, member: pymupdf.Document) -> None:
    """Adds its pages, and switches off the layers that it has off. `insert_pdf` would leave them all on."""
    pdf.insert_pdf(member, final=False)
    copies = pdf.Graftmaps[member._graft_id].this
    for layer in items_of(in_catalog(member, "OCProperties/OCGs")):
        for path in ("OCGs", "D/OFF") if is_switched_off(layer) else ("OCGs",):
            if not in_catalog(pdf, f"OCProperties/{path}").m_internal:
                pdf.xref_set_key(pdf.pdf_catalog(), f"OCProperties/{path}", "[]")
            listed = in_catalog(pdf, f"OCProperties/{path}")
            mupdf.pdf_array_push(listed, mupdf.pdf_graft_mapped_object(copies, layer))

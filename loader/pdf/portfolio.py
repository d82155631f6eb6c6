"""A portfolio is a cover with other files attached. Its PDFs are added to it as pages, one after another."""

from collections.abc import Callable
from typing import NamedTuple

import pymupdf

from pincite.loader.model.errors import LoadError
from pincite.loader.pdf.metadata import page_labels
from pincite.loader.pdf.objects import in_catalog
from pincite.loader.text.cleaning import clean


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
    for index in range(pdf.embfile_count()):
        details = pdf.embfile_info(index)
        name = clean(details.get("ufilename") or details.get("filename") or details["name"])
        try:
            member = open_member(pdf.embfile_get(index), name)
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
            pdf.insert_pdf(member)
    pdf.set_toc(bookmarks)
    pdf.xref_set_key(pdf.pdf_catalog(), "PageLabels", f"<</Nums[{labels}]>>")
    pymupdf.mupdf.pdf_dict_dels(in_catalog(pdf, ""), "Collection")
    return members, unread

"""What a PDF says about itself: metadata, bookmarks and page labels."""

import re

import pymupdf
from pymupdf import mupdf
from pymupdf.utils import construct_label

from pincite.loader.model.records import Bookmark, Metadata
from pincite.loader.pdf.objects import in_catalog
from pincite.loader.pdf.xmp import read_xmp
from pincite.loader.text.cleaning import clean

INFO_KEYS = "title", "author", "subject", "keywords", "creator", "producer"
_HIGHEST_LABEL = 10**6
_MOST_LETTERS = 40
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")


def read_metadata(pdf: pymupdf.Document) -> Metadata:
    """From the information dictionary; what that lacks, as it does in PDF 2.0, comes from the XMP packet."""
    info = {key: clean(value or "").strip() for key, value in (pdf.metadata or {}).items()}
    xmp = read_xmp(pdf)
    return Metadata(
        **{key: info.get(key) or xmp.get(key, "") for key in INFO_KEYS},
        created=iso_date(info.get("creationDate") or _pdf_date(xmp.get("created", ""))),
        modified=iso_date(info.get("modDate") or _pdf_date(xmp.get("modified", ""))),
        pdf_version=info.get("format", "").removeprefix("PDF "),
    )


def _pdf_date(xmp_date: str) -> str:
    day, _, time = xmp_date.partition("T")
    return day.replace("-", "") + re.sub(r":|\.\d+", "", time)


def iso_date(text: str) -> str:
    if not (match := _DATE.match(text)):
        return ""
    year, month, day, hour, minute, second, utc, zone, zone_minute = match.groups()
    offset = "+00:00" if utc else f"{zone}:{zone_minute or '00'}" if zone else ""
    return f"{year}-{month or '01'}-{day or '01'}T{hour or '00'}:{minute or '00'}:{second or '00'}{offset}"


def read_outline(pdf: pymupdf.Document) -> list[Bookmark]:
    return [
        Bookmark(level, clean(title).strip(), page if page > 0 else None)
        for level, title, page in pdf.get_toc()
    ]


def page_labels(pdf: pymupdf.Document) -> dict[int, str]:
    """The labels that the file gives its pages, by page number."""
    tree = in_catalog(pdf, "PageLabels")
    labels: dict[int, str] = {}
    rule, first = None, 0
    for index in range(pdf.page_count if tree.m_internal else 0):
        if (found := mupdf.pdf_lookup_number(tree, index)).m_internal:
            rule, first = found, index
        if rule is not None:
            start = mupdf.pdf_dict_gets(rule, "St")
            number = min(max(mupdf.pdf_to_int(start), 1), _HIGHEST_LABEL) + index - first
            style = mupdf.pdf_to_name(mupdf.pdf_dict_gets(rule, "S"))
            prefix = mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(rule, "P"))
            labels[index + 1] = clean(prefix + _numeral(style, number)).strip()
    return labels


def _numeral(style: str, number: int) -> str:
    """Letters run from A to Z, then from AA to ZZ, and so on."""
    if style in ("A", "a"):
        repeats, offset = divmod(number - 1, 26)
        return chr(ord(style) + offset) * min(repeats + 1, _MOST_LETTERS)
    return str(construct_label(style, "", number))

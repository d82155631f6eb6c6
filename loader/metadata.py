"""What a PDF says about itself: metadata, bookmarks and page labels."""

import re

import pymupdf
from pymupdf import mupdf

from pincite.loader.document import Bookmark, Metadata
from pincite.loader.layout.text import clean

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")


def read_metadata(pdf: pymupdf.Document) -> Metadata:
    info = {key: clean(value or "").strip() for key, value in (pdf.metadata or {}).items()}
    return Metadata(
        **{key: info.get(key, "") for key in ("title", "author", "subject", "keywords", "creator", "producer")},
        created=_iso_date(info.get("creationDate", "")),
        modified=_iso_date(info.get("modDate", "")),
        pdf_version=info.get("format", "").removeprefix("PDF "),
    )


def _iso_date(text: str) -> str:
    if not (match := _DATE.match(text)):
        return ""
    year, month, day, hour, minute, second, utc, zone, zone_minute = match.groups()
    offset = "+00:00" if utc else f"{zone}:{zone_minute or '00'}" if zone else ""
    return f"{year}-{month or '01'}-{day or '01'}T{hour or '00'}:{minute or '00'}:{second or '00'}{offset}"


def read_outline(pdf: pymupdf.Document) -> list[Bookmark]:
    return [Bookmark(level, clean(title).strip(), page if page > 0 else None) for level, title, page in pdf.get_toc()]


def page_label(page: pymupdf.Page) -> str:
    """The label that the file gives the page, if any."""
    return clean(mupdf.fz_page_label(page.this, 64))

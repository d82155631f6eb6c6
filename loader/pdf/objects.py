"""A PDF's own dictionaries, arrays and strings, through MuPDF's low-level interface."""

from collections.abc import Container
from typing import Any
from xml.etree import ElementTree

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.geometry import Rect
from pincite.loader.text.cleaning import clean

ENGINE_ERRORS = (RuntimeError, ValueError, mupdf.FzErrorBase)


def in_trailer(pdf: pymupdf.Document, path: str) -> Any:
    return mupdf.pdf_dict_getp(mupdf.pdf_trailer(mupdf.pdf_specifics(pdf.this)), path)


def in_catalog(pdf: pymupdf.Document, path: str) -> Any:
    return in_trailer(pdf, f"Root/{path}".rstrip("/"))


def dictionary_of(page: pymupdf.Page) -> Any:
    return mupdf.pdf_page_from_fz_page(page.this).obj()


def items_of(array: Any) -> list[Any]:
    return [mupdf.pdf_array_get(array, index) for index in range(mupdf.pdf_array_len(array))]


def entries_of(dictionary: Any, skip: Container[int] = ()) -> list[tuple[Any, Any]]:
    """Its keys, as PDF names, and its values, but for the objects whose numbers are in `skip`."""
    return [
        (mupdf.pdf_dict_get_key(dictionary, n), mupdf.pdf_dict_get_val(dictionary, n))
        for n in range(mupdf.pdf_dict_len(dictionary))
        if not skip or mupdf.ll_pdf_to_num(mupdf.ll_pdf_dict_get_val(dictionary.m_internal, n)) not in skip
    ]


def stream_of(source: Any) -> bytes:
    """The unpacked bytes of a stream; none for anything else."""
    return (
        bytes(mupdf.fz_buffer_extract(mupdf.pdf_load_stream(source))) if mupdf.pdf_is_stream(source) else b""
    )


def xml_of(stream: Any) -> ElementTree.Element:
    """The root of the stream's XML; an empty element if it cannot be parsed."""
    try:
        return ElementTree.fromstring(stream_of(stream).strip(b"\0 \t\r\n"))
    except (ElementTree.ParseError, LookupError, *ENGINE_ERRORS):
        return ElementTree.Element("")


def as_text(value: Any) -> str:
    """A string, name or text stream, with its line breaks."""
    if mupdf.pdf_is_stream(value):
        text = mupdf.pdf_load_stream_or_string_as_utf8(value)
    else:
        text = mupdf.pdf_to_name(value) or mupdf.pdf_to_text_string(value)
    return "\n".join(map(clean, text.splitlines())).strip()


def text_at(dictionary: Any, key: str) -> str:
    return as_text(mupdf.pdf_dict_gets(dictionary, key))


def is_switched_off(layers: Any) -> bool:
    """Whether the page as displayed hides what is on this layer, or on this combination of layers."""
    pdf = mupdf.pdf_get_bound_document(layers)
    return bool(mupdf.pdf_is_ocg_hidden(pdf, mupdf.PdfResourceStack(), "View", layers))


def rect_of(box: Any) -> Rect:
    return Rect(box.x0, box.y0, box.x1, box.y1)

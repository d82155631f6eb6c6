"""A PDF's metadata as XMP."""

from xml.etree import ElementTree

import pymupdf

from pincite.loader.pdf.objects import in_catalog, xml_of
from pincite.loader.text.cleaning import clean

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_BASIC, _PDF = "{http://ns.adobe.com/xap/1.0/}", "{http://ns.adobe.com/pdf/1.3/}"
_PROPERTIES = {
    _DUBLIN_CORE + "title": "title",
    _DUBLIN_CORE + "creator": "author",
    _DUBLIN_CORE + "description": "subject",
    _PDF + "Keywords": "keywords",
    _PDF + "Producer": "producer",
    _BASIC + "CreatorTool": "creator",
    _BASIC + "CreateDate": "created",
    _BASIC + "ModifyDate": "modified",
}


def read_xmp(pdf: pymupdf.Document) -> dict[str, str]:
    """By the names of `Metadata`'s fields. A packet that cannot be parsed gives nothing."""
    root = xml_of(in_catalog(pdf, "Metadata"))
    values: dict[str, str] = {}
    for rdf in root.iter(_RDF + "RDF"):
        for description in rdf:
            values |= description.attrib | {part.tag: _text(part) for part in description}
    return {name: clean(values[key]).strip() for key, name in _PROPERTIES.items() if key in values}


def _text(part: ElementTree.Element) -> str:
    """Of texts in several languages the first, and of a list all its items."""
    items = [item.text or "" for item in part.iter(_RDF + "li")]
    if part.find(_RDF + "Alt") is not None:
        items = items[:1]
    return ", ".join(items) or part.text or ""

"""The data of an XFA form: the values in its datasets packet, and the captions in its template."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pymupdf
from pymupdf import mupdf

from pincite.loader.pdf.objects import in_catalog, items_of
from pincite.loader.text.cleaning import clean

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_UNNAMED = re.compile(r"#\w+\[\d+\]\.")
_RICH_TEXT = "{http://www.w3.org/1999/xhtml}"


@dataclass(slots=True)
class XfaData:
    """`values` go by paths such as "form[0].name[0]", and `labels` by a field's own name."""

    values: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    by_ending: dict[str, str] = field(default_factory=dict)  # the paths whose last part no other has

    def path_of(self, name: str) -> str | None:
        """Where an AcroForm field's data is. The data need not be nested as the fields are."""
        path = _UNNAMED.sub("", name)
        return path if path in self.values else self.by_ending.get(path.rpartition(".")[2])

    def label_of(self, path: str) -> str:
        name = path.rpartition(".")[2].partition("[")[0]
        return self.labels.get(name) or name


def read_xfa(pdf: pymupdf.Document, *, with_labels: bool = False) -> XfaData:
    xfa, found = in_catalog(pdf, "AcroForm/XFA"), XfaData()
    if not xfa.m_internal:
        return found
    packets = _packets(xfa)
    datasets = _parsed(pdf, packets.get("datasets", xfa))
    data = None if datasets is None else datasets.find("{*}data" if packets else "{*}datasets/{*}data")
    waiting = [] if data is None else [("", data)]
    while waiting:
        path, node = waiting.pop()
        if path and (not len(node) or node[0].tag.startswith(_RICH_TEXT)):
            if "dataGroup" not in node.attrib.values():
                found.values[path[1:]] = _text(node)
            continue
        seen: Counter[str] = Counter()
        children = []
        for child in node:
            name = child.tag.rpartition("}")[2]
            children.append((f"{path}.{name}[{seen[name]}]", child))
            seen[name] += 1
        waiting += reversed(children)
    endings = Counter(path.rpartition(".")[2] for path in found.values)
    found.by_ending = {end: path for path in found.values if endings[end := path.rpartition(".")[2]] == 1}
    if with_labels and (template := _parsed(pdf, packets.get("template", xfa))) is not None:
        for node in template.iterfind(".//{*}field"):
            captions = (*node.iterfind("{*}assist/{*}toolTip"), *node.iterfind("{*}caption/{*}value"))
            found.labels.setdefault(node.get("name", ""), next(filter(None, map(_text, captions)), ""))
    return found


def password_names(pdf: pymupdf.Document) -> set[str]:
    """The names in the data of the fields that the template shows as password boxes."""
    xfa = in_catalog(pdf, "AcroForm/XFA")
    template = _parsed(pdf, _packets(xfa).get("template", xfa))
    names = set()
    for node in [] if template is None else template.iterfind(".//{*}passwordEdit/../.."):
        references = [node.get("name", ""), *(bind.get("ref", "") for bind in node.iterfind("{*}bind"))]
        names |= {reference.rpartition(".")[2].partition("[")[0] for reference in references}
    return names


def _packets(xfa: "mupdf.PdfObj") -> dict[str, "mupdf.PdfObj"]:
    """The streams by name; none if the whole form is one stream."""
    parts = items_of(xfa)
    return dict(zip(map(mupdf.pdf_to_text_string, parts[::2]), parts[1::2], strict=False))


def _parsed(pdf: pymupdf.Document, stream: "mupdf.PdfObj") -> "Element | None":
    from xml.etree import ElementTree

    try:
        is_there = mupdf.pdf_is_stream(stream)
        return ElementTree.fromstring(pdf.xref_stream(mupdf.pdf_to_num(stream)).strip()) if is_there else None
    except (ElementTree.ParseError, LookupError, ValueError):  # the AcroForm's own values remain
        return None


def _text(node: "Element") -> str:
    return " ".join(clean(" ".join(node.itertext())).split())

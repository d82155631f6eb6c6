"""The data of an XFA form: the values in its datasets packet, and the captions in its template."""

import re
from collections import Counter
from functools import cached_property
from xml.etree.ElementTree import Element

import pymupdf

from pincite.loader.pdf.objects import as_text, in_catalog, items_of, xml_of
from pincite.loader.text.cleaning import clean

_UNNAMED = re.compile(r"#\w+\[\d+\]\.")
_RICH_TEXT = "{http://www.w3.org/1999/xhtml}"


class XfaData:
    """That of one file; most have none. Each part is read when it is first asked for."""

    def __init__(self, pdf: pymupdf.Document) -> None:
        self._xfa = in_catalog(pdf, "AcroForm/XFA")

    @cached_property
    def values(self) -> dict[str, str]:
        """By paths such as "form[0].name[0]"."""
        values = {}
        waiting = [("", data) for data in self._packet("datasets").findall("{*}data")]
        while waiting:
            path, node = waiting.pop()
            if len(node) and not node[0].tag.startswith(_RICH_TEXT):
                waiting += reversed(_children(path, node))
            elif path and "dataGroup" not in node.attrib.values():
                values[path.removeprefix(".")] = _text(node)
        return values

    def path_of(self, name: str) -> str:
        """Where an AcroForm field's data is, if anywhere. The data need not be nested as the fields are."""
        path = _UNNAMED.sub("", name)
        return path if path in self.values else self._by_ending.get(_ending(path), "")

    @cached_property
    def labels(self) -> dict[str, str]:
        """By a field's own name."""
        labels: dict[str, str] = {}
        for node in self._template.iterfind(".//{*}field"):
            captions = node.findall("{*}assist/{*}toolTip") + node.findall("{*}caption/{*}value")
            labels.setdefault(node.get("name", ""), next(filter(None, map(_text, captions)), ""))
        return labels

    @cached_property
    def password_names(self) -> set[str]:
        """The names in the data of the fields that the template shows as password boxes."""
        names = set()
        for node in self._template.iterfind(".//{*}passwordEdit/../.."):
            names.add(own_name(node.get("name", "")))
            names.update(own_name(bind.get("ref", "")) for bind in node.iterfind("{*}bind"))
        return names

    @cached_property
    def _by_ending(self) -> dict[str, str]:
        """The paths whose last part no other has."""
        counts = Counter(map(_ending, self.values))
        return {_ending(path): path for path in self.values if counts[_ending(path)] == 1}

    @cached_property
    def _template(self) -> Element:
        return self._packet("template")

    def _packet(self, name: str) -> Element:
        """A form has a stream for each packet, or one for all."""
        parts = items_of(self._xfa)
        streams = dict(zip(map(as_text, parts[::2]), parts[1::2], strict=False))
        root = xml_of(streams.get(name, self._xfa))
        return next(root.iterfind("{*}" + name), root)


def own_name(path: str) -> str:
    """The "name" of "form[0].name[0]"."""
    return _ending(path).partition("[")[0]


def _ending(path: str) -> str:
    return path.rpartition(".")[2]


def _children(path: str, node: Element) -> list[tuple[str, Element]]:
    """Each with its own path."""
    seen: Counter[str] = Counter()
    children = []
    for child in node:
        name = child.tag.rpartition("}")[2]
        children.append((f"{path}.{name}[{seen[name]}]", child))
        seen[name] += 1
    return children


def _text(node: Element) -> str:
    return " ".join(clean(" ".join(node.itertext())).split())

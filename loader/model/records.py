"""What a PDF holds beside its elements: pages, bookmarks, metadata, form fields, links and annotations."""

from dataclasses import dataclass, field
from typing import Literal

from pincite.loader.model.geometry import Box

FieldType = Literal["text", "checkbox", "radio", "choice", "signature", "button"]
FieldValue = str | bool | list[str] | None


@dataclass(slots=True, frozen=True)
class Page:
    """A page. `label` is its number as printed, such as "iv". The size is in points, as displayed."""

    number: int
    label: str
    width: float
    height: float


@dataclass(slots=True, frozen=True)
class Bookmark:
    """An entry of the file's outline. `level` counts from 1; `page` is `None` if it leads to no page."""

    level: int
    title: str
    page: int | None


@dataclass(slots=True, frozen=True)
class Metadata:
    """What the file says about itself. Dates are in ISO 8601; what is not given is empty."""

    title: str = ""
    author: str = ""
    subject: str = ""
    keywords: str = ""
    creator: str = ""
    producer: str = ""
    created: str = ""
    modified: str = ""
    pdf_version: str = ""


@dataclass(slots=True, frozen=True)
class Field:
    """`value` is a bool for a check box, a list for a choice of several, else text; `None` if unfilled.

    A field that is on no page, such as a value in an XFA form's data, has no `page` and `bbox`.
    A password field, and one that `is_hidden` from the reader, has no `value`; see `hidden_value`.
    """

    name: str
    label: str
    type: FieldType
    value: FieldValue
    options: tuple[str, ...] = ()
    page: int | None = None
    bbox: Box | None = None
    is_password: bool = False
    hidden_value: FieldValue = field(default=None, repr=False)
    is_hidden: bool = False

    @property
    def stored_value(self) -> FieldValue:
        """The value, whether a reader can see it or not."""
        return self.hidden_value if self.is_password or self.is_hidden else self.value


@dataclass(slots=True, frozen=True)
class Link:
    """`text` is its anchor. It leads to `url`, or to `target_page` of the same document."""

    page: int
    bbox: Box
    text: str
    url: str | None = None
    target_page: int | None = None


@dataclass(slots=True, frozen=True)
class Annotation:
    """A comment or mark. `type` is "note", "highlight", "strikeout" and so on; `text` is what it marks."""

    type: str
    page: int
    bbox: Box
    text: str = ""
    comment: str = ""
    author: str = ""
    modified: str = ""


def value_text(value: FieldValue, on: str = "true", off: str = "false") -> str:
    if isinstance(value, bool):
        return on if value else off
    return "; ".join(value) if isinstance(value, list) else value or ""

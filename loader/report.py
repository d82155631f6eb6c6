"""How each page was read, and what was left out of its content."""

from dataclasses import dataclass, field
from typing import Literal

Reason = Literal[
    "unpainted", "same colour as background", "covered", "tiny", "clipped", "off page", "hidden layer",
    "duplicate", "garbled",
]  # fmt: skip


@dataclass(slots=True, frozen=True)
class SetAside:
    """Text that is in the file but not in the content."""

    text: str
    reason: Reason


@dataclass(slots=True)
class PageReport:
    page: int
    method: Literal["layout", "tags"] = "layout"
    set_aside: list[SetAside] = field(default_factory=list)


@dataclass(slots=True)
class Report:
    pages: list[PageReport] = field(default_factory=list)

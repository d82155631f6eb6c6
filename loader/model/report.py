"""How each page was read, and what was left out of its content."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from more_itertools import consecutive_groups

from pincite.loader.model.json_values import Json

Reason = Literal[
    "unpainted", "same colour as background", "covered", "tiny", "clipped", "off page", "hidden layer",
    "duplicate", "garbled", "blank of a filled field", "repeated header", "read again by OCR",
    "OCR noise", "redacted", "ruby",
]  # fmt: skip
Flag = Literal[
    "empty", "scanned", "garbled", "sparse", "ragged table", "repaired", "unsure", "unsure formula",
    "transcribed",
]  # fmt: skip
ReaderName = Literal["pymupdf", "pdfplumber"]
# Text set aside for any other reason may be hidden from readers, even a duplicate or what OCR read again.
_SURELY_VISIBLE: tuple[Reason, ...] = ("repeated header", "blank of a filled field", "ruby")
LOST = "lost to damage"
PARTLY_LOST = "partly lost to damage"
TRANSCRIBED = "transcribed by a model"
HAS_SCANS = "has scanned pages"
OCR_IS_OFF = "OCR is off"


@dataclass(slots=True, frozen=True)
class SetAside:
    """Text that is in the file but not in the content."""

    text: str = field(repr=False)
    reason: Reason


@dataclass(slots=True, frozen=True)
class Characters:
    """`extracted + added == kept + sum(set_aside.values())`. White space does not count.

    Characters are compared in their plainest form, so a ligature counts as its letters.
    `added` are those that Pincite wrote, such as the ^ before a superscript.
    """

    extracted: int
    kept: int
    added: int
    set_aside: dict[str, int]


def _no_characters(_set_aside: list[SetAside]) -> Characters:
    return Characters(0, 0, 0, {})


@dataclass(slots=True)
class PageReport:
    """`reader` read the text layer, `ocr` says whether OCR added to it, and `method` gave it structure."""

    page: int
    method: Literal["layout", "tags"] = "layout"
    noted: list[SetAside] = field(default_factory=list)  # what was set aside as the page was read
    reader: ReaderName = "pymupdf"
    ocr: bool = False
    tables: int = 0
    flags: list[Flag] = field(default_factory=list)
    unread: str = ""  # why some or all of its text could not be read
    unsure: str = ""  # why what was read may be wrong; then `flags` has "unsure"
    # These take longer than most users would want to wait, so they are called when their results are read.
    audit: Callable[[], list[SetAside]] = field(default=list, repr=False, compare=False)
    count_characters: Callable[[list[SetAside]], Characters] = field(
        default=_no_characters, repr=False, compare=False
    )

    @property
    def set_aside(self) -> list[SetAside]:
        """The text that is on the page but not in the content."""
        return self.noted + self.audit()

    @property
    def characters(self) -> Characters:
        """What became of every character that was extracted."""
        return self.count_characters(self.set_aside)

    def to_dict(self, *, hidden_text: bool = False) -> Json:
        """The report as JSON values. Without `hidden_text`, the words that a reader cannot see are blank."""
        names = ("page", "method", "reader", "ocr", "tables", "flags", "unread", "unsure")
        return {name: getattr(self, name) for name in names} | {
            "characters": asdict(self.characters),
            "set_aside": [
                {
                    "text": part.text if hidden_text or part.reason in _SURELY_VISIBLE else "",
                    "reason": part.reason,
                }
                for part in self.set_aside
            ],
        }


@dataclass(slots=True)
class Report:
    """`repaired` names the library that repaired a damaged file; `lost_pages` counts the pages it missed.

    `losses` has a line for what else is missing and belongs to no page, such as a portfolio's locked file.
    `answers` are what a vision model said, by a hash of the question, so that an index need not ask again.
    """

    pages: list[PageReport] = field(default_factory=list)
    repaired: Literal["", "MuPDF", "pikepdf"] = ""
    lost_pages: int = 0
    losses: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def unread_pages(self) -> list[int]:
        """The pages with text that could not be read, such as scans where there is no OCR."""
        return [page.page for page in self.pages if page.unread]

    @property
    def doubts(self) -> dict[int, str]:
        """For each unsure or transcribed page, why its text may be wrong."""
        doubted = (page for page in self.pages if page.unsure or "transcribed" in page.flags)
        return {page.page: page.unsure or TRANSCRIBED for page in doubted}

    @property
    def problems(self) -> list[str]:
        """A line for each cause of missing or doubtful text, with the pages that it affects."""
        causes: dict[str, list[int]] = {}
        for page in self.pages:
            if page.unread:
                causes.setdefault(f"unread: {page.unread}", []).append(page.page)
            if page.unsure:
                causes.setdefault(f"unsure: {page.unsure}", []).append(page.page)
        missing = self.lost_pages - sum(page.unread == LOST for page in self.pages)
        lost = [f"{missing} {page_or_pages(missing)} {LOST}"] if missing else []
        return lost + self.losses + [f"{page_ranges(pages)} {cause}" for cause, pages in causes.items()]

    def to_dict(self, *, hidden_text: bool = False) -> Json:
        """The report as JSON values. Without `hidden_text`, the words that a reader cannot see are blank."""
        return {
            "repaired": self.repaired or None,
            "lost_pages": self.lost_pages,
            "losses": self.losses,
            "answers": self.answers,
            "unread_pages": self.unread_pages,
            "pages": [page.to_dict(hidden_text=hidden_text) for page in self.pages],
        }


def page_ranges(numbers: Sequence[int]) -> str:
    """Such as "pages 1-3,7"."""
    runs = map(list, consecutive_groups(numbers))
    texts = (f"{first}-{later[-1]}" if later else str(first) for first, *later in runs)
    return f"{page_or_pages(len(numbers))} {','.join(texts)}"


def page_or_pages(count: int) -> str:
    return "page" if count == 1 else "pages"

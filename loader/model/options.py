"""The options of a load, checked before any file is read."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from pincite.loader.model.errors import LimitError, PageRangeError
from pincite.loader.model.limits import Limits
from pincite.loader.ocr.scans import OcrMode
from pincite.loader.ocr.tesseract import DEFAULT_LANGUAGE
from pincite.loader.pdf.source import PathLike

Pages = str | int | Iterable[int] | None
ReaderChoice = Literal["auto", "pymupdf", "pdfplumber"]
_RANGE = re.compile(r"\s*(\d+)\s*(?:(-)\s*(\d*)\s*)?")


@dataclass(slots=True, kw_only=True)
class Options:
    """`load` describes them."""

    pages: Pages = None
    password: str | None = field(default=None, repr=False)
    use_struct_tree: bool | None = None
    ocr: OcrMode = "auto"
    ocr_language: str = DEFAULT_LANGUAGE
    reader: ReaderChoice = "auto"
    strict: bool = False
    images: PathLike | None = None
    audit: bool = True
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        check_choice("ocr", self.ocr, get_args(OcrMode))
        check_choice("reader", self.reader, get_args(ReaderChoice))
        if isinstance(self.pages, str):
            parse_ranges(self.pages)
        elif self.pages is not None:
            self.pages = {self.pages} if isinstance(self.pages, int) else set(self.pages)
            if 0 in self.pages:
                raise ValueError("pages count from 1")
        self.images = None if self.images is None else os.fspath(self.images)

    def page_numbers(self, count: int, name: str) -> list[int]:
        """Those that are wanted of a file with `count` pages."""
        if isinstance(self.pages, set):
            wanted = {number for number in self.pages if 0 < number <= count}
        else:
            ranges = parse_ranges(self.pages if isinstance(self.pages, str) else "1-")
            most = self.limits.pages + 1
            wanted = {n for part in ranges for n in range(part.start, min(part.stop, count + 1))[:most]}
        if not wanted:
            raise PageRangeError(name, f"has {count} page{'s' * (count != 1)}, and none of those asked for")
        if len(wanted) > self.limits.pages:
            raise LimitError(name, f"has {count:,} pages; the limit is {self.limits.pages:,} at a time")
        return sorted(wanted)


def check_choice(option: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise ValueError(f"{option} is {given!r}; choose from {', '.join(choices)}")


def parse_ranges(text: str) -> list[range]:
    """ "1-3,7" as ranges; "5-" runs to the end."""
    ranges = []
    for part in text.split(","):
        match = _RANGE.fullmatch(part)
        if not match or not 0 < int(match[1]) <= int(match[3] or match[1]):
            raise ValueError(f"pages must look like 1-3,7 and count from 1, not {text!r}")
        ranges.append(range(int(match[1]), int(match[3] or (10**9 if match[2] else match[1])) + 1))
    return ranges

"""The options of a load, checked before any file is read."""

import os
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypedDict, get_args

from pincite.loader.model.errors import LimitError, PageRangeError
from pincite.loader.model.limits import Limits

Pages = str | int | Iterable[int] | None
OcrMode = Literal["auto", "off", "force"]
ReaderChoice = Literal["auto", "pymupdf", "pdfplumber"]
Answer = str | None | Awaitable[str | None]
Transcribe = Callable[[bytes], Answer]  # from a page as PNG to Markdown
Describe = Callable[[bytes, str], Answer]  # from a figure as PNG and its caption, which may be ""
DEFAULT_LANGUAGE = "eng"
_RANGE = re.compile(r"\s*(\d+)\s*(?:(-)\s*(\d*)\s*)?")
_NO_LAST_PAGE = 10**9


class ReadingOptions(TypedDict, total=False):
    """The options that change what a page is read as. An index remembers them.

    - `ocr`: "auto" reads scans and garbled text by OCR, "off" nothing, and "force" every page.
    - `ocr_language`: for scripts other than Latin, Chinese and Japanese, such as "rus" or "eng+ara".
    - `reader`: "pymupdf" or "pdfplumber" alone; "auto" tries the second where the first does badly.
    - `use_struct_tree`: forces or forbids the use of a tagged PDF's structure. By default the tags are used
      on each page where they are sound.
    """

    ocr: OcrMode | None
    ocr_language: str | None
    reader: ReaderChoice | None
    use_struct_tree: bool | None


class LoadOptions(ReadingOptions, total=False):
    """The keyword arguments of everything that loads PDFs: those of `ReadingOptions`, and these.

    - `pages`: numbers from 1, or text such as "1-3,7".
    - `password`: opens a locked file. The default is $PINCITE_PASSWORD.
    - `strict`: fails on any page that is unread, unsure or lost.
    - `images`: a folder to export pictures to.
    - `audit`: without it the content is the same and the document keeps no copy of the file, but the report
      does not list text that is clipped away or on a hidden layer.
    - `transcribe`: gets each unread or unsure page as a PNG, or with `ocr="force"` every page, and returns
      Markdown to take its place.
    - `describe`: gets each figure as a PNG and its caption, and returns the figure's `description`.
      Both may be async. They are called in this process, from several threads at a time.
    - `limits`: other `Limits` than the default ones.

    `None` stands for an option's default, which `Options` has.
    """

    pages: Pages
    password: str | None
    strict: bool | None
    images: str | os.PathLike[str] | None
    audit: bool | None
    transcribe: Transcribe | None
    describe: Describe | None
    limits: Limits | None


@dataclass(slots=True, kw_only=True)
class Options:
    """`LoadOptions` as the loader's stages get them: checked, and with their defaults."""

    ocr: OcrMode = "auto"
    ocr_language: str = DEFAULT_LANGUAGE
    reader: ReaderChoice = "auto"
    use_struct_tree: bool | None = None
    pages: Pages = None
    password: str | None = field(default=None, repr=False)
    strict: bool = False
    images: str | os.PathLike[str] | None = None
    audit: bool = True
    transcribe: Transcribe | None = None
    describe: Describe | None = None
    refuses_scans: bool = False  # for an index, which comes back to them once the quick files are in
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def of(cls, given: LoadOptions) -> Self:
        """Raises `TypeError` for an unknown option, and `ValueError` for a wrong value."""
        check_names(given, LoadOptions)
        values: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        return cls(**values)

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

    @property
    def vision(self) -> str:
        """The names of those of `transcribe` and `describe` that are given."""
        return " ".join(name for name in ("transcribe", "describe") if getattr(self, name))

    def for_workers(self) -> Self:
        """Without the models, which stay in this process. Strictness then has to wait for their answers."""
        return replace(self, transcribe=None, describe=None, strict=self.strict and not self.vision)

    def page_numbers(self, count: int, name: str) -> list[int]:
        """The numbers of the pages to read, of the file `name` that has `count` pages."""
        if isinstance(self.pages, set):
            wanted = {number for number in self.pages if 0 < number <= count}
        else:
            ranges = parse_ranges(self.pages if isinstance(self.pages, str) else "1-")
            most = self.limits.pages + 1
            wanted = {n for part in ranges for n in range(part.start, min(part.stop, count + 1))[:most]}
        if not wanted:
            pages = "1 page" if count == 1 else f"{count} pages"
            raise PageRangeError(name, f"has {pages}, and none of those asked for")
        if len(wanted) > self.limits.pages:
            raise LimitError(name, f"has {count:,} pages; the limit is {self.limits.pages:,} at a time")
        return sorted(wanted)


def check_names(given: Mapping[str, object], known: type[ReadingOptions]) -> None:
    """Raises `TypeError` for a keyword argument that `known`, such as `LoadOptions`, does not have."""
    if unknown := given.keys() - known.__annotations__.keys():
        raise TypeError(f"{min(unknown)!r} is not an option; choose from {', '.join(known.__annotations__)}")


def check_choice(option: str, given: str, choices: Collection[str]) -> None:
    """Raises `ValueError` unless `given` is one of `choices`."""
    if given not in choices:
        raise ValueError(f"{option} is {given!r}; choose from {', '.join(choices)}")


def parse_ranges(text: str) -> list[range]:
    """Text such as "1-3,7" as ranges of page numbers; "5-" runs to the end."""
    ranges = []
    for part in text.split(","):
        match = _RANGE.fullmatch(part)
        if not match or not 0 < int(match[1]) <= int(match[3] or match[1]):
            raise ValueError(f"pages must look like 1-3,7 and count from 1, not {text!r}")
        ranges.append(range(int(match[1]), int(match[3] or (_NO_LAST_PAGE if match[2] else match[1])) + 1))
    return ranges

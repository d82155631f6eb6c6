"""The formats that can be read, by the suffixes of their files, and which of them a folder gives."""

from collections.abc import Iterable
from pathlib import PurePath

SHEETS = frozenset({"xlsx", "xlsm", "xls", "ods"})
OFFICE = SHEETS | {"docx", "docm", "doc", "odt", "rtf", "pptx", "pptm", "ppt", "odp"}
PICTURES = frozenset({"png", "jpg", "jpeg", "tif", "tiff"})
OTHER_FORMATS = OFFICE | PICTURES | {"html", "htm", "md", "markdown", "txt", "epub", "eml"}

Include = str | Iterable[str] | None  # "all", or suffixes such as "docx,png" and ["docx", "png"]


def suffix_of(name: str) -> str:
    """In lower case and without its dot. It is empty for the side files of macOS and Office."""
    name = PurePath(name).name
    _, dot, suffix = name.rpartition(".")  # a file may be named just ".pdf"
    return suffix.lower() if dot and not name.startswith(("._", "~$")) else ""


def included(include: Include) -> frozenset[str]:
    """The suffixes that `include` names, and "pdf". Raises `ValueError` for one that cannot be read."""
    names = include.split(",") if isinstance(include, str) else include or ()
    suffixes = {name.strip(" .").lower() for name in names} | {"pdf"}
    if unknown := suffixes - OTHER_FORMATS - {"all", "pdf"}:
        known = ", ".join(sorted(OTHER_FORMATS))
        raise ValueError(f"include has {min(unknown)!r}; give all, or choose from {known}")
    return OTHER_FORMATS | {"pdf"} if "all" in suffixes else frozenset(suffixes)

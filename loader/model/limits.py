"""The limits past which a file is refused. All lie far above what real documents need."""

from dataclasses import dataclass


@dataclass(slots=True, frozen=True, kw_only=True)
class Limits:
    """`page_seconds` and `memory_bytes` bind worker processes, as only those can be stopped from outside."""

    file_bytes: int = 2_000_000_000
    pages: int = 50_000  # in one load
    page_objects: int = 500_000  # runs of text, paths and images
    tag_depth: int = 200
    page_seconds: float = 120
    file_seconds: float = 6 * 3600  # OCR takes seconds a page
    memory_bytes: int = 8_000_000_000


class PageLimitError(Exception):
    """Raised where the file's name is not known. It reaches the caller as a `LimitError`."""

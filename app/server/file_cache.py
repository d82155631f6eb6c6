"""Opens PDFs for the server: only indexed ones, and only while they have the digest that was indexed."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pincite.chunking.model import Chunk, digest
from pincite.indexing import Index, IndexedFile
from pincite.indexing.search.where import Where
from pincite.loader import Document, load
from pincite.loader.export.highlight import page_png
from pincite.loader.model.errors import ChangedFileError
from pincite.loader.pdf.metadata import page_labels
from pincite.loader.pdf.objects import ENGINE_ERRORS
from pincite.loader.pdf.source import digest_of, open_pdf, printable
from pincite.server.errors import ApiError

_CACHED_FILES = 3  # their bytes and elements stay in memory
_STALE_CAUSES = {
    "changed": "changed since it was indexed",
    "missing": "moved or deleted since it was indexed",
    "outdated": "indexed again since that digest",
}


@dataclass(slots=True, eq=False)
class CachedPdf:
    """The bytes of a file, known to be those that were indexed."""

    path: str
    data: bytes = field(repr=False)
    password: str | None = field(repr=False)
    _text_layer: Document | None = None
    _ocr_pages: dict[int, Document] = field(default_factory=dict)
    _loading: threading.Lock = field(default_factory=threading.Lock)

    def page_sizes(self, known_labels: dict[int, str]) -> list[dict[str, Any]]:
        """Each page's size as displayed, and its label: the one in `known_labels`, or else the file's own."""
        sheets = []
        with open_pdf(self.data, self.path, self.password) as file:
            labels = page_labels(file.pdf) | known_labels
            width, height = 612.0, 792.0
            for number in range(1, file.pdf.page_count + 1):
                with suppress(*ENGINE_ERRORS):  # a page lost to damage takes the size of the one before
                    width, height = file.pdf[number - 1].rect[2:]
                label = labels.get(number) or str(number)
                sheets.append({"page": number, "label": label, "width": width, "height": height})
        return sheets

    def page_png(self, number: int, width: int) -> bytes:
        with open_pdf(self.data, self.path, self.password) as file:
            return page_png(file.pdf[number - 1], width)

    def document(self, number: int, reading: dict[str, Any]) -> Document:
        """A document that has page `number`, loaded with the index's `reading` options.

        Roles and heading levels depend on all pages, but OCR of them all would take minutes. So a page
        that needs OCR is read alone, and any other with the whole file's text layer.
        """
        options: dict[str, Any] = reading | {"password": self.password}
        alone = self._ocr_pages.get(number) or load(self.data, pages=number, **options)
        if alone.report.pages[0].ocr or alone.report.unread_pages:
            return self._ocr_pages.setdefault(number, alone)
        with self._loading:
            options["ocr"] = "off"
            self._text_layer = self._text_layer or load(self.data, **options)
            return self._text_layer


class FileCache:
    """Finds indexed files by id, and keeps the last few in memory. Threads may share one."""

    def __init__(self, index: Index, password: str | None = None) -> None:
        self.index = index
        self.password = password
        self._paths: dict[str, str] = {}
        self._read = lru_cache(_CACHED_FILES)(self._read_unchanged)

    def files(self, paths: list[str] | None = None, where: Where | None = None) -> list[IndexedFile]:
        files = self.index.files(paths, where=where)
        self._paths.update({file_id(file.path): file.path for file in files})
        return files

    def file(self, id: str) -> IndexedFile:
        files = self.files([self._paths[id]] if id in self._paths else None)
        for file in files:
            if file_id(file.path) == id:
                return file
        raise ApiError(404, "unknown", "no indexed file has this id")

    def open(self, file: IndexedFile, digest: str = "") -> CachedPdf:
        """The file's PDF. Raises `ApiError` if it is not as it was indexed, or has another `digest`."""
        if file.status != "current":
            raise _stale_error(file, file.status)
        if digest and digest != file.digest:
            raise _stale_error(file, "outdated")
        try:
            return self._read(file.path, file.digest)
        except (LookupError, ChangedFileError):
            raise _stale_error(file, "changed") from None

    def chunks(self, file: IndexedFile) -> list[Chunk]:
        chunks = self.index.chunks([file.path])
        if chunks and chunks[0].digest != file.digest:
            raise _stale_error(file, "outdated")
        return chunks

    def _read_unchanged(self, path: str, indexed_digest: str) -> CachedPdf:
        data = self.index.pdf(path)
        if digest_of(data) != indexed_digest:
            raise LookupError(path)
        return CachedPdf(path, data, self.password)


def file_id(path: str) -> str:
    """The name of a file in URLs, which never hold a path."""
    return digest(path, 6)


def _stale_error(file: IndexedFile, code: str) -> ApiError:
    return ApiError(409, code, f"{printable(file.path)}: {_STALE_CAUSES.get(code, file.error)}", file)

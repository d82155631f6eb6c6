"""Opens PDFs for the server: only indexed ones, and only while they have the digest that was indexed."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from pincite.chunking.model import Chunk, digest
from pincite.indexing import Index, IndexedFile
from pincite.indexing.errors import NotIndexedError
from pincite.indexing.search.where import Where
from pincite.indexing.storage.catalog import FILE_NAME
from pincite.indexing.storage.records import is_remote
from pincite.indexing.storage.server_address import is_url
from pincite.loader import Document, load
from pincite.loader.citation import Citation
from pincite.loader.export.highlight import page_png
from pincite.loader.formats.conversion import has_digest
from pincite.loader.model.errors import ChangedFileError, LoadError
from pincite.loader.model.geometry import area_of
from pincite.loader.model.report import PageReport
from pincite.loader.model.thresholds import SCAN_SHARE
from pincite.loader.pdf.metadata import page_labels
from pincite.loader.pdf.objects import ENGINE_ERRORS
from pincite.loader.pdf.source import open_pdf, printable, read_bytes
from pincite.loader.query.passages import Passage, passages_of
from pincite.server.errors import ApiError
from pincite.server.tokens import absolute_location

_CACHED_FILES = 3  # their bytes and documents stay in memory
_CACHED_TABLES = 20  # the files whose table rows stay in memory
_STALE_CAUSES = {
    "changed": "changed since it was indexed",
    "missing": "moved or deleted since it was indexed",
    "outdated": "indexed again since that digest",
}


@dataclass(slots=True, eq=False)
class CachedPdf:
    """The bytes of a file, known to be those that were indexed, and its `reading` options."""

    path: str
    data: bytes = field(repr=False)
    password: str | None = field(repr=False)
    reading: dict[str, Any]
    _document: Document | None = None
    _loading: threading.Lock = field(default_factory=threading.Lock)

    def page_sizes(self, known_labels: dict[int, str]) -> list[dict[str, Any]]:
        """Each page's size as displayed, and its label: the one in `known_labels`, or else the file's own."""
        sheets = []
        with open_pdf(self.data, self.path, self.password) as file:
            labels = page_labels(file.pdf) | known_labels
            width, height, label = 612.0, 792.0, "0"
            for number in range(1, file.pdf.page_count + 1):
                with suppress(*ENGINE_ERRORS):  # a page lost to damage takes the size of the one before
                    width, height = file.pdf[number - 1].rect[2:]
                # A blank page has no label, and its own number may be printed on another page.
                label = labels.get(number) or str(int(label) + 1 if label.isdecimal() else number)
                sheets.append({"page": number, "label": label, "width": width, "height": height})
        return sheets

    def page_png(self, number: int, width: int) -> bytes:
        with open_pdf(self.data, self.path, self.password) as file:
            return page_png(file.pdf[number - 1], width)

    def has_old_ocr(self, number: int) -> bool:
        """Whether the page is a scan whose text is mostly unpainted, or painted before the scan."""
        with open_pdf(self.data, self.path, self.password) as file:
            page = file.pdf[number - 1]
            painted, scan_area = page.get_bboxlog(), SCAN_SHARE * page.rect.get_area()
        hidden = shown = 0.0
        has_scan = False
        for kind, rect in painted:
            if kind in ("fill-image", "fill-imgmask") and area_of(rect) > scan_area:
                has_scan, hidden, shown = True, hidden + shown, 0.0
            elif kind == "ignore-text":
                hidden += area_of(rect)
            elif kind.endswith("-text"):
                shown += area_of(rect)
        return has_scan and hidden > shown

    def document(self, index: Index) -> Document:
        """The document as it was indexed, which has no hidden words."""
        with self._loading:
            self._document = self._document or index.document(self.path, password=self.password)
            return self._document

    def read_again(self, number: int) -> PageReport:
        """The page's report, with its hidden words."""
        return load(self.data, pages=number, password=self.password, **self.reading).report.pages[0]


class FileCache:
    """Finds indexed files by id, and keeps the last few in memory. Threads may share one."""

    def __init__(self, index: Index, password: str | None) -> None:
        self._index, self.location = index, absolute_location(index)
        self.password = password
        self._own_passwords: dict[str, str] = {}  # by path
        self._paths: dict[str, str] = {}
        self._read = lru_cache(_CACHED_FILES)(self._read_unchanged)
        self._rows = lru_cache(_CACHED_TABLES)(self._read_rows)

    @property
    def index(self) -> Index:
        """An open index would go on answering from its deleted files."""
        if not (is_url(self.location) or Path(self.location, FILE_NAME).exists()):
            raise ApiError(503, "deleted", f"{self.location}: the index was deleted or moved")
        return self._index

    def files(self, paths: list[str] | None = None, where: Where | None = None) -> list[IndexedFile]:
        files = self.index.files(paths, where=where)
        self._paths.update({file_id(file.path): file.path for file in files})
        return files

    def file(self, id: str, where: Where | None = None) -> IndexedFile:
        for file in self.files([self._paths[id]] if id in self._paths else None, where):
            if file_id(file.path) == id:
                return file
        raise ApiError(404, "unknown", "no indexed file has this id")

    def open(self, file: IndexedFile, digest: str = "") -> CachedPdf:
        """The file's PDF. Raises `ApiError` if it is not as it was indexed, or has another `digest`."""
        if is_locked(file):
            raise ApiError(409, "locked", f"{printable(file.path)}: {file.error}", file)
        if file.status != "current":
            raise _stale_error(file, file.status)
        if digest and digest != file.digest:
            raise _stale_error(file, "outdated")
        try:
            return self._read(file, self.password_of(file.path), json.dumps(file.reading))
        except ChangedFileError:
            raise _stale_error(file, "changed") from None

    def password_of(self, path: str) -> str | None:
        return self._own_passwords.get(path, self.password)

    def unlock(self, file: IndexedFile, password: str) -> None:
        """Keeps the file's password in memory. Raises `PasswordError` if it is wrong."""
        with open_pdf(
            read_bytes(file.path) if is_locked(file) else self.open(file).data, file.path, password
        ):
            self._own_passwords[file.path] = password

    def table_rows(self, passage: Chunk | Citation) -> list[Passage]:
        """The rows of the tables on its pages, each with the names of its columns."""
        rows = self._rows(passage.source, passage.digest)
        return [row for row in rows if any(line.page in passage.pages for line in row.lines)]

    def chunks(self, file: IndexedFile) -> list[Chunk]:
        chunks = self.index.chunks([file.path])
        if chunks and chunks[0].digest != file.digest:
            raise _stale_error(file, "outdated")
        return chunks

    def _read_rows(self, path: str, digest: str) -> list[Passage]:
        with suppress(LoadError, NotIndexedError):  # a card does without them
            document = self.index.document(path, password=self.password_of(path))
            if document.digest == digest:
                return [row for row in passages_of(document.elements) if row.type == "row"]
        return []

    def _read_unchanged(self, file: IndexedFile, password: str | None, reading: str) -> CachedPdf:
        """The arguments are the cache's key, so a file that a sync read in another way is fetched anew."""
        data = self.index.pdf(file.path)
        if not has_digest(data, file.digest):
            raise _stale_error(file, "changed")
        return CachedPdf(file.path, data, password, json.loads(reading))


def file_id(path: str) -> str:
    """The name of a file in URLs, which never hold a path."""
    return digest(path, 6)


def is_locked(file: IndexedFile) -> bool:
    """Whether only its password is needed to index it."""
    return file.error.startswith("locked with") and not is_remote(file.path)


def _stale_error(file: IndexedFile, code: str) -> ApiError:
    return ApiError(409, code, f"{printable(file.path)}: {_STALE_CAUSES.get(code, file.error)}", file)

"""Finds and opens PDFs."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pymupdf

from pincite.loader.errors import (
    DamagedPdfError,
    EmptyFileError,
    NotPdfError,
    PasswordError,
    UnreadableFileError,
)

PathLike = str | os.PathLike[str]
Source = PathLike | bytes | bytearray | memoryview | BinaryIO

# MuPDF is not thread-safe. Hold this around every use of it.
ENGINE_LOCK = threading.RLock()
ENGINE_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)
_HEADER_WITHIN = 4096  # bytes; mail and web servers leave junk before the header

# MuPDF would print its complaints about files that it goes on to read well.
pymupdf.TOOLS.mupdf_display_errors(False)


def find_pdfs(paths: PathLike | Iterable[PathLike]) -> Iterator[Path]:
    """Each file once, with folders searched recursively for `.pdf` in any case.

    A path that is missing or cannot be listed is passed on, so that loading it names the cause.
    """
    seen: set[str] = set()
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        for path in _walk(Path(given), seen) if os.path.isdir(given) else [Path(given)]:  # noqa: PTH112
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                yield path


def _walk(folder: Path, seen: set[str]) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    seen.add(os.path.realpath(folder))
    for entry in entries:
        if entry.is_dir():
            if os.path.realpath(entry) not in seen:
                yield from _walk(Path(entry), seen)
        # "._name.pdf" is the companion in which macOS keeps a file's attributes.
        elif entry.name.lower().endswith(".pdf") and not entry.name.startswith("._"):
            yield Path(entry)


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<bytes>"


def read_bytes(source: Source) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            return Path(source).read_bytes()
        return bytes(source) if isinstance(source, bytes | bytearray | memoryview) else source.read()
    except OSError as error:
        raise UnreadableFileError(name_of(source), (error.strerror or str(error)).lower()) from error


@contextmanager
def open_pdf(data: bytes, name: str, password: str | None = None) -> Iterator[pymupdf.Document]:
    """The opened and unlocked file, with the engine to itself."""
    if not data:
        raise EmptyFileError(name, "the file is empty")
    if b"%PDF-" not in data[:_HEADER_WITHIN]:
        raise NotPdfError(name, "not a PDF")
    with ENGINE_LOCK:
        try:
            with pymupdf.open(stream=data, filetype="pdf") as pdf:
                if pdf.needs_pass and not pdf.authenticate(password or ""):
                    raise PasswordError(
                        name, "the password is wrong" if password else "locked with a password"
                    )
                if not pdf.page_count:
                    raise DamagedPdfError(name, "damaged, or a PDF with no pages")
                yield pdf
        except (pymupdf.FileDataError, pymupdf.mupdf.FzErrorBase) as error:
            raise DamagedPdfError(name, f"damaged beyond repair ({error})") from error
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()

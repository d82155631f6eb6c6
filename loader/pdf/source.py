"""Finds and opens PDFs."""

import hashlib
import io
import logging
import os
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pymupdf

from pincite.loader.model.errors import (
    DamagedPdfError,
    EmptyFileError,
    LimitError,
    NotPdfError,
    PasswordError,
    UnreadableFileError,
    system_cause,
)
from pincite.loader.model.limits import Limits

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Source = PathLike | bytes | bytearray | memoryview | BinaryIO

# MuPDF is not thread-safe. Hold this around every use of it.
ENGINE_LOCK = threading.RLock()
ENGINE_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)
_HEADER_WITHIN = 4096  # bytes; mail and web servers leave junk before the header
_STAND_INS = re.compile("[\ud800-\udfff]")
_SECURITY_HANDLER = re.compile(rb"/Filter\s*/(Standard|Adobe\.\w+|EBX_HANDLER|FOPN_\w+|Microsoft\w+)")
_PAGE_COUNT = re.compile(rb"(?:/Linearized[^>]{0,200}/N|/Type\s*/Pages[^>]{0,9999}?/Count)\s+(\d{1,7})")
_OBJECT_NUMBER = re.compile(rb"(?<!\d)(\d{1,8}) \d+ obj")
_SPARE_CATALOG = """
endstream endobj
{0} 0 obj <</Type/Catalog/Pages {1} 0 R>> endobj
{1} 0 obj <</Type/Pages/Kids[{2} 0 R]/Count 1>> endobj
{2} 0 obj <</Type/Page/Parent {1} 0 R/MediaBox[0 0 9 9]/Spare true>> endobj
trailer <</Root {0} 0 R/Size {3}>>
"""

# They would print their complaints about files that they go on to read well.
pymupdf.TOOLS.mupdf_display_errors(False)
logging.getLogger("pikepdf").addHandler(logging.NullHandler())


def as_paths(*groups: Paths) -> list[str]:
    """One list, of paths that were given singly or in groups."""
    listed = ([group] if isinstance(group, str | os.PathLike) else group for group in groups)
    return [os.fspath(path) for group in listed for path in group]


def is_pdf_name(name: str) -> bool:
    """In any case; but in "._name.pdf" macOS keeps only a file's attributes."""
    return name.lower().endswith(".pdf") and not name.startswith("._")


def glob_readings(pattern: str) -> list[str]:
    """The pattern, and the same with its brackets as part of a name. In both, `.pdf` stands for any case."""
    readings = dict.fromkeys([pattern, pattern.replace("[", "[[]")])
    return [re.sub(r"(?i)\.pdf$", ".[pP][dD][fF]", reading) for reading in readings]


def find_pdfs(paths: Paths) -> Iterator[Path]:
    """Each file once, with folders searched recursively for `.pdf` in any case.

    A path that is missing or cannot be listed is passed on, so that loading it names the cause.
    """
    seen: set[str] = set()
    for given in as_paths(paths):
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
        elif is_pdf_name(entry.name):
            is_pipe = not entry.is_file() and Path(entry).is_fifo()  # reading one could wait for ever
            yield from [] if is_pipe else [Path(entry)]


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<bytes>"


def read_bytes(source: Source, most: int = Limits().file_bytes) -> bytes:
    """A stream is read only until it has proved too long, and a file that is too long not at all."""
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                data = None if os.fstat(file.fileno()).st_size > most else _read_up_to(file, most)
        else:
            data = (
                bytes(source)
                if isinstance(source, bytes | bytearray | memoryview)
                else _read_up_to(source, most)
            )
    except OSError as error:
        raise UnreadableFileError(name_of(source), system_cause(error)) from error
    if data is None or len(data) > most:
        raise LimitError(name_of(source), f"is larger than the limit of {most / 1e6:,g} MB")
    return data


def _read_up_to(file: BinaryIO, most: int) -> bytes:
    data = io.BytesIO()
    while data.tell() <= most and (part := file.read(1 << 20)):
        data.write(part)
    return data.getvalue()


def printable(text: str) -> str:
    """Without Python's stand-ins for bytes that are not UTF-8, which other libraries refuse."""
    return _STAND_INS.sub("\ufffd", text)


def given_password(password: str | None) -> str:
    return password or os.environ.get("PINCITE_PASSWORD", "")


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(slots=True, frozen=True)
class OpenPdf:
    """`data` are the bytes that `pdf` was opened from: pikepdf's copy, if it had to rebuild the file."""

    pdf: pymupdf.Document
    name: str
    data: bytes = field(repr=False)
    password: str = field(repr=False)
    is_rebuilt: bool = False
    lost_pages: int = 0  # those that the damaged file says it has, and that are nowhere in it


@contextmanager
def open_pdf(data: bytes, name: str, password: str | None = None) -> Iterator[OpenPdf]:
    """The opened and unlocked file, repaired in memory if need be, with the engine to itself."""
    if not data:
        raise EmptyFileError(name, "the file is empty")
    if b"%PDF-" not in data[:_HEADER_WITHIN]:
        raise NotPdfError(name, "not a PDF")
    with ENGINE_LOCK:
        try:
            file = _repaired(data, name, given_password(password))
            with file.pdf:
                yield file
        except (pymupdf.FileDataError, pymupdf.mupdf.FzErrorBase) as error:
            raise DamagedPdfError(name, f"damaged beyond repair ({error})") from error
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()


def _repaired(data: bytes, name: str, password: str) -> OpenPdf:
    pdf, copy = _unlocked(data, name, password), None
    if pdf is None and (copy := _rebuilt(data, password)):
        pdf = _unlocked(copy, name, password)
    if pdf is None:
        if (handler := _SECURITY_HANDLER.search(data)) and handler[1] != b"Standard":
            raise PasswordError(name, f"encrypted by {handler[1].decode()}, which no password opens")
        raise DamagedPdfError(name, "damaged beyond repair, or a PDF with no pages")
    counts = _PAGE_COUNT.findall(data) if copy else []
    lost = max(0, max(map(int, counts), default=0) - pdf.page_count)
    return OpenPdf(pdf, name, copy or data, password, copy is not None, lost)


def _unlocked(data: bytes, name: str, password: str) -> pymupdf.Document | None:
    """Nothing, if MuPDF finds no pages. It tries the empty password itself."""
    try:
        pdf = pymupdf.open(stream=data, filetype="pdf")
        if pdf.needs_pass and not pdf.authenticate(password):
            method = pymupdf.mupdf.fz_lookup_metadata2(pdf.this, "encryption")
            cipher = re.sub(r"^Standard V\d+ R\d+ ", "", method)
            cause = "the password is wrong" if password else "a password is needed"
            raise PasswordError(name, f"locked with {cipher} encryption: {cause}")
        return pdf if pdf.page_count else None
    except ENGINE_ERRORS:
        return None


def _rebuilt(data: bytes, password: str) -> bytes | None:
    """A copy by pikepdf, whose pages are gathered one by one if the tree that lists them is lost."""
    import pikepdf

    # With a catalog of ours behind it, a file that has lost its own still opens.
    first = max(map(int, _OBJECT_NUMBER.findall(data)), default=0) + 1
    for attempt in (data, data + _SPARE_CATALOG.format(*range(first, first + 4)).encode()):
        failures = suppress(pikepdf.PdfError, pikepdf.PasswordError, *ENGINE_ERRORS)
        with (
            failures,
            warnings.catch_warnings(action="ignore"),
            pikepdf.open(io.BytesIO(attempt), password=password) as pdf,
        ):
            # Without its trailer, an encrypted file would be read as noise.
            if not pdf.is_encrypted and _SECURITY_HANDLER.search(data):
                return None
            if attempt is not data:
                found = [part for part in pdf.objects if isinstance(part, pikepdf.Dictionary)]
                pdf.pages.extend(
                    pikepdf.Page(p) for p in found if p.get("/Type") == "/Page" and "/Spare" not in p
                )
                del pdf.pages[0]
            if len(pdf.pages):
                pdf.save(copy := io.BytesIO(), encryption=pdf.is_encrypted, fix_metadata_version=False)
                return copy.getvalue()
    return None

"""Finds and opens PDFs."""

import io
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import pymupdf
from more_itertools import unique_everseen

from pincite.loader.formats.conversion import as_pdf
from pincite.loader.formats.names import OTHER_FORMATS, Include, included, suffix_of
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
from pincite.loader.pdf.damage import has_lost_an_update, is_cut_short
from pincite.loader.pdf.objects import ENGINE_ERRORS
from pincite.loader.pdf.portfolio import Member, append_members, is_portfolio
from pincite.loader.pdf.repair import SECURITY_HANDLER, rebuilt, stated_page_count

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Source = PathLike | bytes | bytearray | memoryview | BinaryIO

_engine_lock = threading.RLock()  # MuPDF is not thread-safe
_caches_emptied = time.monotonic()
_CACHE_SECONDS = 0.5  # its colour tables go too, and take milliseconds to make, so not after every small file
_SUFFIXES = OTHER_FORMATS | {"pdf"}
_HEADER_WITHIN = 4096  # bytes; mail and web servers leave junk before the header
_STAND_INS = re.compile("[\ud800-\udfff]")
_DEEPEST_PORTFOLIO = 3
_CUT_SHORT = "the file is cut short, and some of it may be missing"


def _renew_engine_lock() -> None:
    """The thread that held it does not exist in a forked child."""
    global _engine_lock
    _engine_lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_engine_lock)


def as_paths(*groups: Paths) -> list[str]:
    """One list, of paths that were given singly or in groups."""
    listed = ([group] if isinstance(group, str | os.PathLike) else group for group in groups)
    return [os.fspath(path) for group in listed for path in group]


def glob_readings(pattern: str) -> list[str]:
    """The pattern, and the same with its brackets as part of a name. In both, `.pdf` stands for any case."""
    readings = dict.fromkeys([pattern, pattern.replace("[", "[[]")])
    return [re.sub(r"(?i)\.pdf$", ".[pP][dD][fF]", reading) for reading in readings]


def find_pdfs(paths: Paths, include: Include = None, skipped: list[str] | None = None) -> Iterator[Path]:
    """Each file once, with folders searched recursively for `.pdf` in any case, and for `include`.

    That is "all", or suffixes of other formats, such as ["docx"]. Those left out are added to `skipped`.
    A path that is missing or cannot be listed is passed on, so that loading it names the cause.
    """
    suffixes = included(include)
    return unique_everseen(
        file_paths(paths, lambda path: suffix_of(path) in suffixes, skipped), os.path.realpath
    )


def file_paths(paths: Paths, is_wanted: Callable[[str], bool], skipped: list[str] | None) -> Iterator[Path]:
    """As `find_pdfs`, but a file comes again for each link that leads to it."""
    for given in as_paths(paths):
        if not os.path.isdir(given):  # noqa: PTH112
            yield Path(given)
            continue
        for path in _walk(Path(given), set()):
            is_pdf = suffix_of(path.name) == "pdf"
            if is_pdf or path.is_dir():
                yield path
            elif any(part.startswith(".") for part in path.relative_to(given).parts):
                continue  # such as the notes in a hidden folder of tools
            elif is_wanted(str(path)):
                yield path
            elif skipped is not None:
                skipped.append(str(path))


def _walk(folder: Path, seen: set[str], *, is_linked: bool = False) -> Iterator[Path]:
    """Passes over the folders that are `seen`: those above, and behind a link all that it has led to."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    seen.add(os.path.realpath(folder))
    for entry in entries:
        if entry.is_dir():
            if os.path.realpath(entry) not in seen:
                own = seen if is_linked else seen.copy()
                yield from _walk(Path(entry), own, is_linked=is_linked or entry.is_symlink())
        elif suffix_of(entry.name) in _SUFFIXES:
            is_pipe = not entry.is_file() and Path(entry).is_fifo()  # reading one could wait for ever
            yield from [] if is_pipe else [Path(entry)]


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<bytes>"


def named(data: bytes, name: str) -> BinaryIO:
    """The bytes as a source with that name, whose suffix tells their format."""
    file = io.BytesIO(data)
    file.name = name
    return file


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
    if isinstance(file, io.TextIOBase):
        raise TypeError(f'{name_of(file)}: is open as text; open it with "rb"')
    if not hasattr(file, "read"):
        raise TypeError(f"a PDF is a path, bytes or a binary file, not {type(file).__name__}")
    if hasattr(file, "seekable") and file.seekable():
        file.seek(0)  # an upload has often just been written, hashed or sniffed
    data = io.BytesIO()
    while data.tell() <= most and (part := file.read(1 << 20)):
        data.write(part)
    return data.getvalue()


def printable(text: str) -> str:
    """Without Python's stand-ins for bytes that are not UTF-8, which other libraries refuse."""
    return _STAND_INS.sub("\ufffd", text)


def given_password(password: str | None) -> str:
    return password or os.environ.get("PINCITE_PASSWORD", "")


@dataclass(slots=True, frozen=True)
class OpenPdf:
    """`data` are the bytes that `pdf` was opened from: a copy, if it was rebuilt or is a portfolio."""

    pdf: pymupdf.Document
    name: str
    data: bytes = field(repr=False)
    password: str = field(repr=False)
    is_rebuilt: bool = False
    lost_pages: int = 0  # those that the damaged file says it has, and that are nowhere in it
    losses: tuple[str, ...] = ()  # a line for each other part of it that cannot be read
    members: tuple[Member, ...] = ()  # the documents of a portfolio


@contextmanager
def open_pdf(
    data: bytes,
    name: str,
    password: str | None = None,
    limits: Limits | None = None,
    exported: bytes | None = None,
) -> Iterator[OpenPdf]:
    """The opened and unlocked file, converted or repaired in memory if need be, with the engine to itself.

    `exported` is what LibreOffice has already made of an Office file.
    """
    with _engine_lock:
        # MuPDF would print its complaints about files that it goes on to read well.
        as_set_by_host = pymupdf.TOOLS.mupdf_display_errors()
        pymupdf.TOOLS.mupdf_display_errors(False)
        try:
            file = _opened(as_pdf(data, name, limits or Limits(), exported), name, given_password(password))
            with file.pdf:
                yield file
        except (pymupdf.FileDataError, pymupdf.mupdf.FzErrorBase) as error:
            raise DamagedPdfError(name, f"damaged beyond repair ({error})") from error
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()
            pymupdf.TOOLS.mupdf_display_errors(as_set_by_host)
            _empty_caches()


def _empty_caches() -> None:
    """MuPDF keeps up to 256 MB of closed files' pictures and fonts, which it can never use again."""
    global _caches_emptied
    if time.monotonic() - _caches_emptied > _CACHE_SECONDS:
        pymupdf.TOOLS.glyph_cache_empty()
        pymupdf.TOOLS.store_shrink(100)
        _caches_emptied = time.monotonic()


def _opened(data: bytes, name: str, password: str, depth: int = 0) -> OpenPdf:
    if not data:
        raise EmptyFileError(name, "the file is empty")
    if (start := data.find(b"%PDF-", 0, _HEADER_WITHIN)) < 0:
        raise NotPdfError(name, "not a PDF")
    file = _repaired(data[start:], name, password)
    return _with_members(file, depth) if is_portfolio(file.pdf) else file


def _with_members(file: OpenPdf, depth: int) -> OpenPdf:
    losses, room = list(file.losses), Limits().file_bytes

    def open_member(data: bytes, name: str) -> pymupdf.Document:
        nonlocal room
        room -= len(data)
        if room < 0 or depth == _DEEPEST_PORTFOLIO:
            raise LimitError(name, "the portfolio is too large or too deeply nested")
        member = _opened(as_pdf(data, name, Limits()), name, file.password, depth + 1)
        losses.extend(f"{name}: {loss}" for loss in member.losses)
        if member.lost_pages or (member.pdf.is_repaired and is_cut_short(data)):
            losses.append(f"{name}: {_CUT_SHORT}")
        return member.pdf

    with file.pdf:
        members, unread = append_members(file.pdf, open_member)
        data = file.pdf.tobytes(encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP, no_new_id=True)
    merged = _repaired(data, file.name, file.password)
    return replace(merged, losses=(*losses, *unread), members=tuple(members))


def _repaired(data: bytes, name: str, password: str) -> OpenPdf:
    if (pdf := _unlocked(data, name, password)) is not None:
        return OpenPdf(pdf, name, data, password, losses=(_CUT_SHORT,) if has_lost_an_update(data) else ())
    if (copy := rebuilt(data, password)) and (pdf := _unlocked(copy, name, password)) is not None:
        lost = max(stated_page_count(data) - pdf.page_count, 0)
        losses = (_CUT_SHORT,) if is_cut_short(data) and not lost else ()
        return OpenPdf(pdf, name, copy, password, True, lost, losses)
    if (handler := SECURITY_HANDLER.search(data)) and handler[1] != b"Standard":
        raise PasswordError(name, f"encrypted by {handler[1].decode()}, which no password opens")
    if is_cut_short(data):
        raise DamagedPdfError(name, "damaged beyond repair: the file is cut short")
    raise DamagedPdfError(name, "damaged beyond repair, or a PDF with no pages")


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

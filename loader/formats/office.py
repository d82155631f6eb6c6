"""Has LibreOffice export Office files: sheets as HTML, so that no page cuts their rows, and others as PDF."""

import io
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import map_reduce

from pincite.loader.formats.names import SHEETS, suffix_of
from pincite.loader.model.errors import LimitError, LoadError, NotPdfError
from pincite.loader.model.limits import Limits

_PROGRAMS = (
    "soffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.com",
)
_INSTALL = "install it with `apt install libreoffice-nogui`, or from libreoffice.org"
_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf")  # LibreOffice would take anything else for text
_SETTINGS = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "BlockUntrustedRefererLinks": "true",
    },
    "Office.Common/Filter/PDF/Export": {"UseTaggedPDF": "true", "ExportBookmarks": "true"},
    "Office.Common/Filter/HTML/Export": {"Encoding": "76"},  # UTF-8
}


def check_unpacked_size(data: bytes, name: str, limits: Limits) -> None:
    """Raises `LimitError` for a zip file that holds more than a file may."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.file_bytes:
            raise LimitError(name, f"unpacks to more than the limit of {limits.file_bytes / 1e6:,g} MB")


def export(data: bytes, name: str, limits: Limits) -> bytes:
    """Raises a `LoadError` that names the cause."""
    (result,) = export_all([(data, name)], limits)
    if isinstance(result, LoadError):
        raise result
    return result


def export_all(files: Iterable[tuple[bytes, str]], limits: Limits) -> Iterator[bytes | LoadError]:
    """What becomes of each file, given as its bytes and name. All are done together, on the disk."""
    with TemporaryDirectory(prefix="pincite-") as temporary:
        folder = Path(temporary)
        names: dict[Path, str] = {}
        errors: dict[Path, LoadError] = {}
        for number, (data, name) in enumerate(files):
            names[copy := folder / f"{number}.{suffix_of(name)}"] = name
            try:
                _check(data, name, limits)
                copy.write_bytes(data)
            except LoadError as error:
                errors[copy] = error
        for copies in map_reduce(filter(Path.exists, names), lambda copy: _target(copy).suffix).values():
            for late in _convert(copies, limits.page_seconds):
                errors[late] = LimitError(names[late], f"takes LibreOffice over {limits.page_seconds:g} s")
        for copy, name in names.items():
            unread = errors.get(copy) or NotPdfError(name, "damaged or locked: LibreOffice cannot open it")
            yield _target(copy).read_bytes() if _target(copy).exists() and copy not in errors else unread


def _program() -> str:
    return next(filter(None, map(shutil.which, _PROGRAMS)), "")


def _check(data: bytes, name: str, limits: Limits) -> None:
    if not data.startswith(_SIGNATURES):
        raise NotPdfError(name, f"not a .{suffix_of(name)} file")
    check_unpacked_size(data, name, limits)
    if not _program():
        raise LoadError(name, f"Office files need LibreOffice; {_INSTALL}")


def _target(copy: Path) -> Path:
    return copy.with_suffix(".html" if suffix_of(copy.name) in SHEETS else ".pdf")


def _convert(copies: list[Path], seconds: float) -> Iterator[Path]:
    """Yields the files that take too long. LibreOffice starts again after it hangs or crashes."""
    while copies:
        with _start(copies) as process:
            try:
                is_stuck = _waits_in_vain(process, copies, seconds)
            finally:
                _stop(process)
        if not (is_stuck or process.returncode):
            return
        done = max((n + 1 for n, copy in enumerate(copies) if _target(copy).exists()), default=0)
        yield from copies[done : done + 1] if is_stuck else ()
        copies = copies[done + 1 :]


def _start(copies: list[Path]) -> "subprocess.Popen[bytes]":
    """With a profile of its own, which leaves the user's LibreOffice alone, and allows no macro or link."""
    folder = copies[0].parent
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}">'
        f"<value>{value}</value></prop></item>"
        for path, values in _SETTINGS.items()
        for name, value in values.items()
    )
    (folder / "user").mkdir(exist_ok=True)
    (folder / "user/registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    options = [f"-env:UserInstallation={folder.as_uri()}", "--headless", "--norestore"]
    command = [_program(), *options, "--convert-to", _target(copies[0]).suffix[1:], *(c.name for c in copies)]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )


def _waits_in_vain(process: "subprocess.Popen[bytes]", copies: list[Path], seconds: float) -> bool:
    """Waits for its end, or until it has finished no file for so many seconds."""
    before, done = -1, 0
    while done > before:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
            return False
        before, done = done, sum(_target(copy).exists() for copy in copies)
    return True


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """The command is only a launcher, so its whole group goes."""
    if sys.platform == "win32":
        process.kill()
    elif process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)

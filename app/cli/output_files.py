"""The files that commands write: names that cannot collide, and what may be overwritten."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from pathlib import Path, PurePosixPath

import click

from pincite.cli.messages import report_failure
from pincite.loader.export.files import as_write_error, encoded, write_file
from pincite.loader.model.errors import WriteError

_LONGEST_NAME = 255  # bytes, on most file systems
_FILE_SUFFIXES = {".md", ".txt", ".html", ".json", ".jsonl", ".csv", ".tsv", ".xlsx"}


def _remember_overwrite(context: click.Context, option: click.Parameter, is_given: bool) -> None:
    context.meta["overwrite"] = is_given


overwrite_option = click.option(
    "--overwrite",
    is_flag=True,
    expose_value=False,
    callback=_remember_overwrite,
    help="Also replace files that are not Pincite's own output. An input is never replaced.",
)


folder_option = partial(
    click.option, "-o", "--output", "folder", metavar="DIR", type=click.Path(path_type=Path)
)


def check_folder(folder: Path, advice: str) -> None:
    """Refuses a file, and a new folder whose name shows that the user expects a file."""
    # Unlike Path's methods, these two do not raise on a name that is too long.
    is_file, is_folder = os.path.isfile(folder), os.path.isdir(folder)  # noqa: PTH112, PTH113
    if is_file or (folder.suffix.lower() in _FILE_SUFFIXES and not is_folder):
        raise click.BadParameter(f"{str(folder)!r} is not a folder; {advice}", param_hint="'-o' / '--output'")


def output_stems(paths: Iterable[Path], files: list[Path]) -> dict[Path, str]:
    """Each file's place below the path it was found under, less its suffix. A clash gets -2, -3 and so on.

    Stems are text, as that of `..pdf` is `.`, which a `Path` would drop.
    """
    order = {path: place for place, path in reversed(list(enumerate(paths)))}
    stems = {}
    for file in files:
        root = min((path for path in (file, *file.parents) if path in order), key=order.__getitem__)
        place = file.name if root == file else file.relative_to(root).as_posix()
        stems[file] = place.removesuffix(file.suffix)
    reserved = set(map(_folded, stems.values()))
    copy_numbers: dict[str, Iterator[int]] = {}
    for file, stem in stems.items():
        if (numbers := copy_numbers.get(_folded(stem))) is None:
            copy_numbers[_folded(stem)] = count(2)
        else:
            names = (f"{stem}-{number}" for number in numbers)
            stems[file] = next(name for name in names if _folded(name) not in reserved)
    return stems


def _folded(name: str) -> str:
    """Many file systems tell neither case nor the forms of an accent apart."""
    return unicodedata.normalize("NFC", name).casefold()


def output_path(folder: Path, stem: str, ending: str) -> Path:
    """`folder/stem+ending`. A name that is too long is cut, and gets a hash to keep it apart from others."""
    place = PurePosixPath(stem + ending)
    name = os.fsencode(place.name)
    if len(name) <= _LONGEST_NAME:
        return folder / place
    ending = f"-{_digest(os.fsencode(stem))[:8]}{ending}"
    return folder / place.with_name(name[: _LONGEST_NAME - len(ending)].decode(errors="ignore") + ending)


class OutputFiles:
    """Writes a command's files, and refuses to destroy an input or a file that Pincite did not write.

    Our own output is known by its content: the digest of all that is written goes into a list in the
    user's state folder. So output folders get no extra file, and an output that was edited is protected.
    """

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._inputs = list(inputs)
        self._may_overwrite = click.get_current_context().meta.get("overwrite", False)

    def write(
        self, path: Path, content: str | bytes, *, is_named: bool = False, is_empty: bool = False
    ) -> bool:
        """Whether it was written. Where that fails or would lose something, it is reported as a failure.

        `is_named` says that the user gave this very path, which asks to replace anything but a PDF.
        `is_empty` says that nothing was read, so that not even earlier output gives way.
        """
        data = encoded(content)
        try:
            with as_write_error(path):
                if reason := self._reason_to_keep(path, data, is_named, is_empty):
                    raise WriteError(f"{path}: {reason}")
            write_file(path, data)
        except WriteError as error:
            report_failure(error)
            return False
        self._record(_digest(data))
        return True

    def is_ours(self, path: Path) -> bool:
        """Whether the file holds, unchanged, something that a command wrote."""
        with suppress(OSError):
            return path.is_file() and _digest(path.read_bytes()) in self._written
        return False

    def _reason_to_keep(self, path: Path, data: bytes, is_named: bool, is_empty: bool) -> str:
        if not path.is_file():
            return ""
        if _identity(path) in self._input_identities:
            return "is an input, which this would overwrite; choose another place"
        if self._may_overwrite or (old := path.read_bytes()) in (b"", data):
            return ""
        if is_empty:
            return "kept, as nothing was read to replace it with; --overwrite replaces it"
        is_pdf = path.suffix.lower() == ".pdf" or old.startswith(b"%PDF-")
        if (is_named and not is_pdf) or _digest(old) in self._written:
            return ""
        return "kept, as it is not Pincite's output or has been edited; --overwrite replaces it"

    @cached_property
    def _input_identities(self) -> set[object]:
        return set(map(_identity, self._inputs))

    @cached_property
    def _digest_list(self) -> Path:
        from platformdirs import user_state_path

        return user_state_path("pincite", appauthor=False) / "outputs"

    @cached_property
    def _written(self) -> set[str]:
        with suppress(OSError):
            return set(self._digest_list.read_text(errors="replace").split())
        return set()

    def _record(self, digest: str) -> None:
        if digest not in self._written:
            self._written.add(digest)
            with suppress(OSError):  # without the list, a later run only has to ask
                self._digest_list.parent.mkdir(0o700, parents=True, exist_ok=True)
                with self._digest_list.open("a") as file:
                    file.write(digest + "\n")


def _identity(path: Path) -> object:
    """The same for every name of one file: links, and on macOS and Windows any case."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:  # some network drives number no file
            return status.st_dev, status.st_ino
    return _folded(os.path.realpath(path))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]

"""Where the commands write: names that cannot collide, and files that are whole or absent."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

import click

from pincite.loader.errors import PinciteError

folder_option = click.option(
    "-o",
    "--output",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write files into this folder, with subfolders mirrored.",
)


def output_stems(paths: Iterable[Path], files: list[Path]) -> dict[Path, Path]:
    """Each file's place below the path it was found under, less its suffix. A clash gets -2, -3 and so on."""
    order = {path: place for place, path in reversed(list(enumerate(paths)))}
    stems = {}
    for file in files:
        root = min((path for path in (file, *file.parents) if path in order), key=order.__getitem__)
        stems[file] = Path(file.stem) if root == file else file.relative_to(root).with_name(file.stem)
    reserved = set(map(_folded, stems.values()))
    copies: dict[str, Iterator[int]] = {}
    for file, stem in stems.items():
        if (numbers := copies.get(_folded(stem))) is None:
            copies[_folded(stem)] = count(2)
        else:
            names = (stem.with_name(f"{stem.name}-{number}") for number in numbers)
            stems[file] = next(name for name in names if _folded(name) not in reserved)
    return stems


def _folded(path: Path) -> str:
    """Many file systems tell neither case nor the forms of an accent apart."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete."""
    partial = path.with_name(f".pincite-{os.getpid()}-{id(path)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise PinciteError(f"{path}: cannot be written: {(error.strerror or str(error)).lower()}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(encoded(content) if isinstance(content, str) else content)

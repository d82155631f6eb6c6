"""How the commands write: to standard output, or under names that cannot collide."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import click

from pincite.cli.common import for_terminal


def folder_option(*, file_okay: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "-o",
        "--output",
        "folder",
        metavar="DIR",
        type=click.Path(file_okay=file_okay, path_type=Path),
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


def emit(content: str | bytes) -> None:
    """Data goes out as it is, in UTF-8, with its own line ends."""
    click.echo(content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content, nl=False)


def json_line(values: object) -> str:
    """Characters that could command a terminal are escaped; others stay readable."""
    line = json.dumps(values, ensure_ascii=False)
    if not line.isprintable():
        line = "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in line)
    return line + "\n"


def aligned(rows: list[list[str]], indent: str = "") -> str:
    """Rows of anything, as columns on a terminal."""
    cells = [[for_terminal(str(value)) for value in row] for row in rows]
    widths = [min(max(map(len, column)), 64) for column in zip(*cells, strict=True)]
    return "".join(f"{indent}{'  '.join(map(str.ljust, row, widths)).rstrip()}\n" for row in cells)

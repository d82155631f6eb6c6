"""Loads a command's PDFs: reports each failure and unread page, and asks for passwords."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypeVar, Unpack

import click

from pincite.cli.messages import note, progress, report_failure
from pincite.loader import Document, LoadOptions, convert_many, find_pdfs
from pincite.loader.export.escaping import for_terminal
from pincite.loader.formats.names import suffix_of
from pincite.loader.model.errors import LoadError, PasswordError

T = TypeVar("T")


def found_pdfs(paths: Sequence[Path]) -> list[Path]:
    """The PDFs at and under the paths. To find none is reported as a failure."""
    skipped: list[str] = []
    files = list(find_pdfs(paths, click.get_current_context().meta.get("include"), skipped))
    for line in skipped_lines(skipped):
        note(line)
    if not files:
        report_failure(f"{', '.join(map(str, paths))}: no PDF files there")
    return files


def skipped_lines(paths: Sequence[str]) -> list[str]:
    """One line that counts the files of other formats that were left out, if there are any."""
    kinds = ", ".join(f"{count} {suffix}" for suffix, count in Counter(map(suffix_of, paths)).most_common())
    return [f"{len(paths)} skipped in other formats ({kinds}); --include all reads them"] if paths else []


def converted(
    files: list[Path],
    convert: Callable[[Document], T],
    *,
    workers: int | None,
    rejects: list[LoadError] | None = None,
    ignored_cause: str = "",
    **options: Unpack[LoadOptions],
) -> Iterator[tuple[Path, T]]:
    """Each file with what `convert` makes of it in its worker.

    A file that fails is reported, added to `rejects` and skipped. Pages that are unread for `ignored_cause`
    get no note.
    """
    options.setdefault("audit", False)  # only the commands that show the report need it
    with_problems = partial(_with_problems, convert)
    with closing(convert_many(files, with_problems, workers, **options)) as results:
        for path, result in progress(results, len(files)):
            if isinstance(result, PasswordError) and (password := _ask_for_password(path)):
                unlocking: LoadOptions = {**options, "password": password}
                ((_, result),) = convert_many([path], with_problems, workers, **unlocking)
            if isinstance(result, LoadError):
                report_failure(result)
                if rejects is not None:
                    rejects.append(result)
                continue
            value, problems = result
            for problem in problems:
                if not (ignored_cause and problem.endswith(ignored_cause)):
                    note(f"{path}: {problem}")
            yield path, value


def _with_problems(convert: Callable[[Document], T], document: Document) -> tuple[T, list[str]]:
    return convert(document), document.report.problems


def _ask_for_password(path: Path) -> str:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return ""
    question = f"Password for {for_terminal(str(path))} (Enter to skip)"
    password: str = click.prompt(question, "", hide_input=True, show_default=False, err=True)
    click.get_current_context().meta["typed passwords"] = {path: password}
    return password


def typed_password(path: Path) -> str | None:
    """What was typed at the prompt for this file, if it was the last one asked about."""
    password: str | None = click.get_current_context().meta.get("typed passwords", {}).get(path)
    return password

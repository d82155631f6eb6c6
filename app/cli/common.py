"""What the commands share: options, progress, and how failures are told."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from pincite.loader import Document, convert_many, find_pdfs
from pincite.loader.document import whole
from pincite.loader.export.escaping import for_terminal
from pincite.loader.model.errors import LoadError, PasswordError
from pincite.loader.model.options import ReaderChoice, parse_ranges
from pincite.loader.ocr.scans import OcrMode
from pincite.loader.ocr.tesseract import DEFAULT_LANGUAGE

T = TypeVar("T")


def _checked_pages(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    try:
        return text if text is None or parse_ranges(text) else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


paths_argument = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)
)
pages_option = click.option("--pages", callback=_checked_pages, help="Only these pages, such as 1-3,7.")
password_option = click.option("--password", help="For locked files.")
workers_option = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: by the job's size]"
)
ocr_option = click.option(
    "--ocr",
    type=click.Choice(get_args(OcrMode)),
    default="auto",
    show_default=True,
    help="Read scans and garbled text by OCR; or nothing; or every page.",
)
ocr_language_option = click.option(
    "--ocr-language",
    metavar="NAME",
    default=DEFAULT_LANGUAGE,
    show_default=True,
    help="Such as deu, or eng+fra.",
)
reader_option = click.option(
    "--reader",
    type=click.Choice(get_args(ReaderChoice)),
    default="auto",
    show_default=True,
    help="With auto, pdfplumber is tried where PyMuPDF does badly.",
)
json_option = partial(click.option, "--json", "as_json", is_flag=True)
hidden_text_option = partial(click.option, "--hidden-text", is_flag=True)
strict_option = click.option("--strict", is_flag=True, help="Fail a file that has an unread or lost page.")


def load_options(command: Callable[..., T]) -> Callable[..., T]:
    """The options of `pincite.load`, and --workers."""
    reading = ocr_option(ocr_language_option(reader_option(strict_option(workers_option(command)))))
    return pages_option(password_option(reading))


def note(message: str) -> None:
    from tqdm import tqdm

    tqdm.write(f"pincite: {for_terminal(message)}", file=sys.stderr)


def report_failure(error: Exception | str) -> None:
    """Prints the error's line now, and makes the command exit 1 once the rest is done."""
    note(str(error))
    click.get_current_context().meta["failed"] = True


def progress(items: Iterable[T], total: int) -> Iterable[T]:
    """Shows a bar on a terminal, once the work has taken a second."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit="file", delay=1, leave=False)


def found_pdfs(paths: Iterable[Path]) -> list[Path]:
    paths = list(paths)
    files = list(find_pdfs(paths))
    if not files:
        report_failure(f"{', '.join(map(str, paths))}: no PDF files there")
    return files


def documents(paths: Iterable[Path], **options: Any) -> Iterator[tuple[Path, Document]]:
    """The documents under the paths. A file that fails is reported and skipped."""
    return converted(found_pdfs(paths), whole, **options)


def converted(
    files: list[Path], convert: Callable[[Document], T], **options: Any
) -> Iterator[tuple[Path, T]]:
    outcomes = results(files, convert, **options)
    return ((path, result) for path, result in outcomes if not isinstance(result, LoadError))


def results(
    files: list[Path],
    convert: Callable[[Document], T],
    *,
    audit: bool = False,
    untold: str = "",
    **options: Any,
) -> Iterator[tuple[Path, T | LoadError]]:
    """What `convert` makes of each file in its worker, or its error, once its faults have been told.

    `audit` is for the commands that show the report. Text unread for the cause `untold` is no fault.
    """
    run = partial(convert_many, convert=partial(_with_problems, convert))
    options["audit"] = audit
    with closing(run(files, **options)) as outcomes:
        for path, result in progress(outcomes, len(files)):
            if isinstance(result, PasswordError) and (password := _ask_for_password(path)):
                retried: dict[str, Any] = options | {"password": password}
                ((_, result),) = run([path], **retried)
            if isinstance(result, LoadError):
                report_failure(result)
                yield path, result
            else:
                for problem in result[1]:
                    if not (untold and problem.endswith(untold)):
                        note(f"{path}: {problem}")
                yield path, result[0]


def _with_problems(convert: Callable[[Document], T], document: Document) -> tuple[T, list[str]]:
    return convert(document), document.report.problems


def _ask_for_password(path: Path) -> str:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return ""
    question = f"Password for {for_terminal(str(path))} (Enter to skip)"
    password: str = click.prompt(question, "", hide_input=True, show_default=False, err=True)
    click.get_current_context().meta["typed"] = {path: password}
    return password


def typed_password(path: Path) -> str | None:
    """What was typed at the prompt for the file in hand."""
    password: str | None = click.get_current_context().meta.get("typed", {}).get(path)
    return password

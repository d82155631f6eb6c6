"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

import click

from pincite.cli.limits import limit_options
from pincite.loader.formats.names import included
from pincite.loader.model.options import OcrMode, Options, ReaderChoice, parse_ranges

T = TypeVar("T")

_DEFAULTS = Options()


def _checked_pages(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    try:
        return text if text is None or parse_ranges(text) else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _checked_include(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    """`found_pdfs` finds it in the context."""
    try:
        context.meta["include"] = included(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error
    return text


INPUT = click.Path(path_type=Path, readable=False)  # loading it says what is wrong with it
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)
GivenPaths = tuple[Path, ...]

include_option = partial(
    click.option,
    "--include",
    metavar="FORMATS",
    callback=_checked_include,
    help="Other formats to take from folders: all, or such as docx,png.",
)
optional_paths_argument = click.argument("paths", metavar="[PATH]...", nargs=-1, type=INPUT)
pages_option = click.option("--pages", callback=_checked_pages, help="Only these pages, such as 1-3,7.")
password_option = click.option("--password", help="For locked files.")
workers_option = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: by the job's size]"
)
ocr_option = click.option(
    "--ocr",
    type=click.Choice(get_args(OcrMode)),
    default=_DEFAULTS.ocr,
    show_default=True,
    help="Read scans and garbled text by OCR; or nothing; or every page.",
)
ocr_language_option = click.option(
    "--ocr-language",
    metavar="NAME",
    default=_DEFAULTS.ocr_language,
    show_default=True,
    help="For scripts other than Latin, Chinese and Japanese: such as rus, or eng+ara.",
)
reader_option = click.option(
    "--reader",
    type=click.Choice(get_args(ReaderChoice)),
    default=_DEFAULTS.reader,
    show_default=True,
    help="With auto, pdfplumber is tried where PyMuPDF does badly.",
)


def _set_vision_model(context: click.Context, _: object, model: str | None) -> None:
    if model:
        from pincite.loader.vision.chat import describe_with, transcribe_with

        context.params |= {
            "transcribe": partial(transcribe_with, model),
            "describe": partial(describe_with, model),
        }


vision_option = click.option(
    "--vision-model",
    metavar="NAME",
    callback=_set_vision_model,
    expose_value=False,
    help="Send unread and unsure pages, and figures, to this model at $OPENAI_BASE_URL.",
)
flag = partial(click.option, is_flag=True)
json_option = partial(flag, "--json", "as_json")
json_lines_option = json_option(help="Print one JSON object a line.")
hidden_text_option = partial(flag, "--hidden-text")
strict_option = click.option(
    "--strict", is_flag=True, help="Fail a file that has an unread, unsure or lost page."
)


def paths_argument(command: Callable[..., T]) -> Callable[..., T]:
    """Adds the paths for `found_pdfs`, and --include."""
    argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=INPUT)
    return argument(include_option(expose_value=False)(command))


def load_options(command: Callable[..., T]) -> Callable[..., T]:
    """Adds --workers, and the options that a command takes as `**options: Unpack[LoadOptions]`."""
    reading = ocr_option(
        ocr_language_option(reader_option(strict_option(workers_option(limit_options(command)))))
    )
    return pages_option(password_option(vision_option(reading)))

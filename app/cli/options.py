"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import partial, reduce, wraps
from pathlib import Path
from typing import Any, get_args

import click

from pincite.cli.limits import limit_options
from pincite.loader.formats.names import included
from pincite.loader.model.options import OcrMode, Options, ReaderChoice, parse_ranges

Decorator = Callable[[Any], Any]

_DEFAULTS = Options()


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def gathered(name: str, **options: Decorator) -> Decorator:
    """As `together`, but the command gets those that were given as one dictionary, under `name`."""

    def decorate(command: Any) -> Any:
        @wraps(command)
        def gathering(**values: Any) -> Any:
            given = {key: value for key in options if (value := values.pop(key)) not in (None, (), "")}
            return command(**values, **{name: given})

        return together(*options.values())(gathering)

    return decorate


def checked(read: Callable[[Any], object]) -> Callable[..., object]:
    """An option's callback, which passes on what `read` makes of it. A `ValueError` is wrong usage."""

    def callback(_context: object, _option: object, given: Any) -> object:
        try:
            return None if given in (None, ()) else read(given)
        except ValueError as error:
            raise click.BadParameter(str(error)) from error

    return callback


def _pages(text: str) -> str:
    parse_ranges(text)
    return text


def _include(text: str) -> str:
    """`found_pdfs` finds it in the context."""
    click.get_current_context().meta["include"] = included(text)
    return text


INPUT = click.Path(path_type=Path, readable=False)  # loading it says what is wrong with it
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)
GivenPaths = tuple[Path, ...]

include_option = partial(
    click.option,
    "--include",
    metavar="FORMATS",
    callback=checked(_include),
    help="Other formats to take from folders: all, or such as docx,png.",
)
optional_paths_argument = click.argument("paths", metavar="[PATH]...", nargs=-1, type=INPUT)
pages_option = click.option("--pages", callback=checked(_pages), help="Only these pages, such as 1-3,7.")
password_option = click.option("--password", help="For locked files.")
workers_option = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: by the job's size]"
)


def _set_vision_model(context: click.Context, _: object, model: str | None) -> None:
    if model:
        from pincite.loader.vision.chat import describe_with, transcribe_with

        context.meta.setdefault("flags", []).extend(["--vision-model", model])  # `serve` repeats them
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


paths_argument = together(
    click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=INPUT),
    include_option(expose_value=False),
)


# A command passes these on to `converted`.
load_options = together(
    pages_option,
    password_option,
    click.option(
        "--ocr",
        type=click.Choice(get_args(OcrMode)),
        default=_DEFAULTS.ocr,
        show_default=True,
        help="Read scans and garbled text by OCR; or nothing; or every page.",
    ),
    click.option(
        "--ocr-language",
        metavar="NAME",
        default=_DEFAULTS.ocr_language,
        show_default=True,
        help="For scripts other than Latin, Chinese and Japanese: such as rus, or eng+ara.",
    ),
    click.option(
        "--reader",
        type=click.Choice(get_args(ReaderChoice)),
        default=_DEFAULTS.reader,
        show_default=True,
        help="With auto, pdfplumber is tried where PyMuPDF does badly.",
    ),
    flag("--strict", help="Fail a file that has an unread, unsure or lost page."),
    vision_option,
    workers_option,
    limit_options,
)

"""The options that give files metadata and a title, and that filter by metadata."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import click

T = TypeVar("T")


def _metadata(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, Any] | None:
    from pincite.indexing.storage.metadata import checked_metadata

    try:
        values = {key: value for text in texts for key, value in _dictionary(text).items()}
        return checked_metadata(values) if texts else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _where(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, Any] | None:
    from pincite.indexing.search.where import predicate

    try:
        where = {"$and": [_dictionary(text) for text in texts]} if texts else None
        predicate(where)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error
    return where


def _dictionary(text: str) -> dict[str, Any]:
    """Reads a JSON object, or KEY=VALUE."""
    if text.lstrip().startswith("{"):
        return dict(json.loads(text))
    key, is_pair, value = text.partition("=")
    # `year>=2022` or `a!=b` would otherwise pass for a key that no file has.
    if not is_pair or key.endswith(("<", ">", "!")) or value.startswith("="):
        raise ValueError(f"give KEY=VALUE or a JSON object, not {text!r}")
    return {key: _value(value)}


def _value(text: str) -> object:
    """A number or boolean where the text is exactly how JSON writes one, so that 007 and 1.10 stay text."""
    with suppress(ValueError):
        value = json.loads(text)
        if isinstance(value, int | float) and json.dumps(value, allow_nan=False) == text:
            return value
    return text


where_option = click.option(
    "--where",
    metavar="FILTER",
    multiple=True,
    callback=_where,
    help="Only files with this metadata: KEY=VALUE, or a filter in JSON. Repeatable; all must hold.",
)


def description_options(command: Callable[..., T]) -> Callable[..., T]:
    """Adds --metadata and --title."""
    metadata = click.option(
        "--metadata",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_metadata,
        help="The files' metadata, in place of what they have. Repeatable; also takes a JSON object.",
    )
    return metadata(click.option("--title", help="A title in place of the files' own.")(command))

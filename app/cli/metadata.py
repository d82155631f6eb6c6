"""The options that give files metadata and a title, and that filter what is indexed."""

import json
from collections.abc import Sequence
from contextlib import suppress

import click

from pincite.cli.options import checked, gathered, together
from pincite.loader.model.json_values import Json


def _metadata(texts: Sequence[str]) -> object:
    from pincite.indexing.storage.metadata import checked_metadata

    return checked_metadata({key: value for text in texts for key, value in _dictionary(text).items()})


def _where(texts: Sequence[str]) -> object:
    from pincite.indexing.search.where import predicate

    where = {"$and": [_dictionary(text) for text in texts]}
    predicate(where)
    return where


def _dictionary(text: str) -> Json:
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
    callback=checked(_where),
    help="Only files with this metadata: KEY=VALUE, or a filter in JSON. Repeatable; all must hold.",
)


description_options = together(
    click.option(
        "--metadata",
        metavar="KEY=VALUE",
        multiple=True,
        callback=checked(_metadata),
        help="The files' metadata, in place of what they have. Repeatable; also takes a JSON object.",
    ),
    click.option("--title", help="A title in place of the files' own."),
)
filter_options = gathered(
    "filters",
    where=where_option,
    files=click.option(
        "--file", "files", multiple=True, help="Only in this indexed file, folder, name or glob. Repeatable."
    ),
    heading=click.option("--heading", help="Only under a heading with this phrase, in the index."),
    types=click.option(
        "--type",
        "types",
        multiple=True,
        help="Only indexed chunks with such an element, as `table`. Repeatable.",
    ),
)

"""The `chunk` command, and its options, which `index` has too."""

from typing import TYPE_CHECKING, Unpack

import click

import pincite
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.options import (
    GivenPaths,
    load_options,
    paths_argument,
)
from pincite.cli.outputs import emit
from pincite.cli.syncing import (
    as_usage_error,
)
from pincite.loader.document import whole
from pincite.loader.export.escaping import json_line
from pincite.loader.model.options import LoadOptions

if TYPE_CHECKING:
    pass

max_tokens_option = click.option(
    "--max-tokens", type=int, help="The most in a chunk, with its context.  [default: 256]"
)
overlap_option = click.option(
    "--overlap", type=int, help="Tokens repeated from the chunk before.  [default: 0]"
)
tokenizer_option = click.option(
    "--tokenizer",
    metavar="NAME",
    help="A tiktoken encoding, an OpenAI model or a Hugging Face model.  [default: the embedder's]",
)


@click.command()
@paths_argument
@max_tokens_option
@overlap_option
@tokenizer_option
@load_options
def chunk(
    paths: GivenPaths,
    max_tokens: int | None,
    overlap: int | None,
    tokenizer: str | None,
    workers: int | None,
    **options: Unpack[LoadOptions],
) -> None:
    """Cut PDFs into chunks, and print one JSON object a line."""
    from pincite.chunking.chunker import check_sizes
    from pincite.chunking.hub import DEFAULT_MAX_TOKENS

    max_tokens, overlap = DEFAULT_MAX_TOKENS if max_tokens is None else max_tokens, overlap or 0
    with as_usage_error():
        check_sizes(max_tokens, overlap)
    for _, document in converted(found_pdfs(paths), whole, workers, **options):
        for one in pincite.chunk(document, max_tokens=max_tokens, overlap=overlap, tokenizer=tokenizer):
            emit(json_line(one.to_dict()))


COMMANDS = [chunk]

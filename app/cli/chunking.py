"""The `chunk` command, and its options, which `index` has too."""

from typing import Any

import click

import pincite
from pincite.cli import main
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.options import (
    GivenPaths,
    gathered,
    load_options,
    paths_argument,
)
from pincite.cli.outputs import emit_json
from pincite.cli.syncing import (
    as_usage_error,
)
from pincite.loader.document import whole
from pincite.loader.model.json_values import Json

chunk_options = gathered(
    "chunking",
    max_tokens=click.option(
        "--max-tokens", type=int, help="The most in a chunk, with its context.  [default: 256]"
    ),
    overlap=click.option("--overlap", type=int, help="Tokens repeated from the chunk before.  [default: 0]"),
    tokenizer=click.option(
        "--tokenizer",
        metavar="NAME",
        help="A tiktoken encoding, an OpenAI model or a Hugging Face model.  [default: the embedder's]",
    ),
)


@main.command()
@paths_argument
@chunk_options
@load_options
def chunk(paths: GivenPaths, chunking: Json, **options: Any) -> None:
    """Cut PDFs into chunks, and print one JSON object a line."""
    for _, document in converted(found_pdfs(paths), whole, **options):
        with as_usage_error():
            chunks = pincite.chunk(document, **chunking)
        emit_json(*(one.to_dict() for one in chunks))

"""Loads many PDFs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pincite.loader.document import Document
from pincite.loader.errors import LoadError
from pincite.loader.loading import load


def load_many(
    paths: Iterable[Path], workers: int | None = None, **options: Any
) -> Iterator[tuple[Path, Document | LoadError]]:
    """Each file's document, or the error that names its fault, in order. `options` are those of `load`."""
    for path in paths:
        try:
            yield path, load(path, **options)
        except LoadError as error:
            yield path, error

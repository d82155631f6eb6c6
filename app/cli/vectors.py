"""What commands do about chunks that have no vector yet. Heavy imports wait until they run."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from pincite.cli.messages import note
from pincite.cli.syncing import embed, progress_bar
from pincite.loader.export.escaping import shell_command
from pincite.loader.model.cores import worker_count

if TYPE_CHECKING:
    from pincite.indexing import Index, IndexedFile
    from pincite.indexing.search.ranking import Mode

QUICK_CHUNKS = 100  # for each core; the default embedder takes some four seconds over them


def embed_before_search(
    index: "Index", files: Sequence["IndexedFile"], mode: "Mode", workers: int | None
) -> int:
    """Completes the files' vectors if that takes seconds, or if the search has no keywords to go by."""
    from pincite.indexing import EmbedderError, StorageError

    incomplete = [file.path for file in files if file.missing_vectors]
    if not incomplete:
        return 0
    # The search does without, if another process is at it, the index is read-only or the embedder an object.
    with suppress(StorageError, EmbedderError):
        if mode == "vector":
            return embed(index, incomplete, workers)
        if sum(file.missing_vectors for file in files) <= QUICK_CHUNKS * worker_count(workers):
            index.lock_timeout = 0
            with progress_bar("chunks") as progress:
                return index.embed(incomplete, progress=progress, workers=workers)
    return 0


def report_missing_vectors(index: "Index", files: Sequence["IndexedFile"]) -> None:
    """Says how far the files' vectors are and how to finish, unless they are complete."""
    if not (missing := sum(file.missing_vectors for file in files)):
        return
    is_given = click.get_current_context().get_parameter_source("location") == ParameterSource.COMMANDLINE
    command = ["pincite", "index", "--vectors", *(["--index", str(index.location)] if is_given else [])]
    chunks = sum(file.chunks for file in files)
    note(
        f"{chunks - missing:,} of {chunks:,} chunks have vectors so far, so a search may miss a passage in "
        f"other words. To finish: {shell_command(command)}"
    )

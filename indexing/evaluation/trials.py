"""Copies of an index with other chunk sizes, to compare with it."""

from collections.abc import Generator, Iterable, Sequence
from tempfile import TemporaryDirectory

from more_itertools import map_reduce

from pincite.indexing.index import Index
from pincite.indexing.models.embedders import Embeddings
from pincite.indexing.sync.report import Progress


def resized(
    index: Index,
    sizes: Iterable[int],
    *,
    files: Sequence[str] | None = None,
    embedder: Embeddings | None = None,
    password: str | None = None,
    progress: Progress | None = None,
) -> Generator[tuple[int, Index]]:
    """Each size, with a temporary index of the same `files` and settings in chunks of that many tokens.

    Each is open until the next is asked for. Files are parsed once for all sizes, and `index` is only read.
    `embedder` is needed if the index was built with an object. A file that cannot be read raises its error.
    """
    settings = index.settings
    wanted = [file for file in index.files(files) if file.status != "failed"]
    synced = [file for file in wanted if not file.is_added]
    titles = {file.path: file.title for file in synced}
    with TemporaryDirectory(prefix="pincite-") as folder:
        for size in sizes:
            with Index(
                folder,
                embedder=embedder or settings.embedder,
                max_tokens=size,
                overlap=min(settings.overlap, size // 2),
                tokenizer=settings.tokenizer,
            ) as trial:
                for file in wanted:
                    if file.is_added:
                        trial.add(
                            index.pdf(file.path),
                            file.path,
                            title=file.title,
                            password=password,
                            **file.reading,
                        )
                for alike in map_reduce(synced, lambda file: str(file.reading)).values():
                    report = trial.sync(
                        [file.path for file in alike],
                        title=lambda path: titles.get(str(path)),
                        progress=progress,
                        password=password,
                        **alike[0].reading,
                    )
                    if report.failed:
                        raise report.failed[0]
                yield size, trial

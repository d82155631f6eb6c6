"""Embeds texts on threads: a file's before it is written, or those that a catalog has without vectors."""

from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from more_itertools import chunked, flatten, unique_everseen

from pincite.indexing.arrays import TextVectors
from pincite.indexing.models.embedders import Embeddings, OnnxEmbedder, normalized
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.lock import EMBEDDING, holding
from pincite.indexing.storage.missing_vectors import add_vectors, incomplete_files, texts_without_vectors
from pincite.indexing.storage.schema import text_digest
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.report import Progress

T = TypeVar("T")

TEXTS_A_CALL = 64  # for embedders other than the built-in one; a kill loses about as many
TEXTS_AHEAD = 16  # for each thread: enough to keep it busy while the caller writes


def with_vectors(
    jobs: Iterable[tuple[T, list[str]]], load_embedder: Callable[[], Embeddings | None], threads: int
) -> Generator[tuple[T, TextVectors]]:
    """Each job in order, with the vectors of its texts. Threads go on with the next jobs meanwhile."""
    waiting: deque[tuple[T, list[str], Iterable[list[list[float]]]]] = deque()
    # The built-in embedder takes one text a call on each thread. Others may not be thread-safe.
    many_threads, one_thread = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)

    def started(texts: list[str]) -> Iterable[list[list[float]]]:
        if not (texts and (embedder := load_embedder())):
            return []
        pool, size = (many_threads, 1) if isinstance(embedder, OnnxEmbedder) else (one_thread, TEXTS_A_CALL)
        return pool.map(embedder.embed_documents, chunked(texts, size))

    def finish_first() -> tuple[T, TextVectors]:
        job, texts, batches = waiting.popleft()
        return job, dict(zip(texts, flatten(map(normalized, batches)), strict=True))

    def is_far_ahead() -> bool:
        return sum(len(texts) or 1 for _, texts, _ in list(waiting)[1:]) >= TEXTS_AHEAD * threads

    try:
        for job, texts in jobs:
            waiting.append((job, texts, started(texts)))
            while waiting and (not waiting[0][1] or is_far_ahead()):
                yield finish_first()
        while waiting:
            yield finish_first()
    finally:
        many_threads.shutdown(cancel_futures=True)
        one_thread.shutdown(cancel_futures=True)


def embed_missing(
    store: Store,
    file_ids: Collection[int] | None,
    load_embedder: Callable[[], Embeddings | None],
    threads: int,
    lock_timeout: float | None,
    progress: Progress | None,
) -> int:
    """Gives a vector to each chunk of these files, or of all, and returns how many texts that took.

    Other writers go on meanwhile. Where all files are asked for, theirs are embedded too.
    """
    catalog, done = store.catalog, 0

    def incomplete() -> dict[int, int]:
        missing = incomplete_files(catalog)
        return missing if file_ids is None else {id: missing[id] for id in missing if id in file_ids}

    if not incomplete():
        return 0
    with holding(catalog.folder, EMBEDDING, lock_timeout):
        while missing := incomplete():
            total = done + sum(missing.values())
            jobs = ((None, texts) for texts in _batches(catalog, missing))
            with closing(with_vectors(jobs, load_embedder, threads)) as results:
                for _, vectors in results:
                    store.check_dimensions(vectors.values())
                    add_vectors(catalog, vectors)
                    done += len(vectors)
                    if progress:
                        progress(min(done, total), total)
            if incomplete() == missing:
                break  # the counts are wrong, so no further round would change them
    if progress and done:
        progress(total, total)
    return done


def _batches(catalog: Catalog, file_ids: Iterable[int]) -> Iterator[list[str]]:
    """A file is read only when its turn has come, so what others have embedded by then is left out."""
    texts = (text for file_id in file_ids for text in texts_without_vectors(catalog, file_id))
    return chunked(unique_everseen(texts, text_digest), TEXTS_A_CALL)

"""Embeds texts on threads: a file's before it is written, or those that a catalog has without vectors."""

from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from more_itertools import chunked, unique_everseen

from pincite.indexing.arrays import Floats
from pincite.indexing.models.embedders import Embeddings, OnnxEmbedder, normalized
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.lock import embedding_lock
from pincite.indexing.storage.missing_vectors import add_vectors, incomplete_files, texts_without_vectors
from pincite.indexing.storage.schema import text_digest
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.report import Progress

T = TypeVar("T")
_Call = tuple[list[str], Future[list[list[float]]]]  # some texts, and the embedder's work on them

TEXTS_A_CALL = 64  # for embedders other than the built-in one; a kill loses about as many
TEXTS_AHEAD = 16  # for each thread: enough to keep it busy while the caller writes


def with_vectors(
    jobs: Iterable[tuple[T, list[str]]],
    load_embedder: Callable[[], Embeddings | None],
    threads: int,
    report_share: Callable[[float], None],
) -> Generator[tuple[T, dict[str, Floats]], None, None]:
    """Each job in order, with the vectors of its texts. Threads go on with the next jobs meanwhile.

    `report_share` is told how much of the next job is done.
    """
    waiting: deque[tuple[T, list[_Call]]] = deque()
    # The built-in embedder takes one text a call on each thread. Others may not be thread-safe.
    many_threads, one_thread = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)

    def started(texts: list[str]) -> list[_Call]:
        if not (texts and (embedder := load_embedder())):
            return []
        pool, size = (many_threads, 1) if isinstance(embedder, OnnxEmbedder) else (one_thread, TEXTS_A_CALL)
        return [(batch, pool.submit(embedder.embed_documents, batch)) for batch in chunked(texts, size)]

    def finished(job: T, calls: list[_Call]) -> tuple[T, dict[str, Floats]]:
        vectors: dict[str, Floats] = {}
        for done, (texts, call) in enumerate(calls):
            report_share(done / len(calls))
            vectors.update(zip(texts, normalized(call.result()), strict=True))
        return job, vectors

    def is_far_ahead() -> bool:
        behind_first = (sum(len(texts) for texts, _ in calls) for _, calls in list(waiting)[1:])
        return sum(max(count, 1) for count in behind_first) >= TEXTS_AHEAD * threads

    try:
        for job, texts in jobs:
            waiting.append((job, started(texts)))
            while waiting and (not waiting[0][1] or is_far_ahead()):
                yield finished(*waiting.popleft())
        while waiting:
            yield finished(*waiting.popleft())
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

    def report(share: float = 0) -> None:
        if progress:
            progress(min(done + share * TEXTS_A_CALL, total), total)

    if not incomplete():
        return 0
    with embedding_lock(catalog.folder, lock_timeout):
        while missing := incomplete():
            total = done + sum(missing.values())
            jobs = ((None, texts) for texts in _batches(catalog, missing))
            with closing(with_vectors(jobs, load_embedder, threads, report)) as results:
                for _, vectors in results:
                    store.check_dimensions(next(iter(vectors.values())))
                    add_vectors(catalog, vectors)
                    done += len(vectors)
            if incomplete() == missing:
                break  # the counts are wrong, so no further round would change them
    if progress and done:
        progress(total, total)
    return done


def _batches(catalog: Catalog, file_ids: Iterable[int]) -> Iterator[list[str]]:
    """A file is read only when its turn has come, so what searches have embedded by then is left out."""
    texts = (text for file_id in file_ids for text in texts_without_vectors(catalog, file_id))
    return chunked(unique_everseen(texts, text_digest), TEXTS_A_CALL)

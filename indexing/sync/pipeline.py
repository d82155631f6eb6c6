"""Files to entries. Processes parse and threads embed while the caller chunks and writes."""

from collections import deque
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import chunked

from pincite.chunking import Chunk
from pincite.indexing.arrays import Floats
from pincite.indexing.models.embedders import Embeddings, OnnxEmbedder, unit
from pincite.indexing.storage.records import Entry, FileRecord
from pincite.indexing.sync.settings import Settings
from pincite.loader import load_many
from pincite.loader.model.errors import LoadError
from pincite.loader.parallel.cores import cpu_count

BATCH = 64  # texts a call, for embedders other than ours
TEXTS_AHEAD = 16  # a thread: enough to keep it busy while the next file is chunked


@dataclass(slots=True)
class _Job:
    record: FileRecord
    chunks: list[Chunk]
    vectors: dict[str, Floats]
    calls: list[tuple[list[str], Future[list[list[float]]]]]


def read_entries(
    records: Sequence[FileRecord],
    settings: Settings,
    load_embedder: Callable[[], Embeddings | None],
    known_vectors: Callable[[Iterable[str]], dict[str, Floats]],
    advance: Callable[[float, int], None],
    **load_options: Any,
) -> Generator[Entry | LoadError, None, None]:
    """An entry or an error for each record. `advance` gets shares of a file, and counts of new vectors."""
    jobs: deque[_Job] = deque()
    threads = load_options.get("workers") or cpu_count()
    pools = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)  # for our embedder, and for any other
    paths = [Path(record.path) for record in records]
    loaded = load_many(paths, audit=False, **load_options | settings.reading)
    try:
        for record, (_, document) in zip(records, loaded, strict=True):
            if isinstance(document, LoadError):
                advance(1, 0)
                yield document
                continue
            embedder = load_embedder()  # not before a file has loaded: a broken one needs no model
            size = _batch_size(embedder)
            pool = pools[0] if size == 1 else pools[1]
            chunks = settings.chunks(document, embedder)
            job = _Job(settings.describe(record, document, chunks), chunks, {}, [])
            if embedder:
                job.vectors = known_vectors(chunk.embed_text for chunk in chunks)
                new = new_batches(chunks, job.vectors, embedder)
                job.calls = [(batch, pool.submit(embedder.embed_documents, batch)) for batch in new]
            jobs.append(job)
            while jobs and (not jobs[0].calls or _queued_behind(jobs) * size >= TEXTS_AHEAD * threads):
                yield _finish(jobs.popleft(), advance)
        while jobs:
            yield _finish(jobs.popleft(), advance)
    finally:
        loaded.close()
        for pool in pools:
            pool.shutdown(cancel_futures=True)


def new_batches(chunks: list[Chunk], known: Container[str], embedder: Embeddings) -> Iterator[list[str]]:
    """The texts that have no vector yet, each once, as the embedder takes them."""
    texts = dict.fromkeys(chunk.embed_text for chunk in chunks if chunk.embed_text not in known)
    return chunked(texts, _batch_size(embedder))


def _batch_size(embedder: Embeddings | None) -> int:
    """Given several texts, ours would start threads of its own."""
    return 1 if isinstance(embedder, OnnxEmbedder) else BATCH


def _queued_behind(jobs: deque[_Job]) -> int:
    return sum(max(1, len(job.calls)) for job in list(jobs)[1:])


def _finish(job: _Job, advance: Callable[[float, int], None]) -> Entry:
    for texts, call in job.calls:
        job.vectors.update(zip(texts, unit(call.result()), strict=True))
        advance(1 / len(job.calls), len(texts))
    if not job.calls:
        advance(1, 0)
    vectors = [job.vectors[chunk.embed_text] for chunk in job.chunks if job.vectors]
    return Entry(job.record, job.chunks, np.array(vectors, np.float32))

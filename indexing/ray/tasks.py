"""What a Ray task does: read, chunk, embed and write some files. To do so twice changes nothing."""

import pickle
from collections import Counter
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import ray
from ray.exceptions import RayActorError

from pincite.indexing.errors import ClusterError
from pincite.indexing.models.embedders import NO_EMBEDDER, Embeddings, load_embedder, unit
from pincite.indexing.storage.parquet import ParquetFolder
from pincite.indexing.storage.records import Entry, FileRecord
from pincite.indexing.storage.remote import Remote
from pincite.indexing.storage.server import Server
from pincite.indexing.sync.pipeline import new_batches
from pincite.indexing.sync.settings import Settings
from pincite.loader.document import Document, whole
from pincite.loader.model.errors import LoadError, PinciteError
from pincite.loader.model.options import Options
from pincite.loader.parallel import session
from pincite.loader.parallel.session import Session
from pincite.loader.parallel.workers import Watchdog
from pincite.loader.pdf.source import digest_of, read_bytes

ATTEMPTS = 3  # Ray would retry for ever, also a file that kills every worker

Output = Server | ParquetFolder


class Item(NamedTuple):
    """A file whose stamp or recipe is not that of its `old` record. A local one has no `remote`."""

    path: str
    stamp: str
    old: FileRecord | None
    remote: int | None = None  # its place in the job's


class Outcome(NamedTuple):
    record: FileRecord
    embedded: int = 0
    was_read: bool = True


@dataclass(slots=True, repr=False)
class Job:
    """`output` is a Chroma server's URL, or a folder for Parquet. `recipe` is the caller's own."""

    output: str | Remote
    settings: Settings
    recipe: str
    options: Options
    remotes: list[Remote] = field(default_factory=list)


class Ledger:
    """An actor that knows which files were in hand when a worker died.

    It also hands out the job, whose secrets would, as a task's arguments, reach Ray's object store and disks.
    """

    def __init__(self) -> None:
        self._kept: dict[str, object] = {}
        self._attempts: Counter[str] = Counter()

    def keep(self, name: str, value: object) -> None:
        self._kept[name] = value

    def get(self, name: str) -> object:
        return self._kept[name]

    def begin(self, path: str) -> int:
        self._attempts[path] += 1
        return self._attempts[path]

    def end(self, path: str) -> None:
        del self._attempts[path]


def open_output(output: str | Remote) -> Output:
    return Server(output) if isinstance(output, str) else ParquetFolder(output)


def index_files(batch: dict[str, Any], ledger: Any) -> dict[str, Any]:
    """Takes pickled items, and gives each one's pickled outcome or error."""
    results: list[Outcome | PinciteError] = []
    try:
        job, embedder = ray.get([ledger.get.remote("job"), ledger.get.remote("embedder")])
        if job.settings.recipe() != job.recipe:
            raise ClusterError("a worker has another version of Pincite; install this one on every machine")
        with closing(open_output(job.output)) as output:
            for item in map(pickle.loads, batch["item"]):
                if ray.get(ledger.begin.remote(item.path)) > ATTEMPTS:
                    cause = f"{ATTEMPTS} workers in a row crashed, hung or ran out of memory on it"
                    results.append(LoadError(item.path, cause))
                    continue
                try:
                    results.append(_index_file(item, job, embedder, output))
                except LoadError as error:
                    results.append(error)
                ray.get(ledger.end.remote(item.path))
    except PinciteError as error:  # no file's fault: the caller raises it
        results.append(error)
    except RayActorError:
        pass  # the caller starts a new ledger for the files that are left
    except Exception as error:  # such as an embedder's, which Ray would bury in pages of traceback
        results.append(
            ClusterError(f"a worker failed: {type(error).__name__}: {' '.join(str(error).split())}")
        )
    return {"result": [pickle.dumps(result) for result in results]}


def _index_file(item: Item, job: Job, embedder: Embeddings | None, output: Output) -> Outcome:
    settings, old = job.settings, item.old
    data = _read(item, job)
    record = FileRecord(item.path, item.stamp, digest_of(data))
    if old and old.digest == record.digest and settings.fits(old):
        output.restamp(replace(old, stamp=item.stamp))
        return Outcome(old, was_read=False)
    document = _load(session.Job(item.path, data, job.options))
    if not embedder and settings.embedder != NO_EMBEDDER:
        embedder = load_embedder(settings.embedder)
    chunks = settings.chunks(document, embedder)
    entry = Entry(settings.describe(record, document, chunks), chunks, np.empty(0, np.float32))
    embedded = _embed(entry, embedder, output.read(old) if old else None) if embedder else 0
    if output.get("settings") != asdict(settings):  # only now that they have proved to work
        output.set("settings", asdict(settings))
    output.put(entry)
    return Outcome(entry.record, embedded)


def _read(item: Item, job: Job) -> bytes:
    most = job.options.limits.file_bytes
    if item.remote is None:
        return read_bytes(item.path, most)
    with job.remotes[item.remote].stream(item.path) as file:
        return read_bytes(file, most)


def _load(job: session.Job) -> Document:
    """In this process, which a page that hangs therefore ends."""
    with closing(Watchdog(file=2)) as watchdog, closing(Session(watchdog.allow)) as one:
        one.call(Session.read, one.call(Session.open, job))
        return one.call(Session.finish, [], whole)


def _embed(entry: Entry, embedder: Embeddings, old: Entry | None) -> int:
    """Fills in the vectors, and counts those that the file's `old` version did not have."""
    vectors = dict(zip((chunk.embed_text for chunk in old.chunks), old.vectors, strict=True)) if old else {}
    reused = len(vectors)
    for texts in new_batches(entry.chunks, vectors, embedder):
        vectors.update(zip(texts, unit(embedder.embed_documents(texts)), strict=True))
    entry.vectors = np.array([vectors[chunk.embed_text] for chunk in entry.chunks], np.float32)
    return len(vectors) - reused

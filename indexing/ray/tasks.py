"""What runs on the cluster: the task that indexes some files, and the actor that keeps track of them."""

import pickle
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import ray
from ray.exceptions import RayActorError

from pincite.indexing.errors import ClusterError
from pincite.indexing.storage.parquet import ParquetFolder
from pincite.indexing.storage.records import FileRecord, StoredFile, is_within
from pincite.indexing.storage.remote import Remote
from pincite.indexing.storage.server import Server
from pincite.indexing.storage.server_address import ServerAddress
from pincite.indexing.storage.sink import Sink
from pincite.indexing.sync.moves import MoveFinder, Origin
from pincite.indexing.sync.pipeline import Loaded, Outcome, Pipeline
from pincite.indexing.sync.plan import PendingFile
from pincite.indexing.sync.preparing import Chunker, Preparer
from pincite.indexing.sync.settings import VERSIONS, RequestedSettings, Settings
from pincite.indexing.sync.sources import Source
from pincite.loader.formats.conversion import digest_of
from pincite.loader.model.errors import LoadError, PinciteError
from pincite.loader.model.options import Options
from pincite.loader.parallel.session import Job, Session
from pincite.loader.parallel.workers import Watchdog
from pincite.loader.pdf.source import read_bytes

ATTEMPTS = 3  # Ray would retry for ever, also a file that kills every worker


@dataclass(slots=True, repr=False)
class TaskConfig:
    """What all tasks of a sync share. It holds passwords, so it has no repr."""

    output: ServerAddress | Remote
    requested: RequestedSettings
    settings: Settings
    options: Options
    sources: list[Source]
    versions: tuple[int, int]  # the caller's `VERSIONS`
    is_embedder_open: bool  # whether the first file that is read picks it


class Coordinator:
    """An actor that knows which files were in hand when a worker died.

    It also hands out the config, whose secrets would, as a task's arguments, reach Ray's object store and
    disks.
    """

    def __init__(self, moves: MoveFinder) -> None:
        """`moves` comes without its sources, which hold secrets too."""
        self._moves = moves
        self._attempts: Counter[str] = Counter()
        self._embedder = ""

    def set_config(self, config: TaskConfig) -> None:
        self._config, self._moves.sources = config, config.sources

    def config(self) -> TaskConfig:
        return self._config

    def origin(self, new: FileRecord) -> Origin | None:
        return self._moves.origin(new)

    def agreed_embedder(self, name: str) -> str:
        """The one that any task proposed first."""
        self._embedder = self._embedder or name
        return self._embedder

    def begin(self, path: str) -> int:
        """The number of this attempt at the file, from 1."""
        self._attempts[path] += 1
        return self._attempts[path]

    def end(self, path: str) -> None:
        del self._attempts[path]


def open_sink(output: ServerAddress | Remote) -> Sink:
    return Server(output) if isinstance(output, ServerAddress) else ParquetFolder(output)


def index_files(batch: dict[str, Any], coordinator: Any) -> dict[str, Any]:
    """Ray's task. Takes pickled `PendingFile`s, and gives for each its path and its pickled `Outcome`.

    An error that is no file's fault ends the task. It comes last, with no path, for the caller to raise.
    """
    results: list[tuple[str | None, Outcome | PinciteError]] = []
    try:
        config = ray.get(coordinator.config.remote())
        with closing(open_sink(config.output)) as sink:
            pipeline = _pipeline(config, sink, coordinator)
            for file in map(pickle.loads, batch["file"]):
                path = file.draft.path
                if ray.get(coordinator.begin.remote(path)) > ATTEMPTS:
                    cause = f"{ATTEMPTS} workers in a row crashed, hung or ran out of memory on it"
                    results.append((path, pipeline.fail(file, LoadError(path, cause))))
                    continue
                (outcome,) = pipeline.run([file])
                results.append((path, outcome))
                ray.get(coordinator.end.remote(path))
    except PinciteError as error:
        results.append((None, error))
    except RayActorError:
        pass  # the caller starts a new coordinator for the files that are left
    except Exception as error:  # such as an embedder's, which Ray would bury in pages of traceback
        cause = " ".join(str(error).split())
        results.append((None, ClusterError(f"a worker failed: {type(error).__name__}: {cause}")))
    return {"result": [pickle.dumps(result) for result in results]}


def _pipeline(config: TaskConfig, sink: Sink, coordinator: Any) -> Pipeline:
    if config.versions != VERSIONS:
        raise ClusterError("a worker has another version of Pincite; install this one on every machine")

    def choose_embedder(name: str) -> Settings:
        return config.requested.choose_embedder(sink, ray.get(coordinator.agreed_embedder.remote(name)))

    return Pipeline(
        sink=sink,
        settings=config.settings,
        loader=_TaskLoader(config),
        load_embedder=cache(lambda: config.requested.load_embedder(sink)),
        origin_of=lambda new: ray.get(coordinator.origin.remote(new)),
        choose_embedder=choose_embedder if config.is_embedder_open else None,
    )


class _TaskLoader:
    """A `DocumentLoader` that works in the task's own process, which a page that hangs therefore ends."""

    def __init__(self, config: TaskConfig) -> None:
        self._options, self._sources = config.options, config.sources
        self._bytes = lru_cache(1)(self._read)  # one download serves for the digest and the document

    def digest(self, file: PendingFile) -> str:
        return digest_of(self._bytes(file.draft.path))

    def load(self, files: Sequence[PendingFile], chunker: Chunker) -> Loaded:
        for file in files:
            try:
                yield file, self._load(Preparer(file.draft, chunker))
            except LoadError as error:
                yield file, error

    def _read(self, path: str) -> bytes:
        most = self._options.limits.file_bytes
        for remote in self._sources:
            if isinstance(remote, Remote) and is_within(path, remote.name):
                with remote.stream(path) as file:
                    return read_bytes(file, most)
        return read_bytes(path, most)

    def _load(self, preparer: Preparer) -> StoredFile:
        draft = preparer.draft
        job = Job(draft.path, self._bytes(draft.path), replace(self._options, **draft.reading))
        with closing(Watchdog(file=2)) as watchdog, closing(Session(watchdog.allow)) as session:
            session.call(Session.read, session.call(Session.open, job))
            return session.call(Session.finish, [], preparer)

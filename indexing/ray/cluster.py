"""Joins a Ray cluster, and runs a job's files through Ray Data."""

import logging
import pickle
import re
import socket
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any
from urllib.parse import urlsplit

import ray
import ray.data
from ray.exceptions import RayError

from pincite.indexing.errors import ClusterError
from pincite.indexing.models.embedders import Embeddings
from pincite.indexing.ray.tasks import ATTEMPTS, Item, Job, Ledger, Outcome, index_files
from pincite.loader.model.errors import LoadError, PinciteError

MOST_FILES_A_TASK = 32  # a task that is cut short starts again from its first
TASKS_A_CORE = 16  # so that all cores finish together
CONNECT_SECONDS = 5


@contextmanager
def joined(address: str | None) -> Iterator[None]:
    """Uses the caller's connection if there is one. It never starts a cluster."""
    if ray.is_initialized():
        yield
        return
    address = address or "auto"
    try:
        if address != "auto":
            _knock(address)
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError, RayError) as error:
        raise ClusterError(f"{address}: cannot join a Ray cluster there: {_cause(error)}") from error
    log = logging.getLogger("ray.data")
    level = log.level
    log.setLevel(logging.CRITICAL)  # whatever matters is raised, in one line
    try:
        yield
    finally:
        ray.shutdown()
        log.setLevel(level)


def run(
    items: Sequence[Item],
    job: Job,
    embedder: Embeddings | None,
    workers: int | None,
    resources: dict[str, Any],
) -> Generator[Outcome | LoadError, None, None]:
    """One result for each item, in any order. Ray replaces a dead worker, and this a dead ledger."""
    left = {item.path: item for item in items}
    for _ in range(ATTEMPTS):
        try:
            with _ledger(job, embedder) as ledger:
                for row in _dataset(list(left.values()), ledger, workers, resources).iter_rows():
                    result = pickle.loads(row["result"])
                    if isinstance(result, PinciteError) and not isinstance(result, LoadError):
                        raise result
                    del left[result.source if isinstance(result, LoadError) else result.record.path]
                    yield result
        except RayError as error:
            raise ClusterError(f"Ray failed: {_cause(error)}") from error
        if not left:
            return
    raise ClusterError(
        f"Ray keeps ending this machine's workers; {len(left)} files are left for the next run"
    )


@contextmanager
def _ledger(job: Job, embedder: Embeddings | None) -> Iterator[Any]:
    """It lives on the caller's machine, which the job cannot outlast anyway."""
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    ledger: Any = ray.remote(Ledger).options(num_cpus=0, label_selector=here).remote()
    try:
        ray.get([ledger.keep.remote("job", job), ledger.keep.remote("embedder", embedder)])
        yield ledger
    finally:
        ray.kill(ledger)


def _dataset(items: list[Item], ledger: Any, workers: int | None, resources: dict[str, Any]) -> Any:
    cores = workers or int(ray.cluster_resources().get("CPU", 1))
    tasks = max(ceil(len(items) / MOST_FILES_A_TASK), min(len(items), cores * TASKS_A_CORE))
    # Neighbours go to different tasks, since large files tend to lie together.
    rows = [{"item": pickle.dumps(item)} for first in range(tasks) for item in items[first::tasks]]
    dataset: Any = ray.data.from_items(rows, override_num_blocks=tasks)
    dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
    return dataset.map_batches(
        index_files,
        batch_size=None,
        fn_kwargs={"ledger": ledger},
        compute=ray.data.TaskPoolStrategy(workers),
        **resources,
    )


def _knock(address: str) -> None:
    """Ray would try a wrong address for minutes."""
    parts = urlsplit(f"//{address}")
    if "://" in address or not parts.port:
        raise ValueError("give `auto`, or the head node's HOST:PORT")
    socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()


def _cause(error: Exception) -> str:
    """Of a worker's traceback, the line that names the error."""
    text = str(getattr(error, "strerror", None) or error)
    return " ".join((re.findall(r"(?m)^\w+Error: .*", text) or [text])[-1].split())

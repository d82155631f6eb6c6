"""Joins a Ray cluster, and runs a sync's files through Ray Data."""

import logging
import pickle
import re
import socket
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any
from urllib.parse import urlsplit

import ray
import ray.data
from ray.exceptions import RayError

from pincite.indexing.errors import ClusterError
from pincite.indexing.ray.tasks import ATTEMPTS, Coordinator, TaskConfig, index_files
from pincite.indexing.sync.moves import MoveFinder
from pincite.indexing.sync.pipeline import Outcome
from pincite.indexing.sync.plan import PendingFile, Plan

MOST_FILES_A_TASK = 32  # a task that is cut short starts again from its first
TASKS_A_CORE = 16  # so that all cores finish together
CONNECT_SECONDS = 5


def run_on_cluster(
    plan: Plan, config: TaskConfig, address: str | None, workers: int | None, resources: dict[str, Any]
) -> Generator[Outcome]:
    """Yields an outcome for each pending file, in any order. With none, it does not join the cluster.

    Ray replaces a worker that dies, and this function a coordinator.
    """
    left = {file.draft.path: file for file in plan.pending}
    if not left:
        return
    with _joined(address):
        for _ in range(ATTEMPTS):
            try:
                with _coordinator(plan, config) as coordinator:
                    for row in _dataset(list(left.values()), coordinator, workers, resources).iter_rows():
                        path, result = pickle.loads(row["result"])
                        if path is None:
                            raise result
                        del left[path]
                        yield result
            except RayError as error:
                raise ClusterError(f"Ray failed: {_cause(error)}") from error
            if not left:
                return
    raise ClusterError(
        f"Ray keeps ending this machine's workers; {len(left)} files are left for the next run"
    )


@contextmanager
def _joined(address: str | None) -> Iterator[None]:
    """Uses the caller's connection if there is one. It never starts a cluster."""
    if ray.is_initialized():
        yield
        return
    address = address or "auto"
    try:
        if address != "auto":
            _check_reachable(address)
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


@contextmanager
def _coordinator(plan: Plan, config: TaskConfig) -> Iterator[Any]:
    """It lives on the caller's machine, which the sync cannot outlast anyway."""
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    actor: Any = ray.remote(Coordinator).options(num_cpus=0, label_selector=here).remote(MoveFinder(plan, []))
    try:
        ray.get(actor.set_config.remote(config))
        yield actor
    finally:
        ray.kill(actor)


def _dataset(
    files: list[PendingFile], coordinator: Any, workers: int | None, resources: dict[str, Any]
) -> Any:
    cores = workers or int(ray.cluster_resources().get("CPU", 1))
    tasks = max(ceil(len(files) / MOST_FILES_A_TASK), min(len(files), cores * TASKS_A_CORE))
    # Neighbours go to different tasks, since large files tend to lie together.
    rows = [{"file": pickle.dumps(file)} for first in range(tasks) for file in files[first::tasks]]
    dataset: Any = ray.data.from_items(rows, override_num_blocks=tasks)
    dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
    return dataset.map_batches(
        index_files,
        batch_size=None,
        fn_kwargs={"coordinator": coordinator},
        compute=ray.data.TaskPoolStrategy(workers),
        **resources,
    )


def _check_reachable(address: str) -> None:
    """Ray would try a wrong address for minutes."""
    parts = urlsplit(f"//{address}")
    if "://" in address or not parts.port:
        raise ValueError("give `auto`, or the head node's HOST:PORT")
    socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()


def _cause(error: Exception) -> str:
    """Of a worker's traceback, the line that names the error."""
    text = str(getattr(error, "strerror", None) or error)
    return " ".join((re.findall(r"(?m)^\w+Error: .*", text) or [text])[-1].split())

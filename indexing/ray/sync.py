"""A sync on many machines. The caller plans and removes; Ray's tasks run the pipeline."""

import os
from contextlib import closing
from importlib.util import find_spec
from types import EllipsisType
from typing import Any, Unpack

from more_itertools import partition

from pincite.indexing.errors import ClusterError
from pincite.indexing.models.embedders import Embeddings
from pincite.indexing.storage.records import is_remote
from pincite.indexing.storage.remote import Remote
from pincite.indexing.storage.server_address import ServerAddress, is_url
from pincite.indexing.sync.descriptions import Given, MetadataOption, TitleOption
from pincite.indexing.sync.machines import machine_name
from pincite.indexing.sync.plan import plan_sync
from pincite.indexing.sync.report import Progress, SyncReport
from pincite.indexing.sync.run import complete_sync
from pincite.indexing.sync.settings import VERSIONS, RequestedSettings, announce_embedder
from pincite.indexing.sync.sources import LocalSource, RemoteSource, Source
from pincite.loader.formats.names import Include
from pincite.loader.model.limits import Limits
from pincite.loader.model.options import Options, ReadingOptions
from pincite.loader.pdf.source import PathLike, Paths, as_paths, given_password


def sync_on_ray(
    *paths: Paths,
    include: Include = None,
    index: str | None = None,
    parquet: PathLike | None = None,
    address: str | None = None,
    embedder: str | Embeddings | EllipsisType | None = ...,
    max_tokens: int | None = None,
    overlap: int | None = None,
    tokenizer: str | None = None,
    metadata: MetadataOption = None,
    title: TitleOption = None,
    password: str | None = None,
    storage_options: dict[str, Any] | None = None,
    parquet_options: dict[str, Any] | None = None,
    limits: Limits | None = None,
    workers: int | None = None,
    resources: dict[str, Any] | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> SyncReport:
    """As `Index.sync`, on the Ray cluster at `address`, or else the one that is joined or running here.

    It writes to the Chroma server at the URL `index`, or to the folder `parquet`. That folder and the `paths`
    may be fsspec URLs, whose file systems get `parquet_options` and `storage_options`. At most `workers`
    tasks run at once, each with Ray's `resources`, such as `{"num_gpus": 0.25}`.
    """
    if (index is None) == (parquet is None) or (index is not None and not is_url(index)):
        raise ValueError("with Ray, give either a Chroma server's URL as the index, or a folder for Parquet")
    if not all(map(find_spec, ("ray", "pyarrow", "fsspec"))):
        raise ClusterError("indexing on Ray needs Pincite's `ray` extra installed")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    from pincite.indexing.ray.cluster import run_on_cluster
    from pincite.indexing.ray.tasks import TaskConfig, open_sink

    output = ServerAddress.parse(index) if index else Remote(os.fspath(parquet or "."), parquet_options or {})
    where = output.url if isinstance(output, ServerAddress) else output.name
    requested = RequestedSettings(
        where, embedder, max_tokens=max_tokens, overlap=overlap, tokenizer=tokenizer
    )
    # The password is looked up here, as workers have environments of their own.
    options = Options(password=given_password(password), audit=False, limits=limits or Limits())
    local, urls = partition(is_remote, [path.removeprefix("file://") for path in as_paths(*paths)])
    machine = machine_name()
    sources: list[Source] = [LocalSource(list(local), machine)]
    sources += [RemoteSource(url, storage_options or {}) for url in urls]
    with closing(open_sink(output)) as sink:
        is_open, settings = requested.leaves_embedder_open(sink), requested.settings(sink)
        config = TaskConfig(output, requested, settings, options, sources, VERSIONS, is_open)
        plan = plan_sync(sources, sink, settings, machine, Given(metadata, title, reading, include))
        with closing(run_on_cluster(plan, config, address, workers, resources or {})) as outcomes:
            report = complete_sync(plan, outcomes, sources, sink, progress)
        if is_open:
            announce_embedder(sink)
        return report

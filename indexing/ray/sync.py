"""A sync on many machines. The caller lists the files and compares stamps; Ray's tasks do the rest."""

import os
from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from types import EllipsisType
from typing import TYPE_CHECKING, Any

from pincite.indexing.errors import ClusterError, EmbedderError
from pincite.indexing.models.embedders import CUSTOM, Embeddings
from pincite.indexing.storage.records import FileRecord, file_stamp
from pincite.indexing.storage.remote import Remote
from pincite.indexing.storage.server import is_url
from pincite.indexing.sync.plan import survey, unreadable
from pincite.indexing.sync.report import SyncReport
from pincite.indexing.sync.run import Progress
from pincite.indexing.sync.settings import Choices, Settings
from pincite.loader.model.errors import LoadError
from pincite.loader.model.limits import Limits
from pincite.loader.model.options import Options
from pincite.loader.pdf.source import PathLike, Paths, as_paths, given_password

if TYPE_CHECKING:
    from pincite.indexing.ray.tasks import Item

Found = dict[str, tuple[str, int | None]]  # each file's stamp, and the place of its remote if it has one


def sync_on_ray(
    *paths: Paths,
    index: str | None = None,
    parquet: PathLike | None = None,
    address: str | None = None,
    embedder: str | Embeddings | EllipsisType | None = ...,
    max_tokens: int | None = None,
    overlap: int | None = None,
    tokenizer: str | None = None,
    password: str | None = None,
    storage_options: dict[str, Any] | None = None,
    parquet_options: dict[str, Any] | None = None,
    limits: Limits | None = None,
    workers: int | None = None,
    resources: dict[str, Any] | None = None,
    progress: Progress | None = None,
    **reading: Any,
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
    from pincite.indexing.ray.cluster import joined, run
    from pincite.indexing.ray.tasks import Job, open_output

    choices = Choices.of(embedder, max_tokens, overlap, tokenizer)
    target = index or Remote(os.fspath(parquet or "."), parquet_options or {})
    where = target if isinstance(target, str) else target.name
    roots = [path.removeprefix("file://") for path in as_paths(*paths)]
    remotes = [Remote(root, storage_options or {}) for root in roots if "://" in root]
    with closing(open_output(target)) as output:
        settings = choices.check(output.get("settings"), where).with_reading(reading)
        if settings.embedder.startswith(CUSTOM) and not choices.embedder:
            raise EmbedderError(f"{where}: built with the embedder {settings.embedder}. Pass that object.")
        password = given_password(password)  # here, as workers have environments of their own
        options = Options(password=password, audit=False, limits=limits or Limits(), **settings.reading)
        known = {record.path: record for record in output.files()}
        report = SyncReport()
        found, gone = _survey([root for root in roots if "://" not in root], remotes, known, report)
        if items := _changed(found, known, settings, report):
            job = Job(target, settings, settings.recipe(), options, remotes)
            with (
                joined(address),
                closing(run(items, job, choices.embedder, workers, resources or {})) as results,
            ):
                for done, result in enumerate(results, 1):
                    if isinstance(result, LoadError):
                        report.failed.append(result)
                    elif result.was_read:
                        report.note(result.record, is_new=not _is_whole(known.get(result.record.path)))
                        report.embedded += result.embedded
                    else:
                        report.unchanged.append(result.record.path)
                    if progress:
                        progress(done, len(items))
        for path in gone:
            output.delete(path)
    report.removed = [path for path in gone if _is_whole(known[path])]
    for names in (report.added, report.updated, report.unchanged):
        names.sort()
    report.failed.sort(key=str)
    return report


def _survey(
    local: Sequence[str], remotes: Sequence[Remote], known: dict[str, FileRecord], report: SyncReport
) -> tuple[Found, list[str]]:
    """The files that are there, and the known ones that are gone. No file is opened."""
    found: Found = {}
    paths, gone = survey(local, {path: record for path, record in known.items() if "://" not in path})
    for path in paths:
        try:
            found[path] = file_stamp(path), None
        except OSError as error:
            report.failed.append(unreadable(path, error))
    for place, remote in enumerate(remotes):
        try:
            stamps = remote.stamps()
        except LoadError as error:
            report.failed.append(error)
            continue
        found |= {name: (stamp, place) for name, stamp in stamps.items()}
        folder = remote.name + "/"
        gone += [n for n in known if n.startswith(folder) and n not in stamps and remote.is_gone(n)]
    return found, list(dict.fromkeys(gone))


def _changed(
    found: Found, known: dict[str, FileRecord], settings: Settings, report: SyncReport
) -> "list[Item]":
    from pincite.indexing.ray.tasks import Item

    items = []
    for path, (stamp, place) in found.items():
        old = known.get(path)
        if old and old.stamp == stamp and settings.fits(old):
            report.unchanged.append(path)
        else:
            items.append(Item(path, stamp, old, place))
    return items


def _is_whole(record: FileRecord | None) -> bool:
    """A record with no digest only marks a write that broke off."""
    return bool(record and record.digest)

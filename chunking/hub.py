"""Finds a model's files in a folder or on the Hugging Face hub, which is never asked for what is cached."""

import os
from collections.abc import Sequence
from pathlib import Path

from pincite.loader.model.errors import DownloadError

MINILM = DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
ENGLISH_MODEL = "ibm-granite/granite-embedding-30m-english"
MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
DEFAULT_MAX_TOKENS = 256  # what that model was trained on; its own files claim 512
MODEL_FOLDER_VARIABLE = "PINCITE_MODEL_DIR"
TIMEOUT_SECONDS = 10


def local_file(model: str, names: Sequence[str], revision: str | None = None) -> Path | None:
    """The first of `names` that the model's folder or the hub's cache holds, without asking the hub."""
    if folder := _folder(model):
        return next((folder / name for name in names if (folder / name).is_file()), None)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(model, name, revision=revision) for name in names]
    except ValueError:
        raise DownloadError(f"{model}: neither a folder nor the name of a model on the hub") from None
    return next((Path(path) for path in paths if isinstance(path, str)), None)


def model_file(
    model: str, names: Sequence[str], companions: Sequence[str] = (), revision: str | None = None
) -> Path:
    """The first of `names` that the model has, downloaded if need be, after those `companions` that exist.

    `revision` is a commit on the hub; by default the one that is cached, or else the latest.
    """
    if path := local_file(model, names, revision):
        return path
    if folder := _folder(model):
        raise DownloadError(f"{folder}: the model's folder has no {' or '.join(names)}.")
    from huggingface_hub import hf_hub_download

    name = next((name for name in names if _is_on_hub(model, name, revision)), None)
    if name is None:
        raise _cannot_download(model, names[-1], revision, "the hub does not offer it")
    try:
        for companion in companions:
            if _is_on_hub(model, companion, revision):
                hf_hub_download(model, companion, revision=revision)
        return Path(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # the hub's client passes on whatever its HTTP library raises
        raise _cannot_download(model, name, revision, type(error).__name__) from error


def revision_of(model: str, file: Path) -> str | None:
    """The commit that a file in the hub's cache belongs to, or None for a model in a folder."""
    if _folder(model):
        return None
    return next((folder.name for folder in file.parents if folder.parent.name == "snapshots"), None)


def _folder(model: str) -> Path | None:
    if model == DEFAULT_MODEL and os.environ.get(MODEL_FOLDER_VARIABLE):
        return Path(os.environ[MODEL_FOLDER_VARIABLE])
    return Path(model) if Path(model).is_dir() else None


def _is_on_hub(model: str, name: str, revision: str | None) -> bool:
    """Asks once, with a short timeout: a download would retry a dead network for minutes."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        get_hf_file_metadata(hf_hub_url(model, name, revision=revision), timeout=TIMEOUT_SECONDS)
    except Exception as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            return False
        raise _cannot_download(model, name, revision, "the hub is out of reach") from error
    return True


def _cannot_download(model: str, name: str, revision: str | None, cause: str) -> DownloadError:
    use = f"set {MODEL_FOLDER_VARIABLE} to it" if model == DEFAULT_MODEL else "give its path as the name"
    wanted = f"{model} --revision {revision}" if revision else model
    return DownloadError(
        f"{model}: cannot download {name} ({cause}). Run `hf download {wanted} --local-dir FOLDER` "
        f"where the hub can be reached, copy the folder here and {use}."
    )

import os

import pytest

from eval.cluster_costs import chroma_server
from tests import ray_head

os.environ.update(ray_head.ENVIRONMENT)  # Ray reads these once, when any test first imports it


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The URL of a real Chroma server."""
    with chroma_server(tmp_path_factory.mktemp("server") / "chroma") as (url, _):
        yield url


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Keeps the copies of servers' indexes out of the user's cache, but not the models."""
    from huggingface_hub.constants import HF_HOME

    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

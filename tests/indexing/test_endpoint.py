"""`openai:MODEL` embedders, against a local stand-in for the endpoint."""

import asyncio
import json
import os
import sys
import time

import pytest
from mcp import Client, StdioServerParameters

from pincite import EndpointError
from pincite.indexing import Index
from pincite.indexing.models.embedders import EndpointEmbedder
from pincite.loader.model import endpoint
from tests.indexes import TOPICS, WordEmbeddings, free_port, write_pdf
from tests.indexing.http_servers import serving

KEY = "sk-test-0123456789"


@pytest.fixture
def stand_in(monkeypatch):
    """Gives the `answers` that are queued, and then embeds. It lists the vectors backwards."""

    def answer(request):
        body = json.loads(request.body)
        answer.requests.append(body["input"])
        if (request.path, request.headers["Authorization"]) != ("/v1/embeddings", f"Bearer {KEY}"):
            return 401, {}, b"{}"
        if answer.queued:
            return answer.queued.pop(0)()
        vectors = WordEmbeddings().embed_documents(body["input"])
        data = [{"index": number, "embedding": vector} for number, vector in enumerate(vectors)]
        return 200, {}, json.dumps({"data": data[::-1]}).encode()

    answer.requests, answer.queued = [], []
    monkeypatch.setattr(endpoint, "RETRY_SECONDS", (0, 0))
    with serving(answer) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield answer


def test_an_index_embeds_in_batches_and_stores_neither_key_nor_address(tmp_path, stand_in):
    with Index(tmp_path / "index", embedder="openai:words", max_tokens=24) as index:
        index.sync(write_pdf(tmp_path / "a.pdf", TOPICS))
    assert max(map(len, stand_in.requests)) == 32
    stand_in.requests.clear()
    with Index(tmp_path / "index") as index:
        wanted = index.chunks()[-2].embed_text
        assert index.search(wanted, mode="vector")[0].chunk.embed_text == wanted
    assert stand_in.requests == [[wanted]]
    stored = b"".join(file.read_bytes() for file in (tmp_path / "index").rglob("*") if file.is_file())
    assert KEY.encode() not in stored and b"127.0.0.1" not in stored


def test_an_assistant_searches_such_an_index_over_mcp(tmp_path, stand_in):
    with Index(tmp_path / "index", embedder="openai:words") as index:
        index.sync(write_pdf(tmp_path / "a.pdf", ["Filters", "Billing"]))
    server = StdioServerParameters(
        command=sys.executable,
        args=["-c", "from pincite.cli import main; main()", "mcp", "--index", str(tmp_path / "index")],
        env=dict(os.environ),
    )

    async def search():
        async with asyncio.timeout(120), Client(server) as client:
            return await client.call_tool("search", {"query": "crushed coal"})

    result = asyncio.run(search())
    assert not result.is_error and "crushed coal" in result.content[0].text
    assert stand_in.requests[-1] == ["crushed coal"]


def test_a_busy_endpoint_is_asked_again_but_not_for_ever(stand_in):
    stand_in.queued += [lambda: (429, {}, b""), lambda: (503, {}, b"")]
    assert EndpointEmbedder("nomic-embed-text").embed_query("pump")
    assert stand_in.requests == [["search_query: pump"]] * 3
    stand_in.queued += [lambda: (503, {}, b"")] * 3
    with pytest.raises(EndpointError, match="HTTP 503"):
        EndpointEmbedder("words").embed_query("pump")


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (401, f"Incorrect API key:\n{KEY}"),
        (200, "<html>"),
        (200, '{"data": []}'),
        (200, '{"data": [{"index": 0, "embedding": [NaN]}]}'),
        (200, '{"data": [{"index": 0, "embedding": "AAAA"}]}'),
    ],
)
def test_a_bad_answer_is_one_line_without_the_key(stand_in, status, body):
    stand_in.queued.append(lambda: (status, {}, body.encode()))
    with pytest.raises(EndpointError, match=rf"^words: .*HTTP {status}.*$") as caught:
        EndpointEmbedder("words").embed_query("pump")
    assert KEY not in str(caught.value) and len(stand_in.requests) == 1


def test_an_endpoint_that_is_silent_down_or_unset_is_not_recorded(tmp_path, stand_in, monkeypatch):
    def sync(cause):
        with (
            Index(tmp_path / "index", embedder="openai:words") as index,
            pytest.raises(EndpointError, match=cause),
        ):
            index.sync(write_pdf(tmp_path / "a.pdf", ["Filters"]))

    monkeypatch.setattr(endpoint, "TIMEOUT_SECONDS", 0.1)
    stand_in.queued.append(lambda: time.sleep(0.3) or (200, {}, b""))
    sync("did not answer within")
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    sync("cannot reach")
    monkeypatch.delenv("OPENAI_BASE_URL")
    sync("set OPENAI_BASE_URL")
    Index(tmp_path / "index", embedder=None).close()

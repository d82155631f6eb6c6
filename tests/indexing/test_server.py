"""Reaching a Chroma server: credentials, limits, timeouts and names."""

import json
import threading
import traceback
from base64 import b64encode
from itertools import cycle
from urllib.parse import urlsplit

import chromadb
import pytest

from pincite import Index
from pincite.indexing import StorageError
from pincite.indexing.storage import server_api
from pincite.indexing.storage.schema import encode_chunk
from pincite.indexing.storage.server_address import ServerAddress
from pincite.langchain import PinciteRetriever
from tests.commands import run
from tests.indexes import TOPICS, WordEmbeddings, free_port, write_pdf
from tests.indexing.http_servers import proxy

SECRET = "correct-horse"


@pytest.fixture
def pdf(tmp_path):
    return write_pdf(tmp_path / "a.pdf", ["Filters"])


@pytest.mark.parametrize(
    ("credentials", "header", "value"),
    [
        (f"me:{SECRET}", "Authorization", "Basic " + b64encode(f"me:{SECRET}".encode()).decode()),
        (
            f"me:a%40/#?@{SECRET}",
            "Authorization",
            "Basic " + b64encode(f"me:a@/#?@{SECRET}".encode()).decode(),
        ),
        (f":{SECRET}", "X-Chroma-Token", SECRET),
    ],
)
def test_credentials_in_a_url_are_sent_and_never_shown(server, pdf, tmp_path, credentials, header, value):
    with proxy(server, lambda request: request.headers[header] != value and 401) as open_url:
        shown = f"{open_url}/{tmp_path.name}"
        url = shown.replace("//", f"//{credentials}@")
        with Index(url, embedder=None) as index:
            index.sync(pdf)
            assert index.location == shown
        retriever = PinciteRetriever(index=url)
        assert retriever.invoke("coal") and SECRET not in repr(retriever)
        retriever.index.close()
        with pytest.raises(StorageError, match="password or API key is missing or wrong"):
            Index(shown)
    stored = [file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file()]
    assert stored and not any(SECRET.encode() in data for data in stored)


@pytest.mark.parametrize(
    "url",
    [
        "http://me:{}@127.0.0.1:{}",
        "htp://me:{}@127.0.0.1:{}",
        "HTTP://:{}é@127.0.0.1:{}",
        "http://{}@127.0.0.1:x{}",
    ],
)
def test_no_error_holds_the_password(url, pdf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = url.format(SECRET, free_port())
    with pytest.raises(StorageError) as caught:
        Index(url)
    told = "".join(traceback.format_exception(caught.value))
    for arguments in (["search", "coal"], ["index", pdf], ["index", pdf, "--ray", "auto"]):
        result = run(*arguments, "--index", url)
        assert result.exit_code == 1 and len(result.stderr.splitlines()) == 1
        told += result.output
    assert "127.0.0.1" in told and SECRET not in told


def test_the_clouds_key_goes_to_the_cloud_alone(server, monkeypatch):
    monkeypatch.setenv("CHROMA_API_KEY", SECRET)
    monkeypatch.setenv("CHROMA_DATABASE", "papers")
    cloud = ServerAddress.parse("https://api.trychroma.com/manuals")  # parsed only, never contacted
    assert (cloud.headers["X-Chroma-Token"], cloud.database) == (SECRET, "papers")
    assert SECRET not in repr(cloud)
    for other in ("http://api.trychroma.com", "https://api.trychroma.com.example.org"):
        assert not ServerAddress.parse(other).headers
    seen = []
    with proxy(server, lambda request: seen.append(f"{request.path} {request.headers}")) as url:
        Index(url).close()
    assert seen and not any(SECRET in request or "papers" in request for request in seen)


def test_no_call_has_more_records_than_the_cloud_takes(server, tmp_path, monkeypatch):
    def over_quota(request):
        body = json.loads(request.body or "{}")
        is_unbounded = request.path.endswith("/get") and not body.keys() & {"ids", "limit"}
        return (is_unbounded or max(len(body.get("ids") or []), body.get("limit", 0)) > 300) and 422

    long = write_pdf(
        tmp_path / "long.pdf", {f"Part {n}": " ".join(list(TOPICS.values())[:3]) for n in range(16)}
    )
    with proxy(server, over_quota) as url:
        with Index(f"{url}/quota", embedder=WordEmbeddings(), max_tokens=16) as writer:
            writer.sync(long)
            chunks = writer.chunks()
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "reader"))
        monkeypatch.setattr(server_api, "RECORDS_A_CALL", 2)  # so that the list of files takes pages too
        with Index(f"{url}/quota") as reader:
            assert len(chunks) > 300 and reader.chunks() == chunks


def test_no_record_has_more_metadata_than_the_cloud_takes(server, tmp_path, monkeypatch):
    def over_quota(request):
        for metadata in json.loads(request.body or "{}").get("metadatas") or []:
            sizes = [(len(key.encode()), len(str(value).encode())) for key, value in metadata.items()]
            if len(sizes) > 32 or any(key > 36 or value > 4096 for key, value in sizes):
                return 422
        return None

    long = write_pdf(tmp_path / "long.pdf", {"All": " ".join(TOPICS.values()), "Filters": TOPICS["Filters"]})
    metadata = {"k" * 37: 1, "note": "é" * 3000} | {f"key{number}": number for number in range(40)}
    with proxy(server, over_quota) as url:
        with Index(f"{url}/values", embedder=WordEmbeddings(), max_tokens=2000) as writer:
            writer.sync(long, metadata=metadata)
            chunks = writer.chunks()
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "reader"))
        with Index(f"{url}/values") as reader:
            assert len(encode_chunk(chunks[0])) > 4096 and reader.chunks(where=metadata) == chunks


def test_a_busy_server_is_asked_again(server, pdf, monkeypatch):
    monkeypatch.setattr(server_api, "RETRY_SECONDS", (0, 0))
    answers = cycle([429, 503, None])
    with proxy(server, lambda request: next(answers)) as url, Index(f"{url}/busy", embedder=None) as index:
        assert index.sync(pdf).added and index.search("coal")
        answers = cycle([429])
        with pytest.raises(StorageError, match="refused"):
            index.search("coal")


def test_an_open_index_follows_one_that_is_built_in_its_place(server, pdf, tmp_path, monkeypatch):
    client = chromadb.HttpClient("127.0.0.1", urlsplit(server).port)
    with Index(f"{server}/rebuilt", embedder=None) as writer:
        writer.sync(pdf)
    with Index(f"{server}/rebuilt") as reader:
        assert reader.search("coal")
        for suffix in ("", "-files", "-blobs"):
            client.delete_collection(f"rebuilt{suffix}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "writer"))
        with Index(f"{server}/rebuilt", embedder="default") as writer:
            writer.sync(pdf)
        assert reader.search("cleaning water", mode="vector")
        assert reader.sync(write_pdf(pdf, ["Billing"])).updated and reader.search("meters", mode="keyword")


def test_a_socks_proxy_is_no_obstacle_and_a_faulty_one_is_one_line(server, pdf, monkeypatch):
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{free_port()}")
    with Index(f"{server}/proxied", embedder=None) as index:
        assert index.sync(pdf).added
    monkeypatch.setenv("all_proxy", f"gopher://me:{SECRET}@127.0.0.1:{free_port()}")
    with pytest.raises(StorageError, match="proxy") as caught:
        Index(f"{server}/proxied")
    assert SECRET not in str(caught.value)


def test_a_frozen_server_ends_a_search(server, pdf, monkeypatch):
    monkeypatch.setattr(server_api, "READ_TIMEOUT_SECONDS", 3)
    is_running = threading.Event()
    is_running.set()
    with (
        proxy(server, lambda request: not is_running.wait()) as url,
        Index(f"{url}/frozen", embedder=None) as index,
    ):
        index.sync(pdf)
        monkeypatch.setattr(server_api, "READ_TIMEOUT_SECONDS", 0.2)
        is_running.clear()
        try:
            for use in (lambda: index.search("coal"), lambda: Index(url)):
                with pytest.raises(StorageError, match="did not answer within"):
                    use()
        finally:
            is_running.set()


def test_reading_a_mistyped_collection_does_not_create_it(server):
    result = run("search", "coal", "--index", f"{server}/mistyped")
    assert result.exit_code == 1 and "mistyped: no index here" in result.stderr
    with Index(f"{server}/mistyped") as index:
        assert index.search("coal") == index.files() == index.remove("a.pdf") == []
    collections = chromadb.HttpClient("127.0.0.1", urlsplit(server).port).list_collections()
    assert not [collection for collection in collections if "mistyped" in collection.name]


def test_a_server_that_is_down_or_is_not_chroma_is_one_line(server):
    with pytest.raises(StorageError, match=r"^http://127\.0\.0\.1:\d+: cannot reach [^\n]*$"):
        Index(f"http://127.0.0.1:{free_port()}")
    with proxy(server, lambda request: 200) as url, pytest.raises(StorageError, match="not the answer of a"):
        Index(url)

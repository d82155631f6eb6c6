import asyncio
import io
import uuid

import pymupdf
import pytest
from chromadb import Settings
from langchain_chroma import Chroma
from langchain_core.document_loaders import Blob
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager
from langchain_core.indexing import index as langchain_index
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_tests.integration_tests import EmbeddingsIntegrationTests, RetrieversIntegrationTests

import pincite
from pincite.langchain import (
    PinciteEmbeddings,
    PinciteLoader,
    PinciteParser,
    PinciteRetriever,
    content_key,
    locations,
)
from tests.indexes import TOPICS, write_pdf
from tests.pdfs import PROSE, Pdf, wrap


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    write_pdf(folder / "a [1].pdf", list(TOPICS)[:4])
    write_pdf(folder / "sub/b.pdf", ["Drought"])
    return folder


@pytest.fixture(scope="module")
def index(tmp_path_factory, docs):
    with pincite.Index(tmp_path_factory.mktemp("index"), embedder=PinciteEmbeddings()) as index:
        index.sync(docs)
        yield index


@pytest.mark.parametrize(("mode", "count"), [("chunks", 4), ("elements", 12), ("page", 4), ("single", 1)])
def test_modes_have_flat_metadata_with_the_usual_keys(docs, mode, count):
    documents = PinciteLoader(docs / "a [1].pdf", mode=mode).load()
    assert len(documents) == count
    last = documents[-1].metadata
    assert last.keys() >= {"source", "total_pages", "creationdate", "creator", "producer", "file_path"}
    assert all(isinstance(value, str | int) for value in last.values())
    assert (last.get("page"), last.get("page_label")) == ((None, None) if mode == "single" else (3, "4"))
    assert PROSE[3] in documents[-1].page_content


def test_a_paragraph_over_two_pages_is_on_both():
    pdf, lines = Pdf(), wrap(" ".join(PROSE[:3]), 468)
    pdf.page().lines(680, lines[:4])
    pdf.page().lines(80, lines[4:])
    pdf.page()
    pages = PinciteLoader(pdf.to_bytes(), mode="page", format="text").load()
    assert [page.page_content for page in pages] == [" ".join(lines[:4]), " ".join(lines[4:]), ""]


def test_folders_globs_bytes_and_blobs(docs):
    def sources(given):
        return [document.metadata["source"] for document in PinciteLoader(given, mode="single").load()]

    both = [str(docs / "a [1].pdf"), str(docs / "sub/b.pdf")]
    assert sources(docs) == sources(f"{docs}/**/*.pdf") == sources([docs, docs / "sub"]) == both
    data = (docs / "sub/b.pdf").read_bytes()
    assert sources(data) == sources([data]) != sources((docs / "a [1].pdf").read_bytes())
    (parsed,) = PinciteParser().parse(Blob.from_data(data, path="upload.pdf", metadata={"owner": "works"}))
    assert (parsed.metadata["source"], parsed.metadata["owner"]) == ("upload.pdf", "works")


def test_a_glob_takes_any_case_of_suffix_and_a_folder_with_brackets(tmp_path):
    path = write_pdf(tmp_path / "[2024]/REPORT.PDF", ["Leaks"])
    (document,) = PinciteLoader(f"{path.parent}/*.pdf", mode="single").load()
    assert document.metadata["source"] == str(path)


def test_an_unknown_option_is_named_at_once():
    with pytest.raises(TypeError, match="'extract_images' is not an option"):
        PinciteLoader("any.pdf", extract_images=True)


def test_it_is_lazy_and_a_bad_file_costs_only_itself(docs, tmp_path, caplog):
    loader = PinciteLoader([docs / "sub", tmp_path / "missing.pdf", docs / "a [1].pdf"])
    documents = loader.lazy_load()
    next(documents)
    assert not loader.errors
    assert len(list(documents)) == 4
    assert [error.source for error in loader.errors] == [str(tmp_path / "missing.pdf")]
    assert "missing.pdf" in caplog.text
    for failing in (PinciteLoader(loader.sources, strict=True), PinciteLoader(tmp_path / "missing.pdf")):
        with pytest.raises(pincite.UnreadableFileError):
            failing.load()


def test_async_loads_run_side_by_side(docs):
    async def load_all():
        return await asyncio.gather(*(PinciteLoader(docs).aload() for _ in range(3)))

    assert asyncio.run(load_all()) == [PinciteLoader(docs).load()] * 3


def test_locations_survive_chroma_and_a_second_run_skips_everything(docs, tmp_path):
    settings = Settings(anonymized_telemetry=False)
    store = Chroma("docs", PinciteEmbeddings(), persist_directory=str(tmp_path), client_settings=settings)
    records = InMemoryRecordManager("docs")
    options = {"cleanup": "incremental", "source_id_key": "source", "key_encoder": "sha256"}
    runs = [langchain_index(PinciteLoader(docs), records, store, **options) for _ in range(2)]
    assert (runs[0]["num_added"], runs[1]["num_added"], runs[1]["num_skipped"]) == (5, 0, 5)
    (found,) = store.similarity_search("a ban on hoses", k=1)
    assert locations(found) == pincite.chunk(pincite.load(docs / "sub/b.pdf"))[0].locations


def test_one_upload_does_not_replace_another(docs, tmp_path, monkeypatch):
    first, second = (docs / "a [1].pdf").read_bytes(), (docs / "sub/b.pdf").read_bytes()
    store, records = InMemoryVectorStore(DeterministicFakeEmbedding(size=4)), InMemoryRecordManager("uploads")
    options = {"cleanup": "incremental", "source_id_key": "source", "key_encoder": "sha256"}

    def upload_all():
        blobs = [Blob.from_data(second, metadata={"customer": name}) for name in ("acme", "zenith")]
        uploads = [PinciteLoader(first).load(), PinciteLoader(io.BytesIO(second)).load()]
        uploads += map(PinciteParser().parse, blobs)
        runs = [langchain_index(upload, records, store, **options) for upload in uploads]
        return [(run["num_added"], run["num_deleted"]) for run in runs]

    assert upload_all() == [(4, 0), (1, 0), (1, 0), (1, 0)]
    monkeypatch.chdir(tmp_path)
    assert upload_all() == [(0, 0)] * 4


def test_ids_are_uuids_that_differ_between_owners_and_agree_with_the_retrievers(docs, index):
    path = docs / "sub/b.pdf"
    ids = [
        PinciteParser().parse(blob)[0].id
        for owner in ({}, {"customer": "acme"}, {"customer": "zenith"})
        for blob in (
            Blob.from_path(path, metadata=owner),
            Blob.from_data(path.read_bytes(), path="b.pdf", metadata=owner),
            Blob.from_data(path.read_bytes(), metadata=owner),
        )
    ]
    assert len({uuid.UUID(id) for id in ids}) == 9
    (loaded,), (found,) = PinciteLoader(path).load(), PinciteRetriever(index=index).invoke("hoses", k=1)
    assert loaded.id == found.id == ids[0]
    assert index.get(loaded.metadata["chunk_id"]).embed_text == loaded.page_content
    assert found.metadata["status"] == "current"


def test_the_retriever_filters_and_cites(index):
    retriever = PinciteRetriever(index=index.location, search_kwargs={"files": "a [1].pdf"})
    (found,) = retriever.invoke("sand and coal", k=1)
    assert (found.metadata["page"], found.metadata["headings"], found.metadata["total_pages"]) == (
        2,
        "Filters",
        4,
    )
    assert [at.page for at in locations(found)][:1] == [3]


def test_a_long_text_is_embedded_to_its_end():
    embeddings, start = PinciteEmbeddings(), " ".join(PROSE)
    assert embeddings.embed_query(f"{start} volcano") != embeddings.embed_query(f"{start} library")


@pytest.mark.asyncio
@pytest.mark.filterwarnings("ignore:.*not an async function")
class TestEmbeddings(EmbeddingsIntegrationTests):
    embeddings_class = PinciteEmbeddings


@pytest.mark.asyncio
@pytest.mark.filterwarnings("ignore:.*not an async function")
class TestRetriever(RetrieversIntegrationTests):
    retriever_constructor = PinciteRetriever
    retriever_query_example = "water"

    @pytest.fixture(autouse=True)
    def _with_index(self, index):
        self.index = index

    @property
    def retriever_constructor_params(self):
        return {"index": self.index}


def test_the_loader_takes_metadata_a_title_and_gives_bare_text(docs):
    def metadata(path):
        return {"folder": path.parent.name, "page": "cover", "author": "Ann"}

    (one,) = PinciteLoader(docs / "sub", metadata=metadata, title="Rules").load()
    expected = {"folder": "sub", "metadata.page": "cover", "page": 0, "author": "Ann", "title": "Rules"}
    assert one.metadata.items() >= expected.items()
    (bare,) = PinciteLoader(docs / "sub", title="Rules", context=False).load()
    assert bare.page_content == pincite.chunk(pincite.load(docs / "sub/b.pdf"))[0].text
    assert one.page_content.startswith("Rules") and one.page_content.endswith(bare.page_content)
    data = (docs / "sub/b.pdf").read_bytes()
    assert len({PinciteLoader(data, metadata={"customer": name}).load()[0].id for name in "ab"}) == 2


def test_a_file_that_is_only_saved_again_embeds_nothing(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", ["Drought", "Leaks"])
    store, records = InMemoryVectorStore(DeterministicFakeEmbedding(size=8)), InMemoryRecordManager("a")
    added = []
    for year in (2023, 2024):
        with pymupdf.open(path) as pdf:
            pdf.set_metadata(pdf.metadata | {"modDate": f"D:{year}0101000000"})
            pdf.saveIncr()
        added.append(
            langchain_index(PinciteLoader(path), records, store, key_encoder=content_key)["num_added"]
        )
    assert added == [2, 0]


def test_a_call_cannot_lift_the_retrievers_filter(docs, tmp_path):
    with pincite.Index(tmp_path, embedder=None) as index:
        index.sync(docs, metadata=lambda path: {"folder": path.parent.name})
        retriever = PinciteRetriever(index=index, search_kwargs={"where": {"folder": "sub"}})
        for where in (None, {"folder": {"$ne": ""}}):
            assert [one.metadata["folder"] for one in retriever.invoke("hoses coal", where=where)] == ["sub"]

"""What release 0.2.0 stored opens whole, without its PDFs."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from pincite import Chunk, Document, Index
from pincite.indexing.storage.documents import unpack as unpack_document
from pincite.indexing.storage.parquet import ParquetFolder
from pincite.indexing.storage.remote import Remote
from tests.indexes import write_pdf
from tests.indexing.released import assert_whole, holds, unpack, upload, wherever


def assert_same_documents(documents, expected):
    assert holds([wherever(one.to_dict()) for one in documents], list(map(wherever, expected["documents"])))


@pytest.mark.parametrize("kind", ["folder", "server"])
def test_format_2_opens_whole_and_takes_changes(kind, request, tmp_path):
    expected = unpack(f"format2/{kind}", tmp_path)
    location = tmp_path / "index" if kind == "folder" else upload(tmp_path, request.getfixturevalue("server"))
    with Index(location, create=False) as index:
        assert_whole(index, expected)
        assert_same_documents([index.document(f.path) for f in index.files() if not f.error], expected)
        (hit,) = index.search("leaks", where={"customer": "acme"})
        assert hit.highlight_pdf().startswith(b"%PDF")
        assert len(index.sync(write_pdf(tmp_path / "new.pdf", ["Billing"])).added) == 1
        assert_whole(index, expected)
        assert index.remove(where={"customer": "acme"}) == ["acme/q4.pdf"]


def test_parquet_of_format_2_opens_whole(tmp_path):
    expected = unpack("format2/parquet", tmp_path)
    rows = sorted(pq.read_table(tmp_path / "chunks").to_pylist(), key=lambda row: row["source"])
    assert [Chunk.from_dict(row) for row in rows] == [Chunk.from_dict(one) for one in expected["chunks"]]
    folder = ParquetFolder(Remote(str(tmp_path / "chunks"), {}))
    records = sorted(folder.records(), key=lambda record: record.path)
    assert [(one.digest, one.title, one.metadata) for one in records] == [
        (file["digest"], file["title"], file["metadata"]) for file in expected["files"] if not file["error"]
    ]
    assert sum(len(folder.read(record).vectors) for record in records) == len(rows)
    assert_same_documents([unpack_document(folder.document(one), one.path) for one in records], expected)


@pytest.mark.parametrize("name", ["report", "paper", "form"])
def test_a_documents_json_opens_whole(name, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "format2/documents.zip", tmp_path)
    text = (tmp_path / f"{name}.json").read_text(encoding="utf-8")
    assert holds(Document.from_json(text).to_dict(hidden_text=True), json.loads(text))

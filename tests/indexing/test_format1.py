"""What release 0.1.0 stored opens whole, without its PDFs. `format1/make.py` says how it was written."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

import chromadb
import numpy as np
import pyarrow.parquet as pq
import pytest

from pincite import Chunk, Index
from pincite.indexing import sync_on_ray
from pincite.indexing.storage.parquet import ParquetFolder
from pincite.indexing.storage.remote import Remote
from tests.indexes import write_pdf


def unpack(name, folder):
    """Unpacks an archive, and returns what the release that wrote it read from it."""
    shutil.unpack_archive(Path(__file__).parent / f"format1/{name}.zip", folder)
    return json.loads((folder / "expected.json").read_text())


@pytest.fixture(params=["folder", "server"])
def released(request, tmp_path):
    expected = unpack(request.param, tmp_path)
    if request.param == "folder":
        return tmp_path / "index", expected
    url = request.getfixturevalue("server")
    client = chromadb.HttpClient("127.0.0.1", urlsplit(url).port)
    name = f"released-{tmp_path.name}"
    for suffix in ("", "-files"):
        collection = client.create_collection(name + suffix, configuration={"hnsw": {"space": "cosine"}})
        collection.add(**json.loads((tmp_path / f"pincite{suffix}.json").read_text()))
    return f"{url}/{name}", expected


def wherever(values):
    """A chunk or a file without the folder that it is in, which a moved index follows."""
    place = "source" if "source" in values else "path"
    portable = {place: values[place].partition("docs")[2], "id": values.get("id", "").partition("-")[2]}
    return values | portable


def assert_whole(index, expected):
    chunks = [json.loads(json.dumps(chunk.to_dict())) for chunk in index.chunks()]
    files = [asdict(file) | {"status": "current"} for file in index.files()]
    for found, stored in ((chunks, expected["chunks"]), (files, expected["files"])):
        found = [wherever(values) for values in found if "new.pdf" not in str(values)]
        assert len(found) == len(stored)
        assert all(new.items() >= wherever(old).items() for new, old in zip(found, stored, strict=True))
    for query, texts in expected["first hits"].items():
        assert {mode: index.search(query, mode=mode)[0].chunk.text for mode in texts} == texts


def test_an_index_opens_whole_and_takes_new_files(released, tmp_path):
    location, expected = released
    with Index(location, create=False) as index:
        assert_whole(index, expected)
        assert {file.status for file in index.files()} == {"missing"}
        assert all(index.get(chunk.id) == chunk for chunk in index.chunks())
        assert index.search("hoses", mode="keyword")[0].chunk.source.endswith("années/drought.pdf")
        assert len(index.sync(write_pdf(tmp_path / "new.pdf", ["Billing"])).added) == 1
        assert_whole(index, expected)


def test_parquet_opens_whole_and_its_records_are_known(tmp_path):
    expected = unpack("parquet", tmp_path)
    rows = sorted(pq.read_table(tmp_path / "chunks").to_pylist(), key=lambda row: row["source"])
    assert [Chunk.from_dict(row) for row in rows] == [Chunk.from_dict(one) for one in expected["chunks"]]
    assert np.allclose(np.linalg.norm([row["vector"] for row in rows], axis=1), 1, atol=1e-3)
    (tmp_path / "empty").mkdir()
    assert not sync_on_ray(tmp_path / "empty", parquet=tmp_path / "chunks").removed
    folder = ParquetFolder(Remote(str(tmp_path / "chunks"), {}))
    stored = [folder.read(record) for record in sorted(folder.records(), key=lambda record: record.path)]
    assert [one.record.digest for one in stored] == [file["digest"] for file in expected["files"]]
    assert sum(len(one.vectors) for one in stored) == len(rows)

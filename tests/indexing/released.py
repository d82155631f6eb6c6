"""Opens what earlier releases stored. The `make.py` beside each format's archives says how they were made."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

import chromadb


def unpack(name, folder):
    """Unpacks an archive such as "format1/folder", and returns what its release read from it."""
    shutil.unpack_archive(Path(__file__).parent / f"{name}.zip", folder)
    return json.loads((folder / "expected.json").read_text())


def upload(folder, server):
    """Puts an unpacked server's collections on this one, and returns the index's URL."""
    client = chromadb.HttpClient("127.0.0.1", urlsplit(server).port)
    name = f"released-{folder.name}"
    for file in folder.glob("pincite*.json"):
        collection = client.create_collection(
            file.stem.replace("pincite", name), configuration={"hnsw": {"space": "cosine"}}
        )
        collection.add(**json.loads(file.read_text()))
    return f"{server}/{name}"


def holds(found, stored):
    """Whether all of the stored JSON is there. A later release may add keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


def wherever(values):
    """A chunk, file or document without the folder that it is in, which a moved index follows."""
    place = "source" if "source" in values else "path"
    return values | {place: values[place].rpartition("docs")[2], "id": values.get("id", "").partition("-")[2]}


def assert_whole(index, expected):
    chunks = [chunk.to_dict() for chunk in index.chunks()]
    files = [asdict(file) | ({} if file.error else {"status": "current"}) for file in index.files()]
    for found, stored in ((chunks, expected["chunks"]), (files, expected["files"])):
        found = [wherever(values) for values in found if "new.pdf" not in str(values)]
        assert holds(found, list(map(wherever, stored)))
    for query, texts in expected["first hits"].items():
        for mode, text in texts.items():
            # Hybrid search has other weights now, which swap one pair of close hits.
            best = index.search(query, mode=mode, k=2 if mode == "hybrid" else 1)
            assert text in [hit.chunk.text for hit in best]

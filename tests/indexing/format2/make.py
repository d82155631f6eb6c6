"""How the archives here were made. Never make them again: they stand for what users have stored.

Run from a checkout of release 0.2.0, as `python - WORK OUT < make.py`, where WORK is an empty folder.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import chromadb
from huggingface_hub.constants import HF_HOME

from eval.cluster_costs import chroma_server
from pincite import load
from pincite.indexing import Index, sync_on_ray
from tests import ray_head
from tests.indexes import write_pdf

QUERIES = ["crushed coal", "disinfection killing microbes", "What did mains renewal cost?"]
DESCRIPTION = {
    "metadata": lambda path: {"kind": path.stem, "year": 2026, "confidential": True},
    "title": lambda path: "Dry Years" if path.stem == "drought" else None,
    "ocr": "off",
}

work, out = map(Path, sys.argv[1:])
docs = work / "docs"
write_pdf(docs / "works.pdf", ["Sources", "Filters", "Chlorine"])
write_pdf(docs / "années/drought.pdf", ["Drought"])
shutil.copy("examples/report.pdf", docs)
(docs / "broken.pdf").write_text("Not a PDF.")
upload = write_pdf(work / "upload.pdf", ["Leaks"]).read_bytes()
os.environ.update(
    ray_head.ENVIRONMENT, XDG_CACHE_HOME=str(work / "cache"), HF_HOME=HF_HOME, PINCITE_MACHINE="waterworks"
)


def add_upload(index):
    index.add(upload, name="acme/q4.pdf", metadata={"customer": "acme"}, title="Fourth Quarter")


def keep(name, folder, index):
    files = index.files()
    expected = {
        "files": [asdict(file) for file in files],
        "chunks": [chunk.to_dict() for chunk in index.chunks()],
        "documents": [index.document(file.path).to_dict() for file in files if not file.error],
        "first hits": {
            query: {mode: index.search(query, mode=mode)[0].chunk.text for mode in ("hybrid", "vector")}
            for query in QUERIES
        },
    }
    (folder / "expected.json").write_text(json.dumps(expected))
    shutil.make_archive(out / name, "zip", folder)


(work / "documents").mkdir()
for name in ("report", "paper", "form"):
    document = load(shutil.copy(f"examples/{name}.pdf", work))
    (work / f"documents/{name}.json").write_text(document.to_json(hidden_text=True))
shutil.make_archive(out / "documents", "zip", work / "documents")

with Index(work / "index") as index:
    index.sync(docs, **DESCRIPTION)
    with tempfile.TemporaryDirectory(prefix="ray") as scratch:
        command = [sys.executable, "-m", "tests.ray_head", scratch]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as head:
            address = head.stdout.readline().strip()
            sync_on_ray(docs, parquet=work / "parquet/chunks", address=address, **DESCRIPTION)
    keep("parquet", work / "parquet", index)

    add_upload(index)
    shutil.copytree(work / "index", work / "folder/index")
    keep("folder", work / "folder", index)

with chroma_server(work / "chroma") as (url, _), Index(url) as index:
    index.sync(docs, **DESCRIPTION)
    add_upload(index)
    client = chromadb.HttpClient("127.0.0.1", int(url.rpartition(":")[2]))
    (work / "server").mkdir()
    for name in ("pincite", "pincite-files", "pincite-blobs"):
        stored = client.get_collection(name).get(include=["embeddings", "metadatas", "documents"])
        records = {key: stored[key] for key in ("ids", "metadatas", "documents")}
        records["embeddings"] = stored["embeddings"].tolist()
        (work / f"server/{name}.json").write_text(json.dumps(records))
    keep("server", work / "server", index)

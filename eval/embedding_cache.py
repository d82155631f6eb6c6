"""A built-in embedder, with every vector kept by its text, so that an experiment embeds only what is new."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from pincite.chunking.hub import DEFAULT_MODEL
from pincite.indexing.models.embedders import NamedEmbedder, load_embedder


@contextmanager
def cached_embedder(cache: Path, name: str = DEFAULT_MODEL) -> Iterator[NamedEmbedder]:
    """Within the block, every index with that embedder takes its vectors from the cache."""
    cache.mkdir(parents=True, exist_ok=True)
    embedder = load_embedder(name)
    embed, lock = embedder.embed_documents, threading.Lock()
    with closing(
        sqlite3.connect(cache / f"{Path(name).name}.sqlite3", 60, check_same_thread=False)
    ) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)")
        database.execute("PRAGMA synchronous = OFF")

        def embed_documents(texts: list[str]) -> list[list[float]]:
            keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
            with lock:
                select = "SELECT vector FROM vectors WHERE text = ?"
                found = {
                    text: row[0] for text, key in keys.items() for row in database.execute(select, (key,))
                }
            if new := [text for text in keys if text not in found]:
                found.update(zip(new, map(bytes, np.array(embed(new), np.float32)), strict=True))
                with lock, database:
                    database.executemany(
                        "REPLACE INTO vectors VALUES (?, ?)", [(keys[t], found[t]) for t in new]
                    )
            return [np.frombuffer(found[text], np.float32).tolist() for text in texts]

        with patch.object(embedder, "embed_documents", embed_documents):
            yield embedder

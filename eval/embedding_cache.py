"""The default embedder, with every vector kept by its text, so that an experiment embeds only what is new."""

import hashlib
import sqlite3
import threading
from pathlib import Path

import numpy as np

from pincite.indexing.models.embedders import load_embedder


class CachedEmbeddings:
    def __init__(self, cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(cache / "embeddings.sqlite3", 60, check_same_thread=False)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)")
        self._database.execute("PRAGMA synchronous = OFF")
        self._lock = threading.Lock()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        key = hashlib.sha256(text.encode(errors="replace")).digest()
        with self._lock:
            rows = self._database.execute("SELECT vector FROM vectors WHERE text = ?", (key,)).fetchall()
        if not rows:
            rows = [(np.array(load_embedder().embed_query(text), np.float32).tobytes(),)]
            with self._lock, self._database:
                self._database.execute("REPLACE INTO vectors VALUES (?, ?)", (key, *rows[0]))
        return list(np.frombuffer(rows[0][0], np.float32).tolist())

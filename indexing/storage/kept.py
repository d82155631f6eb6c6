"""The PDFs that an index keeps for its added files, and those that were made of other formats."""

import os
from collections.abc import Container
from pathlib import Path


class KeptPdfs:
    """Each is named by its file's SHA-256, with no `.pdf`, so that a sync of a folder above passes over them.

    Change them only inside a write transaction of the catalog, which keeps other writers out.
    """

    def __init__(self, index_folder: Path) -> None:
        self._folder = index_folder / "kept"

    def path(self, digest: str) -> Path:
        return self._folder / digest

    def put(self, digest: str, data: bytes) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        partial = self._folder / "partial"
        partial.touch(0o600)
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())  # the catalog is about to rely on it
            partial.replace(self.path(digest))
        finally:
            partial.unlink(missing_ok=True)  # it may be what has filled the disk

    def keep_only(self, digests: Container[str]) -> None:
        for file in self._folder.glob("*"):
            if file.name not in digests:
                file.unlink()

"""The index that a server shows. It is opened again if it was deleted and built anew."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from pincite.indexing import Index
from pincite.indexing.storage.catalog import FILE_NAME
from pincite.indexing.storage.server_address import is_url
from pincite.server.errors import ApiError


class ServedIndex:
    """`location` is a URL or an absolute path, so it holds in any working folder."""

    def __init__(self, index: Index) -> None:
        given = os.fspath(index.location)
        self.location = given if is_url(given) else str(Path(given).expanduser().resolve())
        self.on_reopen: Callable[[Index], None] = lambda index: None
        self._index, self._inode = index, self._catalog_inode()
        self._lock = threading.Lock()

    def current(self) -> Index:
        """SQLite would go on reading a deleted file for as long as it is open."""
        with self._lock:
            inode = self._catalog_inode()
            if inode is None:
                raise ApiError(503, "deleted", f"{self.location}: the index was deleted or moved")
            if inode != self._inode:
                rebuilt = Index(self.location, create=False, lock_timeout=self._index.lock_timeout)
                self._index.close()
                self._index, self._inode = rebuilt, inode
                self.on_reopen(rebuilt)
            return self._index

    def _catalog_inode(self) -> int | None:
        try:
            return 0 if is_url(self.location) else Path(self.location, FILE_NAME).stat().st_ino
        except OSError:
            return None

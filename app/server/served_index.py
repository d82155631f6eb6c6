"""The index that a server shows, for as long as it exists."""

import os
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
        self._index = index

    def current(self) -> Index:
        """An open index would go on answering from its deleted files."""
        if not (is_url(self.location) or Path(self.location, FILE_NAME).exists()):
            raise ApiError(503, "deleted", f"{self.location}: the index was deleted or moved")
        return self._index

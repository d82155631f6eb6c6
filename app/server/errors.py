"""The error that the API answers with."""

from pincite.indexing import IndexedFile
from pincite.loader.model.errors import PinciteError


class ApiError(PinciteError):
    """A failed request: its HTTP status, a code for programs, a line for people, and the file at fault."""

    def __init__(self, status: int, code: str, message: str, file: IndexedFile | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.file = status, code, file

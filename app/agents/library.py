"""The files that a model may read, by the short names that it knows them by."""

from collections import Counter
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import PurePath

from pincite.agents.calls import ToolInputError
from pincite.indexing import IndexedFile

_MOST_CHOICES = 10
_MOST_REMARKS = 5


class Library:
    """`files` are those of the `known` files that have a name, or else that it fits as a glob or a part.

    `names` has each file's name by its path, after as many folders as tell it from the others. A model's
    name for a file is only ever compared with these, and never opened as a path.
    """

    def __init__(self, known: list[IndexedFile], name: str) -> None:
        counts = Counter(ending for file in known for ending in _endings(file.path))
        self.names = {
            file.path: next((ending for ending in _endings(file.path) if counts[ending] == 1), file.path)
            for file in known
        }
        self.files = (
            [file for file in known if name in (self.names[file.path], file.path)]
            or [file for file in known if fnmatch("/" + file.path.lower(), "*/" + name.lower())]
            or [file for file in known if name.casefold() in self.names[file.path].casefold()]
        )
        self.paths = [file.path for file in self.files]

    def one(self) -> IndexedFile:
        if len(self.files) != 1:
            raise ToolInputError(
                f"`file` could be {', '.join(map(self.names.__getitem__, self.paths[:_MOST_CHOICES]))}"
            )
        (file,) = self.files
        if file.error:
            raise ToolInputError(f"the file could not be read: {file.error}")
        return file

    def gaps(self, paths: Collection[str] = ()) -> list[str]:
        """A remark on each of these files, or of all, that may hold more than an answer shows."""
        lines = [
            f"[{self.names[file.path]}: {trouble(file)}]"
            for file in self.files
            if trouble(file) and (not paths or file.path in paths)
        ]
        return lines[:_MOST_REMARKS] + (["[`files` lists more such files]"] if lines[_MOST_REMARKS:] else [])


def trouble(file: IndexedFile) -> str:
    """Why the index lacks some of the file's present text, or is unsure of it."""
    return file.error or (
        file.problems if file.status == "current" else f"{file.status} since it was indexed"
    )


def _endings(path: str) -> list[str]:
    """The file's name, then that after its folder, and so on."""
    parts = PurePath(path).as_posix().split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]

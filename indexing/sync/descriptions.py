"""What a caller gives to files: metadata, a title and reading options, and how an index remembers that.

A file's record holds what the file was given, and the file keeps it until a call gives something else. What
is given for a folder is also kept under the folder's path, for the files that arrive there later.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pincite.indexing.storage.metadata import Value, checked_metadata
from pincite.indexing.storage.records import folders_above, is_remote, is_within
from pincite.loader.formats.names import Include, included
from pincite.loader.model.options import Options, ReadingOptions, check_names
from pincite.loader.pdf.source import printable

# One value for all files, or a function of a file's `Path` or URL.
MetadataOption = Mapping[str, Value] | Callable[[Any], Mapping[str, Value] | None] | None
TitleOption = str | Callable[[Any], str | None] | None

# Values by the names of `Index.sync`'s arguments. Of two, `a | b` has `b`'s wherever it says anything.
Description = dict[str, Any]
Folders = dict[str, Description]  # by path


class Given:
    """The values of one call. Those that are None say nothing, and functions are called once a path."""

    def __init__(
        self,
        metadata: MetadataOption,
        title: TitleOption,
        reading: ReadingOptions,
        include: Include = None,
        vision: str = "",
    ) -> None:
        check_names(reading, ReadingOptions)
        values: Description = {"metadata": metadata, "title": title, "vision": vision or None, **reading}
        values["include"] = None if include is None else sorted(included(include))
        self._functions = {name: value for name, value in values.items() if callable(value)}
        self.shared = _checked(values | dict.fromkeys(self._functions))
        Options(
            **{name: self.shared[name] for name in reading if name in self.shared}
        )  # refuses a wrong value
        self.to = cache(self._description)

    def remembered(self, known: Folders, synced: list[str]) -> Folders:
        """The `known` folders after a sync of some. Its values replace those given for folders within."""
        replaced = {*self.shared, *self._functions}
        folders = {}
        for folder in sorted({*known, *synced}):
            values = known.get(folder, {})
            if any(is_within(folder, one) for one in synced):
                values = {name: value for name, value in values.items() if name not in replaced}
            if folder in synced:
                values = values | self.shared
                values.pop("title", None)  # it names the files that are there now
                values.pop("vision", None)  # nothing is sent to a model unless a call asks
            if values:
                folders[folder] = dict(sorted(values.items()))
        return folders

    def _description(self, path: str) -> Description:
        values = {
            name: function(path if is_remote(path) else Path(path))
            for name, function in self._functions.items()
        }
        try:
            return self.shared | _checked(values)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def inherited(folders: Folders, path: str) -> Description:
    """What a file gets by arriving at this path: each value from the nearest folder that has one."""
    values: Description = {}
    for folder in folders_above(path):
        values = folders.get(folder, {}) | values
    return values


def without_erased(folders: Folders, left: Collection[str], is_erased: Callable[[str], bool]) -> Folders:
    """Forgets the folders that were erased, and in which no file is `left`."""
    in_use = {folder for path in left for folder in folders_above(path)}
    return {folder: values for folder, values in folders.items() if folder in in_use or not is_erased(folder)}


def _checked(given: Description) -> Description:
    values = {name: value for name, value in given.items() if value is not None}
    if "metadata" in values:
        values["metadata"] = checked_metadata(values["metadata"])
    if "title" in values:
        if not isinstance(title := values["title"], str):
            raise ValueError(f"title must be text, not {title!r}")
        values["title"] = " ".join(printable(title).replace("\0", " ").split())
    return values

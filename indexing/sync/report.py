"""What a sync tells its caller, while it runs and at the end."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pincite.loader.model.errors import LoadError

# Gets the number of files, or of chunks, dealt with so far, and their total.
Progress = Callable[[float, int], None]


@dataclass(slots=True)
class SyncReport:
    """The paths that a sync dealt with, and how many chunks it had to embed."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    failed: list[LoadError] = field(default_factory=list)
    incomplete: dict[str, str] = field(default_factory=dict)  # read with some text missing, and why
    embedded: int = 0
    kept: list[str] = field(default_factory=list)  # not found, but perhaps offline or another machine's
    waiting: list[str] = field(default_factory=list)  # new or changed, but left for later by `wait_for`
    skipped: list[str] = field(default_factory=list)  # in folders, of formats that `include` does not name

    def __str__(self) -> str:
        return f"{self.file_counts} Chunks embedded: {self.embedded}."

    @property
    def file_counts(self) -> str:
        """The first sentence of the report: how many files were added, updated and so on."""
        names = ("added", "updated", "removed", "unchanged", "kept", "failed")
        counts = [f"{len(getattr(self, name))} {name}" for name in names if getattr(self, name)]
        return f"Files: {', '.join(counts) or 'none'}."

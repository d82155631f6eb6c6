"""What a sync tells its caller."""

from dataclasses import dataclass, field

from pincite.indexing.storage.records import FileRecord
from pincite.loader.model.errors import LoadError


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

    def note(self, record: FileRecord, *, is_new: bool) -> None:
        """Counts a file that was read and written."""
        (self.added if is_new else self.updated).append(record.path)
        if record.problems:
            self.incomplete[record.path] = record.problems

    def __str__(self) -> str:
        names = ("added", "updated", "removed", "unchanged", "failed")
        counts = [f"{len(getattr(self, name))} {name}" for name in names if getattr(self, name)]
        return f"Files: {', '.join(counts) or 'none'}. Chunks embedded: {self.embedded}."

"""What a sync tells its caller, while it runs and at the end."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pincite.loader.model.errors import LoadError

# Gets the number of files, or of chunks, dealt with so far, and their total.
Progress = Callable[[float, int], None]

_READING_SHARE = 0.1  # of a sync's time, roughly; embedding takes the rest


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


class TwoStageProgress:
    """Tells a `progress` function of reading and then embedding as one count of files, which never falls."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._files, self._share = 0, 0.0

    def reading(self, done: float, total: int) -> None:
        self._tell(total, _READING_SHARE * done / total)

    def embedding(self, done: float, total: int) -> None:
        self._tell(self._files or 1, 1 - (1 - _READING_SHARE) * (1 - done / total))

    def finish(self) -> None:
        if self._files:
            self._tell(self._files, 1)

    def _tell(self, files: int, share: float) -> None:
        self._files, self._share = files, max(share, self._share)
        self._progress(self._share * files, files)

"""What a sync tells its caller, while it runs and at the end."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pincite.loader.model.errors import LoadError

# Gets the number of files dealt with so far, with a fraction for the one in hand, and their total.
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

    def __str__(self) -> str:
        names = ("added", "updated", "removed", "unchanged", "kept", "failed")
        counts = [f"{len(getattr(self, name))} {name}" for name in names if getattr(self, name)]
        return f"Files: {', '.join(counts) or 'none'}. Chunks embedded: {self.embedded}."


class ProgressCounter:
    """Counts the files of a sync, and tells the caller's `progress` function if there is one."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total = progress, total
        self._done = 0

    def count_file(self) -> None:
        self._done += 1
        self.report_share(0)

    def report_share(self, share: float) -> None:
        """Tells how much of the next file is done."""
        if self._progress and self._total:
            self._progress(self._done + share, self._total)

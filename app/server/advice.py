"""What to do about a file or a page, with commands that work from any folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from pincite.indexing import IndexedFile
from pincite.indexing.storage.records import is_remote, is_within
from pincite.loader.export.escaping import shell_command
from pincite.loader.model.options import DEFAULT_LANGUAGE
from pincite.loader.model.report import OCR_IS_OFF, PageReport
from pincite.loader.ocr.languages import how_to_install
from pincite.loader.pdf.source import printable
from pincite.server.inspection import TextOrigin


class Step(TypedDict):
    """A sentence for the user, and the command that it leads to. A word in capitals is theirs to fill in."""

    text: str
    command: str


@dataclass(slots=True, frozen=True)
class Advice:
    """Advice for the index at `location`, which is a URL or an absolute path.

    `followed` are the absolute paths that the server keeps in sync, with these `options` of the command.
    """

    location: str
    followed: Sequence[str] = ()
    options: Sequence[object] = ()

    def command(self, *arguments: object) -> str:
        words = [printable(str(word)) for word in ("pincite", *arguments, "--index", self.location)]
        return shell_command(words)

    def serve_command(self, port: int, origins: Sequence[str]) -> str:
        allowed = [word for origin in origins for word in ("--allow-origin", origin)]
        return self.command("serve", *self.followed, *self.options, "--port", port, *allowed)

    def for_file(self, file: IndexedFile) -> list[Step]:
        """The ways to bring the index in line with a file that is not `current`."""
        if not _is_on_this_disk(file):
            return []
        if not Path(file.path).exists():
            return self._for_missing(file)
        if file.status != "failed":
            return [self._step("Index it again:", "index", file.path)]
        if any(is_within(file.path, path) for path in self.followed):
            return [
                {"text": "Repair it, replace it or move it away, and the index will follow.", "command": ""}
            ]
        return [
            self._step("Once it is repaired or replaced, index it again:", "index", file.path),
            self._step("Or move it out of its folder, and take it out of the index:", "remove", file.path),
        ]

    def for_deleted_index(self) -> list[Step]:
        if self.followed:
            return [self._step("Build it again:", "index", *self.followed, *self.options)]
        return [self._step("Build it again, with the folder of your PDFs as FOLDER:", "index", "FOLDER")]

    def for_page(
        self, file: IndexedFile, report: PageReport, origin: TextOrigin, reading: Mapping[str, Any]
    ) -> list[Step]:
        """The option of a sync that could read this page better, if there is one."""
        if not _is_on_this_disk(file):
            return []
        may_lack_text = origin != "text layer" or {"garbled", "sparse"} & set(report.flags)
        if report.unread == OCR_IS_OFF:
            text, option = "Turn OCR on", ["--ocr", "auto"]
        elif report.unread == how_to_install(reading.get("ocr_language", DEFAULT_LANGUAGE)):
            return [self._step("Once that is installed, index the file again:", "index", file.path)]
        elif origin == "OCR" or (report.unread and "scanned" in report.flags):
            text = "If the page is in another script, give its language as LANGUAGE, such as rus"
            option = ["--ocr-language", "LANGUAGE"]
        elif may_lack_text and reading.get("ocr") != "force":
            text, option = "If words are wrong or missing, read whole pages by OCR", ["--ocr", "force"]
        else:
            return []
        return [
            self._step(f"{text}. The index keeps the option for later syncs.", "index", file.path, *option)
        ]

    def _for_missing(self, file: IndexedFile) -> list[Step]:
        """A folder that is gone is mended as a whole."""
        path = Path(file.path)
        gone = next(part for part in [*reversed(path.parents), path] if not part.exists())
        return [
            self._step("If it was moved, index it there, with that folder as FOLDER:", "index", "FOLDER"),
            self._step(f"If {printable(gone.name)} was deleted, take it out of the index:", "remove", gone),
        ]

    def _step(self, text: str, *arguments: object) -> Step:
        return {"text": text, "command": self.command(*arguments)}


def _is_on_this_disk(file: IndexedFile) -> bool:
    """A plain `pincite index` reaches neither a file that a program added, nor one in an object store."""
    return not (file.is_added or is_remote(file.path))

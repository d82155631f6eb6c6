"""Rewrites the golden output of the sample PDFs: `python -m eval.golden`.

An index reads its files again only when `PARSER_VERSION` or `CHUNKER_VERSION` changes. So output that
changes under the same version would leave users' indexes stale, and this command refuses to record it.
"""

import json
import math
from pathlib import Path
from typing import Any

import click

import pincite
from eval.running import PROJECT
from pincite.chunking import CHUNKER_VERSION
from pincite.loader import PARSER_VERSION

GOLDEN = PROJECT / "tests" / "golden"
VERSIONS = "versions.json"
# Processors round differently, which can move a coordinate's last digit.
TOLERANCE_POINTS = 0.11

Files = dict[str, str]  # text by file name


def current_output() -> Files:
    """What the golden files should hold. OCR is off, so that it does not matter what is installed."""
    files = {VERSIONS: _json_lines({"parser": PARSER_VERSION, "chunker": CHUNKER_VERSION})}
    for path in sorted((PROJECT / "examples").glob("*.pdf")):
        document = pincite.load(path, ocr="off", workers=1)
        # A chunk's id and source depend on where the clone lies.
        chunks = [chunk.to_dict() | {"id": "", "source": path.name} for chunk in pincite.chunk(document)]
        files[f"{path.stem}.md"] = document.to_markdown()
        files[f"{path.stem}.json"] = _json_lines(document.to_dict() | {"source": path.name})
        files[f"{path.stem}.chunks.json"] = _json_lines({"chunks": chunks})
    return files


def recorded_output(folder: Path = GOLDEN) -> Files:
    return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.*")}


def changed_files(recorded: Files, current: Files) -> list[str]:
    """The names of the files that are new, or differ by more than rounding."""

    def is_same(name: str) -> bool:
        if name.endswith(".json"):
            return _is_close(json.loads(recorded[name]), json.loads(current[name]))
        return recorded[name] == current[name]

    return [name for name in current if name not in recorded or not is_same(name)]


def version_to_raise(recorded: Files, current: Files) -> str | None:
    """The name of the constant that must change before this output may be recorded, if any."""
    changed = [name for name in changed_files(recorded, current) if name in recorded and name != VERSIONS]
    if not changed:
        return None
    before, now = json.loads(recorded[VERSIONS]), json.loads(current[VERSIONS])
    if before["parser"] != now["parser"]:
        return None  # indexes then chunk their files again too
    if not all(name.endswith(".chunks.json") for name in changed):
        return "PARSER_VERSION"
    return "CHUNKER_VERSION" if before["chunker"] == now["chunker"] else None


def _is_close(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_close(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_close, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, abs_tol=TOLERANCE_POINTS)
    return bool(old == new)


def _json_lines(values: dict[str, Any]) -> str:
    """JSON with a line for each key, and for each item of a list: short, and readable in a diff."""

    def written(value: object) -> str:
        if value and isinstance(value, list):
            return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in value) + "\n]"
        return json.dumps(value, ensure_ascii=False)

    return (
        "{\n" + ",\n".join(f"{json.dumps(key)}: {written(value)}" for key, value in values.items()) + "\n}\n"
    )


@click.command()
@click.option("--folder", type=Path, default=GOLDEN, help="Where the files are.  [default: tests/golden]")
def main(folder: Path) -> None:
    """Record the Markdown, JSON and chunks of the PDFs in examples/."""
    recorded, current = recorded_output(folder), current_output()
    if constant := version_to_raise(recorded, current):
        changed = ", ".join(changed_files(recorded, current))
        raise click.ClickException(f"{changed} changed; raise {constant} first (eval.compare shows how)")
    folder.mkdir(exist_ok=True)
    for name in changed_files(recorded, current):
        (folder / name).write_text(current[name], encoding="utf-8", newline="\n")
        click.echo(f"Wrote {name}")


if __name__ == "__main__":
    main()

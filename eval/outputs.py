"""A PDF's Markdown, JSON and chunks, as text that compares well line by line.

`eval.compare` runs this file as a script against other commits of Pincite. So it uses only names that
every release has, and imports nothing from `eval`.
"""

import hashlib
import json
import os
import sys
from pathlib import Path
from typing import Any

KINDS = ("markdown", "json", "chunks")


def outputs(path: str, kinds: list[str], **options: Any) -> dict[str, str]:
    """The text of each kind of output. A failure is output too, so that it shows as a difference."""
    import pincite

    try:
        document = pincite.load(path, workers=1, **options)
        writers = {
            "markdown": lambda: document.to_markdown(keep_furniture=True),
            "json": lambda: _indented(document.to_dict()),
            "chunks": lambda: _indented([chunk.to_dict() for chunk in pincite.chunk(document)]),
        }
        return {kind: writers[kind]() for kind in kinds}
    except Exception as error:
        return dict.fromkeys(kinds, f"{type(error).__name__}: {error}\n")


def _indented(values: object) -> str:
    return json.dumps(values, ensure_ascii=False, indent=1) + "\n"


def _store(text: str, folder: Path) -> str:
    """Saves the text under its digest, so that output which many commits share is kept once."""
    data = text.encode("utf-8", "backslashreplace")
    name = hashlib.sha256(data).hexdigest()
    partial = folder / f"{name}.{os.getpid()}"
    partial.write_bytes(data)
    partial.replace(folder / name)
    return name


def _main(folder: str, settings: str, path_list: str) -> None:
    """Prints a line for each PDF in the JSON file `path_list`: the names of its outputs in `folder`."""
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # MuPDF prints to standard output
    for path in json.loads(Path(path_list).read_text()):
        texts = outputs(path, **json.loads(settings))
        names = {kind: _store(text, Path(folder)) for kind, text in texts.items()}
        print(json.dumps(names), file=results, flush=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])

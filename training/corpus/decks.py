"""Real decks, printed by LibreOffice. The truth is the title placeholder of each slide."""

import subprocess
import tempfile
from pathlib import Path

import pptx
import pymupdf

from training.corpus.truth import Block


def print_deck(path: Path) -> pymupdf.Document:
    with tempfile.TemporaryDirectory() as folder:
        profile = f"-env:UserInstallation={Path(folder).as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "pdf", str(path)]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return pymupdf.open(stream=Path(folder, f"{path.stem}.pdf").read_bytes())


def read_titles(path: Path) -> list[Block]:
    """Hidden slides are not printed, so they are not counted."""
    shown = (slide for slide in pptx.Presentation(str(path)).slides if slide.element.get("show") != "0")
    titles = (slide.shapes.title for slide in shown)
    return [
        Block("heading", title.text, page=number)
        for number, title in enumerate(titles, 1)
        if title is not None and title.has_text_frame and title.text.strip()
    ]

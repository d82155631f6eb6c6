"""Sets the formulas of a set again with other engines and fonts: `python -m eval.retypeset TRUTH... -o OUT`.

Each engine gets a folder `OUT/ENGINE/formulas` for `eval.parsing`. All but TeX need Pandoc.
A formula that Pandoc or the engine refuses is left out of the truth too.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import click

Truth = list[dict[str, str]]

_SENTENCES = (
    "The next result follows from the same argument.",
    "Nothing else is needed for the proof, which is short.",
    "Both sides were measured twice.",
)
_ARTICLE = r"""\documentclass{article}\usepackage{amsmath,amssymb}%s\pagestyle{empty}
\begin{document}\sloppy %s \end{document}"""
_PREAMBLES = {
    "pdftex": "",
    "pdftex-times": r"\usepackage{mathptmx}",
    "pdftex-unmapped": r"\pdfgentounicode=0",
    "pdftex-bitmap": r"\pdfmapfile{}",
    "luatex": r"\usepackage{unicode-math}",
}


def source_of(truth: Truth) -> str:
    """The formulas between sentences, in what is both LaTeX and Pandoc's Markdown."""
    parts = []
    for formula, sentence in zip(truth, cycle(_SENTENCES)):
        latex = " ".join(formula["latex"].split()).removesuffix("\\")
        parts.append(
            f"{sentence} ${latex}$" if formula["kind"] == "inline" else f"{sentence}\n$${latex}$$\n\n"
        )
    return " ".join([*parts, _SENTENCES[0]]).replace("\n ", "\n")


def _succeeds(folder: Path, *command: str) -> bool:
    return subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 0


def _tex(engine: str, source: str, folder: Path) -> bool:
    (folder / "page.tex").write_text(_ARTICLE % (_PREAMBLES[engine], source), encoding="utf-8")
    program = "lualatex" if engine == "luatex" else "pdflatex"
    return _succeeds(folder, program, "-interaction=batchmode", "-halt-on-error", "page.tex")


def _pandoc(source: str, folder: Path, target: str) -> bool:
    (folder / "page.md").write_text(source, encoding="utf-8")
    return _succeeds(folder, "pandoc", "--fail-if-warnings", "page.md", "-o", target)


def _typst(source: str, folder: Path) -> bool:
    import typst

    if not _pandoc(source, folder, "page.typ"):
        return False
    try:
        typst.compile(folder / "page.typ", output=folder / "page.pdf")
    except typst.TypstError:
        return False
    return True


def _libreoffice(source: str, folder: Path) -> bool:
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    return _pandoc(source, folder, "page.docx") and _succeeds(
        folder, "soffice", profile, "--headless", "--convert-to", "pdf", "page.docx"
    )


ENGINES: dict[str, Callable[[str, Path], bool]] = {
    **{name: partial(_tex, name) for name in _PREAMBLES},
    "typst": _typst,
    "libreoffice": _libreoffice,
}


def _accepted(truth: Truth, works: Callable[[Truth], bool]) -> Truth:
    if works(truth):
        return truth
    half = len(truth) // 2
    return _accepted(truth[:half], works) + _accepted(truth[half:], works) if half else []


def retypeset(truth: Truth, engine: str, target: Path) -> None:
    """Writes the PDF to `target`, and its truth beside it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kept = _accepted(truth, lambda part: ENGINES[engine](source_of(part), folder))
        if not kept or (kept != truth and not ENGINES[engine](source_of(kept), folder)):
            raise click.ClickException(f"{engine} made no PDF for {target.name}")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "page.pdf", target)
    target.with_suffix(".json").write_text(json.dumps(kept, indent=1) + "\n", encoding="utf-8")


@click.command()
@click.argument("truths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", required=True, type=Path)
@click.option(
    "-e", "--engine", "engines", multiple=True, default=list(ENGINES), type=click.Choice(list(ENGINES))
)
def main(truths: tuple[Path, ...], output: Path, engines: tuple[str, ...]) -> None:
    """Typeset the formulas in the JSON files TRUTHS."""
    for engine in engines:
        for path in truths:
            truth = json.loads(path.read_text("utf-8"))
            retypeset(truth, engine, output / engine / "formulas" / f"{path.stem}.pdf")


if __name__ == "__main__":
    main()

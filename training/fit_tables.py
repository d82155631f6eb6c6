"""Fits the table models to a corpus: `python -m training.fit_tables CORPUS`."""

import hashlib
import pickle
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

import click
import pymupdf

from pincite.loader.layout import tables as finders
from pincite.loader.layout.forest import forest, model_file
from training import tables
from training.corpus.generated.build import ENGINES
from training.corpus.tables.build import SOURCE as TABLES
from training.fit import Examples, fit, model_text

T = TypeVar("T")

_EVERY = 4  # of the flowing documents, which are many and have few tables


def documents(corpus: Path) -> list[Path]:
    """Those whose truth shows tables."""
    boxed = [
        path for source in (TABLES, "tagged", "teacher") for path in sorted(corpus.glob(f"{source}/*.pdf"))
    ]
    flowing = [path for source in ENGINES for path in sorted(corpus.glob(f"{source}/*.pdf"))]
    return boxed + flowing[::_EVERY]


def _cached(file: Path, version: object, make: Callable[[], T]) -> T:
    made_with, value = pickle.loads(file.read_bytes()) if file.exists() else (None, None)
    if made_with != version:
        value = make()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps((version, value)))
    return cast(T, value)


def cached_searches(path: Path, cache: Path) -> list[tables.Search]:
    file = cache / "searches" / path.parent.name / f"{path.stem}.pickle"
    return _cached(file, path.stat().st_mtime, lambda: tables.read_searches(path))


def gather(stage: str, paths: list[Path], cache: Path) -> dict[str, Examples]:
    found: defaultdict[str, Examples] = defaultdict(Examples)
    for path in paths:
        if stage == "structure" and path.parent.name not in (TABLES, "tagged"):
            continue  # its truth has no boxes for rows
        by_model = defaultdict(list)
        for example in tables.table_examples(stage, path, cached_searches(path, cache)):
            by_model[example.model].append(example)
        for model, examples in by_model.items():
            found[model].add(examples, path)
    return dict(found)


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--stage", "stages", multiple=True, type=click.Choice(list(tables.STAGES)), default=list(tables.STAGES)
)
@click.option("--cache", type=Path, help="For the analysed pages and examples. By default CORPUS/.cache.")
@click.option("--seed", default=0)
def main(corpus: Path, stages: tuple[str, ...], cache: Path | None, seed: int) -> None:
    """Fit the table models to the documents in CORPUS, and write them into the loader."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    paths, cache = documents(corpus), cache or corpus / ".cache"
    # Examples are made anew when the corpus, the code or the model of an earlier stage has changed.
    version = hashlib.sha256(repr([(path, path.stat().st_mtime) for path in paths]).encode())
    for source in (Path(tables.__file__), *sorted(Path(finders.__file__).parent.glob("*.py"))):
        version.update(source.read_bytes())
    for stage in stages:
        found = _cached(cache / f"{stage}.pickle", version.digest(), partial(gather, stage, paths, cache))
        for model, examples in sorted(found.items()):
            text = model_text(fit(model, examples, seed), examples.names)
            model_file(model).write_text(text)
            version.update(text.encode())
        forest.cache_clear()


if __name__ == "__main__":
    main()

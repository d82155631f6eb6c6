"""The command that builds the corpus: python -m training.corpus OUT."""

import shutil
from pathlib import Path

import click
import pymupdf
from platformdirs import user_cache_path

from training.corpus.generated.build import ENGINES, build_generated
from training.corpus.generated.prose import load_libraries
from training.corpus.overlap import ScoredFiles
from training.corpus.real import RealSources
from training.corpus.tables.build import SOURCE as TABLES
from training.corpus.tables.build import build_tables

REAL = {
    "bookmarks": RealSources.build_bookmarks,
    "tagged": RealSources.build_tagged,
    "teacher": RealSources.build_teacher,
    "designed": RealSources.build_designed,
    "decks": RealSources.build_decks,
}
SOURCES = (*ENGINES, TABLES, *REAL)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def _files(folder: Path | None, pattern: str) -> list[Path]:
    return sorted(folder.glob(pattern)) if folder else []


@click.command(context_settings={"show_default": True})
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--source", "sources", type=click.Choice(SOURCES), multiple=True, help="Only these.")
@click.option("--seed", default=0)
@click.option("--share", default=1.0, help="Make this share of the generated documents.")
@click.option("--tagged", type=FOLDER, help="A folder of freely licensed, tagged PDFs.")
@click.option("--designed", type=FOLDER, help="A folder of designed PDFs, such as annual reports.")
@click.option("--decks", type=FOLDER, help="A folder of PowerPoint decks.")
@click.option("--scored", type=FOLDER, help="A folder of evaluation sets, whose files are kept out.")
@click.option(
    "--cache", type=Path, default=user_cache_path("pincite-training"), help="For Debian's packages."
)
def main(
    out: Path,
    sources: tuple[str, ...],
    seed: int,
    share: float,
    tagged: Path | None,
    designed: Path | None,
    decks: Path | None,
    scored: Path | None,
    cache: Path,
) -> None:
    """Build PDFs with known structure in OUT, replacing the folder of each source."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    sources = sources or SOURCES
    tagged_paths, designed_paths = _files(tagged, "*.pdf"), _files(designed, "*.pdf")
    scored_paths = set(scored.rglob("*.pdf")) if scored and REAL.keys() & sources else set()
    kept_out = ScoredFiles(scored_paths.difference(tagged_paths, designed_paths))
    real = RealSources(out, cache, tagged_paths, designed_paths, _files(decks, "*.pptx"), kept_out, seed)
    libraries = load_libraries(cache)
    for source in sources:
        shutil.rmtree(out / source, ignore_errors=True)
        if source in REAL:
            REAL[source](real)
        elif source == TABLES:
            build_tables(out, libraries, seed, share)
        else:
            build_generated(out, source, libraries, seed, share)
        click.echo(f"{source}: {len(list(out.glob(f'{source}/*.pdf')))} files")


if __name__ == "__main__":
    main()

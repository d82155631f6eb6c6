"""Times and scores the first answer over a new folder: `python -m eval.first_answer DATA --peers VENV`."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import click

from eval import running
from eval.embedding_cache import cached_embedder
from eval.retrieval import HITS, SETS, index_of, is_asked_of_own_file
from eval.speed import Command, Cost, measure, run_of
from pincite import find_pdfs
from pincite.cli.vectors import embed_before_search
from pincite.indexing import Index
from pincite.indexing.evaluation import Evaluation, Question, evaluate, read_questions
from pincite.indexing.storage.catalog import FILE_NAME, Catalog


def time_first_answer(folder: Path, question: str, *options: str) -> Cost:
    with tempfile.TemporaryDirectory() as location:
        search: Command = [Path(sys.executable).with_name("pincite"), "search", question, folder]
        return measure([*search, "--index", location, *options])


def print_times(folder: Path, question: str, peers: Path | None, runs: int) -> None:
    contenders = {
        "first answer": lambda: time_first_answer(folder, question),
        "first answer, OCR off": lambda: time_first_answer(folder, question, "--ocr", "off"),
    }
    if peers:
        convert = [*run_of("liteparse", peers.absolute() / "bin/python"), *find_pdfs(folder)]
        contenders["liteparse, conversion alone, OCR off"] = lambda: measure(convert)
    costs = {label: min(run() for _ in range(runs)) for label, run in contenders.items()}
    *_, last = costs.values()
    for label, (wall, cpu, megabytes) in costs.items():
        ratio = f"{wall / last.wall:6.2f} times liteparse" if peers else ""
        print(f"  {label:<42}{wall:6.1f} s{cpu:7.1f} CPU s{megabytes:6.0f} MB{ratio}", flush=True)


@contextmanager
def copy_of(index: Index) -> Iterator[Index]:
    with tempfile.TemporaryDirectory() as location:
        shutil.copy(Path(index.location, FILE_NAME), location)
        with Index(location) as copy:
            yield copy


def forget_vectors(index: Index) -> None:
    """Leaves the index as a sync without embedding does, which saves parsing again for each question."""
    with closing(Catalog(Path(index.location))) as catalog, catalog.transaction(write=True) as database:
        database.execute("DELETE FROM vectors")
        database.execute("UPDATE files SET missing_vectors = chunks")
        catalog.note_change()


def first_answers(complete: Index, questions: Sequence[Question], *, as_command: bool) -> Evaluation:
    """Asks each question of an index that has no vector at all. The command may first complete a few."""
    own_file, outcomes = is_asked_of_own_file(questions), []
    with copy_of(complete) as index:
        for question in questions:
            forget_vectors(index)
            if as_command:
                searched = [file for file in index.files() if not own_file or question.is_about(file.path)]
                embed_before_search(index, searched, "hybrid", None)
            outcomes += evaluate(index, [question], own_file=own_file).outcomes
    return Evaluation(outcomes)


def print_scores(folder: Path, questions: Sequence[Question], cache: Path) -> None:
    with index_of(folder, cache) as index, cached_embedder(cache, index.settings.embedder):
        index.embed()
        evaluations = {
            "complete index": evaluate(index, questions, own_file=is_asked_of_own_file(questions)),
            "first answer of `pincite search`": first_answers(index, questions, as_command=True),
            "first answer of `serve`, `mcp`, library": first_answers(index, questions, as_command=False),
        }
    for label, scores in evaluations.items():
        print(
            f"  {label:<42}hit@1 {scores.hit_rate(1):.3f}  hit@{HITS} {scores.hit_rate(HITS):.3f}", flush=True
        )


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-s", "--set", "sets", multiple=True, default=SETS, help="Repeatable.")
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' virtual environment.")
@click.option("--runs", default=1, help="Timed runs, of which the fastest counts. 0 times nothing.")
@click.option("--scores/--no-scores", default=True, help="Scores need the complete index of eval.retrieval.")
@click.option(
    "--cache", type=Path, default=running.DEFAULT_CACHE, help="For the scores' indexes and vectors."
)
def main(data: Path, sets: tuple[str, ...], peers: Path | None, runs: int, scores: bool, cache: Path) -> None:
    """For each set in DATA, time `pincite search QUESTION FOLDER` with no index yet, as a whole process."""
    folders = {data.resolve() / name: read_questions(data / name / "questions.jsonl") for name in sets}
    # Times come first, as a process that has loaded a model adds to the peak memory of those that it starts.
    for folder, questions in folders.items() if runs else ():
        print(folder.name)
        print_times(folder, questions[0].question, peers, runs)
    for folder, questions in folders.items() if scores else ():
        print(f"{folder.name}, {len(questions)} questions")
        print_scores(folder, questions, cache)


if __name__ == "__main__":
    main()

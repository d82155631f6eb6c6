"""Scores the sign that nothing fits: `python -m eval.retrieval_fit DATA`, after `eval.retrieval`."""

from collections.abc import Iterator
from itertools import cycle, pairwise
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from eval import running
from eval.embedding_cache import cached_embedder
from eval.retrieval import SETS, index_of, is_asked_of_own_file
from pincite.indexing import Index
from pincite.indexing.evaluation import read_questions
from pincite.indexing.search.parameters import WEAK_FIT

# Only the files of this set each have a subject of their own, which is absent once the file is left out.
UNRELATED_FILES = "mmlongbench"


class Query(NamedTuple):
    kind: str
    text: str
    files: list[str] | None = None


def queries(index: Index, folder: Path) -> Iterator[Query]:
    questions = read_questions(folder / "questions.jsonl")
    paths = [file.path for file in index.files()]
    _, *off_topic = Path(__file__).with_name("off_topic.txt").read_text("utf-8").splitlines()
    for question in questions:
        if not is_asked_of_own_file(questions):
            yield Query("answered", question.question)
        yield Query("answered, in one file", question.question, [question.file])
        if folder.name == UNRELATED_FILES:
            yield Query("absent", question.question, [path for path in paths if not question.is_about(path)])
    for text, path in zip(off_topic, cycle(paths)):
        yield Query("off topic", text)
        yield Query("off topic, in one file", text, [path])


def best_fit(index: Index, query: Query) -> float:
    return max((hit.fit for hit in index.search(query.text, files=query.files)), default=0)


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache", type=Path, default=running.DEFAULT_CACHE, help="For indexes and vectors.")
def main(data: Path, cache: Path) -> None:
    """For each kind of query, print how often all five hits are weak; then how `fit` is calibrated."""
    judged: list[tuple[float, bool]] = []
    for folder in (data / name for name in SETS):
        fits: dict[str, list[float]] = {}
        with index_of(folder, cache) as index, cached_embedder(cache, index.settings.embedder):
            index.embed()
            for query in queries(index, folder):
                fits.setdefault(query.kind, []).append(best_fit(index, query))
        for kind, values in fits.items():
            judged += [(value, kind.startswith("answered")) for value in values]
            weak = np.mean(np.array(values) < WEAK_FIT)
            print(f"{folder.name:<14}{kind:<24}{len(values):>4} queries, nothing fits {weak:.3f}", flush=True)
    for low, high in pairwise((0, 0.1, 0.5, 0.9, 1.001)):
        answered = [is_answered for value, is_answered in judged if low <= value < high]
        print(f"fit {low:.1f} to {high:.1f}: {len(answered):>4} queries, {np.mean(answered):.3f} answered")


if __name__ == "__main__":
    main()

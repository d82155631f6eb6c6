"""Scores search on folders of PDFs with questions: `python -m eval.retrieval DATA`."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from eval import running
from eval.embedding_cache import CachedEmbeddings
from eval.retrieval_baselines import CHUNKERS, Passage, Search, baselines
from eval.structure_metrics import plain
from pincite.indexing import Index
from pincite.indexing.search import parameters

HITS = 5
RECIPROCAL_DEPTH = 20
SHARED_RUN = 40
RESAMPLES = 10_000
QUOTATIONS, QUOTED_WORDS = 200, 6


@dataclass(slots=True, frozen=True)
class Question:
    """One with `spans`, the passages that answer it, is asked of its own file alone."""

    question: str
    file: str
    pages: list[int]
    spans: list[str]

    def is_answered_by(self, passage: Passage) -> bool:
        if passage.file != self.file:
            return False
        if self.spans:
            return any(shares_a_run(passage.text, span) for span in self.spans)
        return not set(passage.pages).isdisjoint(self.pages)

    def rank(self, search: Search) -> float:
        """The place of the first passage that answers the question, from 1."""
        found = search(self.question, self.file if self.spans else None)
        return next((place for place, one in enumerate(found, 1) if self.is_answered_by(one)), np.inf)


def shares_a_run(text: str, span: str) -> bool:
    """Whether the two have `SHARED_RUN` letters and digits in a row in common, or all of a shorter span."""
    text, span = plain(text), plain(span)
    starts = range(max(1, len(span) - SHARED_RUN + 1))
    return bool(span) and any(span[start : start + SHARED_RUN] in text for start in starts)


def read_questions(folder: Path) -> list[Question]:
    rows = map(json.loads, (folder / "questions.jsonl").read_text("utf-8").splitlines())
    return [Question(row["question"], row["file"], row["pages"], row.get("spans", [])) for row in rows]


def interval(values: np.ndarray) -> str:
    """The mean, and its 95% interval by the bootstrap over questions."""
    means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{values.mean():6.3f} ({low:5.2f} to {high:5.2f})"


def print_scores(name: str, search: Search, questions: list[Question], full: np.ndarray | None) -> np.ndarray:
    """Prints a row, with the change from the hits of `full` on the same questions, and returns its own."""
    ranks = np.array([question.rank(search) for question in questions])
    hits = (ranks <= HITS).astype(float)
    reciprocal = np.where(ranks <= RECIPROCAL_DEPTH, 1 / ranks, 0)
    change = "" if full is None else interval(hits - full)
    first = (ranks == 1).astype(float)
    print(
        f"{name:<42}{interval(first):<26}{interval(hits):<26}{interval(reciprocal):<26}{change}", flush=True
    )
    return hits


def search_index(index: Index, question: str, file: str | None, **options: object) -> list[Passage]:
    hits = index.search(question, RECIPROCAL_DEPTH, files=file, **options)
    return [Passage(Path(hit.chunk.source).name, hit.chunk.pages, hit.chunk.text) for hit in hits]


def print_quotations(index: Index) -> None:
    """Looks for runs of words picked at random from the text: a check that needs no questions."""
    chance = random.Random(0)
    texts = [chunk.text.split() for chunk in index.chunks() if chunk.types == ["paragraph"]]
    found = []
    for words in chance.choices([words for words in texts if len(words) > 3 * QUOTED_WORDS], k=QUOTATIONS):
        start = chance.randrange(len(words) - QUOTED_WORDS)
        line = " ".join(words[start : start + QUOTED_WORDS])
        found.append(any(line in " ".join(hit.chunk.text.split()) for hit in index.search(line, HITS)))
    print(f"{f'  {QUOTATIONS} pasted lines':<68}{interval(np.array(found, float))}")


def ablations(index: Index) -> Iterator[tuple[str, Search]]:
    """Pincite with one signal at a time taken away."""
    for mode in ("keyword", "vector"):
        yield f"  {mode} mode", partial(search_index, index, mode=mode)
    for signal in fields(parameters.WEIGHTS):
        with patch.object(parameters, "WEIGHTS", replace(parameters.WEIGHTS, **{signal.name: 0})):
            yield f"  without {signal.name.replace('_', ' ')}", partial(search_index, index)


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-s",
    "--set",
    "sets",
    multiple=True,
    default=("financebench", "mmlongbench", "contracts"),
    help="Repeatable.",
)
@click.option(
    "-b", "--baseline", "chunkers", multiple=True, type=click.Choice(list(CHUNKERS)), help="Repeatable."
)
@click.option("--ablation", is_flag=True, help="Also score Pincite without each of its signals.")
@click.option("--rerank", metavar="MODEL", help="Also score Pincite with this reranker.")
@click.option("--cache", type=Path, default=running.DEFAULT_CACHE, help="For indexes, chunks and vectors.")
def main(
    data: Path,
    sets: tuple[str, ...],
    chunkers: tuple[str, ...],
    ablation: bool,
    rerank: str | None,
    cache: Path,
) -> None:
    """Score retrieval on the sets in DATA, each a folder of PDFs with a questions.jsonl."""
    for folder in (data / name for name in sets):
        questions = read_questions(folder)
        title = f"{folder.name}, {len(questions)} questions"
        print(f"\n{title:<42}{'hit@1':<26}{'hit@5':<26}{'MRR':<26}change in hit@5")
        location = running.cache_file(cache, str(folder.resolve())).with_suffix(".index")
        with Index(location, embedder=CachedEmbeddings(cache)) as index:
            for error in index.sync(folder).failed:
                print(error)
            full = print_scores("pincite", partial(search_index, index), questions, None)
            print_quotations(index)
            if rerank:
                print_scores("  reranked", partial(search_index, index, rerank=rerank), questions, full)
            for name, search in ablations(index) if ablation else ():
                print_scores(name, search, questions, full)
        for chunker in chunkers:
            for name, search in baselines(chunker, sorted(folder.rglob("*.pdf")), cache).items():
                print_scores(name, search, questions, full)


if __name__ == "__main__":
    main()

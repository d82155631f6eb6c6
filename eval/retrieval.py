"""Scores search on folders of PDFs with questions: `python -m eval.retrieval DATA`."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from eval import running
from eval.embedding_cache import cached_embedder
from eval.retrieval_baselines import CHUNKERS, Search, baselines
from pincite.indexing import Index
from pincite.indexing.evaluation import Evaluation, Question, evaluate, read_questions
from pincite.indexing.evaluation.scores import DEPTH
from pincite.indexing.search import parameters

SETS = ("financebench", "mmlongbench", "contracts", "syllabi", "ukrainian")
HITS = 5
RESAMPLES = 10_000
QUOTATIONS, QUOTED_WORDS = 200, 6
TIMED_QUESTIONS = 60

Ranks = Sequence[int | None]


def index_of(folder: Path, cache: Path) -> Index:
    """The index of a set's PDFs, with the embedder that it picks. Its vectors are left to the caller."""
    index = Index(running.cache_file(cache, "default embedder", str(folder.resolve())).with_suffix(".index"))
    for error in index.sync(folder, embed=False).failed:
        print(error)
    return index


def is_asked_of_own_file(questions: Sequence[Question]) -> bool:
    """The questions with spans say "this contract", and so do not tell which file they mean."""
    return all(question.spans for question in questions)


def interval(values: np.ndarray) -> str:
    """The mean, and its 95% interval by the bootstrap over questions."""
    means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{values.mean():6.3f} ({low:5.2f} to {high:5.2f})"


def print_scores(name: str, ranks: Ranks, full: Ranks | None = None) -> None:
    """Prints a row, with the change from the ranks of `full` on the same questions."""
    places = np.array([rank or np.inf for rank in ranks])
    hits = (places <= HITS).astype(float)
    change = "" if full is None else interval(hits - [0 < (rank or 0) <= HITS for rank in full])
    columns = (interval(values) for values in ((places == 1).astype(float), hits, 1 / places))
    print(f"{name:<42}{''.join(f'{column:<26}' for column in columns)}{change}", flush=True)


def ranks_of(evaluation: Evaluation) -> Ranks:
    return [outcome.rank for outcome in evaluation.outcomes]


def baseline_ranks(search: Search, questions: Sequence[Question]) -> Ranks:
    own_file = is_asked_of_own_file(questions)
    ranks = []
    for question in questions:
        found = search(question.question, question.file if own_file else None)[:DEPTH]
        ranks.append(next((n for n, one in enumerate(found, 1) if question.is_answered_by(*one)), None))
    return ranks


def print_pinpoints(evaluation: Evaluation) -> None:
    length = np.mean([len(outcome.pinpoint) for outcome in evaluation.outcomes])
    right = np.array([outcome.is_pinpointed for outcome in evaluation.outcomes], float)
    score = "" if evaluation.pinpoint_rate is None else interval(right)
    print(f"{f'  pinpoints, of {length:.0f} characters':<42}{score}")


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


def print_times(index: Index, questions: Sequence[Question]) -> None:
    """Call it where the embedder has no cache."""
    sample = random.Random(0).sample(questions, min(len(questions), TIMED_QUESTIONS))
    outcomes = evaluate(index, sample, own_file=is_asked_of_own_file(questions)).outcomes
    median, slow = np.percentile([outcome.seconds * 1000 for outcome in outcomes], [50, 95])
    print(f"  a search takes {median:.0f} ms, and {slow:.0f} ms at the 95th percentile")


def ablations(index: Index, questions: Sequence[Question]) -> Iterator[tuple[str, Evaluation]]:
    """Pincite with one signal at a time taken away."""
    own_file = is_asked_of_own_file(questions)
    for mode in ("keyword", "vector"):
        yield f"  {mode} mode", evaluate(index, questions, mode=mode, own_file=own_file)
    for signal in fields(parameters.WEIGHTS):
        with patch.object(parameters, "WEIGHTS", replace(parameters.WEIGHTS, **{signal.name: 0})):
            yield f"  without {signal.name.replace('_', ' ')}", evaluate(index, questions, own_file=own_file)


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-s", "--set", "sets", multiple=True, default=SETS, help="Repeatable.")
@click.option(
    "-b", "--baseline", "chunkers", multiple=True, type=click.Choice(list(CHUNKERS)), help="Repeatable."
)
@click.option("--ablation", is_flag=True, help="Also score Pincite without each of its signals.")
@click.option("--pasted", is_flag=True, help="Also look for lines pasted from the text.")
@click.option("--rerank", metavar="MODEL", help="Also score Pincite with this reranker.")
@click.option("--cache", type=Path, default=running.DEFAULT_CACHE, help="For indexes, chunks and vectors.")
def main(
    data: Path,
    sets: tuple[str, ...],
    chunkers: tuple[str, ...],
    ablation: bool,
    pasted: bool,
    rerank: str | None,
    cache: Path,
) -> None:
    """Score retrieval on the sets in DATA, each a folder of PDFs with a questions.jsonl."""
    for folder in (data / name for name in sets):
        questions = read_questions(folder / "questions.jsonl")
        own_file = is_asked_of_own_file(questions)
        title = f"{folder.name}, {len(questions)} questions"
        print(f"\n{title:<42}{'hit@1':<26}{'hit@5':<26}{'MRR':<26}change in hit@5")
        with index_of(folder, cache) as index:
            with cached_embedder(cache, index.settings.embedder):
                index.embed()
                full = evaluate(index, questions, own_file=own_file)
                print_scores("pincite", ranks_of(full))
                print_pinpoints(full)
                if pasted:
                    print_quotations(index)
                if rerank:
                    reranked = evaluate(index, questions, own_file=own_file, rerank=rerank)
                    print_scores("  reranked", ranks_of(reranked), ranks_of(full))
                for name, evaluation in ablations(index, questions) if ablation else ():
                    print_scores(name, ranks_of(evaluation), ranks_of(full))
            print_times(index, questions)
        for chunker in chunkers:
            for name, search in baselines(chunker, sorted(folder.rglob("*.pdf")), cache).items():
                print_scores(name, baseline_ranks(search, questions), ranks_of(full))


if __name__ == "__main__":
    main()

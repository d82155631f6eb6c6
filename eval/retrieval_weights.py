"""Fits search's weights, and scores them on questions left out: `python -m eval.retrieval_weights DATA`."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from eval import running
from eval.embedding_cache import cached_embedder
from eval.retrieval import HITS, SETS, index_of, is_asked_of_own_file
from pincite.indexing import Hit, Index
from pincite.indexing.evaluation import Question, read_questions
from pincite.indexing.models.embedders import NamedEmbedder, normalized
from pincite.indexing.search.filters import allowed_chunks
from pincite.indexing.search.parameters import WEIGHTS
from pincite.indexing.search.ranking import keyword_signals, rank
from pincite.indexing.search.refining import named_rows, refined
from pincite.indexing.search.subject import subject_of
from pincite.indexing.search.variety import with_variety

FITTED = ("keywords", "file_name", "file_topic", "depth", "length", "vectors")
PRESENT = np.array([getattr(WEIGHTS, name) for name in FITTED])
CANDIDATES = 40
FOLDS = 5
PENALTY = 0.002  # on the squared weights
NEWTON_STEPS = 20


class Asked(NamedTuple):
    """A question's candidates, which are the best by the present weights."""

    set: str
    file: str
    signals: np.ndarray  # a row for each candidate, a column for each of `FITTED`
    fixed: np.ndarray  # the part of each score that is not fitted
    pages: np.ndarray
    is_right: np.ndarray
    is_pinpointed: np.ndarray | None  # None without spans

    @property
    def lot(self) -> int:
        """A number that is the same for the questions on one file."""
        return int(hashlib.sha256(self.file.encode()).hexdigest(), 16)


def ask(index: Index, embedder: NamedEmbedder, name: str, question: Question, *, own_file: bool) -> Asked:
    """Takes the steps of `Index.search`, and keeps each signal apart."""
    query = question.question
    with index._reading() as snapshot:
        allowed = allowed_chunks(snapshot, question.file if own_file else None)
        subject = subject_of(snapshot, query, allowed)
        vector = normalized(embedder.embed_query(subject))
        ranking = rank(
            snapshot, query, subject, vector, "hybrid", allowed, CANDIDATES, lambda *_: None, embedder
        )
        positions, meaning = ranking.positions, ranking.meaning
        signals = {
            key: one[positions] for key, one in keyword_signals(snapshot, query, subject, allowed).items()
        }
        signals["vectors"] = meaning.cosines / meaning.std
        hits = [
            Hit(snapshot.chunk(at), 0, query, language=snapshot.language(at)) for at in positions.tolist()
        ]
    chunks = [hit.chunk for hit in hits]
    matrix = np.stack([signals[key] for key in FITTED], axis=1)
    is_right = np.array([question.is_answered_by(chunk.source, chunk.pages, chunk.text) for chunk in chunks])
    is_pinpointed = None
    if question.spans:
        best = refined(hits, ranking, embedder, HITS, lambda chunk: None)
        right = {
            hit.chunk.id for hit in best if question.is_answered_by(hit.chunk.source, [], hit.answer.text)
        }
        is_pinpointed = is_right & [chunk.id in right for chunk in chunks]
    fixed = ranking.scores - matrix @ PRESENT + WEIGHTS.named_row * named_rows(hits, ranking)
    return Asked(name, question.file, matrix, fixed, ranking.pages, is_right, is_pinpointed)


def fitted(questions: Sequence[Asked]) -> np.ndarray:
    """The weights by which a softmax of the scores gives most to right chunks. Each set counts alike."""
    answered = [one for one in questions if one.is_right.any()]
    sets = [one.set for one in answered]
    weights = np.zeros(len(FITTED))
    for _ in range(NEWTON_STEPS):
        slope, curvature = PENALTY * weights, PENALTY * np.eye(len(weights))
        for one in answered:
            share = 1 / sets.count(one.set) / len(set(sets))
            scores = one.signals @ weights + one.fixed
            odds = np.exp(scores - scores.max())
            centred = one.signals - np.average(one.signals, axis=0, weights=odds)
            slope -= share * np.average(centred, axis=0, weights=odds * one.is_right)
            curvature += share * centred.T * (odds / odds.sum()) @ centred
        weights -= np.linalg.solve(curvature, slope)
    return weights


def left_out(questions: Sequence[Asked], fold_of: Callable[[Asked], object]) -> list[np.ndarray]:
    """For each question, the weights that were fitted without its fold."""
    folds = set(map(fold_of, questions))
    weights = {fold: fitted([one for one in questions if fold_of(one) != fold]) for fold in folds}
    return [weights[fold_of(one)] for one in questions]


def print_scores(title: str, questions: Sequence[Asked], weights: Sequence[np.ndarray]) -> None:
    print(title)
    outcomes: dict[str, list[tuple[float, ...]]] = {}
    for one, own in zip(questions, weights, strict=True):
        order = np.argsort(-with_variety(one.signals @ own + one.fixed, one.pages))
        pinpoint = np.nan if one.is_pinpointed is None else one.is_pinpointed[order[0]]
        outcomes.setdefault(one.set, []).append(
            (one.is_right[order[0]], one.is_right[order[:HITS]].any(), pinpoint)
        )
    for name, rows in outcomes.items():
        first, top, pinpoint = np.mean(rows, axis=0)
        pinpoints = "" if np.isnan(pinpoint) else f"  pinpoint@1 {pinpoint:.3f}"
        print(f"  {name:<14}{len(rows):>4} questions  hit@1 {first:.3f}  hit@{HITS} {top:.3f}{pinpoints}")


def report(questions: Sequence[Asked]) -> None:
    """A third of the files is held out from every fit."""
    tuning, held_out = (
        [one for one in questions if one.lot % 3],
        [one for one in questions if not one.lot % 3],
    )
    weights = fitted(tuning)
    print(", ".join(f"{name} {weight:.2f}" for name, weight in zip(FITTED, weights, strict=True)))
    print_scores("Each file left out", tuning, left_out(tuning, lambda one: one.lot % FOLDS))
    print_scores("Each set left out", tuning, left_out(tuning, lambda one: one.set))
    print_scores("The held-out files, by the present weights", held_out, [PRESENT] * len(held_out))
    print_scores("All files, by the present weights", questions, [PRESENT] * len(questions))


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-s", "--set", "sets", multiple=True, default=SETS, help="Repeatable.")
@click.option("--cache", type=Path, default=running.DEFAULT_CACHE, help="For indexes and vectors.")
def main(data: Path, sets: tuple[str, ...], cache: Path) -> None:
    """Print the fitted weights, to copy into `parameters.py`, and the scores on what each fit did not see."""
    asked = []
    for name in sets:
        questions = read_questions(data / name / "questions.jsonl")
        with (
            index_of(data / name, cache) as index,
            cached_embedder(cache, index.settings.embedder) as embedder,
        ):
            index.embed()
            asked += [
                ask(index, embedder, name, one, own_file=is_asked_of_own_file(questions)) for one in questions
            ]
    report(asked)


if __name__ == "__main__":
    main()

"""Asks an index each question, and sums up where the answers came."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from pincite.indexing.errors import NotIndexedError, QuestionsError
from pincite.indexing.evaluation.questions import Question
from pincite.indexing.index import Index
from pincite.indexing.models.rerankers import Reranker
from pincite.indexing.search.hits import Hit
from pincite.indexing.search.ranking import Mode
from pincite.loader.model.json_values import Json

DEPTH = 20  # an answer further down counts as not found


@dataclass(slots=True, frozen=True)
class Outcome:
    """The `hits` for one question, and how long the search took."""

    question: Question
    hits: Sequence[Hit]
    seconds: float

    @property
    def rank(self) -> int | None:
        """The place of the first hit that answers, from 1."""
        for place, hit in enumerate(self.hits, 1):
            if self.question.is_answered_by(hit.chunk.source, hit.chunk.pages, hit.chunk.text):
                return place
        return None

    @property
    def pinpoint(self) -> str:
        """The text of the first hit's pinpoint."""
        return self.hits[0].answer.text if self.hits and self.hits[0].answer else ""

    @property
    def is_pinpointed(self) -> bool:
        """Whether the first hit's pinpoint touches one of the question's spans."""
        return self.rank == 1 and self.question.is_answered_by(self.hits[0].chunk.source, [], self.pinpoint)


@dataclass(slots=True, frozen=True)
class Evaluation:
    """The outcome of each question. Every rate is a share of the questions, from 0 to 1."""

    outcomes: Sequence[Outcome]

    def hit_rate(self, k: int = 5) -> float:
        """How often one of the first `k` hits answers."""
        return 1 - len(self.misses(k)) / len(self.outcomes)

    def misses(self, k: int = 5) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if (rank := outcome.rank) is None or rank > k]

    @property
    def mrr(self) -> float:
        """The mean of one over the answer's rank."""
        return fmean(1 / rank if (rank := outcome.rank) else 0 for outcome in self.outcomes)

    @property
    def pinpoint_rate(self) -> float | None:
        """How often the first hit's pinpoint answers, among the questions that have spans."""
        judged = [outcome.is_pinpointed for outcome in self.outcomes if outcome.question.spans]
        return fmean(judged) if judged else None

    def tokens(self, k: int = 5) -> float:
        """The mean size of the first `k` hits together. Larger chunks answer more often, and cost more."""
        return fmean(sum(hit.chunk.tokens for hit in outcome.hits[:k]) for outcome in self.outcomes)

    def to_dict(self, k: int = 5) -> Json:
        """The scores, and each question's rank, as JSON values."""
        return {
            "hit@1": self.hit_rate(1),
            f"hit@{k}": self.hit_rate(k),
            "mrr": self.mrr,
            "pinpoint@1": self.pinpoint_rate,
            "tokens": self.tokens(k),
            "ranks": [outcome.rank for outcome in self.outcomes],
        }


def evaluate(
    index: Index,
    questions: Iterable[Question],
    *,
    mode: Mode = "hybrid",
    files: Sequence[str] | None = None,
    own_file: bool = False,
    rerank: bool | str | Reranker = False,
) -> Evaluation:
    """Searches for each question, in `files` or in the whole index. With `own_file`, only in its own file.

    A question whose file is not there raises `NotIndexedError`, since it would pass for a poor search.
    """
    paths = [file.path for file in index.files(files)]
    scopes = [(question, [path for path in paths if question.is_about(path)]) for question in questions]
    if not scopes:
        raise QuestionsError("there are no questions")
    for question, own in scopes:
        if question.file and not own:
            raise NotIndexedError(f"{question.file}: not in the index, but a question is about it")
    outcomes = []
    for question, own in scopes:
        start = time.perf_counter()
        hits = index.search(
            question.question, DEPTH, mode=mode, files=own if own_file else files, rerank=rerank
        )
        outcomes.append(Outcome(question, hits, time.perf_counter() - start))
    return Evaluation(outcomes)

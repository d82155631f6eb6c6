"""Scores an index on questions whose answers are known."""

from pincite.indexing.evaluation.questions import Question, read_questions
from pincite.indexing.evaluation.scores import Evaluation, Outcome, evaluate
from pincite.indexing.evaluation.trials import resized

__all__ = ["Evaluation", "Outcome", "Question", "evaluate", "read_questions", "resized"]

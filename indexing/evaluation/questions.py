"""Questions with known answers, and the file that holds them."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from pincite.indexing.errors import QuestionsError
from pincite.loader.pdf.source import PathLike

SHARED_RUN = 40  # letters and digits


@dataclass(slots=True, frozen=True)
class Question:
    """`file` is a name or the end of a path, and `pages` count from 1. `spans` are passages that answer."""

    question: str
    file: str = ""
    pages: Sequence[int] = ()
    spans: Sequence[str] = ()

    def is_answered_by(self, source: str, pages: Iterable[int], text: str) -> bool:
        """Whether a passage is in the right file, and touches a span or, without spans, a page."""
        if not self.is_about(source):
            return False
        if self.spans:
            return any(_shares_a_run(text, span) for span in self.spans)
        return not self.pages or not set(pages).isdisjoint(self.pages)

    def is_about(self, source: str) -> bool:
        """Whether that is the question's file, or it has none."""
        wanted = PurePath(unicodedata.normalize("NFC", self.file)).parts
        return not wanted or PurePath(unicodedata.normalize("NFC", source)).parts[-len(wanted) :] == wanted


def read_questions(path: PathLike) -> list[Question]:
    """Reads one JSON object a line, with the keys of `Question`. Other keys are ignored."""
    try:
        lines = Path(path).read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise QuestionsError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise QuestionsError(f"{path}: not UTF-8 text") from error
    questions = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                questions.append(_question(json.loads(line)))
        except json.JSONDecodeError as error:
            raise QuestionsError(f"{path}, line {number}: not a JSON object on one line") from error
        except ValueError as error:
            raise QuestionsError(f"{path}, line {number}: {error}") from error
    if not questions:
        raise QuestionsError(f"{path}: has no questions")
    return questions


def _question(values: Any) -> Question:
    if (
        not isinstance(values, dict)
        or not isinstance(text := values.get("question"), str)
        or not text.strip()
    ):
        raise ValueError("expected an object with the text of a `question`")
    file, pages, spans = (
        values.get("file") or "",
        _as_list(values.get("pages")),
        _as_list(values.get("spans")),
    )
    if not isinstance(file, str):
        raise ValueError("`file` must be a name or a path")
    if not all(type(page) is int and page > 0 for page in pages):
        raise ValueError("`pages` must be whole numbers, from 1")
    if not all(isinstance(span, str) and _letters_and_digits(span) for span in spans):
        raise ValueError("`spans` must be texts from the file")
    if not (file or spans):
        raise ValueError("needs the `file` or the `spans` that answer it")
    return Question(text, file, tuple(pages), tuple(spans))


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _shares_a_run(text: str, span: str) -> bool:
    """Whether the two have `SHARED_RUN` letters and digits in a row in common, or all of a shorter span."""
    text, span = _letters_and_digits(text), _letters_and_digits(span)
    starts = range(max(1, len(span) - SHARED_RUN + 1))
    return any(span[start : start + SHARED_RUN] in text for start in starts)


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))

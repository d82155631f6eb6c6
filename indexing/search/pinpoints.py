"""Scores a chunk's sentences for a query, and picks those that answer it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pincite.chunking import Chunk
from pincite.chunking.citing import DocumentOf, chunk_citation
from pincite.indexing.search import parameters
from pincite.indexing.search.query import Term, query_stems, terms_in, whole_words
from pincite.indexing.search.sentences import Sentence
from pincite.indexing.storage.keywords import words
from pincite.loader.citation import Citation
from pincite.loader.model.elements import CELL_SEPARATOR, LineBox
from pincite.loader.pdf.source import Source
from pincite.loader.query.passages import Excerpt, Match, Passage
from pincite.loader.text.vocabulary import STOP_WORDS


@dataclass
class Answer:
    """The ranges of `chunk.text` that answer a query, in order.

    `document_of` gives the stored document, whose lines place the words where the PDF cannot, as on a scan.
    """

    chunk: Chunk
    spans: tuple[tuple[int, int], ...]
    document_of: DocumentOf | None = field(default=None, repr=False, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Answer, (self.chunk, self.spans)  # an open index cannot be pickled

    @property
    def text(self) -> str:
        """The sentences on one line, with an ellipsis wherever the chunk has other text."""
        text, done = "", 0
        for start, end in self.spans:
            follows_on = self.chunk.text[done:start] in ("", " ")
            text += self.chunk.text[done:end] if follows_on else f" … {self.chunk.text[start:end].strip()}"
            done = end
        return (f"{text} …" if done < len(self.chunk.text) else text).strip()

    @cached_property
    def citation(self) -> Citation:
        return self.cite()

    def cite(self, source: Source | None = None, password: str | None = None) -> Citation:
        """The answer with boxes around its words, or, where those cannot be placed, the chunk's boxes."""
        chunk = self.chunk
        places = chunk.locations[chunk.header_boxes :]
        lines = [LineBox(at.page, at.bbox, chunk.header_length, len(chunk.text)) for at in places]
        passage = Passage(chunk.text, lines, is_loose=True)
        excerpts = [Excerpt(passage, start, end) for start, end in self.spans]
        return chunk_citation(Match(excerpts, excerpts), [chunk], password, self.document_of, source)


def sentence_scores(
    sentences: Sequence[Sentence],
    nearness: Iterable[float],
    query: str,
    idf: Mapping[Term, float],
    language: str,
) -> list[float]:
    """Each one's `nearness` in meaning, plus its share of the query's terms by their `idf`, or all in a row.

    Terms that its context has too count less: they tell it from no other sentence under the same heading.
    """
    stems, total = query_stems(query), sum(idf.values()) or 1
    shared = {text: terms_in(text, idf, language) for text in {sentence.context for sentence in sentences}}
    scores = []
    for sentence, near in zip(sentences, nearness, strict=True):
        own, common = terms_in(sentence.text, idf, language), shared[sentence.context]
        weight = sum(idf[term] * (parameters.CONTEXT_TERM_WEIGHT if term in common else 1) for term in own)
        score = near + parameters.SENTENCE_KEYWORD_WEIGHT * weight / total
        is_verbatim = stems and own and terms_in(sentence.text, [stems], language)
        scores.append(score + parameters.SENTENCE_VERBATIM_WEIGHT if is_verbatim else score)
    best = sentences[scores.index(max(scores))]
    if best.text.endswith(".") and not best.is_row:
        return scores
    # A table's title and header have most of the query's words, but the answer is in the row that it names.
    lift = max(scores) - min(scores) + parameters.PINPOINT_MARGIN
    return [
        score + lift if label_share(sentence, idf, language) else score
        for sentence, score in zip(sentences, scores, strict=True)
    ]


def label_share(row: Sentence, idf: Mapping[Term, float], language: str) -> float:
    """The share of the query's words, by their `idf`, in a row's first cell, if that has no other words."""
    if not row.is_row or row.is_header:
        return 0
    label, wanted = row.text.partition(CELL_SEPARATOR)[0], whole_words(idf)
    own = {word for word in words(label) if word.isalpha()} - STOP_WORDS
    found = [idf[term] for term in terms_in(label, wanted, language) if term[0].isalpha()]
    return sum(found) / sum(idf[term] for term in wanted) if len(found) >= len(own) > 0 else 0


def best_spans(sentences: Sequence[Sentence], own_scores: Sequence[float]) -> tuple[tuple[int, int], ...]:
    """The best sentence, and those that score nearly as well, while they keep it short.

    A label answers nothing by itself, so the rows or the sentence under it score as well as it does.
    """
    scores = list(own_scores)
    inherited = -math.inf
    for number, sentence in enumerate(sentences):
        if sentence.is_label:
            inherited = scores[number]
        elif not (sentence.is_row or sentences[number - 1].is_label):
            inherited = -math.inf
        scores[number] = max(scores[number], inherited)
    best, *others = sorted(range(len(scores)), key=lambda number: -scores[number])
    # Where the scores differ little, as they do by keywords alone, only the upper half is close.
    rows = [score for one, score in zip(sentences, scores, strict=True) if one.is_row and not one.is_header]
    rivals = rows if sentences[best].is_row and rows else scores
    margin = min(parameters.PINPOINT_MARGIN, (scores[best] - min(rivals)) / 2)
    chosen, length = [best], len(sentences[best].text)
    for number in others:
        is_close = scores[number] > scores[best] - margin or (
            sentences[best].is_label and scores[number] == scores[best]
        )
        has_room = length + len(sentences[number].text) <= parameters.PINPOINT_CHARACTERS
        if is_close and has_room and not sentences[number].is_header:
            chosen.append(number)
            length += len(sentences[number].text)
    return tuple((sentences[n].start, sentences[n].end) for n in sorted(chosen))

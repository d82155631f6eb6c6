"""Scores a chunk's sentences for a query, and picks those that answer it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pincite.chunking import Chunk
from pincite.chunking.citing import DocumentOf, chunk_citation
from pincite.indexing.search import parameters
from pincite.indexing.search.query import Term, query_stems, terms_in
from pincite.indexing.search.sentences import Sentence
from pincite.loader.citation import Citation
from pincite.loader.model.elements import LineBox
from pincite.loader.pdf.source import Source
from pincite.loader.query.passages import Excerpt, Match, Passage

_TITLE_LINES = 3  # a table's title stands at most so many lines above it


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
    found = [set(terms_in(sentence.text, idf, language)) for sentence in sentences]
    shared = {text: terms_in(text, idf, language) for text in {sentence.context for sentence in sentences}}
    scores = []
    for sentence, own, near in zip(sentences, found, nearness, strict=True):
        common = shared[sentence.context]
        weight = sum(idf[term] * (parameters.CONTEXT_TERM_WEIGHT if term in common else 1) for term in own)
        score = near + parameters.SENTENCE_KEYWORD_WEIGHT * weight / total
        is_verbatim = stems and own and terms_in(sentence.text, [stems], language)
        scores.append(score + parameters.SENTENCE_VERBATIM_WEIGHT if is_verbatim else score)
    return _with_named_rows_first(sentences, found, scores)


def _with_named_rows_first(
    sentences: Sequence[Sentence], found: Sequence[set[Term]], scores: Sequence[float]
) -> list[float]:
    """Lifts the rows that the query names, if one of them or their table's title or header scores best.

    Such a row has a term, among those `found` in each sentence, that the title and header lack.
    """
    best = sentences[place := scores.index(max(scores))]
    is_over_rows = any(one.is_row for one in sentences[place + 1 : place + _TITLE_LINES + 1])
    is_title = is_over_rows and not (best.is_row or best.text.endswith("."))
    above = {term for one, own in zip(sentences, found, strict=True) if one.is_header for term in own}
    if is_title:
        above |= found[place]
    is_named = [one.is_row and not own <= above for one, own in zip(sentences, found, strict=True)]
    if not (is_title or best.is_header or is_named[place]):
        return list(scores)
    lift = max(scores) - min(scores) + parameters.PINPOINT_MARGIN
    return [score + lift if named else score for score, named in zip(scores, is_named, strict=True)]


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

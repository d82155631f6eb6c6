"""The second pass of a search, which reads the best hits sentence by sentence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pincite.chunking import Chunk
from pincite.chunking.citing import DocumentOf
from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.models.embedders import Embeddings, NamedEmbedder, embedder_name
from pincite.indexing.search import parameters
from pincite.indexing.search.fit import fit
from pincite.indexing.search.hits import Hit
from pincite.indexing.search.languages import knows_only_english
from pincite.indexing.search.pinpoints import Answer, best_spans, keyword_score
from pincite.indexing.search.query import query_stems
from pincite.indexing.search.ranking import Meaning, Ranking
from pincite.indexing.search.sentence_vectors import heading_cosines, sentence_cosines
from pincite.indexing.search.sentences import Sentence, sentences_of
from pincite.indexing.search.variety import with_variety
from pincite.indexing.storage.languages import is_foreign
from pincite.loader.document import Document


class _CloseReading(NamedTuple):
    """What each hit's score `gains`, and the `cosines` of those sentences that were embedded, by hit."""

    gains: Floats
    cosines: dict[int, Floats]


def refined(
    hits: Sequence[Hit], ranking: Ranking, embedder: Embeddings | None, count: int, document_of: DocumentOf
) -> list[Hit]:
    """The best `count` of the hits of `ranking`, each with its final score, its answer and its fit."""
    sentences = [sentences_of(hit.chunk) for hit in hits]
    meaning = ranking.meaning
    reading = _CloseReading(np.zeros(len(hits), np.float32), {})
    # An embedder of the user's own is left alone, since each text may cost a request and money.
    if meaning and isinstance(embedder, NamedEmbedder):
        reading = _read_closely([hit.chunk for hit in hits], sentences, ranking, meaning, embedder)
    scores = ranking.scores
    if ranking.mode != "vector":
        scores = with_variety(scores + reading.gains, ranking.pages)
    stored = _once_a_file(document_of)
    is_english_model = knows_only_english(embedder_name(embedder))
    best = []
    for place in np.argsort(-scores, kind="stable")[:count].tolist():
        hit = hits[place]
        stems = query_stems(hit.query)
        sentence_scores = np.array(
            [keyword_score(one, stems, ranking.rarity.idf, hit.language) for one in sentences[place]]
        )
        similarity = None
        if meaning:
            sentence_scores += reading.cosines.get(place, 0) / meaning.std
            # To an English model, any two texts in one other language are alike.
            if not (is_english_model and is_foreign(hit.language)):
                similarity = meaning.similarity(meaning.cosines[place])
        spans = best_spans(sentences[place], sentence_scores.tolist())
        # A reader of a server's index may have none of the files, and would fetch a document for every hit.
        answer = Answer(hit.chunk, spans, stored if hit.status == "current" else None)
        fit_here = fit(hit, ranking.rarity, similarity)
        best.append(replace(hit, score=float(scores[place]), answer=answer, fit=fit_here))
    return best


def _read_closely(
    chunks: Sequence[Chunk],
    sentences: Sequence[list[Sentence]],
    ranking: Ranking,
    meaning: Meaning,
    embedder: NamedEmbedder,
) -> _CloseReading:
    """Embeds the headings of the best hits, and then the sentences of the likeliest of those.

    One sentence that answers is lost in the vector of a chunk that is mostly about other things.
    """
    weights = parameters.WEIGHTS
    count = min(len(chunks), parameters.RESCORED_HITS)
    headings = heading_cosines(chunks[:count], meaning.vector, embedder)
    likeliest = np.argsort(-ranking.scores[:count] - weights.heading_vector * headings / meaning.std)
    cosines = sentence_cosines({n: sentences[n] for n in likeliest.tolist()}, meaning.vector, embedder)
    best_parts = meaning.cosines[:count].copy()
    for place, own in cosines.items():
        # A table answers by its header and rows together, so the whole of it stays in the running.
        is_table = not {"table", "chart"}.isdisjoint(chunks[place].types)
        best_parts[place] = max(own.max(), best_parts[place]) if is_table else own.max()
    gains = weights.best_sentence * np.maximum(best_parts, headings) + weights.heading_vector * headings
    # None falls behind the hits that were not read.
    return _CloseReading(np.pad((gains - gains.min()) / meaning.std, (0, len(chunks) - count)), cosines)


def _once_a_file(document_of: DocumentOf) -> DocumentOf:
    documents: dict[str, Document | None] = {}

    def stored(chunk: Chunk) -> Document | None:
        if chunk.source not in documents:
            try:
                documents[chunk.source] = document_of(chunk)
            except StorageError:  # hits outlive their index
                return None
        return documents[chunk.source]

    return stored

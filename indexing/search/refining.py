"""The second pass of a search, which reads the best hits sentence by sentence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from more_itertools import flatten

from pincite.chunking import Chunk
from pincite.chunking.citing import DocumentOf
from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.models.embedders import Embeddings, NamedEmbedder, embedder_name
from pincite.indexing.search import parameters
from pincite.indexing.search.fit import fit
from pincite.indexing.search.hits import Hit
from pincite.indexing.search.languages import knows_only_english
from pincite.indexing.search.pinpoints import Answer, best_spans, label_share, sentence_scores
from pincite.indexing.search.ranking import Meaning, Ranking
from pincite.indexing.search.sentences import sentences_of
from pincite.indexing.search.variety import with_variety
from pincite.indexing.storage.languages import is_foreign
from pincite.loader.document import Document


def refined(
    hits: Sequence[Hit], ranking: Ranking, embedder: Embeddings | None, count: int, document_of: DocumentOf
) -> list[Hit]:
    """The best `count` of the hits of `ranking`, each with its final score, its answer and its fit."""
    meaning, scores, weights = ranking.meaning, ranking.scores, parameters.WEIGHTS
    cosines = []
    # An embedder of the user's own is left alone, since each text may cost a request and money.
    if meaning and isinstance(embedder, NamedEmbedder):
        cosines = sentence_cosines([hit.chunk for hit in hits], meaning.vector, embedder)
    if ranking.mode != "vector":
        gains = sentence_gains([hit.chunk for hit in hits], cosines, meaning) if meaning and cosines else 0
        gains = weights.best_sentence * gains + weights.named_row * named_rows(hits, ranking)
        scores = with_variety(scores + gains, ranking.pages)
    stored = _once_a_file(document_of)
    is_english_model = knows_only_english(embedder_name(embedder))
    best = []
    for place in np.argsort(-scores, kind="stable")[:count].tolist():
        hit, similarity = hits[place], None
        # To an English model, any two texts in one other language are alike.
        if meaning and not (is_english_model and is_foreign(hit.language)):
            similarity = meaning.similarity(meaning.cosines[place])
        sentences = sentences_of(hit.chunk)
        nearness = (
            cosines[place] / meaning.std if meaning and place < len(cosines) else np.zeros(len(sentences))
        )
        own_scores = sentence_scores(sentences, nearness, hit.query, ranking.rarity.idf, hit.language)
        # A reader of a server's index may have none of the files, and would fetch a document for every hit.
        answer = Answer(
            hit.chunk, best_spans(sentences, own_scores), stored if hit.status == "current" else None
        )
        fit_here = fit(hit, ranking.rarity, similarity)
        best.append(replace(hit, score=float(scores[place]), answer=answer, fit=fit_here))
    return best


def named_rows(hits: Sequence[Hit], ranking: Ranking) -> Floats:
    """For each of the best hits, how much of the query is the label of one of its rows."""
    shares = np.zeros(len(hits), np.float32)
    for place, hit in enumerate(hits[: parameters.RESCORED_HITS]):
        if _has_table(hit.chunk):
            shares[place] = max(
                label_share(row, ranking.rarity.idf, hit.language) for row in sentences_of(hit.chunk)
            )
    return shares


def sentence_cosines(chunks: Sequence[Chunk], vector: Floats, embedder: NamedEmbedder) -> list[Floats]:
    """The cosine of each sentence and row, for as many of the first chunks as a budget of time allows."""
    # A model's work grows with the square of its width.
    budget = parameters.EMBEDDED_CHARACTERS * min(1, parameters.USUAL_DIMENSIONS / len(vector)) ** 2
    texts: list[list[str]] = []
    for chunk in chunks:
        own = [sentence.embed_text for sentence in sentences_of(chunk)]
        budget -= sum(len(text) + parameters.CHARACTERS_A_CALL for text in set(own).difference(*texts))
        if budget < 0 and texts:
            break
        texts.append(own)
    wanted = sorted(set(flatten(texts)), key=len, reverse=True)  # so that the threads end together
    vectors = dict(zip(wanted, embedder.embed_documents(wanted), strict=True))
    return [np.array([vectors[text] for text in own], np.float32) @ vector for own in texts]


def sentence_gains(chunks: Sequence[Chunk], cosines: Sequence[Floats], meaning: Meaning) -> Floats:
    """How far each chunk's best sentence outdoes the chunk, beyond what is usual; 0 if it was not read.

    One sentence that answers is lost in the vector of a chunk that is mostly about other things.
    """
    gains = np.array([own.max() for own in cosines]) - meaning.cosines[: len(cosines)]
    # A table answers by its header and rows together, so it loses nothing by its rows.
    is_table = list(map(_has_table, chunks[: len(cosines)]))
    gains[is_table] = np.maximum(gains[is_table], 0)
    return np.pad((gains - gains.mean()) / meaning.std, (0, len(chunks) - len(gains)))


def _has_table(chunk: Chunk) -> bool:
    return not {"table", "chart"}.isdisjoint(chunk.types)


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

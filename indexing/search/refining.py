"""The second pass of a search, which reads the best hits sentence by sentence."""

from collections.abc import Sequence
from dataclasses import replace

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
from pincite.indexing.search.pinpoints import Answer, best_spans, label_share, sentence_scores
from pincite.indexing.search.ranking import Ranking
from pincite.indexing.search.sentences import sentences_of
from pincite.indexing.search.variety import with_variety
from pincite.indexing.storage.languages import is_foreign
from pincite.loader.document import Document
from pincite.loader.model.elements import CELL_SEPARATOR


def refined(
    hits: Sequence[Hit], ranking: Ranking, embedder: Embeddings | None, count: int, document_of: DocumentOf
) -> list[Hit]:
    """The best `count` of the hits of `ranking`, each with its final score, its answer and its fit."""
    meaning, scores = ranking.meaning, ranking.scores
    if ranking.mode != "vector":
        scores = with_variety(
            scores + parameters.WEIGHTS.named_row * named_rows(hits, ranking), ranking.pages
        )
    stored = _once_a_file(document_of)
    is_english_model = knows_only_english(embedder_name(embedder))
    budget = parameters.EMBEDDED_CHARACTERS
    best: list[Hit] = []
    for place in np.argsort(-scores, kind="stable")[:count].tolist():
        hit, similarity = hits[place], None
        # To an English model, any two texts in one other language are alike.
        if meaning and not (is_english_model and is_foreign(hit.language)):
            similarity = meaning.similarity(meaning.cosines[place])
        sentences = sentences_of(hit.chunk)
        texts, nearness = [sentence.embed_text for sentence in sentences], np.zeros(len(sentences))
        budget -= sum(map(len, texts))
        # An embedder of the user's own is left alone, since each text may cost a request and money.
        if meaning and isinstance(embedder, NamedEmbedder) and (budget >= 0 or not best):
            nearness = embedder.embed_documents(texts) @ meaning.vector / meaning.std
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
        if CELL_SEPARATOR in hit.chunk.text:
            rows = sentences_of(hit.chunk)
            shares[place] = max(label_share(row, ranking.rarity.idf, hit.language) for row in rows)
    return shares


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

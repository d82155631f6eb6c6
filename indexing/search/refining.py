"""The second pass of a search, which reads the hits sentence by sentence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pincite.indexing.arrays import Floats
from pincite.indexing.models.embedders import Embeddings, NamedEmbedder, normalized
from pincite.indexing.search import parameters
from pincite.indexing.search.fit import fit, word_coverage
from pincite.indexing.search.hits import Hit
from pincite.indexing.search.pinpoints import best_answer, keyword_share
from pincite.indexing.search.ranking import Ranking
from pincite.indexing.search.sentences import Sentence, sentences_of


def refined(hits: Sequence[Hit], ranking: Ranking, embedder: Embeddings | None) -> list[Hit]:
    """The hits of `ranking`, each with its answering sentences and its fit."""
    sentences = [sentences_of(hit.chunk) for hit in hits]
    cosines = _sentence_cosines(sentences, ranking.vector, embedder)
    refined_hits = []
    for place, hit in enumerate(hits):
        shares = np.array([keyword_share(sentence, ranking.idf) for sentence in sentences[place]])
        scores = parameters.SENTENCE_KEYWORD_WEIGHT * shares
        if place < len(cosines):
            scores += parameters.WEIGHTS.vectors * cosines[place] / ranking.cosine_std
        similarity = None if ranking.similarities is None else float(ranking.similarities[place])
        answer = best_answer(hit.chunk, sentences[place], scores.tolist())
        refined_hits.append(
            replace(hit, answer=answer, fit=fit(word_coverage(hit.chunk, ranking.idf), similarity))
        )
    return refined_hits


def _sentence_cosines(
    by_hit: Sequence[Sequence[Sentence]], vector: Floats | None, embedder: Embeddings | None
) -> list[Floats]:
    """Each sentence's cosine with the query, for as many of the first hits as there is time to embed.

    An embedder of the user's own is left alone, since each text may cost a request and money.
    """
    if vector is None or not isinstance(embedder, NamedEmbedder):
        return []
    lengths = np.cumsum([sum(len(sentence.text) for sentence in sentences) for sentences in by_hit])
    affordable = by_hit[: max(1, int(np.searchsorted(lengths, parameters.EMBEDDED_CHARACTERS)))]
    texts = list({sentence.text for sentences in affordable for sentence in sentences})
    if not texts:
        return []
    cosines = dict(zip(texts, normalized(embedder.embed_documents(texts)) @ vector, strict=True))
    return [np.array([cosines[sentence.text] for sentence in sentences]) for sentences in affordable]

"""Reorders the best hits with a reranker."""

from dataclasses import replace

from pincite.indexing.models.rerankers import DEFAULT_RERANKER, Reranker, load_reranker
from pincite.indexing.search.hits import Hit
from pincite.indexing.search.parameters import RERANKER_WEIGHT


def reranked(hits: list[Hit], query: str, rerank: bool | str | Reranker) -> list[Hit]:
    """The hits with new scores, best first. `rerank` is a function, a model's name, or True for the default.

    A function's scores replace the old ones. A model's are added to them, since it sees no more than each
    chunk's text, and on its own ranks worse.
    """
    texts = [hit.chunk.embed_text for hit in hits]
    if callable(rerank):
        scores = rerank(query, texts)
    else:
        logits = load_reranker(rerank if isinstance(rerank, str) else DEFAULT_RERANKER)(query, texts)
        scores = [hit.score + RERANKER_WEIGHT * logit for hit, logit in zip(hits, logits, strict=True)]
    rescored = [replace(hit, score=float(score)) for hit, score in zip(hits, scores, strict=True)]
    return sorted(rescored, key=lambda hit: -hit.score)

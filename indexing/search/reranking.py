"""Reorders the best hits with a reranker."""

from dataclasses import replace

from pincite.indexing.models.rerankers import DEFAULT_RERANKER, Reranker, load_reranker
from pincite.indexing.search.hits import Hit

MODEL_WEIGHT = 0.25


def reranked(hits: list[Hit], query: str, rerank: bool | str | Reranker) -> list[Hit]:
    """A function decides alone. A model adds to the scores, which know of the file and section."""
    texts = [hit.chunk.embed_text for hit in hits]
    if callable(rerank):
        scores = rerank(query, texts)
    else:
        logits = load_reranker(rerank if isinstance(rerank, str) else DEFAULT_RERANKER)(query, texts)
        scores = [hit.score + MODEL_WEIGHT * logit for hit, logit in zip(hits, logits, strict=True)]
    rescored = [replace(hit, score=float(score)) for hit, score in zip(hits, scores, strict=True)]
    return sorted(rescored, key=lambda hit: -hit.score)

"""Cross-encoders, which read the query and a chunk together."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

from pincite.indexing.embedders import TORCH, OnnxModel, load_with_torch
from pincite.indexing.records import Hit
from pincite.loader.parallel.cores import cpu_count

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MODEL_WEIGHT = 0.25
_LONGEST_PAIR = 512

# Scores each text for a query; higher is better.
Reranker = Callable[[str, list[str]], Sequence[float]]


@cache
def load_reranker(name: str = DEFAULT_RERANKER) -> Reranker:
    """An ONNX cross-encoder from the hub or a folder; with `sentence-transformers:` in front, any other."""
    if name.startswith(TORCH):
        predict = load_with_torch("CrossEncoder", name.removeprefix(TORCH)).predict
        return lambda query, texts: list(
            predict([(query, t) for t in texts], activation_fn=lambda x: x).tolist()
        )
    model = OnnxModel(name)

    def score(query: str, text: str) -> float:
        pair = model.encode((query, text))
        ids, type_ids = (
            values[:-1][: _LONGEST_PAIR - 1] + values[-1:] for values in (pair.ids, pair.type_ids)
        )
        return float(model.run(ids, type_ids)[-1])

    def rerank(query: str, texts: list[str]) -> list[float]:
        with ThreadPoolExecutor(cpu_count()) as pool:
            return list(pool.map(score, [query] * len(texts), texts))

    return rerank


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

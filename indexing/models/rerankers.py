"""Cross-encoders, which read the query and a chunk together."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from pincite.indexing.models.runtimes import TORCH, OnnxModel, load_with_torch, on_all_cores

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_LONGEST_PAIR = 512

# Scores each text for a query; higher is better.
Reranker = Callable[[str, list[str]], Sequence[float]]


@cache
def load_reranker(name: str = DEFAULT_RERANKER) -> Reranker:
    """An ONNX cross-encoder from the hub or a folder; with `sentence-transformers:` in front, any other."""
    if name.startswith(TORCH):
        predict = load_with_torch("CrossEncoder", name.removeprefix(TORCH))[0].predict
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

    return lambda query, texts: on_all_cores(partial(score, query), texts)

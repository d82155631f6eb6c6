"""Embedders: ONNX models, sentence-transformers, an endpoint, or any object with LangChain's two methods."""

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from more_itertools import chunked
from numpy.typing import ArrayLike

from pincite.chunking import Tokenizer, get_tokenizer
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL, MULTILINGUAL_MODEL, local_file
from pincite.chunking.tokens import read_tokenizer
from pincite.indexing.arrays import Floats
from pincite.indexing.errors import EmbedderError
from pincite.indexing.forks import fork_safe_lock
from pincite.indexing.models.runtimes import TORCH, OnnxModel, load_with_torch, model_files, on_all_cores
from pincite.loader.model.endpoint import post
from pincite.loader.model.json_values import Json
from pincite.loader.pdf.source import printable

NO_EMBEDDER = "none"
CUSTOM = "custom:"
ENDPOINT = "openai:"
ALIASES = {"default": DEFAULT_MODEL, "multilingual": MULTILINGUAL_MODEL}
# What they meant up to release 0.2.0, and still mean for vectors that were made then.
EARLIER_ALIASES = {"multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}

_CONFIGS = (
    "1_Pooling/config.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "tokenizer_config.json",
)
# The steps after the transformer that are done here, by their names in those files.
_FIRST_TOKEN = frozenset({"cls", "cls_token"})
_MEAN = frozenset({"mean", "mean_tokens", "mean_sqrt_len_tokens"})  # all the same once normalized
_PLAIN_MODULES = frozenset({"Transformer", "Pooling", "Normalize"})
_LONGEST_INPUT = 512
_TEXTS_A_REQUEST = 32  # the most that some servers take
_loading = fork_safe_lock()


class Embeddings(Protocol):
    """LangChain's interface, without importing it."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]: ...

    def embed_query(self, text: str) -> list[float]: ...


@dataclass(slots=True, frozen=True)
class ModelUsage:
    """How a model was trained to be used."""

    max_tokens: int = _LONGEST_INPUT
    pooling: str = "mean"  # how the tokens' states become one vector; several steps are joined by " and "
    query_prefix: str = ""
    passage_prefix: str = ""


# What model cards say and the files often do not, by a part of the model's name.
_FAMILIES = {
    "all-minilm-l6": ModelUsage(DEFAULT_MAX_TOKENS),
    "paraphrase-multilingual": ModelUsage(128),
    "e5-": ModelUsage(query_prefix="query: ", passage_prefix="passage: "),
    "bge-": ModelUsage(pooling="cls"),
    "qwen3-embedding": ModelUsage(pooling="lasttoken"),
    "nomic-embed": ModelUsage(query_prefix="search_query: ", passage_prefix="search_document: "),
}


class OnnxEmbedder:
    """A model from the hub or a folder."""

    def __init__(self, model: str = DEFAULT_MODEL, revision: str | None = None) -> None:
        self.name = embedder_name(model)
        self._usage = _onnx_usage(self.name, revision)
        self._model = OnnxModel(self.name, revision)
        self.revision = self._model.revision
        is_possible = self._usage.pooling in _FIRST_TOKEN | _MEAN or self._model.is_pooled
        if self._model.checkpoint:  # Pincite's own graphs give the first token alone
            is_possible = self._usage.pooling in _FIRST_TOKEN
        if not is_possible:
            raise EmbedderError(
                f"{self.name}: its pooling ({self._usage.pooling}) is not in its ONNX file; "
                f"use {TORCH}{self.name}"
            )

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return on_all_cores(partial(self._vector, self._usage.passage_prefix), texts)

    def embed_query(self, text: str) -> list[float]:
        return self._vector(self._usage.query_prefix, text)

    def _vector(self, prefix: str, text: str) -> list[float]:
        return list(normalized(self._embed(prefix, printable(text))).tolist())

    def _embed(self, prefix: str, text: str) -> Floats:
        encoding = self._model.encode(prefix + text)
        if len(encoding) > self._usage.max_tokens:  # the mean of its parts, so that nothing is cut off
            middle = max(text.rfind(" ", 0, len(text) // 2), len(text) // 3)
            return self._embed(prefix, text[:middle]) + self._embed(prefix, text[middle:])
        states = self._model.run(encoding.ids, encoding.type_ids)
        if states.ndim == 2:
            states = states[0] if self._usage.pooling in _FIRST_TOKEN else states.mean(axis=0)
        return states


class TorchEmbedder:
    """A sentence-transformers model, on a GPU where there is one."""

    def __init__(self, model: str, revision: str | None = None) -> None:
        self.name = embedder_name(TORCH + model)
        self._model, self.revision = load_with_torch("SentenceTransformer", model, revision)
        self._lock = threading.Lock()  # its tokenizer is not thread-safe
        usage = _with_prompts(_family(model), self._model.prompts)
        self.usage = replace(usage, max_tokens=self._model.max_seq_length)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embed(self.usage.passage_prefix, texts)

    def embed_query(self, text: str) -> list[float]:
        return self._embed(self.usage.query_prefix, [text])[0]

    def _embed(self, prefix: str, texts: list[str]) -> list[list[float]]:
        with self._lock:
            vectors = self._model.encode(
                texts, prompt=prefix, normalize_embeddings=True, show_progress_bar=False
            )
        return list(vectors.tolist())


@dataclass(slots=True, frozen=True)
class EndpointEmbedder:
    """A model behind the OpenAI-compatible endpoint that the environment names."""

    model: str

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        prefix = _family(self.model).passage_prefix
        batches = chunked((prefix + text for text in texts), _TEXTS_A_REQUEST)
        return [vector for batch in batches for vector in self._embed(batch)]

    def embed_query(self, text: str) -> list[float]:
        return self._embed([_family(self.model).query_prefix + text])[0]

    def _embed(self, texts: list[str]) -> list[list[float]]:
        def vectors(answer: Any) -> list[list[float]]:
            by_place = {one["index"]: one["embedding"] for one in answer["data"]}
            array = np.array([by_place[place] for place in range(len(texts))], np.float32)
            if not (array.shape[1] and np.isfinite(array).all()):
                raise ValueError
            return list(array.tolist())

        return post("embeddings", {"model": self.model, "input": list(map(printable, texts))}, vectors)


NamedEmbedder = OnnxEmbedder | TorchEmbedder
_loaded: dict[tuple[str, str | None], NamedEmbedder] = {}


def load_embedder(name: str = DEFAULT_MODEL, revision: str | None = None) -> NamedEmbedder:
    """The model of that name, loaded once a process.

    `revision` is a commit on the hub; by default the one that is cached, or else the latest.
    """
    with _loading:
        if (name, revision) not in _loaded:
            kind = TorchEmbedder if name.startswith(TORCH) else OnnxEmbedder
            embedder = kind(name.removeprefix(TORCH), revision)
            _loaded[name, revision] = embedder
            _loaded.setdefault((name, embedder.revision or revision), embedder)
        return _loaded[name, revision]


def embedder_name(embedder: str | Embeddings | None) -> str:
    """The name that an index records. An object goes by its class and its model."""
    if embedder is None:
        return NO_EMBEDDER
    if isinstance(embedder, str):
        prefix = TORCH if embedder.startswith(TORCH) else ""
        name = embedder.removeprefix(TORCH)
        is_folder = name not in (*ALIASES, NO_EMBEDDER) and Path(name).is_dir()
        return prefix + (str(Path(name).resolve()) if is_folder else ALIASES.get(name, name))
    if isinstance(embedder, EndpointEmbedder):
        return ENDPOINT + embedder.model
    if isinstance(named := getattr(embedder, "named_embedder", embedder), NamedEmbedder):
        return named.name  # a built-in one, perhaps wrapped in `PinciteEmbeddings`
    values = (
        getattr(embedder, key, None) for key in ("model", "model_name", "model_id", "dimensions", "size")
    )
    details = [str(value) for value in values if isinstance(value, str | int)]
    return CUSTOM + " ".join([type(embedder).__name__, *details])


def is_named(embedder: str) -> bool:
    """Whether the name that an index records is that of a model which Pincite loads itself."""
    return embedder != NO_EMBEDDER and not embedder.startswith((CUSTOM, ENDPOINT))


@cache
def model_tokenizer(name: str, revision: str | None) -> Tokenizer:
    """The tokenizer of a named embedder, without its model."""
    return get_tokenizer(read_tokenizer(name.removeprefix(TORCH), revision))


def longest_passage(name: str, revision: str | None) -> int:
    """The most tokens of a chunk that a named embedder reads. An ONNX model is fetched, but not loaded."""
    embedder = load_embedder(name, revision) if name.startswith(TORCH) else None
    usage = embedder.usage if isinstance(embedder, TorchEmbedder) else _onnx_usage(name, revision)
    prefix = usage.passage_prefix
    return usage.max_tokens - (model_tokenizer(name, revision).count(prefix) if prefix else 0)


def normalized(vectors: ArrayLike) -> Floats:
    """A vector, or each row of them, scaled to length one, so that a dot product is the cosine."""
    array = np.asarray(vectors, np.float32)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12), np.float32)


def _onnx_usage(model: str, revision: str | None) -> ModelUsage:
    """From the model's sentence-transformers files, and where those are silent, from its family."""
    usage = _family(model)
    model_files(model, revision, () if model == DEFAULT_MODEL else _CONFIGS)
    if model == DEFAULT_MODEL:
        return usage
    paths = [local_file(model, [name], revision) for name in _CONFIGS]
    configs: list[Any] = [json.loads(path.read_bytes()) if path else {} for path in paths]
    pooling, modules, limit, prompts, tokenizer = configs
    stated = min(usage.max_tokens, tokenizer.get("model_max_length", usage.max_tokens))
    return replace(
        _with_prompts(usage, prompts.get("prompts") or {}),
        max_tokens=min(limit.get("max_seq_length") or stated, _LONGEST_INPUT),
        pooling=_pooling(pooling, modules, usage.pooling),
    )


def _pooling(config: Json, modules: Iterable[dict[str, str]], default: str) -> str:
    """All the steps that follow the transformer, such as "mean_tokens and Dense"."""
    modes = [key.removeprefix("pooling_mode_") for key in config if "pooling_mode_" in key and config[key]]
    layers = {module["type"].rpartition(".")[2] for module in modules} - _PLAIN_MODULES
    return " and ".join([*(modes or [str(config.get("pooling_mode", default))]), *sorted(layers)])


def _family(model: str) -> ModelUsage:
    return next(
        (usage for part, usage in _FAMILIES.items() if part in Path(model).name.lower()), ModelUsage()
    )


def _with_prompts(usage: ModelUsage, prompts: dict[str, str]) -> ModelUsage:
    return replace(
        usage,
        query_prefix=prompts.get("query") or usage.query_prefix,
        passage_prefix=prompts.get("passage") or prompts.get("document") or usage.passage_prefix,
    )

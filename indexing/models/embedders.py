"""Embedders: ONNX models by name, sentence-transformers, or any object with LangChain's two methods."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from pincite.chunking import Tokenizer, get_tokenizer
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL, local_file, model_file
from pincite.chunking.tokens import encoder, read_tokenizer
from pincite.indexing.arrays import Floats
from pincite.indexing.errors import EmbedderError
from pincite.loader.model.errors import DownloadError
from pincite.loader.parallel.cores import cpu_count
from pincite.loader.pdf.source import printable

NO_EMBEDDER = "none"
CUSTOM = "custom:"
TORCH = "sentence-transformers:"
ALIASES = {
    "default": DEFAULT_MODEL,
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_POOLING, _LIMIT, _PROMPTS = (
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
_CONFIGS = (_POOLING, _LIMIT, _PROMPTS, "tokenizer_config.json")
_LONGEST_INPUT = 512
_loading = threading.Lock()


class Embeddings(Protocol):
    """LangChain's interface, without importing it."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]: ...

    def embed_query(self, text: str) -> list[float]: ...


@dataclass(slots=True, frozen=True)
class Usage:
    """How a model was trained to be used."""

    max_tokens: int = _LONGEST_INPUT
    first_token: bool = False  # pooled from the first token, not as the mean of all
    query_prefix: str = ""
    passage_prefix: str = ""


# What model cards say and the files often do not, by a part of the model's name.
_FAMILIES = {
    "all-minilm-l6": Usage(DEFAULT_MAX_TOKENS),
    "paraphrase-multilingual": Usage(128),
    "e5-": Usage(query_prefix="query: ", passage_prefix="passage: "),
    "bge-": Usage(first_token=True),
    "nomic-embed": Usage(query_prefix="search_query: ", passage_prefix="search_document: "),
}


class OnnxModel:
    """A transformer that takes one text, or one pair, a call, on the caller's thread.

    Nothing is padded, and a quantized model's output cannot depend on the other texts of a batch.
    """

    def __init__(self, model: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        onnxruntime = import_module("onnxruntime")
        try:
            weights = model_file(model, _WEIGHTS, () if model == DEFAULT_MODEL else _CONFIGS)
        except DownloadError as error:
            if model == DEFAULT_MODEL:
                raise
            raise DownloadError(f"{error} For a model with no ONNX file, use {TORCH}{model}.") from error
        self.vocabulary = read_tokenizer(model)
        self.encode = encoder(self.vocabulary)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # A tenth faster, and the error is below that of quantizing.
        options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no other base
            raise EmbedderError(f"{weights}: not a model that ONNX Runtime can load") from error
        self._inputs = [value.name for value in self._session.get_inputs()]

    def run(self, ids: list[int], type_ids: list[int]) -> Floats:
        values = {"input_ids": ids, "token_type_ids": type_ids, "attention_mask": [1] * len(ids)}
        output = self._session.run(None, {name: np.array([values[name]], np.int64) for name in self._inputs})
        return np.asarray(output[0][0], np.float32)


class OnnxEmbedder:
    """A model from the hub or a folder. `tokenizer` and `max_tokens` are what to chunk by."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.name = embedder_name(model)
        self._model = OnnxModel(self.name)
        self._usage = _usage(self.name)
        self.tokenizer = get_tokenizer(self._model.vocabulary)
        self.max_tokens = self._usage.max_tokens - self.tokenizer.count(self._usage.passage_prefix)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        if len(texts) == 1:
            return [self._passage(texts[0])]
        with ThreadPoolExecutor(cpu_count()) as pool:
            return list(pool.map(self._passage, texts))

    def embed_query(self, text: str) -> list[float]:
        return list(unit(self._embed(self._usage.query_prefix, text)).tolist())

    def _passage(self, text: str) -> list[float]:
        return list(unit(self._embed(self._usage.passage_prefix, text)).tolist())

    def _embed(self, prefix: str, text: str) -> Floats:
        text = printable(text)
        encoding = self._model.encode(prefix + text)
        if len(encoding) > self._usage.max_tokens:  # the mean of its parts, so that nothing is cut off
            middle = max(text.rfind(" ", 0, len(text) // 2), len(text) // 3)
            return self._embed(prefix, text[:middle]) + self._embed(prefix, text[middle:])
        states = self._model.run(encoding.ids, encoding.type_ids)
        if states.ndim == 2:
            states = states[0] if self._usage.first_token else states.mean(axis=0)
        return states


class TorchEmbedder:
    """A sentence-transformers model, on a GPU where there is one."""

    def __init__(self, model: str) -> None:
        self.name = embedder_name(TORCH + model)
        self._model = load_with_torch("SentenceTransformer", model)
        self._lock = threading.Lock()  # its tokenizer is not thread-safe
        self._usage = _with_prompts(_family(model), self._model.prompts)
        self.tokenizer = get_tokenizer(model)
        self.max_tokens: int = self._model.max_seq_length - self.tokenizer.count(self._usage.passage_prefix)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embed(self._usage.passage_prefix, texts)

    def embed_query(self, text: str) -> list[float]:
        return self._embed(self._usage.query_prefix, [text])[0]

    def _embed(self, prefix: str, texts: list[str]) -> list[list[float]]:
        with self._lock:
            vectors = self._model.encode(
                texts, prompt=prefix, normalize_embeddings=True, show_progress_bar=False
            )
        return list(vectors.tolist())


NamedEmbedder = OnnxEmbedder | TorchEmbedder


def load_embedder(name: str = DEFAULT_MODEL) -> NamedEmbedder:
    """The model of that name, loaded once a process."""
    with _loading:
        return _load_embedder(name)


@cache
def _load_embedder(name: str) -> NamedEmbedder:
    return TorchEmbedder(name.removeprefix(TORCH)) if name.startswith(TORCH) else OnnxEmbedder(name)


def embedder_name(embedder: str | Embeddings | None) -> str:
    """What an index records. An object goes by its class and the model that it says it has."""
    if embedder is None:
        return NO_EMBEDDER
    if isinstance(embedder, str):
        prefix = TORCH if embedder.startswith(TORCH) else ""
        name = embedder.removeprefix(TORCH)
        is_folder = name not in (*ALIASES, NO_EMBEDDER) and Path(name).is_dir()
        return prefix + (str(Path(name).resolve()) if is_folder else ALIASES.get(name, name))
    if isinstance(named := getattr(embedder, "named_embedder", embedder), NamedEmbedder):
        return named.name  # one of ours, also in LangChain's clothes
    values = (
        getattr(embedder, key, None) for key in ("model", "model_name", "model_id", "dimensions", "size")
    )
    details = [str(value) for value in values if isinstance(value, str | int)]
    return CUSTOM + " ".join([type(embedder).__name__, *details])


def chunk_limits(embedder: Embeddings | None) -> tuple[Tokenizer, int] | None:
    """The tokenizer and limit of a model that states them."""
    return (embedder.tokenizer, embedder.max_tokens) if isinstance(embedder, NamedEmbedder) else None


def load_with_torch(kind: str, model: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        create = getattr(import_module("sentence_transformers"), kind)
    except ImportError as error:
        raise EmbedderError(f"{model}: needs Pincite's `sentence-transformers` extra installed") from error
    # Weights alone may be another library's download, without the files that say how to pool them.
    needs = [
        ["model.safetensors", "pytorch_model.bin"],
        *[["modules.json"]] * (kind == "SentenceTransformer"),
    ]
    is_local = all(local_file(model, names) for names in needs)
    model_file(model, ["config.json"])  # a hub out of reach gets our prompt message
    return create(model, local_files_only=is_local)


def unit(vectors: ArrayLike) -> Floats:
    """Scaled to length one, so that a dot product is the cosine."""
    array = np.asarray(vectors, np.float32)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12), np.float32)


def _usage(model: str) -> Usage:
    if model == DEFAULT_MODEL:
        return _family(model)
    paths = [local_file(model, [name]) for name in _CONFIGS]
    configs: list[dict[str, Any]] = [json.loads(path.read_bytes()) if path else {} for path in paths]
    pooling, limit, prompts, tokenizer = configs
    usage = _with_prompts(_family(model), prompts.get("prompts") or {})
    stated = min(usage.max_tokens, tokenizer.get("model_max_length", usage.max_tokens))
    first_token = pooling.get("pooling_mode_cls_token", pooling.get("pooling_mode") == "cls")
    return replace(
        usage,
        max_tokens=min(limit.get("max_seq_length") or stated, _LONGEST_INPUT),
        first_token=first_token if pooling else usage.first_token,
    )


def _family(model: str) -> Usage:
    return next((usage for part, usage in _FAMILIES.items() if part in Path(model).name.lower()), Usage())


def _with_prompts(usage: Usage, prompts: dict[str, str]) -> Usage:
    return replace(
        usage,
        query_prefix=prompts.get("query") or usage.query_prefix,
        passage_prefix=prompts.get("passage") or prompts.get("document") or usage.passage_prefix,
    )

"""Fetches a transformer model and loads it, on ONNX Runtime or through sentence-transformers."""

import mmap
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from pincite.chunking.hub import (
    ENGLISH_MODEL,
    MINILM,
    MULTILINGUAL_MODEL,
    local_file,
    model_file,
    revision_of,
)
from pincite.chunking.tokens import encoder, read_tokenizer
from pincite.indexing.arrays import Floats
from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.checkpoints import CHECKPOINT, Checkpoint, shipped_graph
from pincite.loader.model.cores import cpu_count
from pincite.loader.model.errors import DownloadError

T = TypeVar("T")

TORCH = "sentence-transformers:"  # in front of a model's name

_ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# How an ONNX file names another that holds its weights: in protobuf, "location", a length and the name.
_EXTERNAL_DATA = re.compile(rb"\n\x08location\x12([\x01-\x7f])(\w[\w.-]*)")


class OnnxModel:
    """A transformer that takes one text, or one pair, a call, on the caller's thread.

    Nothing is padded, and a quantized model's output cannot depend on the other texts of a batch.
    `revision` is its commit, if it is from the hub.
    """

    def __init__(self, model: str, revision: str | None = None) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        onnxruntime = import_module("onnxruntime")
        graph, weights = model_files(model, revision)
        self.revision = revision_of(model, weights)
        self.encode = encoder(read_tokenizer(model, revision))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # A tenth faster, and the error is below that of quantizing.
        options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
        self.checkpoint = None if weights == graph else Checkpoint(weights)
        if self.checkpoint:
            arrays = dict(self.checkpoint.weights())
            values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays.values()))
            options.add_external_initializers(list(arrays), values)
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no other base
            raise EmbedderError(f"{graph}: not a model that ONNX Runtime can load") from error
        self._inputs = [value.name for value in self._session.get_inputs()]
        self.is_pooled = len(self._session.get_outputs()[0].shape) == 2  # one vector a text, not one a token

    def run(self, ids: list[int], type_ids: list[int]) -> Floats:
        """The model's first output for one sequence of tokens."""
        values = {"input_ids": ids, "token_type_ids": type_ids, "attention_mask": [1] * len(ids)}
        inputs = {
            name: self.checkpoint.word_vectors(ids)[None]
            if self.checkpoint
            else np.array([values[name]], np.int64)
            for name in self._inputs
        }
        return np.asarray(self._session.run(None, inputs)[0][0], np.float32)


def on_all_cores(run: Callable[[str], T], texts: list[str]) -> list[T]:
    """What `run`, which calls an `OnnxModel`, gives for each text."""
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(run, texts))


def model_files(model: str, revision: str | None, configs: Sequence[str] = ()) -> tuple[Path, Path]:
    """The model's graph and its weights, which may be one file.

    They are downloaded if need be, after those `configs` that the model has.
    """
    if not local_file(model, _ONNX_FILES, revision) and (graph := _shipped_graph(model, revision)):
        return graph, model_file(model, [CHECKPOINT], configs, revision)
    try:
        graph = model_file(model, _ONNX_FILES, configs, revision)
    except DownloadError as error:
        if model == MINILM:
            raise
        raise DownloadError(f"{error} For a model with no ONNX file, use {TORCH}{model}.") from error
    if model != MINILM and revision_of(model, graph):
        for name in _external_data_files(graph):
            model_file(model, [name], revision=revision)
    return graph, graph


def _shipped_graph(model: str, revision: str | None) -> Path | None:
    """Pincite's own graph for one of its models, or for a copy of one in a folder."""
    if model in (ENGLISH_MODEL, MULTILINGUAL_MODEL):
        return shipped_graph(model_file(model, ["config.json"], revision=revision))
    config = Path(model, "config.json")
    return shipped_graph(config) if config.is_file() else None


def load_with_torch(
    kind: Literal["SentenceTransformer", "CrossEncoder"], model: str, revision: str | None = None
) -> tuple[Any, str | None]:
    """An object of that class of sentence-transformers, and the model's commit if it is from the hub."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        create = getattr(import_module("sentence_transformers"), kind)
    except ImportError as error:
        raise EmbedderError(f"{model}: needs Pincite's `sentence-transformers` extra installed") from error
    config = model_file(model, ["config.json"], revision=revision)  # a hub out of reach fails promptly here
    is_local = local_file(model, ["model.safetensors", "pytorch_model.bin"], revision) is not None
    if kind == "SentenceTransformer" and not local_file(model, ["modules.json"], revision):
        is_local = False  # weights alone may be another library's download, which does not say how to pool
    return create(model, revision=revision, local_files_only=is_local), revision_of(model, config)


def _external_data_files(graph: Path) -> set[str]:
    """The files, such as `onnx/model.onnx_data`, in which a large model keeps its weights."""
    folder = "onnx/" if graph.parent.name == "onnx" else ""
    if not graph.stat().st_size:
        return set()
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return {folder + name[: ord(length)].decode() for length, name in _EXTERNAL_DATA.findall(data)}

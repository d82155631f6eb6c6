"""Runs a model that comes as safetensors on ONNX Runtime, without torch.

Pincite ships each such model's graph without its weights (`python -m training.graphs` writes them). The
weights are rounded to 8 bits as they are loaded, which takes less time than reading a converted copy would
save. The word vectors, which are most of a checkpoint, stay in the file.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pincite.indexing.arrays import Floats
from pincite.indexing.errors import EmbedderError

GRAPHS = Path(__file__).with_name("graphs")
CHECKPOINT = "model.safetensors"
BLOCK = 128  # so many weights share a scale; one scale for a whole row damages these models
_ZERO = 128  # the byte that stands for a weight of 0
_WORD_VECTORS = ("word_embeddings.weight", "tok_embeddings.weight")


def shipped_graph(config: Path) -> Path | None:
    """The graph for the model with this `config.json`, if Pincite has one."""
    values = json.loads(config.read_bytes()).items()
    graphs = json.loads((GRAPHS / "configs.json").read_bytes())
    return next((GRAPHS / name for name, needed in graphs.items() if needed.items() <= values), None)


class Checkpoint:
    """A safetensors file of bfloat16 values, mapped into memory."""

    def __init__(self, path: Path) -> None:
        # The file is the length of a JSON header, that header, and the tensors' bytes.
        try:
            data = np.memmap(path, mode="r").view(np.ndarray)
            start = 8 + int(data[:8].view("<u8")[0])
            self._tensors = {
                name: data[start:][slice(*about["data_offsets"])].view("<u2").reshape(about["shape"])
                for name, about in json.loads(data[8:start].tobytes()).items()
                if "shape" in about and not name.startswith("pooler.")
            }
        except ValueError as error:
            raise EmbedderError(f"{path}: damaged, or not a safetensors file of bfloat16 values") from error
        self._words = next(self._tensors.pop(n) for n in list(self._tensors) if n.endswith(_WORD_VECTORS))

    def word_vectors(self, ids: list[int]) -> Floats:
        """A row for each token: what the graph takes in place of the tokens' ids."""
        return _widened(self._words[ids])

    def weights(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """The graph's other values by name. A layer's matrix comes as `MatMulNBits` takes it."""
        for name, tensor in self._tensors.items():
            values = _widened(tensor)
            if values.ndim == 1 or name.startswith("embeddings."):
                yield name, values
            else:
                blocks = values.reshape(len(values), -1, BLOCK)
                scales = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), 1e-12) / (_ZERO - 1)
                yield name, (np.rint(blocks / scales) + _ZERO).astype(np.uint8)
                yield f"{name}.scales", scales.ravel()


def _widened(values: NDArray[np.uint16]) -> Floats:
    """A bfloat16 is the upper half of a float32."""
    return (values.astype(np.uint32) << 16).view(np.float32)

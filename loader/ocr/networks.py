"""Runs the two networks of PP-OCRv6, whose files come with the `rapidocr` package."""

import os
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any, Literal

import numpy as np
import onnx
from onnx import helper, numpy_helper

from pincite.loader.ocr.strips import Pixels

Name = Literal["det", "rec"]  # the one that finds lines, and the one that reads them

_FEWEST_CHANNELS = 96  # narrower layers gain little from 8 bits, and lose accuracy
_ZERO = 128  # weights are unsigned, since signed ones overflow on x86 processors without VNNI


def run(name: Name, picture: Pixels) -> Pixels:
    """The network's output for an RGB picture. It takes one core, and several threads may call it."""
    planes = picture.transpose(2, 0, 1)[None, ::-1].astype(np.float32) / 127.5 - 1
    return np.asarray(_session(name).run(None, {"x": planes})[0][0])


@cache
def alphabet() -> list[str]:
    """What each output of the reading network stands for. The first is for no character."""
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def _session(name: Name) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    onnxruntime = import_module("onnxruntime")
    model = onnx.load_from_string((files("rapidocr") / f"models/PP-OCRv6_{name}_small.onnx").read_bytes())
    _quantize(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    options.enable_mem_pattern = False  # it would keep a plan for every size of picture
    options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def _quantize(model: onnx.ModelProto) -> None:
    """Makes the wide 1x1 convolutions, which are most of the work, products of 8-bit matrices.

    That is over twice as fast. ONNX Runtime's own tools do this only with sample pictures, and slowly.
    """
    graph, nodes = model.graph, []
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        shape = tensors[node.input[1]].dims if node.op_type == "Conv" else []
        if shape[2:] != [1, 1] or min(shape[:2]) < _FEWEST_CHANNELS:
            nodes.append(node)
            continue
        weights = numpy_helper.to_array(tensors[node.input[1]])[:, :, 0, 0].T
        steps = np.abs(weights).max(axis=0) / (_ZERO - 1) + 1e-12
        values = (
            np.round(weights / steps + _ZERO).astype(np.uint8),
            steps,
            np.full_like(steps, _ZERO, np.uint8),
        )
        rows, product, *names = (f"{node.output[0]}.{n}" for n in range(5))
        graph.initializer.extend(map(numpy_helper.from_array, values, names))
        nodes += [
            helper.make_node("Transpose", node.input[:1], [rows], perm=[0, 2, 3, 1]),
            helper.make_node("DynamicQuantizeMatMul", [rows, *names], [product], domain="com.microsoft"),
            helper.make_node("Transpose", [product], node.output, perm=[0, 3, 1, 2]),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))

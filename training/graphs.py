"""Writes the ONNX graphs, without weights, of the embedders that come as safetensors.

`python -m training.graphs` puts them in `indexing/models/graphs/`. A graph takes one text's word vectors and
gives the state of its first token, so its last layer works on that token alone.
"""

import json
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from pincite.chunking.hub import model_file
from pincite.indexing.models.checkpoints import BLOCK, CHECKPOINT, GRAPHS, Checkpoint

MODELS = ("ibm-granite/granite-embedding-30m-english", "ibm-granite/granite-embedding-97m-multilingual-r2")
# What a graph depends on. Another checkpoint can use it if its config.json agrees in these.
SHAPING_KEYS = (
    *("model_type", "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads"),
    *("hidden_act", "hidden_activation", "layer_norm_eps", "max_position_embeddings", "pad_token_id"),
    *("global_attn_every_n_layers", "local_attention", "global_rope_theta", "local_rope_theta"),
)
MICROSOFT = "com.microsoft"
INPUT = "word_vectors"
INT8_ARITHMETIC = 4  # `accuracy_level` of MatMulNBits
MASKED = -10_000.0


class Graph:
    """Collects nodes. Each method takes the names of values, and returns the name of its result."""

    def __init__(self, config: dict[str, Any], checkpoint: Checkpoint) -> None:
        self.config = config
        self.weights = dict(checkpoint.weights())
        self.nodes: list[onnx.NodeProto] = []

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def split(self, value: str, parts: int) -> list[str]:
        outputs = [f"Split{len(self.nodes)}.{part}" for part in range(parts)]
        self.nodes.append(helper.make_node("Split", [value], outputs, axis=-1, num_outputs=parts))
        return outputs

    def constant(self, value: Any, kind: type = np.int64) -> str:
        return self.node("Constant", value=numpy_helper.from_array(np.array(value, kind)))

    def linear(self, value: str, name: str) -> str:
        rows, blocks, _ = self.weights[f"{name}.weight"].shape
        bias = ["", "", f"{name}.bias"] if f"{name}.bias" in self.weights else []
        return self.node(
            "MatMulNBits",
            *(value, f"{name}.weight", f"{name}.weight.scales", *bias),
            domain=MICROSOFT,
            K=blocks * BLOCK,
            N=rows,
            bits=8,
            block_size=BLOCK,
            accuracy_level=INT8_ARITHMETIC,
        )

    def norm(self, value: str, name: str) -> str:
        weights = [one for one in (f"{name}.weight", f"{name}.bias") if one in self.weights]
        return self.node("LayerNormalization", value, *weights, epsilon=self.config["layer_norm_eps"])

    def attention(self, query: str, key: str, value: str, mask: str = "") -> str:
        masking = ["", "", mask] if mask else []
        heads = self.config["num_attention_heads"]
        return self.node("MultiHeadAttention", query, key, value, *masking, domain=MICROSOFT, num_heads=heads)

    def first_token(self, value: str, axis: int = 1) -> str:
        return self.node("Gather", value, self.constant([0]), axis=axis)

    def places(self) -> str:
        """0, 1, 2 and so on, for each token."""
        length = self.node("Gather", self.node("Shape", INPUT), self.constant(1))
        return self.node("Range", self.constant(0), length, self.constant(1))

    def model(self, states: str) -> onnx.ModelProto:
        """The finished graph. Its weights are marked as external, and given when it is loaded."""
        output, width = self.node("Squeeze", states, self.constant([1])), self.config["hidden_size"]
        weights = [numpy_helper.from_array(values, name) for name, values in self.weights.items()]
        for weight in weights:
            weight.ClearField("raw_data")
            weight.data_location = TensorProto.EXTERNAL
            weight.external_data.add(key="location", value=CHECKPOINT)
        graph = helper.make_graph(
            self.nodes,
            self.config["model_type"],
            [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [1, "tokens", width])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, width])],
            weights,
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)


def roberta(graph: Graph) -> str:
    places = graph.node("Add", graph.places(), graph.constant(graph.config["pad_token_id"] + 1))
    states = graph.node("Add", INPUT, graph.node("Gather", "embeddings.position_embeddings.weight", places))
    states = graph.node("Add", states, graph.first_token("embeddings.token_type_embeddings.weight", axis=0))
    states = graph.norm(states, "embeddings.LayerNorm")
    layers = graph.config["num_hidden_layers"]
    for number in range(layers):
        layer = f"encoder.layer.{number}"
        key, value = (graph.linear(states, f"{layer}.attention.self.{part}") for part in ("key", "value"))
        if number == layers - 1:
            states = graph.first_token(states)
        attended = graph.attention(graph.linear(states, f"{layer}.attention.self.query"), key, value)
        states = graph.node("Add", states, graph.linear(attended, f"{layer}.attention.output.dense"))
        states = graph.norm(states, f"{layer}.attention.output.LayerNorm")
        inner = graph.node("FastGelu", graph.linear(states, f"{layer}.intermediate.dense"), domain=MICROSOFT)
        states = graph.node("Add", states, graph.linear(inner, f"{layer}.output.dense"))
        states = graph.norm(states, f"{layer}.output.LayerNorm")
    return states


def modernbert(graph: Graph) -> str:
    config = graph.config
    column = graph.node(
        "Unsqueeze", graph.node("Cast", graph.places(), to=TensorProto.FLOAT), graph.constant([1])
    )
    turns = {reach: _turns(graph, column, config[f"{reach}_rope_theta"]) for reach in ("global", "local")}
    window = _window(graph, column)
    states = graph.norm(INPUT, "embeddings.norm")
    layers = config["num_hidden_layers"]
    for number in range(layers):
        layer, is_global = f"layers.{number}", number % config["global_attn_every_n_layers"] == 0
        normed = graph.norm(states, f"{layer}.attn_norm") if number else states
        query, key, value = graph.split(graph.linear(normed, f"{layer}.attn.Wqkv"), 3)
        rotation = graph.constant([0]), *turns["global" if is_global else "local"]
        query, key = (graph.node("RotaryEmbedding", one, *rotation, domain=MICROSOFT) for one in (query, key))
        attended = graph.attention(query, key, value, "" if is_global else window)
        if number == layers - 1:
            states, attended = graph.first_token(states), graph.first_token(attended)
        states = graph.node("Add", states, graph.linear(attended, f"{layer}.attn.Wo"))
        inner, gate = graph.split(graph.linear(graph.norm(states, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi"), 2)
        gated = graph.node("Mul", graph.node("QuickGelu", inner, domain=MICROSOFT, alpha=1.0), gate)  # SiLU
        states = graph.node("Add", states, graph.linear(gated, f"{layer}.mlp.Wo"))
    return graph.norm(states, "final_norm")


def _turns(graph: Graph, places: str, theta: float) -> tuple[str, str]:
    """The cosines and sines by which rotary embeddings turn each place."""
    size = graph.config["hidden_size"] // graph.config["num_attention_heads"]
    angles = graph.node("Mul", places, graph.constant(theta ** -(np.arange(0, size, 2) / size), np.float32))
    return graph.node("Cos", angles), graph.node("Sin", angles)


def _window(graph: Graph, places: str) -> str:
    """What to add to attention scores, so that each token sees only those near it."""
    distances = graph.node("Abs", graph.node("Sub", places, graph.node("Transpose", places)))
    is_far = graph.node("Greater", distances, graph.constant(graph.config["local_attention"] / 2, np.float32))
    mask = graph.node("Where", is_far, graph.constant(MASKED, np.float32), graph.constant(0, np.float32))
    return graph.node("Unsqueeze", mask, graph.constant([0, 1]))


def main() -> None:
    configs = {}
    for name in MODELS:
        config = json.loads(model_file(name, ["config.json"]).read_bytes())
        graph = Graph(config, Checkpoint(model_file(name, [CHECKPOINT])))
        build = {"roberta": roberta, "modernbert": modernbert}[config["model_type"]]
        file = f"{config['model_type']}.onnx"
        (GRAPHS / file).write_bytes(graph.model(build(graph)).SerializeToString())
        configs[file] = {key: config[key] for key in SHAPING_KEYS if key in config}
    (GRAPHS / "configs.json").write_text(json.dumps(configs, indent=2) + "\n")


if __name__ == "__main__":
    main()

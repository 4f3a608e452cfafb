"""Whisper's encoder as an ONNX graph that runs on an input's true length."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from eargrep.errors import ModelError
from eargrep.models import hub
from eargrep.models.graph import Graph

EPSILON = 1e-5


def read_config(model: str) -> dict[str, Any]:
    try:
        config = json.loads(hub.fetch(model, "config.json").read_bytes())
    except ValueError as error:
        raise ModelError(f"the config.json of {model} is damaged: {error}") from error
    if not isinstance(config, dict) or config.get("model_type") != "whisper":
        raise ModelError(f"{model} isn't a Whisper model in the format of Hugging Face transformers")
    return config


def read_weights(model: str, half: str) -> dict[str, np.ndarray]:
    """The weights of the `encoder` or the `decoder`."""
    prefix = f"model.{half}."
    try:
        with safe_open(hub.fetch(model, "model.safetensors"), "numpy") as checkpoint:
            names = [name for name in checkpoint.keys() if name.startswith(prefix)]  # noqa: SIM118
            return {name.removeprefix(prefix): checkpoint.get_tensor(name) for name in names}
    except (SafetensorError, TypeError) as error:
        raise ModelError(f"can't read the weights of {model}, which must be float16 or float32: {error}") from error


def build_encoder(model: str, path: Path, *, layers: int | None = None, halve_rate: bool = False) -> None:
    """Write the first `layers` layers, or the whole encoder, to `path`.

    The input `mel` is [1, bands, frames], with an even number of frames (a multiple of four with
    `halve_rate`, which averages each pair of 20 ms states before the first layer). A cut-off encoder
    gives `stem` and `layer1`, `layer2`...; a whole one gives `states`.
    """
    config = read_config(model)
    graph = Graph(read_weights(model, "encoder"))
    width = config["d_model"]
    x = stem(graph, width)
    positions = graph.weight("embed_positions.weight")
    if halve_rate:
        x = graph.node("ReduceMean", graph.node("Reshape", x, _ints(1, -1, 2, width)), axes=[2], keepdims=0)
        positions = positions.reshape(-1, 2, width).mean(axis=1)
    outputs = {"stem": x}
    x = graph.add_positions(x, positions)
    for index in range(layers or config["encoder_layers"]):
        x = outputs[f"layer{index + 1}"] = encoder_layer(graph, x, f"layers.{index}", config["encoder_attention_heads"])
    if layers is None:
        outputs = {"states": graph.norm(x, "layer_norm", EPSILON)}
    graph.save(path, {"mel": [1, config["num_mel_bins"], "frames"]}, outputs)


def stem(graph: Graph, width: int) -> str:
    x = graph.node("Conv", "mel", graph.weight("conv1.weight"), graph.weight("conv1.bias"), pads=[1, 1])
    x = graph.node("Transpose", graph.gelu(x), perm=[0, 2, 1])
    # The second convolution (three wide, stride two) as a matrix product, which int8 makes fast.
    pairs = graph.node("Reshape", x, _ints(1, -1, 2 * width))
    odd = graph.node("Slice", pairs, _ints(width), _ints(2 * width), _ints(2))
    previous = graph.node("Slice", graph.node("Pad", odd, _ints(0, 1, 0, 0, 0, 0)), _ints(0), _ints(-1), _ints(1))
    kernel = graph.weight("conv2.weight").transpose(0, 2, 1).reshape(width, -1)
    return graph.gelu(graph.project(graph.node("Concat", previous, pairs, axis=2), kernel, graph.weight("conv2.bias")))


def encoder_layer(graph: Graph, x: str, name: str, heads: int) -> str:
    query, key, value = (f"{name}.self_attn.{part}_proj" for part in "qkv")
    attended = graph.attention(graph.norm(x, f"{name}.self_attn_layer_norm", EPSILON), query, key, value, heads)
    x = graph.node("Add", x, graph.linear(attended, f"{name}.self_attn.out_proj"))
    return feed_forward(graph, x, name)


def feed_forward(graph: Graph, x: str, name: str) -> str:
    widened = graph.gelu(graph.linear(graph.norm(x, f"{name}.final_layer_norm", EPSILON), f"{name}.fc1"))
    return graph.node("Add", x, graph.linear(widened, f"{name}.fc2"))


def _ints(*values: int) -> np.ndarray:
    return np.array(values, np.int64)

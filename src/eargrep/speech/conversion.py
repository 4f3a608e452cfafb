"""Turns a Whisper checkpoint into the small int8 graphs that the encoder and the decoder run."""

import json
import shutil
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from eargrep.errors import ModelError
from eargrep.models import hub
from eargrep.models.graph import RUNTIME_OPS, Graph, quantise
from eargrep.models.whisper_graph import EPSILON, encoder_layer, feed_forward, read_config, read_weights, stem
from eargrep.speech.encoder import Encoder
from eargrep.speech.model import Shape

# How far through the encoder frames are merged, and the share of them that is left each time.
_MERGES = ((1 / 6, 0.7), (2 / 6, 0.55), (3 / 6, 0.45), (4 / 6, 0.4))


class _RowGraph(Graph):
    """Quantises each row by itself, so that an output doesn't depend on the rest of its batch."""

    def project(self, x: str, matrix: np.ndarray, bias: np.ndarray) -> str:
        quantised, scales = quantise(matrix)
        step, zero = np.array([1 / 127], np.float32), np.array([128], np.uint8)
        peak = self.node("Add", self.node("ReduceMax", self.node("Abs", x), axes=[-1]), np.array([1e-9], np.float32))
        rows = self.node("QuantizeLinear", self.node("Div", x, peak), step, zero)
        product = self.node("MatMulIntegerToFloat", rows, quantised, step, scales, zero, domain=RUNTIME_OPS)
        return self.node("Add", self.node("Mul", product, peak), bias)


class _WeightedGraph(Graph):
    """Its input `bias` has some frames count for more than others in attention."""

    def attention(self, x: str, query: str, key: str, value: str, heads: int) -> str:
        inputs = [self.linear(x, name) for name in (query, key, value)]
        return self.node("MultiHeadAttention", *inputs, "", "", "bias", domain=RUNTIME_OPS, num_heads=heads)


def convert(model: str, folder: Path) -> None:
    config = read_config(model)
    shutil.copyfile(hub.fetch(model, "tokenizer.json"), folder / "tokenizer.json")
    try:
        generation = json.loads(hub.fetch(model, "generation_config.json").read_bytes())
        layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
        later_heads = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
        shape = Shape(
            width=config["d_model"],
            bands=config["num_mel_bins"],
            layers=layers,
            heads=heads,
            shares=_write_encoder(config, read_weights(model, "encoder"), folder),
            alignment_heads=generation.get("alignment_heads") or later_heads,
            suppressed=generation.get("suppress_tokens") or [],
            languages={name.strip("<|>"): token for name, token in (generation.get("lang_to_id") or {}).items()},
        )
        _write_decoder(shape, read_weights(model, "decoder"), folder)
    except (KeyError, ValueError) as error:
        raise ModelError(f"{model} isn't a whole Whisper model: {error!r}") from error
    (folder / "shape.json").write_text(json.dumps(asdict(shape)))
    np.save(folder / "silence.npy", Encoder(folder, shape).silence())


def _write_encoder(config: dict[str, Any], weights: dict[str, np.ndarray], folder: Path) -> list[float]:
    """One graph for each run of layers between merges, and one for brief windows. Gives `Shape.shares`."""
    width, count = config["d_model"], config["encoder_layers"]
    graph = Graph(weights)
    graph.save(folder / "stem.onnx", {"mel": [1, config["num_mel_bins"], "frames"]}, {"y": stem(graph, width)})
    np.save(folder / "frame_positions.npy", graph.weight("embed_positions.weight"))
    shares = {0: 1.0} | {round(depth * count): share for depth, share in _MERGES if 0 < round(depth * count) < count}

    def write(name: str, graph: Graph, first: int, stop: int, **inputs: list[int | str]) -> None:
        x = "x"
        for layer in range(first, stop):
            x = encoder_layer(graph, x, f"layers.{layer}", config["encoder_attention_heads"])
        if stop == count:
            x = graph.norm(x, "layer_norm", EPSILON)
        graph.save(folder / name, {"x": [1, "frames", width], **inputs}, {"y": x})

    for stage, (first, stop) in enumerate(pairwise([*shares, count])):
        write(f"encoder{stage}.onnx", Graph(weights), first, stop)
    write("brief.onnx", _WeightedGraph(weights), 0, count, bias=[1, 1, "frames", "frames"])
    return list(shares.values())


def _write_decoder(shape: Shape, weights: dict[str, np.ndarray], folder: Path) -> None:
    """Everything but attention, which the decoder does itself since every window has its own length."""
    one: dict[str, list[int | str]] = {"x": ["rows", shape.width]}
    two = {**one, "attended": one["x"]}

    def together(graph: Graph, x: str, attention: str, parts: str) -> str:
        names = [f"{attention}.{part}_proj" for part in parts]
        biases = [weights.get(f"{name}.bias", np.zeros(shape.width)) for name in names]
        matrix = np.concatenate([graph.weight(f"{name}.weight") for name in names])
        return graph.project(x, matrix, np.concatenate(biases).astype(np.float32))

    for layer in range(shape.layers):
        name = f"layers.{layer}"
        graph = _RowGraph(weights)
        graph.save(folder / f"memory{layer}.onnx", one, {"y": together(graph, "x", f"{name}.encoder_attn", "kv")})

        graph = _RowGraph(weights)
        x = graph.norm("x", f"{name}.self_attn_layer_norm", EPSILON)
        graph.save(folder / f"before{layer}.onnx", one, {"y": together(graph, x, f"{name}.self_attn", "qkv")})

        graph = _RowGraph(weights)
        x = graph.node("Add", "x", graph.linear("attended", f"{name}.self_attn.out_proj"))
        query = graph.linear(graph.norm(x, f"{name}.encoder_attn_layer_norm", EPSILON), f"{name}.encoder_attn.q_proj")
        graph.save(folder / f"between{layer}.onnx", two, {"y": x, "query": query})

        graph = _RowGraph(weights)
        x = graph.node("Add", "x", graph.linear("attended", f"{name}.encoder_attn.out_proj"))
        graph.save(folder / f"after{layer}.onnx", two, {"y": feed_forward(graph, x, name)})

    graph = _RowGraph(weights)
    tokens = graph.weight("embed_tokens.weight")
    logits = graph.project(graph.norm("x", "layer_norm", EPSILON), tokens, np.zeros(len(tokens), np.float32))
    graph.save(folder / "logits.onnx", one, {"y": logits})
    np.save(folder / "tokens.npy", tokens.astype(np.float16))
    np.save(folder / "token_positions.npy", graph.weight("embed_positions.weight"))

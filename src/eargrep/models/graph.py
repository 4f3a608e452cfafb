"""Builds int8 transformer encoders as ONNX graphs, straight from a checkpoint's weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

RUNTIME_OPS = "com.microsoft"
# Seven bits: x86 without VNNI sums pairs of products in 16 bits, which eight-bit weights overflow.
_WEIGHT_RANGE = 63


def quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[outputs, inputs] weights as int8 [inputs, outputs], and each output's scale."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / _WEIGHT_RANGE
    return np.round(matrix / scales[:, None]).astype(np.int8).T, scales


class Graph:
    """An ONNX graph under construction. Each method adds nodes and returns its output's name.

    Activations are quantised on the fly over the whole tensor, so these graphs take one item at
    a time: in a batch, an output would depend on its neighbours.
    """

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: np.ndarray) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def node(self, op: str, *inputs: str | np.ndarray, domain: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(op, names, [output], domain=domain, **attributes))
        return output

    def weight(self, name: str) -> np.ndarray:
        return self.weights[name].astype(np.float32)

    def project(self, x: str, matrix: np.ndarray, bias: np.ndarray) -> str:
        """`x @ matrix.T + bias`, in int8."""
        return self.node("DynamicQuantizeMatMul", x, *quantise(matrix), "", bias, domain=RUNTIME_OPS)

    def linear(self, x: str, name: str) -> str:
        matrix = self.weight(f"{name}.weight")
        has_bias = f"{name}.bias" in self.weights
        bias = self.weight(f"{name}.bias") if has_bias else np.zeros(len(matrix), np.float32)
        return self.project(x, matrix, bias)

    def norm(self, x: str, name: str, epsilon: float) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def gelu(self, x: str) -> str:
        return self.node("Gelu", x, domain=RUNTIME_OPS)

    def add_positions(self, x: str, table: np.ndarray) -> str:
        """Add the first rows of `table` to a [1, length, width] sequence."""
        zero = np.array([0], np.int64)
        return self.node("Add", x, self.node("Slice", table, zero, self.node("Shape", x, start=1, end=2), zero))

    def attention(self, x: str, query: str, key: str, value: str, heads: int) -> str:
        inputs = [self.linear(x, name) for name in (query, key, value)]
        return self.node("MultiHeadAttention", *inputs, domain=RUNTIME_OPS, num_heads=heads)

    def save(self, path: Path, inputs: Mapping[str, Sequence[int | str]], outputs: Mapping[str, str]) -> None:
        """Write the graph. `inputs` gives each float input's shape, `outputs` each output's node."""
        renames = [helper.make_node("Identity", [source], [name]) for name, source in outputs.items()]
        graph = helper.make_graph(
            self._nodes + renames,
            path.stem,
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, list(shape)) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPS, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)

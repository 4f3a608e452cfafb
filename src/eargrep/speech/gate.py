"""Tells from stored features where someone speaks, so that other audio is never decoded a second time."""

from functools import cache
from pathlib import Path

import numpy as np

from eargrep.vectors import sigmoid

WEIGHTS = Path(__file__).with_name("gate.npz")


class Gate:
    def __init__(self, path: Path) -> None:
        with np.load(path) as arrays:
            self._hidden, self._hidden_bias, self._output, self._output_bias = (
                arrays[name].astype(np.float32) for name in ("hidden", "hidden_bias", "output", "output_bias")
            )

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """For each second, the chance that it holds speech, however buried."""
        hidden = np.maximum(cells.astype(np.float32) @ self._hidden + self._hidden_bias, 0)
        return sigmoid(hidden @ self._output + self._output_bias)


@cache
def gate() -> Gate:
    return Gate(WEIGHTS)

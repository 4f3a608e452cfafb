"""Shrinks the trunk's output to what is stored. Fitted once: new arrays here mean re-analysing audio."""

from functools import cache
from pathlib import Path

import numpy as np

from eargrep.models.trunk import Hearing

WEIGHTS = Path(__file__).with_name("weights")


class Reduction:
    def __init__(self, path: Path) -> None:
        with np.load(path) as arrays:
            self._cell_mean = arrays["cell_mean"]
            self._cell_spread = arrays["cell_spread"]
            self._cell_axes = arrays["cell_axes"].astype(np.float32) * arrays["cell_axis_scales"]
            self._frame_axes = arrays["frame_axes"].astype(np.float32)
            self._frame_offsets = arrays["frame_offsets"].astype(np.float32)

    def cells(self, summaries: np.ndarray) -> np.ndarray:
        return _to_bytes(((summaries - self._cell_mean) / self._cell_spread) @ self._cell_axes)

    def frames(self, hearing: Hearing) -> np.ndarray:
        """Zero where the trunk heard nothing."""
        reduced = np.zeros((len(hearing.power), self._frame_axes.shape[1]), np.int8)
        # The trunk marks each frame with its place in the chunk, which would hide a match elsewhere.
        places = np.minimum(np.arange(hearing.states.shape[1]), len(self._frame_offsets) - 1)
        reduced[hearing.power > 0] = _to_bytes(hearing.states[-1] @ self._frame_axes - self._frame_offsets[places])
        return reduced


def _to_bytes(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.clip(np.round(values), -127, 127), np.int8)


@cache
def reduction() -> Reduction:
    return Reduction(WEIGHTS / "reduction.npz")

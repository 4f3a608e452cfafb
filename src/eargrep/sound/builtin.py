"""The built-in sound model: a small head on the trunk's stored summaries. See docs/model-card.md."""

import hashlib
from functools import cache, cached_property

import numpy as np

from eargrep.audio.source import Source
from eargrep.features import Features, cell_weights
from eargrep.models.reduction import WEIGHTS
from eargrep.models.trunk import CELLS
from eargrep.sound.model import BUILTIN
from eargrep.vectors import unit

WINDOW_CELLS = 5
_HOP_CELLS = 2
_STANDS_OUT = 1.25  # In salience, about 4 dB.


class Builtin:
    name = BUILTIN
    needs_audio = False

    def __init__(self) -> None:
        with np.load(WEIGHTS / "head.npz") as arrays:
            self.identity = self.labels_identity = f"{BUILTIN}/{arrays['identity']}"
            self.labels = arrays["label_matrix"].astype(np.float32), arrays["label_bias"]
        self.size: int = self.labels[0].shape[1]

    @cached_property
    def _head(self) -> dict[str, np.ndarray]:
        with np.load(WEIGHTS / "head.npz") as arrays:
            return {name: arrays[name].astype(np.float32) for name in arrays if name.startswith("net_")}

    def embed_windows(self, features: Features, source: Source) -> tuple[np.ndarray, np.ndarray]:
        weights = cell_weights(features.levels)
        windows = [cells for cells in window_cells(weights) if weights[cells].any()]
        spans = [CELLS.span(cells.start, cells.stop).shifted(features.start).within(features.span) for cells in windows]
        pooled = np.array([pool(features.cells[cells], weights[cells]) for cells in windows], np.float32)
        times = np.array([(span.start, span.end) for span in spans], np.float32).reshape(-1, 2)
        return times, embed(self._head, pooled.reshape(len(windows), features.cells.shape[1]))

    def embed_seconds(self, features: Features) -> np.ndarray:
        """A unit vector for each second on its own."""
        return embed(self._head, features.cells.astype(np.float32))

    def embed_text(self, text: str) -> None:
        return None


def window_cells(weights: np.ndarray) -> list[slice]:
    """Overlapping windows, plus a short one on each event that stands out: a long one would dilute it."""
    count = len(weights)
    if count <= WINDOW_CELLS + 1:
        return [slice(0, count)]
    starts = [*range(0, count - WINDOW_CELLS, _HOP_CELLS), count - WINDOW_CELLS]
    windows = [(start, start + WINDOW_CELLS) for start in starts]
    padded = np.pad(weights, 4, mode="reflect")
    around = np.lib.stride_tricks.sliding_window_view(padded, 9)
    is_peak = (weights >= around[:, 3]) & (weights > around[:, 5]) & (weights > _STANDS_OUT * np.sort(around)[:, 2])
    for cell in np.flatnonzero(is_peak).tolist():
        # With its louder neighbour, if that holds a fair part of the event.
        floor = (weights[cell] + np.sort(around[cell])[2]) / 2
        before, after = (0 <= near < count and weights[near] >= floor for near in (cell - 1, cell + 1))
        windows.append((cell - int(before), cell + 1 + int(after)))
    return [slice(*window) for window in sorted(windows)]


def pool(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.asarray((weights / weights.sum()).astype(np.float32) @ cells.astype(np.float32))


def embed(head: dict[str, np.ndarray], pooled: np.ndarray) -> np.ndarray:
    """Unit vectors in two parts: what the sound is, which the labels read, and its finer detail."""
    hidden = np.maximum((pooled * head["net_input_scale"]) @ head["net_hidden"] + head["net_hidden_bias"], 0)
    kind = unit(hidden @ head["net_kind"] + head["net_kind_bias"])
    detail = unit(pooled @ head["net_detail"] + head["net_detail_bias"])
    return np.concatenate([kind * head["net_balance"][0], detail * head["net_balance"][1]], axis=1)


def fingerprint(arrays: dict[str, np.ndarray]) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays.values())).hexdigest()[:12]


@cache
def builtin() -> Builtin:
    return Builtin()

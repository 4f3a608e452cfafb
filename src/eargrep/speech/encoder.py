"""Whisper's encoder, on a window's true length, merging neighbouring frames that say the same as it goes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from eargrep.models.runtime import Network
from eargrep.models.trunk import log_mel
from eargrep.speech.model import Shape

STEPS_PER_FRAME = 2
_TRAILING_STEPS = 20
_SILENT_STATES = 24
# The encoder takes over a few frames as scratch space. These spare it from taking frames of speech.
_SPARE_FRAMES = 8
_BRIEF_STEPS = 300
_BRIEF_TRAILING_STEPS = 80
_BRIEF_SPARE_FRAMES = 24


@dataclass(frozen=True)
class Encoding:
    states: np.ndarray
    """[frames, width]. Those past the last edge are of no time."""
    edges: np.ndarray
    """The spectrogram's step at which each frame begins, and that at which the last ends."""


class Encoder:
    def __init__(self, folder: Path, shape: Shape) -> None:
        self._folder, self._shape = folder, shape
        self._stem = Network(folder / "stem.onnx")
        self._stages = [Network(folder / f"encoder{stage}.onnx") for stage in range(len(shape.shares))]
        self._positions = np.load(folder / "frame_positions.npy")

    def __call__(self, power: np.ndarray, *, merge: bool) -> Encoding:
        """Encode a mel spectrogram, [steps, bands], of under 29 s. Merging saves a third of all the time."""
        states, sizes = self._encode_brief(power) if len(power) < _BRIEF_STEPS else self._encode(power, merge)
        edges = np.append(0, np.cumsum(sizes)).astype(int) * STEPS_PER_FRAME
        return Encoding(states, np.append(edges[edges < len(power)], len(power)))

    def _encode(self, power: np.ndarray, merge: bool) -> tuple[np.ndarray, np.ndarray]:
        states = self._frames(power, _TRAILING_STEPS, _SPARE_FRAMES)
        count = len(states) - _SPARE_FRAMES
        sizes = np.ones(count, np.float32)
        for stage, share in zip(self._stages, self._shape.shares, strict=True):
            timed, sizes = merge_frames(states[:-_SPARE_FRAMES], sizes, round(count * share) if merge else count)
            states = stage(x=np.concatenate([timed, states[-_SPARE_FRAMES:]])[None])[0][0]
        return states, sizes

    def _encode_brief(self, power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A word or two is heard right only amid the silence that would fill 30 s. Spare frames stand for it."""
        states = self._frames(power, _BRIEF_TRAILING_STEPS, _BRIEF_SPARE_FRAMES)
        count = len(states) - _BRIEF_SPARE_FRAMES
        bias = np.zeros((1, 1, len(states), len(states)), np.float32)
        bias[..., count:] = 0.8 * np.log((len(self._positions) - count) / _BRIEF_SPARE_FRAMES)
        return self._brief(x=states[None], bias=bias)[0][0], np.ones(count)

    @cached_property
    def _brief(self) -> Network:
        return Network(self._folder / "brief.onnx")

    def _frames(self, power: np.ndarray, trailing: int, spare: int) -> np.ndarray:
        """The first layer's input: the audio, some silence, and silent frames spread over the rest of 30 s."""
        padded = np.pad(power, ((0, trailing + len(power) % STEPS_PER_FRAME), (0, 0)))
        frames = self._stem(mel=log_mel(padded))[0][0]
        places = np.linspace(len(frames), len(self._positions), 2 * spare + 1).astype(int)[1::2]
        return np.concatenate([frames + self._positions[: len(frames)], frames[-3] + self._positions[places]])

    def silence(self) -> np.ndarray:
        """Some states of the padding that Whisper was trained with. Without any, its decoder doesn't stop."""
        power = np.zeros((len(self._positions) * STEPS_PER_FRAME, self._shape.bands), np.float32)
        states = self._stem(mel=log_mel(power))[0] + self._positions
        for stage in self._stages:
            states = stage(x=states)[0]
        return np.asarray(states[0, np.linspace(400, len(self._positions) - 1, _SILENT_STATES).astype(int)])


def merge_frames(states: np.ndarray, sizes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Average the most alike neighbours until `count` are left. `sizes` says how many frames each stands for."""
    while len(states) > max(count, 1):
        centred = (states - states.mean(axis=0)) / (states.std(axis=0) + 1e-3)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
        # Ward's cost, which keeps a frame that is large already from swallowing a short sound.
        costs = (1 - np.einsum("ij,ij->i", centred[1:], centred[:-1])) / (1 / sizes[1:] + 1 / sizes[:-1])
        taken: set[int] = set()
        seconds: list[int] = []
        for first in np.argsort(costs, kind="stable")[: max(1, len(states) * 2 // 5)].tolist():
            if len(states) - len(seconds) > count and first not in taken and first + 1 not in taken:
                taken.update((first, first + 1))
                seconds.append(first + 1)
        later = np.array(seconds)
        states, sizes = states.copy(), sizes.copy()
        sizes[later - 1] += sizes[later]
        states[later - 1] += (states[later] - states[later - 1]) * (sizes[later] / sizes[later - 1])[:, None]
        states, sizes = np.delete(states, later, axis=0), np.delete(sizes, later)
    return states, sizes

"""A fitted detector, with a model for each type of example: plain numbers, applied with NumPy.

Evidence is scaled so that ordinary audio gives 0, and an example that wasn't trained on gives 1.
"""

from dataclasses import dataclass

import numpy as np

from eargrep.events import svm
from eargrep.events.candidates import Candidate
from eargrep.events.neighbours import Neighbours
from eargrep.events.sheet import Sheet
from eargrep.sound.builtin import builtin
from eargrep.vectors import sigmoid, unit

LITTLE_SECONDS = 300.0
"""A detector that was taught against less is fitted again when the library has grown."""
_BLOCK_FRAMES = 1 << 14
_TRUNK_HERTZ = 7000.0
_SHARPNESS = 6.0
_VERSION = 3
"""Raise it when the candidates or the stored features change: detectors are then fitted again from their examples."""


def made_with() -> str:
    return f"{_VERSION}/{builtin().identity}"


@dataclass(frozen=True)
class Target:
    """What the examples have in common before anything is fitted."""

    kind: str
    """`event`, `sound` or `genre`, as in `TeachReport`."""
    window: int
    """The frames that are judged at a time."""
    bands: int
    """How many wavelet bands the examples have."""
    seconds: float
    pause: float
    """The longest silence that an occurrence may hold."""
    band: tuple[float, float] | None
    tuned: bool
    """Whether the examples are the very same tones, as a machine's are: then pitch is part of the target."""

    @property
    def ordered(self) -> bool:
        return self.kind == "event"

    @property
    def is_for_trunk(self) -> bool:
        """Whether it is a brief sound that the trunk's frames can follow."""
        return self.ordered and not self.tuned and self.band is not None and self.band[0] < _TRUNK_HERTZ

    @property
    def hop(self) -> int:
        return max(1, self.window // 7)

    @property
    def peak_reach(self) -> int:
        """Within so many hops, only the highest window counts."""
        return max(2, self.window // (2 * self.hop))


@dataclass(frozen=True)
class Screen:
    """The first key event of the cascade: a linear machine, run as a filter over everything."""

    candidate: Candidate
    weights: np.ndarray
    bias: float
    gate: float
    """Windows with less evidence go no further."""

    def evidence(self, sheet: Sheet, anchors: np.ndarray) -> np.ndarray:
        return np.asarray(self.candidate.respond(sheet, self.weights, anchors) + np.float32(self.bias))


@dataclass(frozen=True)
class KeyEvent:
    """A feature vector with its support vector machine."""

    candidate: Candidate
    kernel: str
    centre: np.ndarray
    support: np.ndarray
    weights: np.ndarray
    bias: float
    share: float
    """Its part in the decoder's verdict, from how well it was measured to tell the target from the rest."""

    def evidence(self, sheet: Sheet, anchors: np.ndarray) -> np.ndarray:
        step = max(1, _BLOCK_FRAMES // sheet.window)
        evidence = np.zeros(len(anchors), np.float32)
        for first in range(0, len(anchors), step):
            vectors = unit(self.candidate.vectors(sheet, anchors[first : first + step]) - self.centre)
            evidence[first : first + step] = svm.kernel(self.kernel, vectors @ self.support.T) @ self.weights
        return evidence + np.float32(self.bias)

    def joined(self, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The verdict of its own evidence with that of all the other key events."""
        return np.asarray(self.share * own + (1 - self.share) * others)


@dataclass(frozen=True)
class Likenesses:
    """Windows of the examples, to tell which one a find is like."""

    candidate: Candidate
    centre: np.ndarray
    vectors: np.ndarray
    reach: np.ndarray
    """[windows, 2]: the frames from each window's centre to the start and the end of its example."""

    def nearest_reach(self, sheet: Sheet, anchors: np.ndarray) -> np.ndarray:
        cosines = unit(self.candidate.vectors(sheet, anchors) - self.centre) @ self.vectors.T
        return np.asarray(np.median(self.reach[np.argsort(-cosines, axis=1)[:, :3]], axis=1))


@dataclass(frozen=True)
class Model:
    target: Target
    screen: Screen
    key_events: tuple[KeyEvent, ...]
    """In the order of the cascade: those that need the audio come last."""
    likenesses: Likenesses
    neighbours: Neighbours | None
    """If the library holds enough occurrences to judge each other."""
    threshold: float
    background_seconds: float
    """How much of a library it was taught against."""
    made_with: str
    """The versions of everything that its numbers rest on."""

    def score(self, evidence: np.ndarray) -> np.ndarray:
        """From 0 to 1, with a half at the threshold."""
        return sigmoid(_SHARPNESS * (evidence - self.threshold))


def band_of(models: list[Model]) -> tuple[float, float] | None:
    """The frequencies that any of a detector's models listens for."""
    edges = [hertz for model in models for hertz in model.target.band or ()]
    return (min(edges), max(edges)) if edges else None

"""What held-out scores say: how good a key event is, where the threshold lies, and what to expect of it."""

import math
from dataclasses import dataclass

import numpy as np

from eargrep.events.lesson import COUNTER, EXAMPLE, Windows
from eargrep.vectors import sigmoid

BOUNDED_FALSE_ALARMS = 0.02
"""Key events are compared where they accept this share of the negatives, most of which are hard ones."""
EVENT_THRESHOLD = 0.64
"""The least evidence that makes a hit on a brief sound, by default."""
_LEAST_SPREAD = 0.05
_UNSEEN_SPREAD, _SHORTFALL = 0.08, 0.4
_POWER = 2.3
_SUPPOSED = 5
"""So many occurrences are taken to be there, even if the library's sample shows none."""
_LEAST_GAP = 0.55
_TAIL = 80
"""The peaks that the tail is fitted to. The highest few alone fall off too fast: teaching has pushed them down."""


def slack_of(windows: Windows) -> np.ndarray:
    """The user's word weighs more than a guess, and an example the same however many windows it has."""
    examples = windows.roles == EXAMPLE
    each = max(examples.sum() / 60, 0.3)
    return np.select([examples, windows.roles == COUNTER], [each, 0.3], 1.0)


def scaling(held_out: np.ndarray, windows: Windows, signs: np.ndarray) -> tuple[float, float]:
    """(zero, scale) that put the usual negative at 0 and the usual example at 1."""
    zero = float(np.median(held_out[signs < 0]))
    # Examples with little in common score like negatives, and scaling by that gap would make noise into hits.
    return zero, 1 / max(float(held_out[windows.roles == EXAMPLE].mean()) - zero, _LEAST_GAP)


def separation(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The detection rate at bounded false alarms, as a normal quantile: a plain rate would soon stick at one."""
    bound = np.quantile(negatives, 1 - BOUNDED_FALSE_ALARMS)
    return float((positives.mean() - bound) / math.sqrt(positives.var() + negatives.var() + _LEAST_SPREAD**2))


def detection_rate(positives: np.ndarray, negatives: np.ndarray) -> float:
    return float(np.mean(positives > np.quantile(negatives, 1 - BOUNDED_FALSE_ALARMS)))


def balanced(examples: np.ndarray, peaks: np.ndarray) -> float:
    """The threshold with the best F-score to be expected, given the evidence of the library's unlabelled peaks.

    Precision is unknown, but proportional to recall over the number of peaks accepted (Lee and Liu, 2003).
    """
    steps = np.arange(0.3, 0.85, 0.01)
    # Occurrences vary more than a few examples show, and score a little lower.
    spread = math.hypot(float(examples.std()), _UNSEEN_SPREAD)
    recall = sigmoid(1.7 * (examples.mean() - _SHORTFALL * spread - steps) / spread)
    accepted = sigmoid((peaks[:, None] - steps) / 0.03).sum(axis=0)
    return float(steps[np.argmax(recall**_POWER / (accepted + _SUPPOSED))])


@dataclass(frozen=True)
class FalseAlarms:
    """How often other sounds reach some evidence: counted where they are common, and extrapolated beyond."""

    highest: np.ndarray
    """The evidence of the library's peaks that aren't the target, highest first."""
    hours: float

    def per_hour(self, threshold: float) -> float:
        tail = self.highest[: _TAIL + 1]
        if len(tail) < 2 or threshold <= tail[-1]:
            return float(np.count_nonzero(self.highest >= threshold) / self.hours)
        decay = max(float(np.mean(tail[:-1] - tail[-1])), 0.02)
        return float((len(tail) - 1) * math.exp((tail[-1] - threshold) / decay) / self.hours)

    def threshold(self, per_hour: float) -> float:
        """The lowest that keeps to a rate. It stays where examples can still reach it."""
        steps = np.arange(0.15, 1.0, 0.005).tolist()
        return next((float(step) for step in steps if self.per_hour(step) <= per_hour), 1.0)

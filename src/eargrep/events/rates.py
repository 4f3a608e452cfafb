"""What held-out scores say: how good a key event is, where the threshold lies, and what to expect of it."""

import math
from dataclasses import dataclass

import numpy as np

from eargrep.events.lesson import COUNTER, EXAMPLE, Windows

BOUNDED_FALSE_ALARMS = 0.02
"""Key events are compared where they accept this share of the negatives, most of which are hard ones."""
_LEAST_SPREAD = 0.05
_BALANCED = 0.55
_TAIL = 25
_POS = 1.0


def slack_of(windows: Windows, signs: np.ndarray) -> np.ndarray:
    """The user's word weighs more than a guess, and an example the same however many windows it has."""
    examples = windows.roles == EXAMPLE
    each = _POS * max(examples.sum() / 60, 0.3)
    return np.select([examples, windows.roles == COUNTER], [each, 0.3], 1.0)


def scaling(held_out: np.ndarray, windows: Windows, signs: np.ndarray) -> tuple[float, float]:
    """(zero, scale) that put the usual negative at 0 and the usual example at 1."""
    zero = float(np.median(held_out[signs < 0]))
    return zero, 1 / max(float(held_out[windows.roles == EXAMPLE].mean()) - zero, 0.05)


def separation(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The detection rate at bounded false alarms, as a normal quantile: a plain rate would soon stick at one."""
    bound = np.quantile(negatives, 1 - BOUNDED_FALSE_ALARMS)
    return float((positives.mean() - bound) / math.sqrt(positives.var() + negatives.var() + _LEAST_SPREAD**2))


def detection_rate(positives: np.ndarray, negatives: np.ndarray) -> float:
    return float(np.mean(positives > np.quantile(negatives, 1 - BOUNDED_FALSE_ALARMS)))


def balanced(examples: np.ndarray) -> float:
    """The evidence that parts the target from the rest. Examples that agree closely allow it to be stricter."""
    return float(np.clip(1 - 3.5 * examples.std(), _BALANCED, 0.75))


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

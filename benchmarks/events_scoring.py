"""Scores a detector's hits against the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eargrep.hits import Hit
from eargrep.timeline import Segment

Truth = Sequence[tuple[str, float, float, str]]


@dataclass(frozen=True)
class Tally:
    found: int = 0
    false: int = 0
    missed: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.found + other.found, self.false + other.false, self.missed + other.missed)

    @property
    def f_score(self) -> float:
        return 2 * self.found / max(2 * self.found + self.false + self.missed, 1)

    @property
    def recall(self) -> float:
        return self.found / max(self.found + self.missed, 1)


def tally(hits: Sequence[Hit], truth: Truth, least_iou: float = 0.0) -> Tally:
    """One to one, best hits first. A second hit on an event is a false alarm."""
    waiting = [(path, Segment(start, end)) for path, start, end, _label in truth]
    for hit in hits:
        ious = [(path == hit.path) * span.overlap(hit.span) / span.hull(hit.span).duration for path, span in waiting]
        if ious and max(ious) > 0 and max(ious) >= least_iou:
            del waiting[int(np.argmax(ious))]
    found = len(truth) - len(waiting)
    return Tally(found, len(hits) - found, len(waiting))


def word_scores(hits: Sequence[Hit], truth: Truth, word: str) -> tuple[np.ndarray, np.ndarray]:
    """The best score of the hits centred on each spoken word: of those that are `word`, and of the others."""
    paths, starts, ends, labels = map(np.array, zip(*truth, strict=True))
    scores = np.zeros(len(truth))
    for hit in hits:
        middle = (hit.start + hit.end) / 2
        distance = np.where(paths == hit.path, np.maximum(starts - middle, middle - ends), np.inf)
        scores[distance.argmin()] = max(scores[distance.argmin()], hit.score)
    return scores[labels == word], scores[labels != word]


def found_at(hits: Sequence[Hit], truth: Truth, word: str, false_acceptance: float) -> float:
    """The share of a word's occurrences that is found while at most that share of the other words is accepted."""
    wanted, others = word_scores(hits, truth, word)
    return float(np.mean(wanted > np.sort(others)[::-1][int(false_acceptance * len(others))]))

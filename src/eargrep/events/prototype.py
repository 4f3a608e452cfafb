"""The examples' mean as a key event: a matched filter, which is fitted against no negatives.

A few calls from one recording teach a machine that recording, and holding them out in turn can't show it. The same
call elsewhere is then among its hardest negatives. The mean is blunter, but it carries over.
"""

from dataclasses import dataclass, replace

import numpy as np

from eargrep.events.candidates import Candidate
from eargrep.events.lesson import COUNTER, EXAMPLE, Lesson, Windows
from eargrep.events.model import KeyEvent
from eargrep.events.rates import EVENT_THRESHOLD
from eargrep.events.svm import MATCHED
from eargrep.models.trunk import FRAMES_PER_CELL
from eargrep.speech.gate import gate
from eargrep.vectors import unit

THRESHOLD = 0.59
"""For its verdict with the machines, which think less of a match in another recording than it does."""
_CANDIDATE = Candidate("trunk", 8)
_SHARE, _SHARE_IF_FOOLED = 0.8, 0.5
_STEREOTYPED = 0.82
"""The cosine between the mean and a variant of another example."""
_JOINING, _WORTH, _JOIN = 30, 16, 0.9 * EVENT_THRESHOLD
"""So many of the library's matches join the mean, where so many weigh as the examples do, from this evidence."""
_LEAST_COSINE, _FARTHEST = 0.5, 1.8
"""A match has this cosine with the mean, and lies at most so many times as far from it as the examples do."""


@dataclass(frozen=True)
class Prototype:
    key: KeyEvent
    curve: np.ndarray
    """Its evidence at each of the lesson's anchors."""
    marked: np.ndarray
    """Its evidence for the lesson's marked windows, each without its own example."""

    def held_out(self, lesson: Lesson, windows: Windows) -> np.ndarray:
        """For windows that begin with the marked ones."""
        places = np.searchsorted(lesson.anchors, windows.anchors[len(self.marked) :])
        return np.append(self.marked, self.curve[places])


def fit(lesson: Lesson) -> Prototype | None:
    """None if the machines do better alone: the trunk hears words alike anywhere, and a stereotyped signal too."""
    sheet, marked = lesson.sheet, lesson.marked
    # Variants lie in the library's ambience, and their mean would match that.
    given = (marked.roles == EXAMPLE) & lesson.is_as_given
    if np.median(gate()(sheet.summary[marked.anchors[given] // FRAMES_PER_CELL])) >= 0.5:
        return None
    anywhere = lesson.anchors[lesson.is_unlabelled]
    centre = _CANDIDATE.vectors(sheet, anywhere[:: len(anywhere) // 2000 + 1]).mean(axis=0)
    vectors = unit(_CANDIDATE.vectors(sheet, marked.anchors) - centre)
    others = unit(((marked.groups[:, None] != marked.groups[given]) | lesson.is_single) @ vectors[given])
    usual = float(np.median(np.sum(vectors * others, axis=1)[marked.roles == EXAMPLE]))
    if usual >= _STEREOTYPED:
        return None

    scale = EVENT_THRESHOLD / max(_LEAST_COSINE, 1 - _FARTHEST * (1 - usual))
    mean = unit(vectors[given].mean(axis=0))
    key = KeyEvent(_CANDIDATE, MATCHED, centre, mean[None], np.array([scale], np.float32), -scale, _SHARE)
    curve = key.evidence(sheet, lesson.anchors)
    places = lesson.highest(curve, _JOINING)
    if len(joining := places[curve[places] >= _JOIN]):
        pull = unit(_CANDIDATE.vectors(sheet, lesson.anchors[joining]) - centre).sum(axis=0) / _WORTH
        key, others = replace(key, support=unit(mean + pull)[None]), unit(others + pull)
        curve = key.evidence(sheet, lesson.anchors)
    held_out = np.sum(vectors * others, axis=1) * scale
    if (held_out[marked.roles == COUNTER] >= THRESHOLD).any():  # Only the machines learn from counter-examples.
        key = replace(key, share=_SHARE_IF_FOOLED)
    return Prototype(key, curve, held_out)

"""Linear screens, and with them the unlabelled windows that are most like the target."""

from dataclasses import dataclass, replace

import numpy as np

from eargrep.events import svm
from eargrep.events.candidates import Candidate
from eargrep.events.lesson import EXAMPLE, Lesson, Windows
from eargrep.events.model import Screen
from eargrep.events.prototype import Prototype
from eargrep.events.rates import scaling, separation, slack_of

_RANDOM, _NEAR, _HARD = 250, 60, 450
_AGREEING = 0.3
_SLACK = 3.0
_STRICTEST_GATE, _GATE_MARGIN = 0.5, 0.05


@dataclass(frozen=True)
class Mined:
    windows: Windows
    """The lesson's marked windows, then random ones, then the hard ones."""
    is_hard: np.ndarray
    first_impression: np.ndarray
    """Each window's evidence from screens that have seen only random negatives."""

    @property
    def examples_agree(self) -> bool:
        """Examples that don't even predict each other can't vouch for anything in the library."""
        return bool(np.median(self.first_impression[self.windows.roles == EXAMPLE]) >= _AGREEING)


def mine(lesson: Lesson, screens: list[Candidate], prototype: Prototype | None) -> Mined:
    open_places = np.flatnonzero(lesson.is_unlabelled)
    random = np.random.default_rng(0).permutation(open_places)[:_RANDOM]
    if lesson.target.ordered:  # Without the examples' own background, the place would be learnt for the sound.
        near = np.random.default_rng(0).permutation(open_places[lesson.is_near[open_places]])[:_NEAR]
        random = np.append(random, np.setdiff1d(near, random))
    windows = lesson.marked + lesson.unlabelled(random)
    signs = np.where(windows.roles == EXAMPLE, 1, -1)
    curve, total = np.zeros(len(lesson.anchors), np.float32), 0.0
    marked = np.zeros(len(lesson.marked.anchors))
    for candidate in screens:
        screen, held_out = _fit(lesson, candidate, windows, signs)
        weight = max(separation(*windows.judged(held_out, signs)), 0.05) ** 2
        curve += weight * screen.evidence(lesson.sheet, lesson.anchors)
        marked += weight * held_out[: len(marked)]
        total += weight
    curve, marked = curve / total, marked / total
    if prototype:
        curve, marked = prototype.key.joined(prototype.curve, curve), prototype.key.joined(prototype.marked, marked)
    hard = lesson.highest(curve, _HARD)
    return Mined(
        windows + lesson.unlabelled(hard),
        np.arange(len(signs) + len(hard)) >= len(signs),
        np.concatenate([marked, curve[random], curve[hard]]),
    )


def best_screen(
    lesson: Lesson, screens: list[Candidate], windows: Windows, signs: np.ndarray, accepted: np.ndarray
) -> tuple[Screen, float, float]:
    """The screen that lets least of the library by, while it passes the windows that the detector accepts.

    With it come the share of the examples that it passes, and the share of the library.
    """
    options = []
    for candidate in screens:
        screen, held_out = _fit(lesson, candidate, windows, signs)
        lowest = np.quantile(held_out[accepted if accepted.any() else signs > 0], 0.01)
        everywhere = screen.evidence(lesson.sheet, lesson.anchors[lesson.is_unlabelled])
        # Letting a hundredth of the library by costs next to nothing.
        gate = float(min(lowest - _GATE_MARGIN, _STRICTEST_GATE, np.quantile(everywhere, 0.99)))
        rates = float(np.mean(held_out[windows.roles == EXAMPLE] >= gate)), float(np.mean(everywhere >= gate))
        options.append((replace(screen, gate=gate), *rates))
    return min(options, key=lambda option: (round(option[2], 3), -option[0].gate))


def _fit(lesson: Lesson, candidate: Candidate, windows: Windows, signs: np.ndarray) -> tuple[Screen, np.ndarray]:
    signs = windows.signs_for(candidate, signs)
    vectors = candidate.vectors(lesson.sheet, windows.anchors)
    centre = vectors[signs < 0].mean(axis=0)
    size = max(float(np.sqrt(np.square(vectors - centre).sum(axis=1).mean())), 1e-3)
    vectors = (vectors - centre) / size
    fit = svm.fit(svm.kernel("linear", vectors @ vectors.T), signs, _SLACK * slack_of(windows), windows.groups)
    zero, scale = scaling(fit.held_out, windows, signs)
    weights = fit.weights @ vectors[fit.support] / size
    bias = float(fit.weights.sum() - weights @ centre)
    return Screen(candidate, weights * scale, (bias - zero) * scale, 0.0), (fit.held_out - zero) * scale

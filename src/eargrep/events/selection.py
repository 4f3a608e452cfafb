"""Gives each candidate its machine, and keeps those that find most at a bounded false-alarm rate."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from eargrep.events import rates, svm
from eargrep.events.candidates import Candidate
from eargrep.events.lesson import BESIDE, COUNTER, EXAMPLE, UNLABELLED, Lesson, Windows
from eargrep.events.mining import Mined
from eargrep.events.model import KeyEvent
from eargrep.events.pool import Recipe
from eargrep.models.trunk import FRAMES
from eargrep.vectors import best, unit

_SLACK = {"linear": 1.0, "polynomial": 0.5, "RBF": 0.5}
_FIRST_KERNEL = "polynomial"
_ROUNDS = 3
_FIRST_DOUBT = 0.9
_DOUBT, _SURE = 0.75, 0.9
"""Unlabelled windows are no negatives from this share of the threshold, and positives from this evidence."""
_TOLERANCE = 0.03
_GOOD_ENOUGH = 6.0
_DECODED_SECONDS = 240.0
_WORTH_DECODING = 1.15


@dataclass(frozen=True)
class Trial:
    key: KeyEvent
    held_out: np.ndarray
    separation: float
    detection_rate: float


class Bench:
    """Some windows with their present signs, on which candidates are tried."""

    def __init__(self, lesson: Lesson, windows: Windows, signs: np.ndarray) -> None:
        self.lesson, self.windows, self.signs = lesson, windows, signs
        self.examples = windows.roles == EXAMPLE
        self._seen: dict[Candidate, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def vectors(self, candidate: Candidate) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The centre, the unit vectors about it, and their cosines."""
        if candidate not in self._seen:
            raw = candidate.vectors(self.lesson.sheet, self.windows.anchors)
            centre = raw[~self.examples].mean(axis=0)
            vectors = unit(raw - centre)
            self._seen[candidate] = centre, vectors, vectors @ vectors.T
        return self._seen[candidate]

    def attempt(self, candidate: Candidate, kernel: str) -> Trial:
        centre, vectors, cosines = self.vectors(candidate)
        slack = _SLACK[kernel] * rates.slack_of(self.windows, self.signs)
        fit = svm.fit(svm.kernel(kernel, cosines), self.signs, slack, self.windows.groups)
        zero, scale = rates.scaling(fit.held_out, self.windows, self.signs)
        held_out = (fit.held_out - zero) * scale
        key = KeyEvent(candidate, kernel, centre, vectors[fit.support], fit.weights * scale, -zero * scale, 1.0)
        found = rates.detection_rate(held_out[self.examples], held_out[self.signs < 0])
        return Trial(key, held_out, self.separation(held_out), found)

    def separation(self, held_out: np.ndarray) -> float:
        return rates.separation(held_out[self.examples], held_out[self.signs < 0])

    def choose(self, trials: list[Trial], most: int) -> list[Trial]:
        """The best, and then whichever adds most. A near tie adds one too: few examples can't show a small gain."""
        chosen: list[Trial] = []
        reached = -np.inf
        while len(chosen) < most:
            taken = {trial.key.candidate for trial in chosen}
            others = [trial for trial in trials if trial.key.candidate not in taken]
            merits = [self.separation(verdict([*chosen, trial])) for trial in others]
            if not others or max(merits) < reached - _TOLERANCE * max(abs(reached), 1):
                break
            chosen.append(others[int(np.argmax(merits))])
            reached = max(reached, *merits)
        return chosen

    def relabel(self, evidence: np.ndarray, is_hard: np.ndarray) -> None:
        """The library may hold the target many times over: what looks like it mustn't count against it."""
        unsure = np.isin(self.windows.roles, (UNLABELLED, BESIDE))
        threshold = rates.balanced(evidence[self.examples])
        signs = np.select([is_hard & (evidence >= _SURE), evidence >= _DOUBT * threshold], [1, 0], -1)
        # Whatever the scores say, some of it has to stand for everything else.
        signs[evidence <= np.quantile(evidence[unsure], 0.3)] = -1
        self.signs = np.where(unsure, signs, self.signs)


def shares(trials: list[Trial]) -> np.ndarray:
    """Between two Gaussians, a log-likelihood ratio grows with the evidence over its variance."""
    weights = np.array([max(trial.separation + 1, 0.1) ** 2 for trial in trials])
    return np.asarray(weights / weights.sum())


def verdict(trials: list[Trial]) -> np.ndarray:
    return np.asarray(shares(trials) @ np.array([trial.held_out for trial in trials]))


def select(
    lesson: Lesson, mined: Mined, candidates: list[Candidate], pool: list[Recipe], most: int
) -> tuple[Bench, list[Trial], np.ndarray]:
    """The chosen key events with their shares, and their joint held-out evidence for the bench's windows."""
    windows = mined.windows
    signs = np.select([windows.roles == EXAMPLE, mined.first_impression >= _FIRST_DOUBT], [1, 0], -1)
    signs[(mined.first_impression <= np.quantile(mined.first_impression, 0.5)) & (signs == 0)] = -1
    bench = Bench(lesson, windows, signs)
    stored = [candidate for candidate in candidates if not candidate.needs_audio]

    kernels = {candidate: kernel for candidate, kernel in reversed(pool) if candidate in stored}
    trials = [bench.attempt(*recipe) for recipe in kernels.items()]
    if not trials or bench.separation(verdict(bench.choose(trials, most))) < _GOOD_ENOUGH:
        trials += [bench.attempt(candidate, _FIRST_KERNEL) for candidate in stored if candidate not in kernels]
    for _round in range(_ROUNDS):
        bench.relabel(verdict(bench.choose(trials, most)), mined.is_hard)
        trials = [bench.attempt(t.key.candidate, t.key.kernel) for t in _shortlist(bench, trials, most)]
    for trial in bench.choose(trials, most):
        trials += [bench.attempt(trial.key.candidate, kernel) for kernel in svm.KERNELS if kernel != trial.key.kernel]
    chosen = bench.choose(trials, most)
    evidence = verdict(chosen)
    weighed = _weighed(chosen, 1.0)

    decoded = [candidate for candidate in candidates if candidate.needs_audio]
    if decoded and most > 1 and (extra := _try_audio(bench, evidence, mined.is_hard, decoded)):
        trial, rows = extra
        evidence[rows] += trial.key.share * (trial.held_out - evidence[rows])
        weighed = [*_weighed(chosen[: most - 1], 1 - trial.key.share), trial]
    return bench, weighed, evidence


def _shortlist(bench: Bench, trials: list[Trial], most: int) -> Iterable[Trial]:
    ranked = sorted(trials, key=lambda trial: -trial.separation)
    return {trial.key.candidate: trial for trial in [*bench.choose(trials, most), *ranked[:5]]}.values()


def _weighed(trials: list[Trial], total: float) -> list[Trial]:
    pairs = zip(trials, (shares(trials) * total).tolist(), strict=True)
    return [replace(trial, key=replace(trial.key, share=share)) for trial, share in pairs]


def _try_audio(
    bench: Bench, evidence: np.ndarray, is_hard: np.ndarray, candidates: list[Candidate]
) -> tuple[Trial, np.ndarray] | None:
    """The key event from decoded audio that best corrects the others where they come close, if it is worth its cost."""
    roles, sheet = bench.windows.roles, bench.lesson.sheet
    room = int(np.clip(_DECODED_SECONDS / (sheet.window * FRAMES.step), 60, 240))
    has_audio = np.array([stretch.read is not None for stretch in sheet.stretches])[sheet.owner(bench.windows.anchors)]
    rng = np.random.default_rng(0)
    close = np.flatnonzero(has_audio & (bench.signs < 0))
    rows = np.unique(
        np.concatenate(
            [
                rng.permutation(np.flatnonzero(bench.examples))[: room // 3],
                rng.permutation(np.flatnonzero(roles == COUNTER))[: room // 6],
                close[best(evidence[close], room // 3)],
                rng.permutation(close)[: room // 6],
                rng.permutation(np.flatnonzero(has_audio & is_hard & (bench.signs == 0)))[: room // 6],
            ]
        )
    )
    rows = rows[sheet.decode(bench.windows.anchors[rows])]
    if np.count_nonzero(bench.signs[rows] < 0) < 15:
        return None
    small = Bench(bench.lesson, bench.windows[rows], bench.signs[rows])
    trials = [small.attempt(candidate, kernel) for candidate in candidates for kernel in svm.KERNELS]
    options = [(trial, share) for trial in trials for share in (0.35, 0.65)]
    merits = [small.separation(evidence[rows] * (1 - share) + trial.held_out * share) for trial, share in options]
    before = small.separation(evidence[rows])
    if max(merits) < max(before * _WORTH_DECODING, before + 0.25):
        return None
    trial, share = options[int(np.argmax(merits))]
    return replace(trial, key=replace(trial.key, share=share)), rows

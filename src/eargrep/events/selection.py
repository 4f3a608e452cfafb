"""Gives each candidate its machine, and keeps those that find most at a bounded false-alarm rate."""

from dataclasses import dataclass, replace

import numpy as np

from eargrep.events import rates, svm
from eargrep.events.candidates import Candidate
from eargrep.events.lesson import BESIDE, COUNTER, EXAMPLE, UNLABELLED, Lesson, Windows
from eargrep.events.mining import Mined
from eargrep.events.model import KeyEvent
from eargrep.events.pool import Recipe
from eargrep.events.prototype import Prototype
from eargrep.models.trunk import FRAMES
from eargrep.vectors import best, unit

_SLACK = {"linear": 2.0, "polynomial": 1.0, "RBF": 1.0}
_FIRST_KERNEL = "polynomial"
_ROUNDS = {"event": 7, "sound": 2, "genre": 4}
_AT_MOST = 1.8
"""How many occurrences there can be for each peak that scores like a typical example."""
_PLAUSIBLE, _CROWD = 0.65, 20
_VOTES = {"event": (0.58, 0.9), "sound": (0.6, 1.0), "genre": (0.25, 0.7), "tuned": (0.7, 0.85)}
"""From this evidence an unlabelled window is no negative, and from this it is a positive."""
_TOLERANCE = 0.15
_BEHIND = 0.8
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
        signs = self.windows.signs_for(candidate, self.signs)
        fit, held_out, zero, scale = self._fit(svm.kernel(kernel, cosines), signs, kernel)
        key = KeyEvent(candidate, kernel, centre, vectors[fit.support], fit.weights * scale, -zero * scale, 1.0)
        return self.measured(key, held_out)

    def measured(self, key: KeyEvent, held_out: np.ndarray) -> Trial:
        found = rates.detection_rate(*self.windows.judged(held_out, self.signs))
        return Trial(key, held_out, self.separation(held_out), found)

    def separation(self, held_out: np.ndarray) -> float:
        return rates.separation(*self.windows.judged(held_out, self.signs))

    def contenders(self, trials: list[Trial]) -> list[Trial]:
        """Best first. One that is far behind the best would be chosen only by chance."""
        ranked = sorted(trials, key=lambda trial: -trial.separation)
        return [trial for trial in ranked if trial.separation >= ranked[0].separation - _BEHIND]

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

    def set_aside(self, evidence: np.ndarray, is_hard: np.ndarray) -> None:
        """The library may hold the target many times over: as many peaks as seem to be it are no negatives."""
        examples, peaks = evidence[self.examples], np.sort(evidence[is_hard])[::-1]
        typical = np.count_nonzero(peaks >= np.median(examples))
        present = min(int(np.count_nonzero(peaks >= rates.balanced(examples, peaks))), int(_AT_MOST * typical) + 3)
        plausible = int(np.count_nonzero(peaks >= _PLAUSIBLE))
        if self.lesson.target.ordered and plausible >= _CROWD:  # Many may all score a little under the examples.
            present = max(present, min(plausible, 3 * _CROWD))
        least = peaks.take(present, mode="clip")
        if self.lesson.target.kind == "genre":  # A genre is broad, and may fill a good part of a library.
            least = min(least, _VOTES["genre"][0])
        self._sign(np.where(evidence > least, 0, -1), evidence)

    def relabel(self, evidence: np.ndarray, is_hard: np.ndarray) -> None:
        """Let each unlabelled window take the sign that the others give it. Close calls get none."""
        target = self.lesson.target
        doubtful, sure = _VOTES["tuned" if target.tuned else target.kind]
        if target.ordered and not target.tuned and len(likely := evidence[is_hard & (evidence > doubtful)]) >= 10:
            # Without some positives from the library itself, the rest would sink a little with every round.
            sure = float(np.clip(np.median(likely), _PLAUSIBLE, sure))
        self._sign(np.select([is_hard & (evidence > sure), evidence > doubtful], [1, 0], -1), evidence)

    def settle(self, trials: list[Trial], is_hard: np.ndarray, guide: Trial | None) -> None:
        """Relabel round after round, with one machine on all of these trials' vectors."""
        cosines = sum(
            np.float32(share) * self.vectors(t.key.candidate)[2]
            for t, share in zip(trials, shares(trials), strict=True)
        )
        gram = svm.kernel(_FIRST_KERNEL, np.asarray(cosines))
        for _round in range(_ROUNDS[self.lesson.target.kind]):
            before = self.signs
            evidence = self._fit(gram, self.windows.signs_for(trials[0].key.candidate, before), _FIRST_KERNEL)[1]
            self.relabel(guide.key.joined(guide.held_out, evidence) if guide else evidence, is_hard)
            if np.array_equal(before, self.signs):
                break

    def _fit(self, gram: np.ndarray, signs: np.ndarray, kernel: str) -> tuple[svm.Fit, np.ndarray, float, float]:
        fit = svm.fit(gram, signs, _SLACK[kernel] * rates.slack_of(self.windows), self.windows.groups)
        zero, scale = rates.scaling(fit.held_out, self.windows, signs)
        return fit, (fit.held_out - zero) * scale, zero, scale

    def _sign(self, signs: np.ndarray, evidence: np.ndarray) -> None:
        unlabelled = self.windows.roles == UNLABELLED
        # Whatever the scores say, some of it has to stand for everything else.
        signs[evidence <= np.quantile(evidence[unlabelled], 0.3)] = -1
        self.signs = np.where(unlabelled | (self.windows.roles == BESIDE), signs, self.signs)


def shares(trials: list[Trial]) -> np.ndarray:
    """Between two Gaussians, a log-likelihood ratio grows with the evidence over its variance."""
    weights = np.array([max(trial.separation + 1, 0.1) ** 2 for trial in trials])
    return np.asarray(weights / weights.sum())


def verdict(trials: list[Trial]) -> np.ndarray:
    return np.asarray(shares(trials) @ np.array([trial.held_out for trial in trials]))


def select(
    lesson: Lesson,
    mined: Mined,
    candidates: list[Candidate],
    pool: list[Recipe],
    most: int,
    prototype: Prototype | None,
) -> tuple[Bench, list[Trial], np.ndarray]:
    """The chosen key events with their shares, and their joint held-out evidence for the bench's windows."""
    windows = mined.windows
    bench = Bench(lesson, windows, np.where(windows.roles == EXAMPLE, 1, -1))
    guide = None
    if prototype:
        guide = bench.measured(prototype.key, prototype.held_out(lesson, windows))
        bench.relabel(guide.held_out, mined.is_hard)
        most -= 1
    elif mined.examples_agree:
        bench.set_aside(mined.first_impression, mined.is_hard)
    stored = [candidate for candidate in candidates if not candidate.needs_audio]

    kernels = {candidate: kernel for candidate, kernel in reversed(pool) if candidate in stored}
    trials = [bench.attempt(*recipe) for recipe in kernels.items()]
    if not trials or bench.separation(verdict(bench.choose(trials, most))) < _GOOD_ENOUGH:
        trials += [bench.attempt(candidate, _FIRST_KERNEL) for candidate in stored if candidate not in kernels]
    trials = bench.contenders(trials)
    if mined.examples_agree:
        bench.settle(trials, mined.is_hard, guide)
        trials = [bench.attempt(trial.key.candidate, trial.key.kernel) for trial in trials]
    for trial in bench.choose(trials, most)[:3]:
        trials += [bench.attempt(trial.key.candidate, kernel) for kernel in svm.KERNELS if kernel != trial.key.kernel]
    chosen = bench.choose(trials, most)
    evidence = verdict(chosen)
    weighed = _weighed(chosen, 1.0)

    decoded = [candidate for candidate in candidates if candidate.needs_audio]
    if decoded and most > 1 and (extra := _try_audio(bench, evidence, mined.is_hard, decoded)):
        trial, rows = extra
        evidence *= 1 - trial.key.share
        evidence[rows] += trial.key.share * trial.held_out
        weighed = [*_weighed(chosen[: most - 1], 1 - trial.key.share), trial]
    if guide:
        rest = (replace(t, key=replace(t.key, share=t.key.share * (1 - guide.key.share))) for t in weighed)
        weighed = [bench.measured(guide.key, guide.held_out), *rest]
        evidence = guide.key.joined(guide.held_out, evidence)
    return bench, weighed, evidence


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
    close = np.flatnonzero(has_audio & is_hard)
    drawn = [(bench.examples, room // 3), (roles == COUNTER, room // 6), (has_audio & (bench.signs < 0), room // 6)]
    some = [rng.permutation(np.flatnonzero(mask))[:count] for mask, count in drawn]
    rows = np.unique(np.concatenate([*some, close[best(evidence[close], room // 2)]]))
    rows = rows[sheet.decode(bench.windows.anchors[rows])]
    signs = np.where(bench.examples, 1, np.minimum(bench.signs, 0))[rows]
    small = Bench(bench.lesson, bench.windows[rows], signs)
    if len(small.windows.judged(signs, signs)[1]) < 15:
        return None
    before = small.separation(evidence[rows])
    tuned = bench.lesson.target.tuned  # The index is too coarse to tell a tone from the next, or to show that it can't.
    for turn in range(3):
        trials = [small.attempt(candidate, kernel) for candidate in candidates for kernel in svm.KERNELS]
        weights = (0.85,) if tuned else (0.3, 0.6)
        options = [(t, share, evidence[rows] * (1 - share) + t.held_out * share) for t in trials for share in weights]
        trial, share, joint = max(options, key=lambda option: small.separation(option[2]))
        if not turn and not tuned and small.separation(joint) < max(before * _WORTH_DECODING, before + 0.4):
            return None
        small.relabel(joint, is_hard[rows])
    return replace(trial, key=replace(trial.key, share=share)), rows

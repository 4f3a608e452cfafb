"""The library teaches itself: well-named files show what their words sound like.

Nothing is stored. Each query fits a small kernel regression to the files that carry its words, so
it follows every addition and removal. The regression learns only what the layer gets wrong.
"""

from dataclasses import dataclass

import numpy as np

from eargrep.layer.text import Placement
from eargrep.search.evidence import FileScores
from eargrep.sound.builtin import builtin
from eargrep.store.view import View
from eargrep.text.names import meaningful_words
from eargrep.text.words import STOP_WORDS
from eargrep.vectors import best, cosines, unit

_WELL_NAMED = 0.7
_ENOUGH_TEACHERS, _MOST_TEACHERS = 4, 64
_WINDOWS_PER_TEACHER = 3
_COUNTER_EXAMPLES = 160
_AMENDED_WINDOWS = 3000
_NOISE, _UNLABELLED_NOISE = 0.2, 0.8
_UNLIKE = 0.42  # An unnamed window serves as a weak counter-example only if its cosine is below this.


@dataclass(frozen=True)
class Lesson:
    view: View
    examples: np.ndarray
    """Rows of the windows that show the sound."""
    named_otherwise: np.ndarray
    """By recording: whether its name says that it is something else."""
    trust: float
    detail: str

    def amend(self, share: np.ndarray) -> np.ndarray:
        """Each window's share on the query, corrected by the examples."""
        windows = self.view.windows
        closeness = cosines(windows, unit(self._vectors(self.examples).mean(axis=0)))
        # What the layer clearly hears is no counter-example, whatever its name leaves out.
        is_named = self.named_otherwise[windows["recording"]] & (share < 0.5)
        counters = np.flatnonzero(is_named)
        counters = counters[best(closeness[counters], _COUNTER_EXAMPLES)]
        noise = np.full(len(self.examples) + len(counters), _NOISE)
        if (missing := _COUNTER_EXAMPLES - len(counters)) > 0:
            is_spare = ~is_named & (closeness < _UNLIKE) & (share < 0.1)
            is_spare[self.examples] = False
            spare = np.flatnonzero(is_spare)
            spare = spare[best(closeness[spare], missing)]
            counters, noise = np.append(counters, spare), np.append(noise, np.full(len(spare), _UNLABELLED_NOISE))

        taught = np.append(self.examples, counters)
        vectors = self._vectors(taught)
        inverse = np.linalg.inv(_kernel(vectors, vectors) + np.diag(noise))
        targets = np.arange(len(taught)) < len(self.examples)
        weights = inverse @ (targets - _expected(share[taught]))

        rows = np.sort(best(closeness + share, _AMENDED_WINDOWS))
        amended = share * np.float32(0.5)
        fitted = _expected(share[rows]) + _kernel(self._vectors(rows), vectors) @ weights.astype(np.float32)
        amended[rows] = _blend(fitted, share[rows])
        # A window that taught is judged as the others would judge it, not by its own name.
        amended[taught] = _blend(targets - weights / np.diag(inverse), share[taught])
        return np.asarray(share + np.float32(self.trust) * (amended - share), np.float32)

    def amend_seconds(self, fit: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        if self.view.sound_model is not builtin():
            return np.asarray(fit + 0.05)  # The examples lie in another space: leave the span to loudness.
        return np.asarray(fit + self.trust * _kernel(seconds, self._vectors(self.examples)).max(axis=1) ** 2)

    def _vectors(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.view.windows["vector"][rows] * self.view.windows["scale"][rows, None])


def teachers(view: View, placement: Placement, names: FileScores) -> np.ndarray:
    """The ids of files whose names and tags are about the query. Words such as `Day 3` teach nothing."""
    if not set(meaningful_words(placement.text)) - STOP_WORDS:
        return np.zeros(0, np.intp)
    chosen = np.flatnonzero((names.scores >= _WELL_NAMED) & (view.meaning_of > 0) & (view.recording_of > 0))
    # A name that is only close may be of another sound, as "door slam" is to "door bell".
    literal = chosen[names.literal[chosen]]
    return literal if len(literal) >= _ENOUGH_TEACHERS else chosen


def lesson_from_names(view: View, placement: Placement, names: FileScores) -> Lesson | None:
    chosen = teachers(view, placement, names)
    if not len(chosen):
        return None
    weights = np.minimum(names.scores, 0.49)
    weights[chosen] = names.scores[chosen]
    return lesson_from_files(view, weights, f'sounds like the files named "{placement.text}"')


def lesson_from_files(view: View, weights: np.ndarray, detail: str, *, trust: float | None = None) -> Lesson | None:
    """From how surely each file, by id, is the sound: from 0.5 it teaches, and under 0.3 its name says otherwise.

    Without `trust`, the files are trusted as far as they sound alike.
    """
    by_recording = view.highest_per_recording(weights.astype(np.float32))
    bounds = view.window_bounds
    chosen = np.flatnonzero((by_recording >= 0.5) & (bounds[:, 1] > bounds[:, 0]))
    if not len(chosen):
        return None
    chosen = chosen[best(by_recording[chosen], _MOST_TEACHERS)]
    picks = [_spread(first, stop) for first, stop in bounds[chosen].tolist()]
    examples = np.concatenate(picks)
    owners = np.repeat(np.arange(len(picks)), [len(rows) for rows in picks])
    trust = trust or _coherence(unit(view.windows["vector"][examples]), owners)
    named_otherwise = view.remember("distinctly named", lambda: _distinctly_named(view)) & (by_recording < 0.3)
    return Lesson(view, examples, named_otherwise, trust, detail) if trust > 0.05 else None


def _spread(first: int, stop: int) -> list[int]:
    """A few rows, evenly through a recording's windows."""
    count = min(_WINDOWS_PER_TEACHER, stop - first)
    return [first + (stop - first) * (2 * index + 1) // (2 * count) for index in range(count)]


def _coherence(vectors: np.ndarray, owners: np.ndarray) -> float:
    """From 0 to 1: whether the examples sound alike. Files that share a place's or a person's name don't."""
    if owners[-1] == 0:
        return 0.8
    others = np.where(owners[:, None] != owners, vectors @ vectors.T, np.nan)
    return float(np.clip((np.nanmean(others) - 0.08) / 0.14, 0, 1))


def _distinctly_named(view: View) -> np.ndarray:
    """By recording. A name that much of the library shares, such as a folder's, tells nothing apart."""
    sharers = np.bincount(view.meaning_of[view.exists], minlength=1)
    is_distinct = sharers <= max(12, 0.1 * sharers.sum())
    is_distinct[0] = False
    return view.highest_per_recording(is_distinct[view.meaning_of].astype(np.uint8)) > 0


def _kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(first @ second.T, 0) ** 2)


def _expected(share: np.ndarray) -> np.ndarray:
    """What the regression should give if the examples taught nothing new."""
    return np.asarray(0.5 * share**0.7)


def _blend(fitted: np.ndarray, share: np.ndarray) -> np.ndarray:
    return np.asarray(0.8 * np.clip(fitted, 0, 1) ** 1.6 + 0.25 * share, np.float32)

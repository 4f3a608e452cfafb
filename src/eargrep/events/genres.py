"""Genres compete for each second of a recording.

Each was taught against the library alone, so here their examples are also set against each other.
"""

from collections.abc import Iterator

import numpy as np

from eargrep.events import cascade, reading, svm
from eargrep.events.decoder import best_path
from eargrep.events.model import Model
from eargrep.events.sheet import Sheet, Stretch
from eargrep.features import cell_weights
from eargrep.hits import THRESHOLD
from eargrep.models.trunk import CELLS, FRAMES_PER_CELL
from eargrep.store.database import Database
from eargrep.timeline import Segment
from eargrep.vectors import unit

_MOST_WINDOWS = 2500
_SLACK = 1.0
_OWN = 0.5
"""The weight of a detector's own evidence, beside that of the contest."""
_SWITCH_COST = 1.2
_LEAST = 0.4
"""The share of its threshold that a winner's own evidence must reach: the audio may be of no taught genre."""


def label(db: Database, models: list[Model], recording: int) -> Iterator[tuple[Segment, int, float]]:
    """Spans, each with the index of its genre and a score."""
    contest = _Contest(models)
    rows, end = [], 0.0
    for stretch in reading.stretches(db, recording):
        own = CELLS.covering(stretch.own.shifted(-stretch.features.start))
        sounding = cell_weights(stretch.features.levels) > 0
        evidence = np.column_stack([_by_second(model, stretch) for model in models])
        rows.append((contest.scores(stretch.features.cells)[own], evidence[own], sounding[own]))
        end = stretch.own.end
    scores, evidence, sounding = map(np.concatenate, zip(*rows, strict=True))
    emissions = scores + _OWN * evidence
    # The last state is for silence, and for what none of them has heard.
    nothing = np.where(evidence.max(axis=1) > 0, -_SWITCH_COST / 2, _SWITCH_COST / 4) + emissions.max(axis=1)
    path = best_path(np.column_stack([emissions, np.where(sounding, nothing, nothing + _SWITCH_COST)]), _SWITCH_COST)
    edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1)).tolist()
    for first, stop in zip(edges, edges[1:], strict=False):
        if (winner := int(path[first])) < len(models):
            model, mean = models[winner], evidence[first:stop, winner].mean()
            if mean >= _LEAST * model.threshold:
                score = max(float(model.score(mean)), THRESHOLD)
                yield CELLS.span(first, stop).within(Segment(0, end)), winner, score


class _Contest:
    """A machine for each genre against the others."""

    def __init__(self, models: list[Model]) -> None:
        each = [model.likenesses.vectors for model in models]
        each = [vectors[:: len(vectors) * len(models) // _MOST_WINDOWS + 1] for vectors in each]
        self._centre = np.mean([vectors.mean(axis=0) for vectors in each], axis=0)
        self._vectors = unit(np.concatenate(each) - self._centre)
        counts = np.array([len(vectors) for vectors in each])
        owners = np.repeat(np.arange(len(models)), counts)
        slack = _SLACK * counts[owners] / counts.mean()
        system = svm.kernel("linear", self._vectors @ self._vectors.T) + np.diag(slack)
        self._weights = np.linalg.solve(system, np.eye(len(models))[owners])

    def scores(self, cells: np.ndarray) -> np.ndarray:
        return np.asarray(svm.kernel("linear", unit(cells - self._centre) @ self._vectors.T) @ self._weights)


def _by_second(model: Model, stretch: Stretch) -> np.ndarray:
    sheet = Sheet([stretch], model.target.window, model.target.bands)
    seen = cascade.observe(model, sheet)
    curve = np.array([key.share for key in model.key_events]) @ seen.evidence
    middles = sheet.starts[0] + (np.arange(len(stretch.features.cells)) + 0.5) * FRAMES_PER_CELL
    return np.asarray(np.interp(middles, seen.anchors[seen.searched], curve[seen.searched]))

"""Genres compete for each second of a recording.

Each was taught against the library alone, so here their examples are also set against each other.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from eargrep.events import reading, svm
from eargrep.events.candidates import classes_of
from eargrep.events.decoder import best_path
from eargrep.events.model import Model
from eargrep.events.sheet import Sheet, Stretch
from eargrep.features import cell_weights
from eargrep.hits import THRESHOLD
from eargrep.models.trunk import CELLS, FRAMES, FRAMES_PER_CELL
from eargrep.store import recordings
from eargrep.store.database import Database
from eargrep.timeline import Segment
from eargrep.vectors import unit

_MOST_WINDOWS = 2500
_SLACK = 0.5
_OWN = 0.1
"""The weight of a detector's own evidence, beside that of the contest."""
_SWITCH_COST = 0.5
_EDGE_SECONDS, _SIDE_SECONDS = 3.0, 7
"""How far an edge may move, and how much on each side describes what it parts."""
_LEAST = 0.35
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
    nothing = np.where(evidence.max(axis=1) > _LEAST / 2, -_SWITCH_COST / 2, _SWITCH_COST / 4) + emissions.max(axis=1)
    path = best_path(np.column_stack([emissions, np.where(sounding, nothing, nothing + _SWITCH_COST)]), _SWITCH_COST)
    edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1)).tolist()
    times = [0.0, *(_change(db, recording, *edges[at : at + 3]) for at in range(len(edges) - 2)), end]
    for (first, stop), span in zip(pairwise(edges), pairwise(times), strict=True):
        if (winner := int(path[first])) < len(models):
            model, mean = models[winner], evidence[first:stop, winner].mean()
            if mean >= _LEAST * model.threshold:
                score = max(float(model.score(mean)), THRESHOLD)
                yield Segment(*span), winner, score


def _change(db: Database, recording: int, before: int, edge: int, after: int) -> float:
    """The time near an edge, given in seconds with those on either side, at which one spectrum gives way to another.

    A second that holds two genres may go to either, and so may its neighbours, which the trunk heard with it.
    """
    reach = round(min(_EDGE_SECONDS, (edge - before) / 2, (after - edge) / 2) * FRAMES_PER_CELL)
    around = CELLS.span(max(before, edge - _SIDE_SECONDS), min(after, edge + _SIDE_SECONDS))
    features = recordings.features(db, recording, around)
    middle = (edge - round(around.start)) * FRAMES_PER_CELL
    if features is None or middle + reach > len(features.wavelets):
        return float(edge)
    image = features.wavelets.astype(np.float32)
    sides, doubtful = (
        (image[: middle - reach // 2], image[middle + reach // 2 :]),
        image[middle - reach : middle + reach],
    )
    shared = (sides[0].var(axis=0) + sides[1].var(axis=0)) / 2 + 1
    early, late = (
        (np.square(doubtful - side.mean(axis=0)) / variance + np.log(variance)).sum(axis=1)
        for side, variance in ((side, (side.var(axis=0) + shared) / 2) for side in sides)
    )
    # Each side keeps a frame or more, so that two changes can't meet.
    return edge + (int(np.cumsum(late - early)[:-1].argmax()) + 1 - reach) * FRAMES.step


class _Contest:
    """A machine for each genre against the others."""

    def __init__(self, models: list[Model]) -> None:
        each = [model.likenesses.vectors for model in models]
        each = [vectors[:: len(vectors) * len(models) // _MOST_WINDOWS + 1] for vectors in each]
        views = _views(np.concatenate(each))
        self._centres = [view.mean(axis=0) for view in views]
        self._vectors = self._placed(views)
        counts = np.array([len(vectors) for vectors in each])
        owners = np.repeat(np.arange(len(models)), counts)
        slack = _SLACK * counts[owners] / counts.mean()
        system = svm.kernel("linear", self._vectors @ self._vectors.T) + np.diag(slack)
        self._weights = np.linalg.solve(system, np.eye(len(models))[owners])

    def scores(self, cells: np.ndarray) -> np.ndarray:
        return np.asarray(svm.kernel("linear", self._placed(_views(cells)) @ self._vectors.T) @ self._weights)

    def _placed(self, views: list[np.ndarray]) -> np.ndarray:
        return unit(np.hstack([unit(view - centre) for view, centre in zip(views, self._centres, strict=True)]))


def _views(summaries: np.ndarray) -> list[np.ndarray]:
    """Timbre, with its strong axes favoured, and the kind of sound."""
    return [summaries * np.arange(10, 10 + summaries.shape[1], dtype=np.float32) ** -0.3, classes_of(summaries)]


def _by_second(model: Model, stretch: Stretch) -> np.ndarray:
    """Without the screen, which is tuned to pass only what could be a hit."""
    sheet = Sheet([stretch], model.target.window, model.target.bands)
    middles = sheet.starts[0] + np.arange(len(stretch.features.cells)) * FRAMES_PER_CELL + FRAMES_PER_CELL // 2
    stored = [key for key in model.key_events if not key.candidate.needs_audio]
    evidence = [key.evidence(sheet, middles) for key in stored]
    return np.asarray(np.average(evidence, axis=0, weights=[key.share for key in stored]))

"""The hidden Markov models that turn key events into spans with scores.

A key event's evidence, times its share, is its log-likelihood ratio up to a constant: held-out scores
of the target and of the rest are taken as two Gaussians, whose separation was measured in teaching.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eargrep.events.cascade import Observations
from eargrep.events.model import Model
from eargrep.events.sheet import Sheet
from eargrep.models.trunk import FRAMES
from eargrep.timeline import Segment

_FAINT = 0.3
"""The share of the threshold under which only the best find of a stretch is kept."""
_CLOSE = 0.5
"""The share of the threshold from which a find is put to its neighbours."""
_STRAY_COST = 0.04
"""For each hop that a part lies from its usual place."""
_SUSTAIN = 0.65
"""The share of the threshold at which a sustained sound is as likely to go on as not."""
_SWITCH_COST = {"sound": 0.05, "genre": 0.5}
"""Of a start or an end, in evidence times seconds."""


class Find(NamedTuple):
    stretch: int
    span: Segment
    evidence: float


def decode(model: Model, sheet: Sheet, seen: Observations) -> list[Find]:
    curve, strays = align(model, seen)
    finds = list(
        _events(model, sheet, seen, curve, strays) if model.target.ordered else _runs(model, sheet, seen, curve)
    )
    found = {find.stretch for find in finds}
    bounds = np.searchsorted(seen.anchors, [*sheet.starts, sheet.size]).tolist()
    for stretch in range(len(sheet.stretches)):
        if stretch not in found and bounds[stretch] < bounds[stretch + 1]:
            at = bounds[stretch] + int(curve[bounds[stretch] : bounds[stretch + 1]].argmax())
            half, anchor = sheet.window / 2, int(seen.anchors[at])
            evidence = min(float(curve[at]), _SUSTAIN * model.threshold)
            finds.append(Find(stretch, sheet.span(stretch, anchor - half, anchor + half), evidence))
    return finds


def align(model: Model, seen: Observations) -> tuple[np.ndarray, np.ndarray]:
    """The best path through the states beginning, middle and end, with its middle at each window.

    Gives the path's evidence, and [2, windows]: how many hops its beginning and its end stray.
    """
    shares = np.array([key.share for key in model.key_events], np.float32)
    parts = np.array([key.candidate.part for key in model.key_events])
    curve = (shares * ~np.isin(parts, ("beginning", "end"))) @ seen.evidence
    strays = np.zeros((2, len(curve)), np.int8)
    for stray, part in zip(strays, ("beginning", "end"), strict=True):
        if part in parts:
            emitted = (shares * (parts == part)) @ seen.evidence
            best = emitted
            for hops in (-1, 1):
                moved = np.roll(emitted, -hops) - np.float32(_STRAY_COST * shares[parts == part].sum())
                stray[moved > best] = hops
                best = np.maximum(best, moved)
            curve += best
    if model.target.kind == "genre":  # A genre shows over several seconds, not in any one window.
        weight = np.convolve(seen.searched, np.ones(9), "full")[4:-4]
        curve = np.convolve(curve * seen.searched, np.ones(9), "full")[4:-4] / np.maximum(weight, 1)
    return np.where(seen.searched, curve, np.float32(-1)), strays


def peaks(curve: np.ndarray, reach: int, floor: float) -> np.ndarray:
    """The places above `floor` that are the highest within `reach` steps."""
    places = np.flatnonzero(curve > floor)
    for step in range(1, reach + 1):
        before, after = curve.take(places - step, mode="wrap"), curve.take(places + step, mode="wrap")
        places = places[(curve[places] > before) & (curve[places] >= after)]
    return places


def two_state_runs(gains: np.ndarray, switch_cost: float) -> list[tuple[int, int]]:
    """Viterbi's path between background and target, as the (first, stop) of each stay in the target.

    The path can only switch where `gains` change sign, so it is enough to step from one such place to the next.
    """
    edges = np.flatnonzero(np.diff(gains > 0, prepend=False, append=False))
    sums = np.append(0, np.cumsum(gains, dtype=np.float64))[edges].reshape(-1, 2).tolist()
    runs: list[tuple[int, int]] = []
    lead, first, stop, at_stop = -np.inf, 0, 0, 0.0  # lead: of being in the target over having left or never come.
    best = 0.0
    for (start, end), (before, after) in zip(edges.reshape(-1, 2).tolist(), sums, strict=True):
        lead += before - at_stop
        if lead < max(best - switch_cost, 0) - switch_cost:
            if best > switch_cost:
                runs.append((first, stop))
            lead, best, first = -switch_cost, 0.0, start
        lead, at_stop = lead + after - before, after
        if lead > best:
            best, stop = lead, end
    return [*runs, (first, stop)] if best > switch_cost else runs


def best_path(emissions: np.ndarray, switch_cost: float) -> np.ndarray:
    """Viterbi's path through [steps, states], where any state may follow any other at one cost."""
    totals = np.zeros(emissions.shape[1])
    came_from = np.zeros(emissions.shape, np.intp)
    for step, emitted in enumerate(emissions):
        switched = totals.max() - switch_cost
        came_from[step] = np.where(totals >= switched, np.arange(len(totals)), totals.argmax())
        totals = np.maximum(totals, switched) + emitted
    path = np.full(len(emissions), totals.argmax())
    for step in range(len(emissions) - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path


def _events(model: Model, sheet: Sheet, seen: Observations, curve: np.ndarray, strays: np.ndarray) -> Iterator[Find]:
    hop = model.target.hop
    places = peaks(curve, model.target.peak_reach, _FAINT * model.threshold)
    if not len(places):
        return
    anchors = seen.anchors[places]
    evidence = curve[places]
    if model.neighbours and (close := evidence >= _CLOSE * model.threshold).any():
        evidence[close] = model.neighbours.reconsider(sheet, anchors[close], evidence[close])
    blocks = np.array_split(anchors, len(anchors) // 1000 + 1)
    reach = np.concatenate([model.likenesses.nearest_reach(sheet, block) for block in blocks])
    edges = anchors[:, None] + reach + strays[:, places].T * hop / 2
    owners, taken = sheet.owner(anchors), np.zeros(sheet.size, bool)
    for index in np.argsort(-evidence, kind="stable").tolist():
        start, end = edges[index].tolist()
        frames = taken[max(0, round(start)) : round(max(end, start + 1))]
        if not taken[anchors[index]] and frames.sum() < 0.4 * len(frames):
            frames[:] = True
            owner = int(owners[index])
            yield Find(owner, sheet.span(owner, start, max(end, start + 1)), float(evidence[index]))


def _runs(model: Model, sheet: Sheet, seen: Observations, curve: np.ndarray) -> Iterator[Find]:
    seconds, spill = model.target.hop * FRAMES.step, max(sheet.window / 6, model.target.hop)
    # The gaps between stretches are walls that no run crosses.
    gains = np.where(seen.searched, (curve - _SUSTAIN * model.threshold) * seconds, -100)
    for first, stop in two_state_runs(gains, _SWITCH_COST[model.target.kind] * min(1, model.threshold)):
        start, end = int(seen.anchors[first]), int(seen.anchors[stop - 1])
        owner = int(sheet.owner(seen.anchors[first]))
        yield Find(owner, sheet.span(owner, start - spill, end + spill), float(curve[first:stop].max()))

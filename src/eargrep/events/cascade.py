"""Runs a detector's key events over a sheet, cheapest first, each only where those before it fired."""

from dataclasses import dataclass

import numpy as np

from eargrep.events.model import Model
from eargrep.events.sheet import Sheet

_GO_ON = 0.3
"""The share of the threshold that the evidence so far must reach for another key event to be tried."""
_DECODE = 0.5
"""The same, for key events that need the audio."""


@dataclass(frozen=True)
class Observations:
    anchors: np.ndarray
    """The central frames of the windows, a hop apart."""
    evidence: np.ndarray
    """[key events, windows]. Where a key event wasn't tried, the evidence of those that were."""
    searched: np.ndarray


def anchors_of(sheet: Sheet, hop: int) -> np.ndarray:
    """Windows a hop apart, counted from each stretch's start so that its neighbours make no difference."""
    margin = sheet.window // 2 + 1
    stops = [*(sheet.starts[1:] - 2 * hop).tolist(), sheet.size - margin]
    return np.concatenate(
        [np.arange(start - hop, stop, hop) for start, stop in zip(sheet.starts.tolist(), stops, strict=True)]
    )


def observe(model: Model, sheet: Sheet, *, exhaustive: bool = False) -> Observations:
    """With `exhaustive`, every key event is tried everywhere."""
    anchors = anchors_of(sheet, model.target.hop)
    searched = sheet.searched[anchors]
    margin = model.screen.evidence(sheet, anchors) - model.screen.gate
    evidence = np.tile(0.1 * np.minimum(margin, 0) - 0.05, (len(model.key_events), 1))
    live = np.flatnonzero(searched & (exhaustive | (margin >= 0)))
    total, share = np.zeros(len(live), np.float32), 0.0
    for rank, key in enumerate(model.key_events):
        if share and not exhaustive:
            going = total / share >= model.threshold * (_DECODE if key.candidate.needs_audio else _GO_ON)
            live, total = live[going], total[going]
        if key.candidate.needs_audio and not (rank and model.key_events[rank - 1].candidate.needs_audio):
            decoded = sheet.decode(anchors[live])
            live, total = live[decoded], total[decoded]
        evidence[rank, live] = key.evidence(sheet, anchors[live])
        total, share = total + key.share * evidence[rank, live], share + key.share
        evidence[rank + 1 :, live] = total / share
    return Observations(anchors, evidence, searched)

"""A second opinion on each find, from the examples and the library's peaks that sound most like it.

They are compared frame by frame, with time warped, which sees differences that pooled cells blur. Evidence spreads
among the peaks in teaching, so an odd saying of a word is lifted by its like, and a look-alike sinks with its own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eargrep.events.candidates import Candidate
from eargrep.events.sheet import Sheet
from eargrep.vectors import unit

_STEPS = 16
_NEAREST = 6
_TRUST = 0.7
"""The neighbours' part in the verdict."""
_FAMILIAR = 0.15
"""The share of the other windows that each is near enough to vouch for."""
_WARP_COST = 0.08
_STEADY_PART = 0.5
"""So much of a window's own mean is put down to the voice or the place."""
_BLOCK = 32


@dataclass(frozen=True)
class Neighbours:
    centre: np.ndarray
    frames: np.ndarray
    """int8 [windows, steps, width]."""
    evidence: np.ndarray
    familiar: np.ndarray
    """For each window, the likeness from which it may raise a find's evidence."""

    def reconsider(self, sheet: Sheet, anchors: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        likeness = _likeness(_directions(_frames(sheet, anchors), self.centre), self._known)
        # Audio of a kind that teaching never met has nearest windows too, but they can't vouch for it.
        opinions = np.where(likeness >= self.familiar, self.evidence, np.minimum(self.evidence, evidence[:, None]))
        return np.asarray((1 - _TRUST) * evidence + _TRUST * np.sum(_votes(likeness) * opinions, axis=1))

    @cached_property
    def _known(self) -> np.ndarray:
        return _directions(self.frames, self.centre)


def spread(sheet: Sheet, anchors: np.ndarray, groups: np.ndarray, evidence: np.ndarray) -> Neighbours:
    """These windows, each with the evidence that its own and its neighbours' settle on."""
    centre = sheet.trunk[sheet.searched][::7].mean(axis=0, dtype=np.float32)
    frames = _frames(sheet, anchors)
    known = _directions(frames, centre)
    likeness = _likeness(known, known)
    votes = _votes(np.where(groups[:, None] == groups, -np.inf, likeness))
    settled = np.linalg.solve(np.eye(len(votes)) - _TRUST * votes, (1 - _TRUST) * evidence)
    return Neighbours(centre, frames, settled, np.quantile(likeness, 1 - _FAMILIAR, axis=0))


def warped_likeness(asked: np.ndarray, known: np.ndarray) -> np.ndarray:
    """[asked, known]: the sum of cosines along the best path through any part of a known window.

    From one asked frame to the next the path moves on by one frame, or at a cost by none or two.
    """
    by_step = known.transpose(1, 0, 2).reshape(-1, known.shape[2])
    totals = np.zeros((known.shape[1], len(known), len(asked)), np.float32)
    for step in range(asked.shape[1]):
        best = totals - np.float32(_WARP_COST * bool(step))
        best[2:] = np.maximum(best[2:], best[:-2])
        best[1:] = np.maximum(best[1:], totals[:-1])
        totals = best + (by_step @ asked[:, step].T).reshape(totals.shape)
    return np.asarray(totals.max(axis=0).T)


def _frames(sheet: Sheet, anchors: np.ndarray) -> np.ndarray:
    cells = Candidate("trunk", _STEPS).vectors(sheet, anchors)
    return cells.reshape(len(anchors), -1, sheet.trunk.shape[1]).round().astype(np.int8)


def _directions(frames: np.ndarray, centre: np.ndarray) -> np.ndarray:
    centred = frames - centre
    return unit(centred - _STEADY_PART * centred.mean(axis=1, keepdims=True))


def _likeness(asked: np.ndarray, known: np.ndarray) -> np.ndarray:
    edge = asked.shape[1] // 8  # Leaves the path room to start early or late.
    blocks = np.array_split(asked[:, edge : asked.shape[1] - edge], len(asked) // _BLOCK + 1)
    return np.concatenate([warped_likeness(block, known) for block in blocks])


def _votes(likeness: np.ndarray) -> np.ndarray:
    is_near = likeness >= np.sort(likeness, axis=1)[:, -_NEAREST:][:, :1]
    return np.asarray(is_near / is_near.sum(axis=1, keepdims=True))

"""Sounds that are alike vouch for each other: a second opinion on each window, from its neighbours."""

import numpy as np

from eargrep.search.evidence import Context
from eargrep.vectors import best, unit

_POOL = 384
_NEIGHBOURS = 10
_UNRELATED, _ALIKE = 0.3, 0.7
"""The cosines at which a neighbour has no say, and as much as the window itself."""
_HEARSAY = 2 / 3
"""A neighbour's value counts for this much, or every look-alike of a sound would pass for it."""


def with_neighbours(context: Context, values: np.ndarray) -> np.ndarray:
    """The highest of the windows' values, each averaged with those of the most similar windows of other recordings.

    A window that is like no other keeps its value. Any keeps half of it, since a rare sound has no true kin.
    """
    windows = context.view.windows
    rows = np.flatnonzero(values > 0)
    rows = rows[context.allowed_recordings[windows["recording"][rows]]]
    rows = rows[best(values[rows], _POOL)]
    if len(rows) < 2:
        return values
    own, owners, vectors = values[rows], windows["recording"][rows], unit(windows["vector"][rows])
    # Windows of one recording share its background, which would make them agree on anything.
    alike = np.where(owners[:, None] != owners, vectors @ vectors.T, np.float32(-1))
    count = min(_NEIGHBOURS, len(rows))
    nearest = np.argpartition(alike, -count, axis=1)[:, -count:]
    say = np.maximum((np.take_along_axis(alike, nearest, 1) - _UNRELATED) / (_ALIKE - _UNRELATED), 0) ** 2
    agreed = np.maximum((own + _HEARSAY * (say * own[nearest]).sum(axis=1)) / (1 + say.sum(axis=1)), own / 2)
    amended = values.copy()
    if len(rows) == _POOL:  # The rest fare as the last of the pool did, so as not to overtake it.
        amended *= min(1.0, float(np.median((agreed / own)[-_POOL // 4 :])))
    amended[rows] = agreed
    return amended

"""The layer as the index sees it: the labels of a span, and a map of the whole library."""

from dataclasses import dataclass

import numpy as np

from eargrep.layer.vocabulary import vocabulary
from eargrep.reports.explain import strongest
from eargrep.store.view import View
from eargrep.timeline import Segment

_MAP_SHARE = 0.3
"""A window is on the map where its strongest label has this much: enough for the cell's search to find it."""
_MAP_LINK = 0.5


@dataclass(frozen=True)
class LayerMap:
    """How many files have a moment of each category that sounds like each onomatopoeia."""

    categories: list[str]
    """The fullest first."""
    onomatopoeias: list[str]
    """By the category that holds most of each, so that the map reads along its diagonal."""
    counts: list[list[int]]
    """[categories][onomatopoeias]."""


def labels_during(view: View, recording: int, span: Segment) -> list[str]:
    """What makes the sound, strongest first, and then how it sounds."""
    rows, windows = view.windows_of(recording), view.windows
    starts, ends = windows["start"][rows], windows["end"][rows]
    overlap = np.maximum(np.minimum(ends, span.end) - np.maximum(starts, span.start), 0)
    if not overlap.any():
        return []
    weights = (overlap / (ends - starts)) ** 2  # Windows that reach far outside the span say little about it.
    shares = windows["shares"][rows] * (weights / weights.sum() / 255)[:, None]
    known = vocabulary()
    totals = np.bincount(windows["labels"][rows].reshape(-1), shares.reshape(-1), len(known.semantic))
    sources = strongest({known.semantic[label].name: float(totals[label]) for label in np.flatnonzero(totals)}, 0.12, 3)
    sounds = known.sounds_like @ totals
    sound = [known.onomatopoeias[int(sounds.argmax())].name] if sounds.max() >= 0.25 else []
    return list(dict.fromkeys([*sources, *sound]))


def layer_map(view: View) -> LayerMap:
    known, windows = vocabulary(), view.windows
    sure = windows["shares"][:, 0] >= _MAP_SHARE * 255
    heard = np.unique(windows["recording"][sure].astype(np.int64) * len(known.semantic) + windows["labels"][sure, 0])
    recordings, labels = np.divmod(heard, len(known.semantic))
    copies = np.bincount(view.recording_of, minlength=view.recording_slots)

    members = np.array(list(known.categories.values()))
    category = members.argmax(axis=0)[labels]
    counts = np.zeros((len(members), len(known.onomatopoeias)), np.int64)
    for column, links in enumerate(known.sounds_like):
        fits = links[labels] >= _MAP_LINK
        owners, rows = np.divmod(np.unique(recordings[fits] * len(members) + category[fits]), len(members))
        counts[:, column] = np.bincount(rows, copies[owners], len(members))

    rows = np.argsort(-counts.max(axis=1), kind="stable")[: np.count_nonzero(counts.any(axis=1))]
    if not len(rows):
        return LayerMap([], [], [])
    counts = counts[rows]
    columns = np.lexsort((-counts.max(axis=0), counts.argmax(axis=0)))
    columns = columns[counts[:, columns].sum(axis=0) > 0]
    names = list(known.categories)
    return LayerMap(
        [names[row] for row in rows],
        [known.onomatopoeias[column].name for column in columns],
        counts[:, columns].tolist(),
    )

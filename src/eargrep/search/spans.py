"""Tightens a run of windows to the seconds, then the frames, in which the sound is heard."""

from collections.abc import Callable, Sequence

import numpy as np

from eargrep.audio.wavelet import unpack_decibels
from eargrep.features import Features, cell_weights
from eargrep.models.trunk import CELLS, FRAMES
from eargrep.store import recordings
from eargrep.store.database import Database
from eargrep.timeline import Segment, merge

_EDGE = 10.0  # Of a long hit, only this much at each end is looked at again.
_PAUSE = 3.0  # A longer break makes two hits.
_FIT = 0.25  # A second belongs to a hit if it fits at least this well, relative to the best.
_FADE_DB = 35

Fit = Callable[[Features], np.ndarray]


def tighten(db: Database, recording: int, span: Segment, fits: Sequence[Fit]) -> list[Segment]:
    if span.duration > 4 * _EDGE:
        first = _heard_in(db, recording, Segment(span.start, span.start + _EDGE), fits)[0]
        last = _heard_in(db, recording, Segment(span.end - _EDGE, span.end), fits)[-1]
        return [first.hull(last)]
    return _heard_in(db, recording, span, fits)


def _heard_in(db: Database, recording: int, span: Segment, fits: Sequence[Fit]) -> list[Segment]:
    # The seconds around it show what the background is like.
    around = recordings.features(db, recording, span.padded(2))
    if around is None:
        return [span]
    pieces = [span]
    if fits and around.duration > 5.5:
        inside = around.during(span)
        fit = np.prod([fit(inside) for fit in fits], axis=0) ** (1 / len(fits)) * np.sqrt(cell_weights(inside.levels))
        seconds = np.flatnonzero(fit >= _FIT * fit.max()).tolist()
        pieces = merge((CELLS.span(second).shifted(inside.start) for second in seconds), _PAUSE - 1)
    return [_trim(around, piece.within(span)) for piece in pieces]


def _trim(around: Features, span: Segment) -> Segment:
    """Without the quiet at its ends. It grows a little where the sound is cut off by a whole second."""
    levels = unpack_decibels(around.levels)
    frames = FRAMES.covering(span.shifted(-around.start))
    inside = levels[frames.start : frames.stop]
    if not len(inside):
        return span
    peak, background = inside.max(), np.sort(levels)[len(levels) // 5]
    # Over a steady background only what stands out of it counts; a steady sound is kept whole.
    stands_out = peak - background >= 9 and len(levels) > len(inside)
    loud = levels >= max(peak - _FADE_DB, background + 4 if stands_out else -np.inf)
    first, last = (frames.start + np.flatnonzero(loud[frames.start : frames.stop])[[0, -1]]).tolist()
    if stands_out:
        first -= int(np.cumprod(loud[max(0, first - 8) : first][::-1]).sum())
        last += int(np.cumprod(loud[last + 1 : last + 9]).sum())
    return FRAMES.span(first, last + 1).shifted(around.start).within(around.span)

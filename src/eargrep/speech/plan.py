"""Decides from stored features which stretches of a recording are transcribed, and where they are cut."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from eargrep.audio.wavelet import unpack_decibels
from eargrep.models.trunk import CELLS, FRAMES
from eargrep.timeline import Segment, merge

OPEN = 0.25
"""The gate's opinion from which a second is transcribed."""
_MARGIN = 1.0
_BRIDGE = 2.0
_SHORTEST, _LONGEST = 9.0, 18.0
_PAUSE_FRAMES = 5
_PAUSE_DEPTH = 22.0  # Decibels under the talk around it. A cut that is any louder may be in a word.
_OVERLAP = 1.0


@dataclass(frozen=True)
class Stretch:
    """What the recogniser hears at once."""

    heard: Segment
    own: Segment
    """Words whose middle lies here are kept. The rest of what is heard is a neighbour's."""
    chances: tuple[float, ...]
    """The gate's opinion of each second that `heard` touches."""

    def chances_during(self, span: Segment) -> tuple[float, ...]:
        first, seconds = CELLS.covering(self.heard).start, CELLS.covering(span.within(self.heard))
        return self.chances[seconds.start - first : seconds.stop - first] or self.chances[-1:]


def plan(levels: np.ndarray, chances: np.ndarray, duration: float, *, ungated: bool) -> list[Stretch]:
    """`levels` has a recording's packed loudness for each frame, `chances` the gate's opinion of each second."""
    whole = Segment(0.0, duration)
    audible = np.maximum.reduceat(levels, range(0, len(levels), round(CELLS.step / FRAMES.step))) > 0
    wanted = np.flatnonzero(audible & (ungated | (chances >= OPEN)))
    stretches = []
    for region in merge((CELLS.span(second).padded(_MARGIN).within(whole) for second in wanted.tolist()), _BRIDGE):
        for (start, before), (end, after) in pairwise([(region.start, 0.0), *_cuts(levels, region), (region.end, 0.0)]):
            heard = Segment(start - before, end + after).within(whole)
            seconds = CELLS.covering(heard)
            opinions = tuple(round(chance, 4) for chance in chances[seconds.start : seconds.stop].tolist())
            stretches.append(Stretch(heard, Segment(start, end), opinions))
    return stretches


def _cuts(levels: np.ndarray, region: Segment) -> list[tuple[float, float]]:
    """The quietest places that divide a region, each with how far the two sides must overlap there."""
    cuts: list[tuple[float, float]] = []
    start = region.start
    while region.end - start > _LONGEST:
        frames = FRAMES.covering(Segment(start + _SHORTEST, min(start + _LONGEST, region.end - _SHORTEST / 2)))
        power = 10 ** (unpack_decibels(levels[frames.start : frames.stop]) / 10)
        # The loudest frame decides what is a pause; of those, the one in the longest quiet is best.
        peaks = np.lib.stride_tricks.sliding_window_view(power, _PAUSE_FRAMES).max(axis=1)
        around = np.convolve(np.pad(peaks, _PAUSE_FRAMES, "edge"), np.ones(2 * _PAUSE_FRAMES + 1), "valid")
        at = int((peaks * np.sqrt(around)).argmin())
        is_pause = 10 * math.log10(np.percentile(power, 90) / peaks[at]) >= _PAUSE_DEPTH
        start = FRAMES.span(frames.start + at + _PAUSE_FRAMES // 2).start
        cuts.append((start, 0.0 if is_pause else _OVERLAP))
    return cuts

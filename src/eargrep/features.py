"""What the library keeps of the audio itself: enough for new heads and detectors to decode nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from eargrep.audio.wavelet import unpack_decibels
from eargrep.models.trunk import CELLS, FRAMES, FRAMES_PER_CELL, salience
from eargrep.timeline import Grid, Segment

VERSIONS = {"trunk": "whisper-base/1", "wavelets": "1"}
"""Raise one when that stage's stored numbers change."""
PARTS = Grid(120.0)
"""Recordings are analysed and stored a part at a time, which bounds memory and lost work."""


@dataclass(frozen=True)
class Features:
    """A stretch of a recording that begins at a whole second, `start`."""

    start: float
    duration: float
    levels: np.ndarray
    """uint8 [frames]: loudness, as packed decibels; 0 where there was nothing to hear."""
    cells: np.ndarray
    """int8 [seconds, width]: reduced summaries of every trunk layer."""
    frames: np.ndarray
    """int8 [frames, width]: the reduced last trunk layer, fine enough in time for words."""
    wavelets: np.ndarray
    """uint8 [frames, bands]: the wavelet image in thirds of an octave, as packed decibels."""

    @property
    def span(self) -> Segment:
        return Segment(self.start, self.start + self.duration)

    def during(self, span: Segment) -> "Features":
        """The whole seconds that `span` touches."""
        cells = CELLS.covering(span.within(self.span).shifted(-self.start))
        frames = slice(cells.start * FRAMES_PER_CELL, cells.stop * FRAMES_PER_CELL)
        kept = CELLS.span(cells.start, cells.stop).shifted(self.start).within(self.span)
        return Features(
            kept.start,
            kept.duration,
            self.levels[frames],
            self.cells[cells.start : cells.stop],
            self.frames[frames],
            self.wavelets[frames],
        )

    @staticmethod
    def join(pieces: Sequence["Features"]) -> "Features":
        """Consecutive stretches as one."""
        arrays = (np.concatenate([getattr(piece, field.name) for piece in pieces]) for field in fields(Features)[2:])
        return Features(pieces[0].start, sum(piece.duration for piece in pieces), *arrays)


def power_of(levels: np.ndarray) -> np.ndarray:
    return np.where(levels > 0, 10 ** (unpack_decibels(levels) / 10), 0)


def cell_weights(levels: np.ndarray) -> np.ndarray:
    """How much each second counts when seconds are pooled."""
    return np.asarray(np.add.reduceat(salience(power_of(levels)), range(0, len(levels), FRAMES_PER_CELL)))


def frame_count(seconds: float) -> int:
    return math.ceil(seconds / FRAMES.step - 1e-6)


@dataclass(frozen=True)
class Windows:
    """The stretches of one part that sound search compares, in time order."""

    spans: np.ndarray
    """float32 [windows, 2]: start and end in the recording."""
    vectors: np.ndarray
    """int8 [windows, width]: directions in the sound model's space."""
    acoustics: np.ndarray
    """uint8 [windows, measures]: what the impression axis rests on."""

"""Stretches of features laid end to end, so that many short files cost as little as one long one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eargrep.audio.wavelet import pack_decibels, wavelet_image
from eargrep.features import Features, power_of
from eargrep.models.trunk import FRAMES, FRAMES_PER_CELL, salience
from eargrep.timeline import ALL_TIME, Segment, merge

Reader = Callable[[Segment], tuple[np.ndarray, int] | None]
"""Gives the mono samples of a span and their rate, or None if the audio can't be had."""

LINES_PER_BAND = 4
"""The image of spectral lines has a band a semitone, where the stored one has a band a third of an octave."""
# Packed decibels count in halves.
_RISE_RANGE, _SHAPE_RANGE, _LINE_RANGE = 60, 100, 50
_SALIENCE = salience(power_of(np.arange(256, dtype=np.uint8))).astype(np.float32)


@dataclass(frozen=True)
class Stretch:
    features: Features
    read: Reader | None = None
    recording: int = 0
    own: Segment = ALL_TIME
    """The part to be searched. The rest is there so that windows at its edges are whole."""


class Sheet:
    """Planes of numbers by frame, none of which depends on gain. A window is named by its central frame."""

    def __init__(self, stretches: Sequence[Stretch], window: int, bands: int) -> None:
        self.stretches, self.window, self.bands = stretches, window, bands
        self._gap = (window // FRAMES_PER_CELL + 1) * FRAMES_PER_CELL
        sizes = [len(one.features.cells) * FRAMES_PER_CELL + self._gap for one in stretches]
        *starts, self.size = np.cumsum([self._gap, *sizes]).tolist()
        self.starts = np.array(starts, np.intp)
        self.undecoded: set[int] = set()
        """The stretches whose audio was wanted and couldn't be had."""

    def owner(self, frames: np.ndarray) -> np.ndarray:
        """The index of the stretch in which each frame lies."""
        return np.asarray(np.maximum(np.searchsorted(self.starts, frames, "right") - 1, 0))

    def span(self, stretch: int, first: float, stop: float) -> Segment:
        """Frames of the sheet as time in one stretch's recording."""
        features, origin = self.stretches[stretch].features, int(self.starts[stretch])
        times = Segment((first - origin) * FRAMES.step, (stop - origin) * FRAMES.step)
        return times.shifted(features.start).within(features.span)

    def frames(self, stretch: int, span: Segment) -> range:
        """The frames of the sheet that a span of one stretch's recording touches."""
        features, origin = self.stretches[stretch].features, int(self.starts[stretch])
        inside = span.within(features.span)
        covered = FRAMES.covering(inside.shifted(-features.start)) if inside.duration else range(0)
        return range(origin + covered.start, origin + covered.stop)

    @cached_property
    def searched(self) -> np.ndarray:
        """By frame: whether it lies in the part of a stretch that is to be searched."""
        mask = np.zeros(self.size, bool)
        for index, stretch in enumerate(self.stretches):
            own = self.frames(index, stretch.own)
            mask[own.start : own.stop] = True
        return mask

    @cached_property
    def salience(self) -> np.ndarray:
        return np.asarray(_SALIENCE[self._laid([one.features.levels[:, None] for one in self.stretches], 1)[:, 0]])

    @cached_property
    def trunk(self) -> np.ndarray:
        frames = [one.features.frames for one in self.stretches]
        return self._laid(frames, frames[0].shape[1])

    @cached_property
    def summary(self) -> np.ndarray:
        """By second, not by frame."""
        cells = [one.features.cells for one in self.stretches]
        return self._laid(cells, cells[0].shape[1], FRAMES_PER_CELL)

    @cached_property
    def _image(self) -> np.ndarray:
        return self._laid([one.features.wavelets for one in self.stretches], self.bands)

    @cached_property
    def shape(self) -> np.ndarray:
        """The wavelet image against the loudest band of each frame."""
        floor = np.maximum(self._image.max(axis=1, keepdims=True), _SHAPE_RANGE) - _SHAPE_RANGE
        return np.asarray(np.maximum(self._image, floor) - floor)

    @cached_property
    def rise(self) -> np.ndarray:
        """The wavelet image against each band's background: its quietest mean over the nearby seconds."""
        seconds = self._image.reshape(-1, FRAMES_PER_CELL, self.bands)
        filled = (seconds[:, :, 0] > 0).sum(axis=1, keepdims=True)
        means = np.minimum(seconds.sum(axis=1, dtype=np.uint16) // np.maximum(filled, 1), 255).astype(np.uint8)
        quietest = _nearby(np.where(filled > 0, means, 255).astype(np.uint8), np.minimum, 255)
        loudest = _nearby(seconds.max(axis=1).max(axis=1, keepdims=True), np.maximum, 0)
        floor = np.maximum(quietest, np.maximum(loudest, _SHAPE_RANGE) - _SHAPE_RANGE)[:, None]
        return np.asarray(np.minimum(np.maximum(seconds, floor) - floor, _RISE_RANGE).reshape(self.size, -1))

    @cached_property
    def lines(self) -> np.ndarray:
        """How far each semitone stands above its neighbours. Zero until `decode` has been there."""
        return np.zeros((self.size, self.bands * LINES_PER_BAND), np.uint8)

    def decode(self, anchors: np.ndarray) -> np.ndarray:
        """Fill in `lines` for these windows from the audio, and tell for which that could be done."""
        owners, reach = self.owner(anchors), self.window // 2 + 2
        for index in np.unique(owners).tolist():
            read = self.stretches[index].read
            spans = (self.span(index, at - reach, at + reach) for at in anchors[owners == index].tolist())
            for span in merge(spans, gap=1.0):
                audio = read(span) if read and index not in self.undecoded else None
                if audio is None:
                    self.undecoded.add(index)
                elif len(audio[0]):
                    frames, image = self.frames(index, span), _lines(*audio)
                    _place(self.lines, frames.start, image[: len(frames)])
        return np.asarray(~np.isin(owners, list(self.undecoded)))

    def _laid(self, arrays: list[np.ndarray], width: int, step: int = 1) -> np.ndarray:
        plane = np.zeros((self.size // step, width), arrays[0].dtype)
        for start, array in zip(self.starts.tolist(), arrays, strict=True):
            _place(plane, start // step, array)
        return plane


def _place(plane: np.ndarray, row: int, array: np.ndarray) -> None:
    """Files of other sample rates have more bands, or fewer."""
    plane[row : row + len(array), : array.shape[1]] = array[:, : plane.shape[1]]


def _nearby(by_second: np.ndarray, extreme: np.ufunc, padding: int) -> np.ndarray:
    # Only next-door seconds: a gap is at least one second long, so stretches can't affect each other.
    padded = np.pad(by_second, ((1, 1), (0, 0)), constant_values=padding)
    return np.asarray(extreme(extreme(padded[:-2], padded[1:-1]), padded[2:]))


def _lines(mono: np.ndarray, rate: int) -> np.ndarray:
    image = pack_decibels(wavelet_image(mono, rate, FRAMES.step, 3 * LINES_PER_BAND)).astype(np.float32)
    image = np.maximum(image, image.max(axis=1, keepdims=True) - _SHAPE_RANGE)
    near = np.abs(np.subtract.outer(*[np.arange(image.shape[1])] * 2)) <= 6
    return np.asarray(np.clip(image - image @ (near / near.sum(axis=0)), 0, _LINE_RANGE), np.uint8)

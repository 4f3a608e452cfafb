"""Waveforms and spectrograms: from the samples for a near view, and from the index for a far one."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.audio.spectrogram import windowed_power
from eargrep.audio.wavelet import band_centres, unpack_decibels
from eargrep.features import PARTS, power_of
from eargrep.models.trunk import FRAMES
from eargrep.store.database import Database
from eargrep.timeline import Segment

_NEAR_SECONDS = 120
_NEAR_VALUES = 12_000_000
_ROWS = 192
_KNEE_HERTZ = 500  # Rows are evenly spaced below about here, and logarithmic above.
_RANGE_DB = 72


@dataclass(frozen=True)
class Spectrogram:
    image: np.ndarray
    """uint8 [columns, rows]: 255 is the loudest in view."""
    hertz: np.ndarray
    """The frequency of each row, from the lowest."""


def decoded(source: Source, span: Segment) -> tuple[np.ndarray, int] | None:
    """The span in mono, padded with silence to its full length; None if it is too long to decode for a picture."""
    if span.duration > _NEAR_SECONDS or span.duration * source.rate * source.channels > _NEAR_VALUES:
        return None
    samples, rate = decode.read(source, span)
    mono = decode.downmix(samples)
    return np.pad(mono, (0, max(0, max(1, round(span.duration * rate)) - len(mono)))), rate


def peaks(mono: np.ndarray, columns: int) -> np.ndarray:
    return _to_loudest(_pooled(np.abs(mono), columns))


def envelope(db: Database, recording: int | None, span: Segment, columns: int) -> np.ndarray:
    """A waveform from the loudness that the index keeps."""
    return _to_loudest(np.sqrt(power_of(_stored(db, recording, "levels", span, columns)[:, 0])))


def spectrogram(mono: np.ndarray, rate: int, columns: int) -> Spectrogram:
    size = 1 << round(np.log2(np.clip(8 * len(mono) / columns, rate * 0.012, rate * 0.04)))
    # A column gets as many frames as it takes to miss no click.
    per_column = max(1, int(np.ceil(len(mono) / columns / (size / 2))))
    centres = ((np.arange(columns * per_column) + 0.5) * len(mono) / (columns * per_column)).astype(np.intp)
    frames = sliding_window_view(np.pad(mono, size // 2), size)
    power = np.concatenate(
        [
            windowed_power(frames[some.reshape(-1)]).reshape(*some.shape, -1).max(axis=1)
            for some in np.array_split(centres.reshape(columns, per_column), min(columns, 32))
        ]
    )
    return _picture(10 * np.log10(power + 1e-20), np.fft.rfftfreq(size, 1 / rate), rate)


def stored_spectrogram(db: Database, recording: int | None, rate: int, span: Segment, columns: int) -> Spectrogram:
    bands = band_centres(rate)
    return _picture(unpack_decibels(_stored(db, recording, "wavelets", span, columns, len(bands))), bands, rate)


def _picture(decibels: np.ndarray, frequencies: np.ndarray, rate: int) -> Spectrogram:
    edges = _KNEE_HERTZ * np.expm1(np.linspace(0, np.log1p(rate / 2 / _KNEE_HERTZ), _ROWS + 1))
    hertz = (edges[:-1] + edges[1:]) / 2
    # A row that spans several frequencies takes the loudest; one between two takes a blend.
    position = np.interp(hertz, frequencies, np.arange(len(frequencies)))
    below = np.minimum(position.astype(np.intp), len(frequencies) - 2)
    rows = decibels[:, below] + (decibels[:, below + 1] - decibels[:, below]) * (position - below)
    firsts = np.searchsorted(frequencies, edges)
    wide = np.diff(firsts) > 1
    rows[:, wide] = np.maximum.reduceat(decibels, np.minimum(firsts[:-1], len(frequencies) - 1), axis=1)[:, wide]
    top = max(float(rows.max()), -50)
    return Spectrogram(np.clip(255 + (rows - top) * 255 / _RANGE_DB, 0, 255).astype(np.uint8), hertz)


def _stored(db: Database, recording: int | None, array: str, span: Segment, columns: int, width: int = 1) -> np.ndarray:
    """uint8 [columns, width]: the most of a stored array in each column, read a part at a time."""
    frames, parts = FRAMES.covering(span), PARTS.covering(span)
    count = min(columns, len(frames))
    pooled = np.zeros((count, width), np.uint8)
    sql = f"SELECT part, {array} FROM parts WHERE recording = ? AND part >= ? AND part < ?"
    with db.reading():
        for part, blob in db.execute(sql, recording, parts.start, parts.stop):
            first = FRAMES.covering(PARTS.span(part)).start - frames.start
            values = np.frombuffer(blob, np.uint8).reshape(-1, width)[max(0, -first) : max(0, len(frames) - first)]
            if len(values):
                column = (max(0, first) + np.arange(len(values))) * count // len(frames)
                starts = np.flatnonzero(np.diff(column, prepend=-1))
                pooled[column[starts]] = np.maximum(pooled[column[starts]], np.maximum.reduceat(values, starts))
    return _pooled(pooled, columns)


def _pooled(values: np.ndarray, columns: int) -> np.ndarray:
    """The most in each of `columns` equal stretches. Too few values are repeated."""
    return np.asarray(np.maximum.reduceat(values, np.arange(columns) * len(values) // columns))


def _to_loudest(heights: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(heights / max(float(heights.max()), 1e-5) * 255), np.uint8)

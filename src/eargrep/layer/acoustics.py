"""Plain measurements of a stretch of sound, for impressions that no training label covers."""

import numpy as np

from eargrep.audio.wavelet import band_centres, unpack_decibels
from eargrep.features import Features
from eargrep.models.trunk import FRAMES
from eargrep.timeline import Segment

MEASURES = ("pitch", "bass", "treble", "tonality", "steadiness", "attack", "rhythm", "density", "rise", "ring")
_AUDIBLE_OCTAVES = np.log2(band_centres(32_000))
_RANGE_DB = 45


def measure_windows(features: Features, spans: np.ndarray) -> np.ndarray:
    """uint8 [windows, MEASURES], from 0 (not at all) to 255. Loudness makes no difference."""
    image = unpack_decibels(features.wavelets[:, : len(_AUDIBLE_OCTAVES)])
    rows = []
    for start, end in spans.tolist():
        frames = FRAMES.covering(Segment(start, end).shifted(-features.start))
        rows.append(_measure(image[frames.start : frames.stop]))
    return np.asarray(np.round(np.clip(rows, 0, 1) * 255), np.uint8).reshape(-1, len(MEASURES))


def _measure(image: np.ndarray) -> list[float]:
    octaves = _AUDIBLE_OCTAVES[: image.shape[1]]
    image = np.maximum(image - image.max(), -60)
    power = 10 ** (image / 10)
    total = power.sum(axis=1)
    level = np.maximum(10 * np.log10(total / total.max()), -_RANGE_DB)
    spectrum = power.sum(axis=0) / total.sum()
    centroids = power @ octaves / total
    rises = np.maximum(np.diff(level, prepend=level[0] if len(level) > 25 else -_RANGE_DB), 0)
    peak = int(level.argmax())

    peaks_db = image[:, 1:-1] - (image[:, :-2] + image[:, 2:]) / 2
    return [
        _ramp(spectrum @ octaves, np.log2(200), np.log2(5000)),
        spectrum[octaves < np.log2(200)].sum(),
        _ramp(10 * np.log10(spectrum[octaves >= np.log2(4000)].sum() + 1e-9), -40, -5),
        _ramp((peaks_db * power[:, 1:-1]).sum() / total.sum(), 2, 10),
        _ramp(level.std(), 9, 1.5) * _ramp(len(level), 10, 50),
        _ramp(level[peak] - (level[peak - 4 : peak].min() if peak >= 4 else level[-1]), 6, 25),
        _rhythm(rises),
        _ramp(np.count_nonzero(rises > 3) / max(len(level) * FRAMES.step, 2), 0, 5),
        _rise(level, centroids),
        _ramp(np.count_nonzero(level[peak:] > -30) * FRAMES.step, 0.15, 1.5) * _ramp(level[-1], -10, -25),
    ]


def _ramp(value: float, zero: float, one: float) -> float:
    return float(min(max((value - zero) / (one - zero), 0), 1))


def _rhythm(rises: np.ndarray) -> float:
    """How strongly onsets repeat at some period between 0.16 and 1.6 s."""
    if len(rises) < 40:
        return 0.0
    onsets = np.convolve(rises - rises.mean(), [0.5, 1, 0.5], "same")
    echoes = np.correlate(onsets, onsets, "full")[len(onsets) - 1 :]
    return _ramp(echoes[4:40].max() / (echoes[0] + 1e-6), 0.2, 0.6) * _ramp(rises.max(), 2, 5)


def _rise(level: np.ndarray, centroids: np.ndarray) -> float:
    """Above a half if pitch and loudness climb, below if pitch falls."""
    heard = np.flatnonzero(level > -25)
    if len(heard) < 6:
        return 0.5
    early, late = heard[: len(heard) // 3], heard[-(len(heard) // 3) :]
    swell = max(level[late].mean() - level[early].mean(), 0)
    return float(0.5 + (centroids[late].mean() - centroids[early].mean()) / 3 + swell / 30)

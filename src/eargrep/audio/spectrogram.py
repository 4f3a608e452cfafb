"""Short-time power spectra and mel filter banks."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def power_spectra(mono: np.ndarray, size: int, hop: int) -> np.ndarray:
    """[frames, size // 2 + 1] of centred periodic Hann frames; frame i is centred on sample i * hop."""
    padded = np.pad(mono, size // 2, mode="reflect" if len(mono) > size // 2 else "constant")
    return windowed_power(sliding_window_view(padded, size)[::hop])


def windowed_power(frames: np.ndarray, transform_size: int | None = None) -> np.ndarray:
    size = transform_size or frames.shape[1]
    # Unless it is asked to scale, NumPy transforms in double precision, which takes twice as long.
    spectra = np.fft.rfft(frames * (hann(frames.shape[1]) * size), size, norm="forward")
    return np.asarray(spectra.real**2 + spectra.imag**2)


@cache
def hann(size: int) -> np.ndarray:
    return np.hanning(size + 1)[:-1].astype(np.float32)


@cache
def mel_filters(rate: int, size: int, bands: int, low: float, high: float) -> np.ndarray:
    """Slaney's area-normalised triangles, [size // 2 + 1, bands]."""
    # The scale is linear up to 1 kHz (mel 15) and logarithmic above.
    log_step = np.log(6.4) / 27
    ends = [hertz * 0.015 if hertz < 1000 else 15 + np.log(hertz / 1000) / log_step for hertz in (low, high)]
    mels = np.linspace(ends[0], ends[1], bands + 2)
    edges = np.where(mels < 15, mels / 0.015, 1000 * np.exp((mels - 15) * log_step))
    bins = np.fft.rfftfreq(size, 1 / rate)[:, None]
    rising = (bins - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - bins) / (edges[2:] - edges[1:-1])
    triangles = np.maximum(0, np.minimum(rising, falling))
    return np.asarray(triangles * 2 / (edges[2:] - edges[:-2]), np.float32)

"""The wavelet image: energy over time in constant-Q bands, at the file's own sample rate.

Each band is a Morlet-style wavelet, a Gaussian on a logarithmic frequency axis. Its energy over a
frame is summed in the frequency domain (Parseval), which costs one FFT for all bands. Bands sit
at fixed frequencies, so images of files with different rates line up from the bottom.
"""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eargrep.audio.spectrogram import hann, windowed_power

LOWEST_HERTZ = 62.5
HIGHEST_HERTZ = 256_000.0
STORED_BANDS_PER_OCTAVE = 3
SILENCE_DB = -127.5


def band_centres(rate: int, per_octave: int = STORED_BANDS_PER_OCTAVE) -> np.ndarray:
    """The centre frequencies that fit under the Nyquist frequency of `rate`."""
    octaves = math.log2(min(rate / 2, HIGHEST_HERTZ) / LOWEST_HERTZ)
    return np.asarray(LOWEST_HERTZ * 2 ** (np.arange(int(octaves * per_octave + 1e-9) + 1) / per_octave))


def wavelet_image(mono: np.ndarray, rate: int, step: float, per_octave: int = STORED_BANDS_PER_OCTAVE) -> np.ndarray:
    """[frames, bands] in dB of full scale. Frame i covers `step` seconds from i * step."""
    count = math.ceil(len(mono) / rate / step - 1e-6)
    size = round(1.6 * step * rate)
    transform_size = _fast_size(size)
    starts = np.round((np.arange(count) + 0.5) * step * rate).astype(np.intp)
    frames = sliding_window_view(np.pad(mono, (size // 2, 2 * size)), size)[starts]
    energy = windowed_power(frames, transform_size) @ _responses(rate, size, transform_size, per_octave)
    return np.asarray(10 * np.log10(np.maximum(energy, 10 ** (SILENCE_DB / 10))), np.float32)


def pack_decibels(decibels: np.ndarray) -> np.ndarray:
    """One byte each, in half decibels above silence."""
    return np.asarray(np.clip(np.round((decibels - SILENCE_DB) * 2), 0, 255), np.uint8)


def unpack_decibels(packed: np.ndarray) -> np.ndarray:
    return np.asarray(packed.astype(np.float32) / 2 + SILENCE_DB)


def _fast_size(size: int) -> int:
    return min(factor << max(0, math.ceil(math.log2(size / factor))) for factor in (1, 3, 5, 9, 15))


@cache
def _responses(rate: int, size: int, transform_size: int, per_octave: int) -> np.ndarray:
    centres = band_centres(rate, per_octave)
    bins = np.maximum(np.fft.rfftfreq(transform_size, 1 / rate), 1e-3)[:, None]
    # No band is narrower than an FFT bin, or it could fall between two.
    width = np.maximum(0.4 / per_octave, 0.6 * rate / transform_size / centres)
    responses = np.exp(-0.5 * (np.log2(bins / centres) / width) ** 2)
    responses[responses < 1e-9] = 0  # Denormal floats are slow.
    return np.asarray(responses * 2 / (transform_size * np.sum(hann(size) ** 2)), np.float32)

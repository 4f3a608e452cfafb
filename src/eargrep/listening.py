"""From audio to stored features: the one pass of the trunk that feeds everything else."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from eargrep.audio.decode import Decoder, resample
from eargrep.audio.source import Source
from eargrep.audio.wavelet import pack_decibels, wavelet_image
from eargrep.features import Features, frame_count
from eargrep.models.reduction import reduction
from eargrep.models.trunk import CHUNK_SECONDS, FRAMES, RATE, trunk
from eargrep.timeline import Segment


def extract(source: Source, span: Segment) -> Features | None:
    """The features of a span, on grids that begin at its start. None if the file ends before it."""
    pieces: list[Features] = []
    with Decoder(source) as decoder:
        for mono in _without_scraps(decoder.chunks(span, CHUNK_SECONDS), decoder.rate):
            pieces.append(features_of(mono, decoder.rate, span.start + len(pieces) * CHUNK_SECONDS))
    return Features.join(pieces) if pieces else None


def features_of(mono: np.ndarray, rate: int, start: float = 0.0) -> Features:
    """The features of one chunk of a few seconds."""
    if not mono.any():
        return replace(_silence(len(mono), rate), start=start)
    return _heard(mono, rate, start)


@lru_cache(4)
def _silence(length: int, rate: int) -> Features:
    return _heard(np.zeros(length, np.float32), rate, 0.0)


def _heard(mono: np.ndarray, rate: int, start: float) -> Features:
    count = frame_count(len(mono) / rate)
    length = round(count * FRAMES.step * RATE)
    resampled = resample(mono, rate, RATE)[:length]
    hearing = trunk().hear(np.pad(resampled, (0, length - len(resampled))))
    return Features(
        start,
        len(mono) / rate,
        levels=pack_decibels(10 * np.log10(np.maximum(hearing.power, 1e-30))),
        cells=reduction().cells(hearing.cells()),
        frames=reduction().frames(hearing),
        wavelets=pack_decibels(wavelet_image(mono, rate, FRAMES.step)),
    )


def _without_scraps(chunks: Iterator[np.ndarray], rate: int) -> Iterator[np.ndarray]:
    """Join a last chunk of under a second to the one before: alone, it would be heard as a click."""
    held = next(chunks, None)
    if held is None:
        return
    for chunk in chunks:
        if len(chunk) < rate:
            held = np.concatenate([held, chunk])
        else:
            yield held
            held = chunk
    yield held

"""Any span of any file as a WAV that a browser can play."""

import io
import math

import numpy as np

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.errors import InputError
from eargrep.export.wave import write_wave
from eargrep.timeline import Grid, Segment

MAX_SECONDS = 60
_MARGIN = 0.05  # A resampler needs some audio on both sides to be right at the edges.


def excerpt(source: Source, span: Segment, rate: int) -> bytes:
    if span.duration > MAX_SECONDS:
        raise InputError(f"ask for at most {MAX_SECONDS} seconds of audio at a time")
    if span.start >= source.duration:
        raise InputError(f"the span starts after the file ends, at {source.duration:.3f} s")
    span = span.within(Segment(0, source.duration))
    # Decoding starts where both rates have a sample, or each excerpt would be off by its own fraction of one.
    shared = Grid(1 / math.gcd(source.rate, rate))
    steps = shared.covering(span.padded(_MARGIN))
    around = shared.span(steps.start, steps.stop)
    with decode.Decoder(source) as decoder:
        channels = 2 if decoder.channels == 2 else 1
        blocks = [block if channels == 2 else block.mean(axis=0, keepdims=True) for block in decoder.blocks(around)]
    samples = np.concatenate([np.zeros((channels, 0), np.float32), *blocks], axis=1)
    samples = decode.resample(np.ascontiguousarray(samples.T), source.rate, rate).T

    first, stop = (round(time * rate) - round(around.start * rate) for time in (span.start, span.end))
    exact = np.zeros((channels, max(1, stop - first)), np.float32)
    exact[:, : samples[:, first:stop].shape[1]] = samples[:, first:stop]
    file = io.BytesIO()
    write_wave(file, [exact], rate, "stereo" if channels == 2 else "mono")
    return file.getvalue()

"""Writes WAV files: RF64 where they pass 4 GB, and Broadcast Wave where there is something to say."""

from collections.abc import Iterable, Mapping
from typing import BinaryIO

import av
import numpy as np

# For each codec: FFmpeg's sample format, its array type, and the bits that count if it is an integer.
_CODECS = {
    "pcm_u8": ("u8", np.uint8, 8),
    "pcm_s16le": ("s16", np.int16, 16),
    "pcm_s24le": ("s32", np.int32, 24),
    "pcm_s32le": ("s32", np.int32, 32),
    "pcm_f32le": ("flt", np.float32, 0),
    "pcm_f64le": ("dbl", np.float64, 0),
}
FLOAT = "pcm_f32le"


def write_wave(
    file: BinaryIO,
    blocks: Iterable[np.ndarray],
    rate: int,
    layout: av.AudioLayout | str,
    codec: str = FLOAT,
    broadcast: Mapping[str, str] | None = None,
) -> int:
    """Write [channels, samples] blocks whose full scale is 1, and give the number of samples."""
    kind, array_type, bits = _CODECS[codec]
    options = {"rf64": "auto", "write_bext": "1"} if broadcast else {}
    written = 0
    with av.open(file, "w", "wav", container_options={**options, "fflags": "+bitexact"}) as container:
        container.metadata.update(broadcast or {})
        stream = container.add_stream(codec, rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        container.start_encoding()
        for block in blocks:
            values = block.T.reshape(1, -1)
            if bits:
                scale = 2.0 ** (bits - 1)
                values = np.clip(np.round(values.astype(np.float64) * scale), -scale, scale - 1)
                values = values + scale if bits == 8 else values * 256 if bits == 24 else values
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(values, array_type), kind, layout)
            frame.sample_rate, frame.pts = rate, written
            container.mux(stream.encode(frame))
            written += block.shape[1]
        container.mux(stream.encode(None))
    return written

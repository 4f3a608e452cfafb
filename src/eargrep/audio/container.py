"""Opens a media file with FFmpeg's libraries, as a plain local file and nothing else."""

import math
import os
import struct
from typing import BinaryIO

import av
from av.container import InputContainer

from eargrep.audio.chunks import ByteOrder, walk_chunks
from eargrep.errors import AudioError

# These formats only point at other files, which may lie outside the library.
_PLAYLISTS = frozenset({"concat", "hls", "dash", "imf", "webm_dash_manifest"})
_ALLOWED_FORMATS = ",".join(sorted(av.formats_available - _PLAYLISTS))


def open_container(path: str) -> InputContainer:
    """Raises AudioError if the content is at fault, and OSError if the file can't be read."""
    options = {"protocol_whitelist": "file", "format_whitelist": _ALLOWED_FORMATS}
    demuxer = None
    with open(path, "rb") as file:
        if not (head := file.read(12)):
            raise AudioError("it is empty")
        if head[8:] == b"WAVE" or head.startswith(b"riff"):
            # Large packets are quicker to decode, but FFmpeg searches them for hidden DTS, at 30 MB a second.
            # The two costs are equal at about this size.
            packet = min(max(math.isqrt(400 * os.fstat(file.fileno()).st_size), 2048), 262_144)
            options |= {"max_size": str(packet), "max_probe_packets": "1"}
        if head[:4] + head[8:] == b"RIFFWAVE" and _has_unfinished_header(file):
            options["ignore_length"] = "1"
        elif head[:4] + head[8:] == b"RIFXWAVE":
            demuxer = _big_endian_samples(file, options)
    try:
        return av.open("file:" + path, format=demuxer, container_options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        raise AudioError("it isn't in a known audio or video format, or its header is damaged") from error


def _seek_to_audio(file: BinaryIO, order: ByteOrder) -> tuple[bytes, int] | None:
    """Leave a WAV at its first sample, and give its format chunk and the stated size of its audio."""
    layout = b""
    for name, size in walk_chunks(file, order):
        if name == b"data":
            return layout, size
        if name == b"fmt ":
            layout = file.read(min(size, 40))
    return None


def _has_unfinished_header(file: BinaryIO) -> bool:
    """Whether a WAV's audio runs on past its stated length, as when a recorder lost power."""
    if (found := _seek_to_audio(file, "little")) is None:
        return False
    file.seek(size := found[1], 1)
    following = file.read(32)
    return len(following) == 32 and not _starts_chunk_or_tag(following[size % 2 :], following)


def _big_endian_samples(file: BinaryIO, options: dict[str, str]) -> str | None:
    """FFmpeg can't read the extensible header of a RIFX file: give the raw format that reads its samples."""
    layout, _size = _seek_to_audio(file, "big") or (b"", 0)
    if len(layout) < 26 or not layout.startswith(b"\xff\xfe"):
        return None
    channels, rate, bits, kind = struct.unpack(">2xHI6xH8xH", layout[:26])
    options |= {"sample_rate": str(rate), "ch_layout": f"{channels}C", "skip_initial_bytes": str(file.tell())}
    demuxer = f"{'f' if kind == 3 else 's'}{bits}be"
    return demuxer if kind in (1, 3) and demuxer in av.formats_available else None


def _starts_chunk_or_tag(*candidates: bytes) -> bool:
    return any(
        data.startswith((b"ID3", b"TAG", b"APETAGEX")) or (all(32 <= byte < 127 for byte in data[:4]) and data[7] < 8)
        for data in candidates
    )

"""Opens a media file with FFmpeg's libraries, as a plain local file and nothing else."""

import struct
from typing import BinaryIO

import av
from av.container import InputContainer

from eargrep.errors import AudioError

# These formats only point at other files, which may lie outside the library.
_PLAYLISTS = frozenset({"concat", "hls", "dash", "imf", "webm_dash_manifest"})
_ALLOWED_FORMATS = ",".join(sorted(av.formats_available - _PLAYLISTS))


def open_container(path: str) -> InputContainer:
    """Raises AudioError if the content is at fault, and OSError if the file can't be read."""
    options = {"protocol_whitelist": "file", "format_whitelist": _ALLOWED_FORMATS}
    with open(path, "rb") as file:
        if not (head := file.read(12)):
            raise AudioError("it is empty")
        if head[8:] == b"WAVE" or head.startswith(b"riff"):
            # Large packets are quicker to decode, but FFmpeg would search thousands for hidden DTS.
            options |= {"max_size": "262144", "max_probe_packets": "1"}
        if head[:4] + head[8:] == b"RIFFWAVE" and _has_unfinished_header(file):
            options["ignore_length"] = "1"
    try:
        return av.open("file:" + path, container_options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        raise AudioError("it isn't in a known audio or video format, or its header is damaged") from error


def _has_unfinished_header(file: BinaryIO) -> bool:
    """Whether a WAV's audio runs on past its stated length, as when a recorder lost power."""
    for _chunk in range(1000):
        if len(header := file.read(8)) < 8:
            break
        name, size = struct.unpack("<4sI", header)
        file.seek(size, 1)
        if name == b"data":
            following = file.read(32)
            return len(following) == 32 and not _starts_chunk_or_tag(following[size % 2 :], following)
        file.seek(size % 2, 1)
    return False


def _starts_chunk_or_tag(*candidates: bytes) -> bool:
    return any(
        data.startswith((b"ID3", b"TAG", b"APETAGEX")) or (all(32 <= byte < 127 for byte in data[:4]) and data[7] < 8)
        for data in candidates
    )

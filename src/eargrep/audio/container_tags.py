"""Tags and chapters as FFmpeg and tinytag read them: ID3, Vorbis, MP4, ASF, APE, CAF, Matroska."""

import os
from typing import BinaryIO, cast

from eargrep.audio.chunks import MAX_CHUNK_BYTES
from eargrep.audio.marker import Marker
from eargrep.audio.tags import Field
from eargrep.audio.xml_tags import xmp_fields

# ASF repeats the track number, less one; this is what FFmpeg and tinytag call it.
_ZERO_BASED_TRACK = ("WM/Track", "_track")
_OPTIONS = {
    # No playlist format is listed, so a file can't make FFmpeg open anything else.
    "format_whitelist": "aac,ape,asf,au,avi,caf,dsf,flac,flv,iff,matroska,mov,mp3,mpc,mpc8,mxf,ogg,oma,rm,"
    "tak,tta,w64,wav,wv",
    "export_xmp": "1",
    # Tags are in the header: don't read on to learn about the streams.
    "probesize": "32",
    "analyzeduration": "1",
}


def read_container(file: BinaryIO) -> tuple[list[Field], list[Marker]]:
    """The fields and chapters that FFmpeg finds; none if it can't open the file."""
    import av

    try:
        # A nameless file, as FFmpeg takes some names for protocols or picture sequences.
        source = cast("BinaryIO", _Bounded(file))
        with av.open(source, "r", container_options=_OPTIONS, metadata_errors="replace") as container:
            fields = [field for field in container.metadata.items() if field[0] not in _ZERO_BASED_TRACK]
            for stream in container.streams.audio:  # where Ogg keeps its tags
                fields += stream.metadata.items()
            chapters = [
                Marker(float(chapter["start"] * unit), float(chapter["end"] * unit), title)
                for chapter in container.chapters()
                if (unit := chapter["time_base"]) and (title := _title(chapter["metadata"]))
            ]
    except (av.FFmpegError, OSError, ValueError):
        return [], []
    return _with_xmp(fields), chapters


def tinytag_fields(file: BinaryIO) -> list[Field] | None:
    """The fields that tinytag finds, or None if it fails. Unlike FFmpeg, it needs no decodable audio."""
    from tinytag import TinyTag, TinyTagException

    try:
        found = TinyTag.get(file_obj=cast("BinaryIO", _Bounded(file)), duration=False).as_dict()
    except (TinyTagException, OSError):
        return None

    # Properties of the audio are the values that aren't lists.
    lists = {name: items for name, items in found.items() if isinstance(items, list)}
    return _with_xmp([(name, item) for name in lists if name not in _ZERO_BASED_TRACK for item in lists[name]])


class _Bounded:
    """A file on which a damaged size can neither seek past the end nor fill the memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.seek(0, os.SEEK_END)
        self.tell = file.tell
        file.seek(0)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = (0, self.tell(), self._size)[whence]
        return self._file.seek(max(0, min(origin + offset, self._size)))

    def read(self, size: int = -1) -> bytes:
        if 0 <= size <= MAX_CHUNK_BYTES:
            return self._file.read(size)
        end = self._size if size < 0 else self.tell() + size
        content = self._file.read(MAX_CHUNK_BYTES)
        self.seek(end)
        return content


def _title(metadata: dict[str, str]) -> str:
    return next((value for name, value in metadata.items() if name.lower() == "title"), "")


def _with_xmp(fields: list[Field]) -> list[Field]:
    """`fields` with any XMP packet replaced by what it says."""
    return [
        field for name, value in fields for field in (xmp_fields(value) if name.lower() == "xmp" else [(name, value)])
    ]

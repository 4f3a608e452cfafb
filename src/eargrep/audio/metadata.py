"""What a file says about itself: tags, markers and the time of recording."""

import os
from dataclasses import dataclass, field

from eargrep.audio.chunks import byte_order
from eargrep.audio.container_tags import read_container, tinytag_fields
from eargrep.audio.marker import MAX_MARKERS, Marker
from eargrep.audio.recorders import separate_status, start_time
from eargrep.audio.riff import read_riff
from eargrep.audio.tags import MAX_TAG_CHARACTERS, MAX_TAGS, Field, clean, collect, descriptive_text

__all__ = [
    "MAX_MARKERS",
    "MAX_TAGS",
    "MAX_TAG_CHARACTERS",
    "Marker",
    "Metadata",
    "descriptive_text",
    "read_metadata",
]


@dataclass(frozen=True)
class Metadata:
    """Tags under lower-case keys, markers with text in order of time, and the start in ISO 8601."""

    tags: dict[str, str] = field(default_factory=dict)
    markers: tuple[Marker, ...] = ()
    recorded_at: str | None = None


def read_metadata(path: str) -> Metadata:
    """Whatever can be read from the file, by its content; a damaged or unknown one never raises.

    >>> read_metadata("A101_3.WAV").tags["scene"]  # doctest: +SKIP
    'A101'
    """
    if not os.path.isfile(path):  # opening a pipe would block
        return Metadata()
    try:
        fields, markers = _read(path)
    except OSError:
        return Metadata()
    tags = collect(separate_status(fields))
    labelled = {
        Marker(marker.start, max(marker.start, marker.end), text)
        for marker in markers
        if marker.start >= 0 and (text := clean(marker.text))
    }
    return Metadata(tags, tuple(sorted(labelled)[:MAX_MARKERS]), start_time(tags))


def _read(path: str) -> tuple[list[Field], list[Marker]]:
    with open(path, "rb") as file:
        header = file.read(12)
        if order := byte_order(header):
            return read_riff(file, order)
        fields = tinytag_fields(file)
        if fields is not None and header.startswith((b"fLaC", b"OggS")) and not _has_chapters(fields):
            return fields, []  # Vorbis comments hold everything, so the slower FFmpeg would add nothing
        more, chapters = read_container(file)
        return (fields or []) + more, chapters


def _has_chapters(comments: list[Field]) -> bool:
    return any(name.startswith("chapter") for name, _ in comments)

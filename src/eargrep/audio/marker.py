"""A labelled moment or span that is stored inside an audio file."""

from dataclasses import dataclass

MAX_MARKERS = 10_000


@dataclass(frozen=True, order=True)
class Marker:
    """Times are in seconds; `end == start` for a point."""

    start: float
    end: float
    text: str

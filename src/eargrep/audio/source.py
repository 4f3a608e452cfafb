"""What it takes to find and decode a recording."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A file with audio. Only `path` is needed to decode it; `survey` fills in the rest."""

    path: str
    rate: int = 0
    channels: int = 0
    duration: float = 0.0
    """Seconds. An estimate until the file has been decoded to its end."""
    seek_points: tuple[tuple[int, int], ...] = ()
    """(stream clock, bytes from the first packet) pairs, for formats that carry no timestamps."""

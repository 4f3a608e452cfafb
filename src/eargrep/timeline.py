"""All time arithmetic: spans, regular grids, and times as people write them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

_CLOCK = re.compile(r"(?:(?:(\d{1,6}):)?(\d{1,6}):)?(\d{1,9}(?:\.\d*)?|\.\d+)", re.ASCII)


@dataclass(frozen=True, order=True)
class Segment:
    """A span of time in seconds.

    >>> Segment(1, 3).overlap(Segment(2, 5))
    1
    """

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Segment") -> float:
        """The seconds that both spans share."""
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def intersects(self, other: "Segment") -> bool:
        """Whether the spans share time. A point intersects the spans that hold it."""
        if self.duration == 0 or other.duration == 0:
            return self.start <= other.end and other.start <= self.end
        return self.overlap(other) > 0

    def hull(self, other: "Segment") -> "Segment":
        return Segment(min(self.start, other.start), max(self.end, other.end))

    def within(self, bounds: "Segment") -> "Segment":
        """This span, cut to fit inside `bounds`."""
        start = min(max(self.start, bounds.start), bounds.end)
        return Segment(start, max(start, min(self.end, bounds.end)))

    def padded(self, seconds: float) -> "Segment":
        """Longer on both sides, but never starting before zero."""
        return Segment(max(0.0, self.start - seconds), self.end + seconds)

    def shifted(self, seconds: float) -> "Segment":
        return Segment(self.start + seconds, self.end + seconds)

    def __str__(self) -> str:
        return f"{format_time(self.start)}-{format_time(self.end)}"


ALL_TIME = Segment(0.0, math.inf)


@dataclass(frozen=True)
class Grid:
    """Steps of equal length from time zero.

    >>> Grid(0.5).covering(Segment(0.7, 1.6))
    range(1, 4)
    """

    step: float

    def covering(self, span: Segment) -> range:
        """The steps that `span` touches: at least one."""
        # The margin keeps rounding error from adding a step when an edge lies on the grid.
        first = math.floor(span.start / self.step + 1e-6)
        return range(first, max(first + 1, math.ceil(span.end / self.step - 1e-6)))

    def span(self, first: int, stop: int | None = None) -> Segment:
        """The time of step `first`, or of the steps from `first` up to `stop`."""
        return Segment(first * self.step, (first + 1 if stop is None else stop) * self.step)


def merge(spans: Iterable[Segment], gap: float = 0.0) -> list[Segment]:
    """Join spans that overlap or lie within `gap` of each other, in time order."""
    merged: list[Segment] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end + gap:
            merged[-1] = merged[-1].hull(span)
        else:
            merged.append(span)
    return merged


def parse_time(text: str) -> float | None:
    """Seconds from `7.5`, `41:07` or `1:02:03.5`; None for anything else."""
    clock = _CLOCK.fullmatch(text)
    if clock is None:
        return None
    hours, minutes, seconds = (float(part or 0) for part in clock.groups())
    if (clock[2] and seconds >= 60) or (clock[1] and minutes >= 60):
        return None
    return hours * 3600 + minutes * 60 + seconds


def format_time(seconds: float) -> str:
    """A time as a player shows it, to a tenth of a second: `41:07.2`."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"

"""Examples as users name them: a file, a folder, `FILE@1.5-3.2` or `FILE@41:07-41:09`."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from eargrep.errors import InputError
from eargrep.paths import PathLike, absolute
from eargrep.timeline import Segment, parse_time


@dataclass(frozen=True)
class Example:
    path: str
    span: Segment | None = None
    """None for all of it."""

    @classmethod
    def parse(cls, written: PathLike) -> "Example":
        """A name that exists as written is a file, whatever `@` it holds."""
        text = os.fspath(written)
        name, at, times = text.rpartition("@")
        if not at or os.path.lexists(absolute(text)):
            return cls(absolute(text))
        if _times(times) is None and not (name and os.path.lexists(absolute(name))):
            return cls(absolute(text))
        return cls(absolute(name), parse_span(times))

    def __str__(self) -> str:
        return f"{self.path}@{self.span}" if self.span else self.path


ExampleReader = Callable[[str], Example]


def parse_span(text: str) -> Segment:
    span = _times(text)
    if span is None:
        raise InputError(f"can't read the span {text!r}: write it like 1.5-3.2 or 41:07-41:09")
    if span.duration <= 0:
        raise InputError(f"the span {text} must end after it starts")
    return span


def _times(text: str) -> Segment | None:
    start, end = (parse_time(time.strip()) for time in text.replace("–", "-").partition("-")[::2])
    return None if start is None or end is None else Segment(start, end)

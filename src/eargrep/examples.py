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
        start, end = (parse_time(time.strip()) for time in times.replace("–", "-").partition("-")[::2])
        if start is None or end is None:
            if os.path.lexists(absolute(name)) and name:
                raise InputError(f"can't read the span {times!r}: write it like 1.5-3.2 or 41:07-41:09")
            return cls(absolute(text))
        if end <= start:
            raise InputError(f"the span {times} must end after it starts")
        return cls(absolute(name), Segment(start, end))

    def __str__(self) -> str:
        return f"{self.path}@{self.span}" if self.span else self.path


ExampleReader = Callable[[str], Example]

"""What the server's threads are busy with, for the page to show."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from eargrep.progress import Progress

_SHOWN_AFTER = 0.4


class StoppedError(Exception):
    """Nobody is waiting for this work any more."""


@dataclass
class Stage:
    name: str
    total: float | None
    done: float = 0.0
    began: float = field(default_factory=time.monotonic)

    @property
    def fraction(self) -> float | None:
        return min(1.0, self.done / self.total) if self.total else None

    @property
    def seconds_left(self) -> float | None:
        return (time.monotonic() - self.began) * (1 / self.fraction - 1) if self.fraction else None


class Activity(Progress):
    """Each thread has its own stage and its own way to be stopped, so searches and the indexer share one Library."""

    def __init__(self, echo: Callable[[str], None] | None = None) -> None:
        self.notes: deque[str] = deque(maxlen=5)
        self._echo = echo or super().note
        self._stages: dict[int, Stage] = {}
        self._stops: dict[int, threading.Event] = {}

    def stages(self) -> list[Stage]:
        return [stage for stage in list(self._stages.values()) if time.monotonic() - stage.began > _SHOWN_AFTER]

    @contextmanager
    def until(self, stop: threading.Event) -> Iterator[None]:
        """Work that this thread does inside raises StoppedError soon after `stop` is set."""
        self._stops[threading.get_ident()] = stop
        try:
            self.advance(0)
            yield
        finally:
            del self._stops[threading.get_ident()]
            self.end()

    def begin(self, stage: str, total: float | None) -> None:
        self._stages[threading.get_ident()] = Stage(stage, total)

    def advance(self, amount: float) -> None:
        if (stop := self._stops.get(threading.get_ident())) and stop.is_set():
            raise StoppedError
        if stage := self._stages.get(threading.get_ident()):
            stage.done += amount

    def end(self) -> None:
        self._stages.pop(threading.get_ident(), None)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)
            self._echo(message)

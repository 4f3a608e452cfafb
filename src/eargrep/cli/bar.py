"""Progress on stderr: a bar with the time left on a terminal, and an occasional line in a log."""

import sys
import time
from typing import TYPE_CHECKING

from eargrep.cli.output import say
from eargrep.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_BAR_AFTER = 0.3  # Quick stages show nothing, and don't pay for importing Rich.
_LINE_EVERY = 30.0


class Bar(Progress):
    def __init__(self) -> None:
        self._live: rich.progress.Progress | None = None
        self.begin("", None)

    def begin(self, stage: str, total: float | None) -> None:
        self.end()
        self._stage, self._total, self._done = stage, total, 0.0
        self._began = self._last_line = time.monotonic()

    def advance(self, amount: float) -> None:
        self._done += amount
        now = time.monotonic()
        if not self._stage or now - self._began < _BAR_AFTER:
            return
        if sys.stderr.isatty():
            live = self._live or self._start()
            live.update(live.task_ids[0], completed=self._done, left=self._time_left(now))
        elif now - self._last_line >= _LINE_EVERY and self._total:
            self._last_line = now
            say(f"{self._stage}: {self._done / self._total:.0%}, {self._time_left(now)}")

    def end(self) -> None:
        self._stage = ""
        if self._live:
            self._live.stop()
            self._live = None

    def note(self, message: str) -> None:
        say(message)

    def _time_left(self, now: float) -> str:
        if not self._total or not self._done:
            return ""
        minutes, seconds = divmod(round((now - self._began) * max(self._total / self._done - 1, 0)), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left"

    def _start(self) -> "rich.progress.Progress":
        from rich import progress
        from rich.console import Console

        columns = ("{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), "{task.fields[left]}")
        self._live = progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
        self._live.add_task(self._stage, total=self._total, left="")
        self._live.start()
        return self._live

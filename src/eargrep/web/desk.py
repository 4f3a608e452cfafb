"""What the routes share: the library, the threads that call it, and the indexer in the background."""

import asyncio
import logging
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from fastapi import Depends, Request

from eargrep.errors import EargrepError
from eargrep.library import Library
from eargrep.paths import PathLike
from eargrep.web.activity import Activity, StoppedError
from eargrep.web.examples import Examples

T = TypeVar("T")
Lane = Literal["search", "audio", "pictures", "status", "teach", "slow"]
# Sound never queues behind a search, nor a search behind an export. The threads last, as each holds a connection.
_THREADS: dict[Lane, int] = {"search": 2, "audio": 2, "pictures": 2, "status": 1, "teach": 1, "slow": 2}
_log = logging.getLogger("eargrep")


class Desk:
    def __init__(self, folder: PathLike | None, echo: Callable[[str], None] | None = None) -> None:
        self.activity = Activity(echo)
        self.library = Library(folder, progress=self.activity)
        self._scratch = tempfile.TemporaryDirectory(prefix="eargrep-", ignore_cleanup_errors=True)
        self.scratch = Path(self._scratch.name)
        self.examples = Examples(self.library, self.scratch)
        self.indexing = False
        """Whether the first pass over the served paths is still running."""
        self.runs = 0
        """Counts the indexer's reports. A run may begin and end between two of the page's looks."""
        self.index_error: str | None = None
        self.skipped: dict[str, str] = {}
        """What the indexer passed over that the library doesn't remember, such as folders it can't read."""
        self._lanes = {lane: ThreadPoolExecutor(count, f"eargrep-{lane}") for lane, count in _THREADS.items()}
        self._closing = threading.Event()
        self._stops: set[threading.Event] = set()
        self._indexer: threading.Thread | None = None

    def watch(self, paths: Sequence[PathLike], options: Mapping[str, Any]) -> None:
        """Index the paths and follow their changes, until the desk closes."""

        def work() -> None:
            try:
                with suppress(StoppedError), self.activity.until(self._closing):
                    for report in self.library.watch(paths, stop=self._closing, **options):
                        self.skipped = {**self.skipped, **dict(report.skipped)}
                        self.runs += 1
                        self.indexing = False
            except Exception as error:
                self.index_error = str(error)
                self.activity.note(f"Indexing stopped: {error}")
                if not isinstance(error, EargrepError | OSError):
                    raise
            finally:
                self.indexing = False

        self.indexing = True
        self._indexer = threading.Thread(target=work, name="eargrep-indexer", daemon=True)
        self._indexer.start()

    def warm_up(self) -> None:
        """Load the models, so that the first keystroke needn't."""

        def work() -> None:
            try:
                with self.activity.until(self._closing):
                    if self.library.status().files:
                        self.library.media.cards(self.library.search("something far away", limit=1, min_score=0))
            except (EargrepError, StoppedError) as error:  # The first real search will report it.
                _log.debug("no warm-up: %s", error)

        self._lanes["search"].submit(work)

    async def run(self, lane: Lane, work: Callable[[], T], request: Request | None = None) -> T:
        """`work()` on a thread. Given the request, it stops when the browser stops waiting for it."""
        stop = threading.Event()

        def stoppable() -> T:
            with self.activity.until(stop):
                return work()

        future = asyncio.wrap_future(self._lanes[lane].submit(stoppable))
        self._stops.add(stop)
        try:
            while not (await asyncio.wait([future], timeout=0.03))[0]:
                if stop.is_set() or (request and await request.is_disconnected()):
                    raise StoppedError
            return future.result()
        finally:
            self._stops.remove(stop)
            stop.set()
            future.cancel()

    def interrupt(self) -> None:
        """Stop whatever `run` is waiting for."""
        for stop in list(self._stops):
            stop.set()

    def close(self) -> None:
        self._closing.set()
        if self._indexer:
            self._indexer.join()
        for lane in self._lanes.values():
            lane.shutdown(cancel_futures=True)
        self.library.close()
        self._scratch.cleanup()


async def _desk_of(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk_of)]

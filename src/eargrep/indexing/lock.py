"""One process at a time indexes a library."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from eargrep.errors import BusyError
from eargrep.progress import Progress
from eargrep.store.database import Database


@contextmanager
def sole_writer(db: Database, progress: Progress, wait: float | None = None) -> Iterator[None]:
    """Wait, for at most `wait` seconds, until no other process is indexing. The lock dies with its holder."""
    from filelock import FileLock, Timeout

    lock = FileLock(db.folder / "index.lock")
    began, told = time.monotonic(), False
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.25)
        except Timeout:
            if wait is not None and time.monotonic() - began >= wait:
                raise BusyError(f"another eargrep is indexing the library {db.folder}") from None
            if not told:
                progress.note("Waiting for another eargrep, which is indexing this library")
            told = True
            progress.advance(0)
    try:
        yield
    finally:
        lock.release()

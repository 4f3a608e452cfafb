"""One process at a time indexes a library."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from eargrep.errors import BusyError, LibraryError
from eargrep.progress import Progress
from eargrep.store.database import Database


@contextmanager
def sole_writer(db: Database, progress: Progress, wait: float | None = None) -> Iterator[None]:
    """Wait, for at most `wait` seconds, until no other process is indexing. The lock dies with its holder."""
    began, told = time.monotonic(), False
    while (lock := _take(db)) is None:
        if wait is not None and time.monotonic() - began >= wait:
            raise BusyError(f"another eargrep is indexing the library {db.folder}")
        if not told:
            progress.note("Waiting for another eargrep, which is indexing this library")
        told = True
        progress.advance(0)
    with closing(lock):
        yield


def _take(db: Database) -> sqlite3.Connection | None:
    """A transaction on an empty database: importing `filelock` would be a tenth of a large refresh."""
    lock = None
    try:
        lock = sqlite3.connect(db.folder / "index.lock", timeout=0.25, isolation_level=None)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        return lock
    except sqlite3.DatabaseError as error:
        if lock:
            lock.close()
        if error.sqlite_errorname == "SQLITE_BUSY":
            return None
        raise LibraryError(f"can't use the library {db.folder}: {error}") from error

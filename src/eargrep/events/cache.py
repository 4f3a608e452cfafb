"""Work that needn't be done twice: scans, and the features of examples. It may be deleted at any time."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

_MAX_BYTES = 512 << 20
_SET_UP = """PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS entries (topic TEXT NOT NULL, size INTEGER NOT NULL, value BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS by_topic ON entries (topic, size)"""


class Cache:
    """A topic names everything that its values depend on, so none is ever stale. The oldest make room."""

    def __init__(self, library_folder: Path) -> None:
        self._path = library_folder / "cache" / "events.sqlite"

    def get(self, topic: str) -> list[bytes]:
        return [value for (value,) in self._run("SELECT value FROM entries WHERE topic = ? ORDER BY rowid", topic)]

    def add(self, topic: str, value: bytes) -> None:
        self._run("INSERT INTO entries VALUES (?, ?, ?)", topic, len(value), value)

    def clear(self) -> None:
        self._run("DELETE FROM entries")

    def trim(self) -> None:
        self._run(
            """DELETE FROM entries WHERE rowid IN (SELECT id FROM
            (SELECT rowid AS id, sum(size) OVER (ORDER BY rowid DESC) AS newer FROM entries) WHERE newer > ?)""",
            _MAX_BYTES,
        )

    def _run(self, sql: str, *parameters: Any) -> list[Any]:
        """A cache that is locked, read-only or damaged only costs time."""
        try:
            self._path.parent.mkdir(exist_ok=True)
            with closing(sqlite3.connect(self._path, isolation_level=None)) as connection:
                connection.executescript(_SET_UP)
                return connection.execute(sql, parameters).fetchall()
        except (OSError, sqlite3.OperationalError):
            return []
        except sqlite3.DatabaseError:
            self._path.unlink(missing_ok=True)
            return []

"""The SQLite file that holds the truth: connections, transactions, settings and the format version."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eargrep.errors import LibraryError

if TYPE_CHECKING:
    import numpy as np

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"EARG")
_FILE = "library.sqlite"
_SET_UP = "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA mmap_size = 0; PRAGMA secure_delete = ON"
_SCHEMA = Path(__file__).with_name("schema")


class Database:
    """Safe to share between threads: each gets its own connection.

    >>> with db.writing():
    ...     db.set("sound_model", "builtin")
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._local = threading.local()
        self._connections: dict[sqlite3.Connection, threading.Thread] = {}
        try:
            with self._explained():
                folder.mkdir(parents=True, exist_ok=True)
                if self._format_version() == 0:
                    self._create()
        except LibraryError:
            self.close()
            raise

    @staticmethod
    def exists_in(folder: Path) -> bool:
        return os.path.exists(folder / _FILE)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[0].close()
        self._local = threading.local()

    def shrink(self) -> None:
        """Give the space of deleted rows back to the disk. Call it outside any transaction."""
        if self.value("PRAGMA freelist_count") > 100:
            with self._explained():
                self._connection.executescript("PRAGMA incremental_vacuum")

    def wipe_deleted(self) -> None:
        """Deleted text lingers in the full-text indexes and in the log. Call it outside any transaction."""
        with self.writing():
            for (table,) in self.rows("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5%'"):
                self.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        self.shrink()
        with self._explained():
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def size(self) -> int:
        """Bytes on disk, with the vector indexes."""
        total = 0
        for path in [*self.folder.glob(f"{_FILE}*"), *self.folder.glob("vectors/*/*")]:
            with suppress(FileNotFoundError):  # An indexer may be replacing it.
                total += path.stat().st_size
        return total

    def reading(self) -> AbstractContextManager[None]:
        """Everything read inside sees one state of the library, whatever an indexer does meanwhile."""
        # Every query passes here, and a generator's context costs more than most of them.
        return nullcontext() if self._connection.in_transaction else self._transaction("BEGIN")

    @contextmanager
    def writing(self, *, counted: bool = True) -> Iterator[None]:
        """All or nothing. Each write that is `counted` raises `generation`, which tells caches that they are stale."""
        counted = counted and not self._connection.in_transaction
        with self._transaction("BEGIN IMMEDIATE"):
            changes = self._connection.total_changes
            yield
            if counted and self._connection.total_changes != changes:
                self.count("generation")

    def execute(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        assert self._connection.in_transaction, "use Database.reading() or .writing()"
        return self._connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterator[Sequence[Any]] | Sequence[Sequence[Any]]) -> None:
        assert self._connection.in_transaction, "use Database.writing()"
        self._connection.executemany(sql, rows)

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self.reading():
            return self.execute(sql, *parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        with self.reading():
            row = self.execute(sql, *parameters).fetchone()
        return row[0] if row else None

    def integers(self, sql: str, *parameters: Any, columns: Sequence[str]) -> list["np.ndarray"]:
        """Whole columns of a query as arrays, without a Python object per row. None may be NULL."""
        import numpy as np

        joined = ", ".join(f"group_concat({column})" for column in columns)
        texts = self.rows(f"SELECT {joined} FROM ({sql})", *parameters)[0]
        return [np.fromstring(text or "", np.int64, sep=",") for text in texts]

    def get(self, key: str) -> str | None:
        value: str | None = self.value("SELECT value FROM settings WHERE key = ?", key)
        return value

    def set(self, key: str, value: str) -> None:
        self.execute(
            "INSERT INTO settings VALUES (?, ?) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2", key, value
        )

    def unset(self, key: str) -> None:
        self.execute("DELETE FROM settings WHERE key = ?", key)

    def count(self, key: str) -> int:
        """Raise a counter and give its new value."""
        sql = "INSERT INTO settings VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
        return int(self.execute(sql, key).fetchall()[0][0])

    @property
    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            with self._explained():
                connection = self._local.connection = self._connect()
        return connection

    def _connect(self) -> sqlite3.Connection:
        for other, thread in list(self._connections.items()):
            if not thread.is_alive() and self._connections.pop(other, False):
                other.close()
        connection = sqlite3.connect(self.folder / _FILE, timeout=60, isolation_level=None, check_same_thread=False)
        self._connections[connection] = threading.current_thread()
        connection.executescript(_SET_UP)
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        connection = self._connection
        if connection.in_transaction:
            yield
            return
        try:
            connection.execute(begin)
            yield
            connection.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise
            raise LibraryError(f"can't use the library {self.folder}: {error}") from error
        finally:
            connection.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileExistsError as error:
            raise LibraryError(f"can't open the library {self.folder}: it is a file, not a folder") from error
        except (OSError, sqlite3.DatabaseError) as error:
            raise LibraryError(f"can't use the library {self.folder}: {error}") from error

    def _format_version(self) -> int:
        with self.reading():
            version: int = self.value("PRAGMA user_version")
            ours = self.value("PRAGMA application_id") == _APPLICATION_ID
            empty = not self.value("SELECT count(*) FROM sqlite_master")
        if not ours and not empty:
            raise LibraryError(f"{self.folder} holds a database that isn't an eargrep library")
        if version > FORMAT_VERSION:
            raise LibraryError(
                f"the library {self.folder} has format {version}, from a newer eargrep; "
                f"this one reads up to {FORMAT_VERSION}. Upgrade eargrep to open it"
            )
        return version

    def _create(self) -> None:
        import uuid

        from filelock import FileLock

        with FileLock(self.folder / "create.lock"):
            if self._format_version():
                return
            tables = "".join(path.read_text(encoding="utf-8") for path in sorted(_SCHEMA.glob("*.sql")))
            self._connection.executescript(
                f"""PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA journal_mode = WAL; BEGIN; {tables}
                INSERT INTO settings VALUES ('id', '{uuid.uuid4().hex}'), ('generation', 0);
                PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"""
            )

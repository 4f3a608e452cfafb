"""The files that have lately gone, or been given other audio. Their analysis and entries wait a while for them."""

import json
import os
import time
from typing import NamedTuple

from eargrep.store.database import Database
from eargrep.store.places import UNDER, bounds

KEPT_SECONDS = 7 * 86400
"""In case a file was only moved to a folder that is indexed later."""


class Departure(NamedTuple):
    path: str
    modified: int
    catalogue: dict[str, str]


def note(db: Database, files: list[int]) -> None:
    """Call it before the files are deleted or changed."""
    sql = """INSERT OR REPLACE INTO departures SELECT recording, path, modified, catalogue, ?
        FROM files JOIN details ON file = id WHERE id = ? AND recording IS NOT NULL"""
    db.execute_many(sql, [(time.time(), file) for file in files])


def of_recording(db: Database, recording: int) -> list[Departure]:
    """The latest first."""
    sql = "SELECT path, modified, catalogue FROM departures WHERE recording = ? ORDER BY left_at DESC, path"
    rows = db.rows(sql, recording)
    return [Departure(os.fsdecode(path), modified, json.loads(entry)) for path, modified, entry in rows]


def settle(db: Database, recording: int, path: str) -> None:
    """The file has turned up."""
    db.execute("DELETE FROM departures WHERE recording = ? AND path = ?", recording, os.fsencode(path))


def next_expiry(db: Database) -> float | None:
    first: float | None = db.value("SELECT min(left_at) FROM departures")
    return None if first is None else first + KEPT_SECONDS


def expire(db: Database) -> None:
    db.execute("DELETE FROM departures WHERE left_at <= ?", time.time() - KEPT_SECONDS)
    db.execute("DELETE FROM recordings WHERE orphaned AND id NOT IN (SELECT recording FROM departures)")


def forget(db: Database, root: str) -> bool:
    """Those under a path, with their recordings unless another file has them. Tells whether there were any."""
    gone = db.execute(f"DELETE FROM departures WHERE {UNDER} RETURNING recording", *bounds(root)).fetchall()
    db.execute_many("DELETE FROM recordings WHERE id = ? AND orphaned", gone)
    return bool(gone)

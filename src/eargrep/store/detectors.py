"""Taught detectors, their examples, and the pool of key events. The blobs are packed by `eargrep.events`."""

import os
import unicodedata
import uuid
from collections.abc import Iterable
from typing import Literal, NamedTuple

from eargrep.errors import InputError
from eargrep.store.database import Database


class Entry(NamedTuple):
    id: int
    name: str
    revision: str


class ExampleRow(NamedTuple):
    path: str
    start: float
    end: float
    positive: bool


def every(db: Database) -> list[Entry]:
    return [Entry(*row) for row in db.rows("SELECT id, name, revision FROM detectors ORDER BY folded_name")]


def find(db: Database, name: str) -> Entry | None:
    return next((entry for entry in every(db) if _folded(entry.name) == _folded(name)), None)


def named(db: Database, name: str) -> Entry:
    if entry := find(db, name):
        return entry
    known = ", ".join(entry.name for entry in every(db))
    advice = f"The library has: {known}" if known else "Make one with `eargrep teach`"
    raise InputError(f"there is no detector named {name!r}. {advice}")


def blob(db: Database, entry: Entry, column: Literal["settings", "report", "model"]) -> bytes:
    return bytes(db.value(f"SELECT {column} FROM detectors WHERE id = ?", entry.id))


def examples(db: Database, entry: Entry) -> list[ExampleRow]:
    """Each under the path that its audio has now, if the library holds it."""
    sql = "SELECT path, start, end, positive, digest FROM detector_examples WHERE detector = ? ORDER BY id"
    return [
        ExampleRow(_present_path(db, path, digest), start, end, bool(positive))
        for path, start, end, positive, digest in db.rows(sql, entry.id)
    ]


def _present_path(db: Database, path: bytes, digest: str) -> str:
    sql = """SELECT path FROM recordings JOIN files ON recording = recordings.id WHERE digest = ?
        ORDER BY path != ?, offline, path"""
    return os.fsdecode(db.value(sql, bytes.fromhex(digest), path) or path)


def refusals(db: Database, entry: Entry) -> list[tuple[int, float, float]]:
    """The recording, start and end of each counter-example whose very audio the library holds."""
    sql = "SELECT digest, start, end FROM detector_examples WHERE detector = ? AND NOT positive"
    return [
        (recording, start, end)
        for digest, start, end in db.rows(sql, entry.id)
        if (recording := db.value("SELECT id FROM recordings WHERE digest = ?", bytes.fromhex(digest)))
    ]


def clips(db: Database, entry: Entry) -> list[bytes]:
    return [clip for (clip,) in db.rows("SELECT clip FROM detector_examples WHERE detector = ? ORDER BY id", entry.id)]


def save(
    db: Database,
    name: str,
    settings: bytes,
    report: bytes,
    model: bytes,
    marks: Iterable[tuple[ExampleRow, str, bytes]],
) -> None:
    """Add a detector, or replace the one of that name. Each mark comes with its digest and its packed clip."""
    db.execute("DELETE FROM detectors WHERE folded_name = ?", _folded(name))
    row = (name, _folded(name), uuid.uuid4().hex, settings, report, model)
    detector = db.execute("INSERT INTO detectors VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row).lastrowid
    db.execute_many(
        "INSERT INTO detector_examples VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        ((detector, os.fsencode(mark.path), *mark[1:], digest, clip) for mark, digest, clip in marks),
    )


def delete(db: Database, entry: Entry) -> None:
    db.execute("DELETE FROM detectors WHERE id = ?", entry.id)
    db.execute("PRAGMA incremental_vacuum").fetchall()


def pool(db: Database, kind: str, most: int) -> list[str]:
    sql = "SELECT recipe FROM key_event_pool WHERE kind = ? ORDER BY wins DESC, recipe LIMIT ?"
    return [recipe for (recipe,) in db.rows(sql, kind, most)]


def add_to_pool(db: Database, kind: str, recipes: list[str]) -> None:
    sql = "INSERT INTO key_event_pool VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET wins = wins + 1"
    db.execute_many(sql, [(kind, recipe) for recipe in recipes])


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()

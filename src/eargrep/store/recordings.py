"""Recordings: the analysed audio behind one or more files."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eargrep.audio.source import Source
from eargrep.features import PARTS, Features, Windows
from eargrep.models.trunk import FRAMES_PER_CELL
from eargrep.store.database import Database
from eargrep.timeline import Segment


@dataclass(frozen=True)
class Headway:
    """How far a recording's analysis has come."""

    part_count: int | None
    with_windows: set[int]


def find_or_add(db: Database, digest: bytes, source: Source) -> int:
    known: int | None = db.value("SELECT id FROM recordings WHERE digest = ?", digest)
    if known is not None:
        return known
    cursor = db.execute(
        "INSERT INTO recordings (digest, rate, channels, duration, seek_points) VALUES (?, ?, ?, ?, ?)",
        *(digest, source.rate, source.channels, source.duration, np.array(source.seek_points, "<i8").tobytes()),
    )
    return int(cursor.lastrowid or 0)


def digest(db: Database, recording: int) -> bytes:
    return bytes(db.value("SELECT digest FROM recordings WHERE id = ?", recording))


def source(db: Database, recording: int, path: str) -> Source:
    """What it takes to decode the recording from `path`, one of its files."""
    sql = "SELECT rate, channels, duration, seek_points FROM recordings WHERE id = ?"
    rate, channels, duration, points = db.rows(sql, recording)[0]
    pairs = np.frombuffer(points, "<i8").reshape(-1, 2).tolist()
    return Source(path, rate, channels, duration, tuple((clock, offset) for clock, offset in pairs))


def headway(db: Database, recording: int) -> Headway:
    return Headway(
        db.value("SELECT part_count FROM recordings WHERE id = ?", recording),
        {part for (part,) in db.rows("SELECT part FROM windows WHERE recording = ?", recording)},
    )


def is_unfinished(db: Database, recording: int) -> bool:
    return bool(db.value("SELECT sequence IS NULL AND NOT orphaned FROM recordings WHERE id = ?", recording))


def save_features(db: Database, recording: int, part: int, features: Features) -> None:
    arrays = (features.levels, features.cells, features.wavelets, features.frames)
    sql = "INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)"
    db.execute(sql, recording, part, features.duration, *(array.tobytes() for array in arrays))


def save_windows(db: Database, recording: int, part: int, windows: Windows) -> None:
    arrays = (windows.spans.astype("<f4"), windows.acoustics, windows.vectors)
    sql = "INSERT OR REPLACE INTO windows VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, recording, part, *(array.tobytes() for array in arrays))


def save_part_count(db: Database, recording: int, count: int) -> None:
    db.execute("UPDATE recordings SET part_count = min(coalesce(part_count, ?2), ?2) WHERE id = ?1", recording, count)


def finish(db: Database, recording: int, part_count: int) -> None:
    """Mark a recording as whole, which hands it to the vector index."""
    for table in ("parts", "windows"):
        db.execute(f"DELETE FROM {table} WHERE recording = ? AND part >= ?", recording, part_count)
    last = db.value("SELECT duration FROM parts WHERE recording = ? AND part = ?", recording, part_count - 1)
    db.execute(
        "UPDATE recordings SET duration = ?, part_count = ?, analysed = 1, sequence = ? WHERE id = ?",
        *(PARTS.span(part_count - 1).start + last, part_count, db.count("sequence"), recording),
    )


def forget_windows(db: Database) -> None:
    """Drop what a sound model made, for another to take its place."""
    db.execute("DELETE FROM windows")
    db.execute("UPDATE recordings SET sequence = NULL")
    db.count("window_epoch")


def parts(db: Database, recording: int, span: Segment | None = None) -> Iterator[Features]:
    """The stored parts of a recording, or those that `span` touches, one at a time."""
    wanted = range(1 << 30) if span is None else PARTS.covering(span)
    sql = "SELECT part FROM parts WHERE recording = ? AND part >= ? AND part < ? ORDER BY part"
    for (part,) in db.rows(sql, recording, wanted.start, wanted.stop):
        sql = "SELECT duration, levels, cells, frames, wavelets FROM parts WHERE recording = ? AND part = ?"
        for duration, levels, cells, frames, wavelets in db.rows(sql, recording, part):
            yield Features(
                PARTS.span(part).start,
                duration,
                np.frombuffer(levels, np.uint8),
                np.frombuffer(cells, np.int8).reshape(-(-len(levels) // FRAMES_PER_CELL), -1),
                np.frombuffer(frames, np.int8).reshape(len(levels), -1),
                np.frombuffer(wavelets, np.uint8).reshape(len(levels), -1),
            )


def features(db: Database, recording: int, span: Segment) -> Features | None:
    """The stored features of the whole seconds that a span touches."""
    found = list(parts(db, recording, span))
    return Features.join(found).during(span) if found else None


def finished_windows(db: Database, after: int, most: int) -> Iterator[tuple[int, int, Windows]]:
    """(sequence, recording, a part's windows) for the next `most` recordings."""
    sql = """SELECT sequence, id, spans, vectors, acoustics
        FROM (SELECT id, sequence FROM recordings WHERE sequence > ? ORDER BY sequence LIMIT ?)
        JOIN windows ON recording = id ORDER BY sequence, part"""
    for sequence, recording, spans, vectors, acoustics in db.execute(sql, after, most):
        times = np.frombuffer(spans, "<f4").reshape(-1, 2)
        shape = (len(times), -1) if len(times) else (0, 0)
        arrays = np.frombuffer(vectors, np.int8).reshape(shape), np.frombuffer(acoustics, np.uint8).reshape(shape)
        yield sequence, recording, Windows(times, *arrays)


def note_orphans(db: Database, recordings: set[int]) -> None:
    """For recordings that may have lost or gained a file."""
    sql = "UPDATE recordings SET orphaned = NOT EXISTS (SELECT 1 FROM files WHERE recording = ?1) WHERE id = ?1"
    db.execute_many(sql, [(recording,) for recording in recordings])


def is_analysed(db: Database, recording: int | None) -> bool:
    return bool(db.value("SELECT analysed FROM recordings WHERE id = ?", recording))

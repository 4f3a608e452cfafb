"""Files: where recordings lie, and what their names, tags and catalogue rows say."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from eargrep.audio.metadata import Marker, descriptive_text
from eargrep.store import departures, recordings
from eargrep.store.database import Database
from eargrep.store.places import UNDER, bounds
from eargrep.text.names import meaningful_words, name_text
from eargrep.text.words import fold, stems

RETRY = -1
"""A modification time that no file has, so that the next run reads the file again."""
_MEANING_WORDS = 60


class Stamp(NamedTuple):
    """What a stat says: if it is the same, so is the file."""

    size: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns)


class File(NamedTuple):
    id: int
    path: str
    size: int
    modified: int
    recording: int | None
    offline: bool
    problem: str | None

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.size, self.modified)

    def is_current(self) -> bool:
        """Whether the file is on disk just as it was indexed."""
        try:
            return Stamp.of(os.stat(self.path)) == self.stamp
        except OSError:
            return False


@dataclass(frozen=True)
class Details:
    folders: list[str] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    catalogue: dict[str, str] = field(default_factory=dict)
    recorded_at: str | None = None


_SELECT = "SELECT id, path, size, modified, recording, offline, problem FROM files"


def _select(db: Database, where: str, *parameters: object) -> list[File]:
    return [File(row[0], os.fsdecode(row[1]), *row[2:]) for row in db.rows(f"{_SELECT} WHERE {where}", *parameters)]


def under(db: Database, root: str) -> list[File]:
    return _select(db, UNDER, *bounds(root))


def any_under(db: Database, root: str) -> bool:
    return bool(db.value(f"SELECT 1 FROM files WHERE {UNDER}", *bounds(root)))


def stamps(db: Database, root: str) -> dict[str, tuple[int, int]]:
    """The stamp of each file under a path. Whole columns are fetched at once, which is several times quicker."""
    columns = "CAST(group_concat(path, x'00') AS BLOB), group_concat(size), group_concat(modified)"
    paths, *numbers = db.rows(f"SELECT {columns} FROM files WHERE {UNDER}", *bounds(root))[0]
    if paths is None:
        return {}
    sizes, times = (map(int, column.split(",")) for column in numbers)
    return dict(zip(os.fsdecode(paths).split("\0"), zip(sizes, times, strict=True), strict=True))


def out_of_the_ordinary(db: Database) -> list[File]:
    """Those that are offline or have no audio."""
    return _select(db, "id IN (SELECT id FROM files WHERE offline OR recording IS NULL)")


def by_id(db: Database, file: int) -> File | None:
    return next(iter(_select(db, "id = ?", file)), None)


def by_path(db: Database, path: str) -> File | None:
    return next(iter(_select(db, "path = ?", os.fsencode(path))), None)


def of_recording(db: Database, recording: int) -> list[File]:
    """Its copies, those that are online first."""
    return _select(db, "recording = ? ORDER BY offline, path", recording)


def with_stem(db: Database, stem: str) -> list[File]:
    """The files with audio whose path is `stem`, with any one extension or none."""
    found = _select(db, "path >= ? AND path < ? AND recording IS NOT NULL", os.fsencode(stem), os.fsencode(stem) + b"/")
    return [file for file in found if stem in (file.path, os.path.splitext(file.path)[0])]


def unfinished(db: Database) -> list[File]:
    return _select(db, "recording IN (SELECT id FROM recordings WHERE sequence IS NULL) ORDER BY offline, path")


def with_problems(db: Database) -> list[File]:
    return _select(db, "recording IS NULL AND problem != '' ORDER BY path")


def details(db: Database, file: int) -> Details:
    for *texts, recorded_at in db.rows(
        "SELECT folders, tags, catalogue, recorded_at FROM details WHERE file = ?", file
    ):
        folders, tags, catalogue = map(json.loads, texts)
        return Details(folders, tags, catalogue, recorded_at)
    return Details()


def markers(db: Database, file: int) -> list[Marker]:
    return [Marker(*row) for row in db.rows("SELECT start, end, text FROM markers WHERE file = ? ORDER BY start", file)]


def save(db: Database, path: str, stamp: Stamp, recording: int | None, problem: str | None) -> int:
    """Add a file or replace what is known of its content. Its id stays the same."""
    before = by_path(db, path)
    if before and before.recording != recording:
        departures.note(db, [before.id])
    cursor = db.execute(
        """INSERT INTO files (path, size, modified, recording, problem, folded_path) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT (path) DO UPDATE SET size = ?2, modified = ?3, recording = ?4, problem = ?5, offline = 0
        RETURNING id""",
        *(os.fsencode(path), *stamp, recording, problem, fold(path).replace("\\", "/")),
    )
    file: int = cursor.fetchall()[0][0]
    recordings.note_orphans(db, set(filter(None, (recording, before.recording if before else None))))
    return file


def save_details(db: Database, file: int, path: str, known: Details) -> None:
    texts = (json.dumps(value) for value in (known.folders, known.tags, known.catalogue))
    db.execute("INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?, ?)", file, *texts, known.recorded_at)

    name = os.path.splitext(os.path.basename(path))[0]
    columns = ([name], known.folders, [*known.catalogue.values(), *known.tags.values()])
    db.execute("DELETE FROM file_words WHERE rowid = ?", file)
    sql = "INSERT INTO file_words (rowid, name, folders, tags) VALUES (?, ?, ?, ?)"
    db.execute(sql, file, *map(_searchable, columns))

    said = meaningful_words(name) + meaningful_words(
        " ".join([*known.catalogue.values(), descriptive_text(known.tags)])
    )
    if len(said) < 3:  # Only a terse name needs its folder to make sense of it.
        said = [word for folder in known.folders[-1:] for word in meaningful_words(folder)] + said
    meaning = None
    if text := " ".join(list(dict.fromkeys(said))[:_MEANING_WORDS]):
        sql = "INSERT INTO meanings (text) VALUES (?) ON CONFLICT DO UPDATE SET text = text RETURNING id"
        meaning = db.execute(sql, text).fetchall()[0][0]
    db.execute("UPDATE files SET meaning = ? WHERE id = ?", meaning, file)


def _searchable(texts: Iterable[str]) -> str:
    # The mark between values keeps a phrase from matching across two of them.
    return " ¦ ".join(" ".join(stems(name_text(text))) for text in texts)


def save_markers(db: Database, file: int, found: Iterable[Marker]) -> None:
    db.execute("DELETE FROM markers WHERE file = ?", file)
    for marker in found:
        sql = "INSERT INTO markers (file, start, end, text) VALUES (?, ?, ?, ?)"
        row = db.execute(sql, file, marker.start, marker.end, marker.text).lastrowid
        db.execute("INSERT INTO marker_words (rowid, text) VALUES (?, ?)", row, _searchable([marker.text]))


def set_offline(db: Database, files: Iterable[File], offline: bool) -> None:
    changed = [(offline, file.id) for file in files if file.offline != offline]
    db.execute_many("UPDATE files SET offline = ? WHERE id = ?", changed)


def delete(db: Database, files: list[File]) -> None:
    departures.note(db, [file.id for file in files])
    db.execute_many("DELETE FROM files WHERE id = ?", [(file.id,) for file in files])
    recordings.note_orphans(db, {file.recording for file in files if file.recording is not None})


def delete_unused_meanings(db: Database) -> None:
    db.execute("DELETE FROM meanings WHERE NOT EXISTS (SELECT 1 FROM files WHERE meaning = meanings.id)")


def searchable(db: Database) -> list[File]:
    return _select(db, "problem IS NOT ''")

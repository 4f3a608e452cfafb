"""Transcripts: their passages, and the indexes by wording, by sound and by meaning."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eargrep.store import settings
from eargrep.store.database import Database
from eargrep.store.embedded import embedded_rows, last_embedded
from eargrep.store.files import File
from eargrep.store.mapped import MappedTable
from eargrep.text.passage import PAUSE, Word, pack_words, unpack_words
from eargrep.text.spoken import sound, tokens
from eargrep.text.words import stem_all
from eargrep.vectors import Columns

RUN_ON = 8
"""The full-text row of a passage also holds this many words of what follows it."""
_OWNED = "recording IS ? AND file IS ?"
_COLUMNS = "id, recording, file, start, passages.text, words"


class Owner(NamedTuple):
    """A recording, for recognised words, or else a file, for those of its subtitles."""

    recording: int | None
    file: int | None


class Passage(NamedTuple):
    id: int
    recording: int | None
    file: int | None
    start: float
    text: str
    packed: bytes

    @property
    def owner(self) -> Owner:
        return Owner(self.recording, self.file)

    @property
    def words(self) -> list[Word]:
        return unpack_words(self.text, self.packed)


def save(
    db: Database, owner: Owner, part: int, found: Sequence[Sequence[Word]], vectors: np.ndarray | None = None
) -> None:
    """Replace the passages of one part."""
    sql = f"DELETE FROM passages WHERE {_OWNED} AND part = ? RETURNING start"
    starts = [start for (start,) in db.execute(sql, *owner, part).fetchall()] + [words[0].start for words in found]
    for index, words in enumerate(found):
        vector = None if vectors is None else vectors[index].tobytes()
        sql = "INSERT INTO passages (recording, file, part, start, text, words, vector) VALUES (?, ?, ?, ?, ?, ?, ?)"
        db.execute(sql, *owner, part, words[0].start, *pack_words(words), vector)
    if not starts:
        return
    # Parts come in any order, and the passages just before this one run on into it.
    changed = _select(db, f"{_OWNED} AND start < ? ORDER BY start DESC LIMIT {RUN_ON}", *owner, min(starts))
    changed += _select(db, f"{_OWNED} AND start BETWEEN ? AND ?", *owner, min(starts), max(starts))
    said: set[str] = set()
    for passage in changed:
        own = [token for word in passage.words for token in tokens(word.text)]
        more = [token for word in following(db, passage, RUN_ON) for token in tokens(word.text)]
        db.execute("DELETE FROM passage_words WHERE rowid = ?", passage.id)
        db.execute("INSERT INTO passage_words (rowid, text) VALUES (?, ?)", passage.id, " ".join(own + more))
        said.update(own)
    new = [word for word in said if not db.value("SELECT 1 FROM spoken_words WHERE word = ?", word)]
    db.execute_many("INSERT INTO spoken_words VALUES (?, ?, ?)", zip(new, stem_all(new), map(sound, new), strict=True))


def _select(db: Database, where: str, *parameters: object) -> list[Passage]:
    return [Passage(*row) for row in db.rows(f"SELECT {_COLUMNS} FROM passages WHERE {where}", *parameters)]


def by_id(db: Database, passage: int) -> Passage | None:
    return next(iter(_select(db, "id = ?", passage)), None)


def owner_for(db: Database, file: File) -> Owner:
    """A file's subtitles take the place of what was recognised in its recording."""
    has_subtitles = db.value("SELECT 1 FROM subtitles WHERE file = ?", file.id)
    return Owner(None, file.id) if has_subtitles else Owner(file.recording, None)


def of_owner(db: Database, owner: Owner) -> list[Passage]:
    return _select(db, f"{_OWNED} ORDER BY start, id", *owner)


def _neighbour(db: Database, passage: Passage, comparison: str, order: str) -> Passage | None:
    where = f"{_OWNED} AND (start, id) {comparison} (?, ?) ORDER BY start {order}, id {order} LIMIT 1"
    return next(iter(_select(db, where, passage.recording, passage.file, passage.start, passage.id)), None)


def following(db: Database, passage: Passage, count: int) -> list[Word]:
    """Up to `count` words that are said after a passage, without a long pause."""
    found = passage.words[-1:]
    later: Passage | None = passage
    while len(found) <= count and later and (later := _neighbour(db, later, ">", "ASC")):
        if later.start - found[-1].end > PAUSE:
            break
        found += later.words
    return found[1 : count + 1]


def preceding(db: Database, passage: Passage) -> list[Word]:
    """The words of the passage before, unless a long pause lies between."""
    earlier = _neighbour(db, passage, "<", "DESC")
    return earlier.words if earlier and passage.start - earlier.words[-1].end <= PAUSE else []


def matching(db: Database, match: str) -> Iterator[tuple[int, Owner]]:
    """The passages that a full-text query finds, by path and time: ids depend on which worker finished first."""
    sql = """SELECT id, recording, file FROM passage_words CROSS JOIN passages ON id = passage_words.rowid
        WHERE passage_words MATCH ? ORDER BY ifnull(
            (SELECT min(path) FROM files WHERE files.recording = passages.recording),
            (SELECT path FROM files WHERE files.id = passages.file)
        ), start, id"""
    return ((passage, Owner(recording, file)) for passage, recording, file in db.rows(sql, match))


def languages(db: Database) -> list[str]:
    """Those heard in the library, and English."""
    return (db.get("spoken_languages") or "en").split()


def add_languages(db: Database, heard: Iterable[str]) -> None:
    db.set("spoken_languages", " ".join(sorted({*languages(db), *heard})))


def follow_text_model(db: Database) -> None:
    """Drop vectors that another text model made."""
    if db.get("passage_text_model") != settings.text_model(db):
        db.execute("UPDATE passages SET vector = NULL")
        db.set("passage_text_model", settings.text_model(db))


def vectors(db: Database) -> Columns | None:
    """The `id` and vector of each passage, and of some that are gone. None while the text model is changing."""
    if db.get("passage_text_model") != settings.text_model(db):
        return None
    return _vector_table(db).load(last_embedded(db, "passages"))


def tidy(db: Database, *, thoroughly: bool = False) -> None:
    """Bring the vector index up to date, and drop what is left of deleted passages once that is worth it."""
    with db.reading():
        held = vectors(db)
        stale = held is not None and len(held["id"]) > 1.3 * db.value("SELECT count(*) FROM passages")
    if stale or thoroughly:
        said = """SELECT 1 FROM passage_words WHERE passage_words MATCH '"' || word || '"'"""
        with db.writing():
            db.execute(f"DELETE FROM spoken_words WHERE NOT EXISTS ({said})")
        with db.reading():
            _vector_table(db).discard()
            vectors(db)


def _vector_table(db: Database) -> MappedTable:
    return embedded_rows(db, "passages", db.get("passage_text_model"))

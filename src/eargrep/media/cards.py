"""What is shown beside a hit."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from eargrep.hits import Hit
from eargrep.media.labels import labels_during
from eargrep.media.pictures import envelope
from eargrep.store import files, passages
from eargrep.store.database import Database
from eargrep.store.view import View
from eargrep.text.passage import text_of, unpack_words
from eargrep.timeline import Segment

_COLUMNS = 160
_WHOLE_SECONDS = 30
_MOST_WORDS = 50


@dataclass(frozen=True)
class Card:
    duration: float
    rate: int
    channels: int
    shown: Segment
    """What the waveform covers: the whole file, or the hit's surroundings in a long one."""
    waveform: np.ndarray
    labels: list[str]
    words: str
    """What is said during the hit."""


def card(view: View, hit: Hit) -> Card:
    file = files.by_id(view.db, hit.file_id)
    if file is None or file.recording is None:
        return Card(0.0, 0, 0, hit.span, np.zeros(_COLUMNS, np.uint8), [], "")
    sql = "SELECT duration, rate, channels FROM recordings WHERE id = ?"
    duration, rate, channels = view.db.rows(sql, file.recording)[0]
    whole = Segment(0.0, duration)
    shown = whole if duration <= _WHOLE_SECONDS else hit.span.padded(max(3, hit.span.duration / 2)).within(whole)
    return Card(
        *(duration, rate, channels, shown),
        envelope(view.db, file.recording, shown, _COLUMNS),
        labels_during(view, file.recording, hit.span) if file.recording < view.recording_slots else [],
        _said(view.db, file, hit.span),
    )


def _said(db: Database, file: files.File, span: Segment) -> str:
    """Only the passages near the span are read: a long interview has thousands."""
    owner = passages.owner_for(db, file)
    owned = "FROM passages WHERE recording IS ?1 AND file IS ?2"
    sql = f"""SELECT text, words {owned} AND start < ?4
        AND start >= (SELECT ifnull(max(start), 0) {owned} AND start <= ?3) ORDER BY start LIMIT {_MOST_WORDS}"""
    nearby = (word for row in db.rows(sql, *owner, span.start, span.end) for word in unpack_words(*row))
    said = list(islice((word for word in nearby if span.intersects(Segment(word.start, word.end))), _MOST_WORDS + 1))
    return text_of(said[:_MOST_WORDS]) + ("…" if len(said) > _MOST_WORDS else "")

"""The library's recordings as stretches."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from eargrep.errors import AudioError
from eargrep.events.sheet import Stretch
from eargrep.features import Features
from eargrep.store import files, recordings
from eargrep.store.database import Database
from eargrep.timeline import Segment

_PARTS_AT_ONCE = 10
_OVERLAP_SECONDS = 4.0


def searchable(db: Database) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the analysed recordings that have a file, and their lengths in seconds."""
    sql = "SELECT id, duration FROM recordings WHERE analysed AND NOT orphaned ORDER BY id"
    ids, milliseconds = db.integers(sql, columns=["id", "CAST(duration * 1000 AS INTEGER)"])
    return ids, milliseconds / 1000


def stretch_of(db: Database, recording: int, features: Features, own: Segment | None = None) -> Stretch:
    return Stretch(features, partial(_read, db, recording), recording, own or features.span)


def stretches(db: Database, recording: int) -> Iterator[Stretch]:
    """All of a recording, in pieces that overlap a little and fit in memory."""
    before: list[Features] = []
    held: list[Features] = []
    for part in recordings.parts(db, recording):
        if len(held) == _PARTS_AT_ONCE:
            edge = Segment(part.start, part.start).padded(_OVERLAP_SECONDS)
            joined = Features.join([*before, *held, part.during(edge)])
            yield stretch_of(db, recording, joined, Segment(held[0].start, part.start))
            before, held = [held[-1].during(edge)], []
        held.append(part)
    if held:
        joined = Features.join(before + held) if before or held[1:] else held[0]
        yield stretch_of(db, recording, joined, Segment(held[0].start, joined.span.end))


def _read(db: Database, recording: int, span: Segment) -> tuple[np.ndarray, int] | None:
    from eargrep.events.gathering import read_mono

    for file in files.of_recording(db, recording):
        if file.is_current():
            try:
                return read_mono(recordings.source(db, recording, file.path), span)
            except (AudioError, OSError):
                continue
    return None

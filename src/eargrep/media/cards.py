"""What is shown beside a hit."""

from dataclasses import dataclass

import numpy as np

from eargrep.hits import Hit
from eargrep.media.labels import labels_during
from eargrep.media.pictures import envelope
from eargrep.speech.transcripts import transcript
from eargrep.store import files
from eargrep.store.view import View
from eargrep.timeline import Segment

_COLUMNS = 160
_WHOLE_SECONDS = 30
_MOST_CHARACTERS = 300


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
    said = " ".join(line.text for line in transcript(view.db, file) if hit.span.overlap(Segment(line.start, line.end)))
    return Card(
        *(duration, rate, channels, shown),
        envelope(view.db, file.recording, shown, _COLUMNS),
        labels_during(view, file.recording, hit.span) if file.recording < view.recording_slots else [],
        said if len(said) <= _MOST_CHARACTERS else said[:_MOST_CHARACTERS].rstrip() + "…",
    )

"""Hits, together with what exports need to know of their files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache

from eargrep.audio.source import Source
from eargrep.errors import InputError
from eargrep.export import MAX_PADDING
from eargrep.export.text import printable
from eargrep.hits import Hit, in_words
from eargrep.store import files, recordings
from eargrep.store.database import Database


@dataclass(frozen=True)
class Entry:
    hit: Hit
    file: files.File | None
    source: Source
    """Only its path is known if the file has no audio, or has left the library."""
    details: files.Details

    @property
    def name(self) -> str:
        return printable(os.path.basename(self.hit.path))

    @property
    def why(self) -> str:
        return printable(in_words(self.hit.why))

    @property
    def title(self) -> str:
        return f"{self.name} ({self.why})" if self.why else self.name

    def clock(self, seconds: float) -> datetime | None:
        """The time of day at a place in the file, if the recorder noted when it began."""
        began = self.details.recorded_at
        try:
            return datetime.fromisoformat(began) + timedelta(seconds=seconds) if began else None
        except OverflowError:  # A clock set to the end of the year 9999.
            return None


def entries(db: Database, hits: Iterable[Hit], padding: float) -> list[Entry]:
    """The hits grow by `padding` at each end, as far as their files go."""
    if not 0 <= padding <= MAX_PADDING:
        raise InputError(f"the padding must be from 0 to {MAX_PADDING} seconds, not {padding}")

    @cache
    def known(path: str) -> tuple[files.File | None, Source, files.Details]:
        file = files.by_path(db, path)
        source = recordings.source(db, file.recording, path) if file and file.recording else Source(path)
        return file, source, files.details(db, file.id) if file else files.Details()

    def padded(hit: Hit) -> Hit:
        span, last = hit.span.padded(padding), max(hit.end, known(hit.path)[1].duration)
        return replace(hit, start=round(span.start, 6), end=round(min(span.end, last), 6)) if padding else hit

    with db.reading():
        return [Entry(padded(hit), *known(hit.path)) for hit in hits]

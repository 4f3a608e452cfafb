"""Indexed files by id: what it takes to hear them and to draw them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.errors import AudioError, InputError, cause_of
from eargrep.export.clips import unreadable
from eargrep.hits import Hit
from eargrep.media import pictures, playback
from eargrep.media.cards import Card, card
from eargrep.media.labels import LayerMap, layer_map
from eargrep.media.pictures import Spectrogram
from eargrep.progress import Progress
from eargrep.reports.describe import Description, describe
from eargrep.search.learned import learned_names
from eargrep.store import files, recordings
from eargrep.store.database import Database
from eargrep.store.view import View
from eargrep.timeline import Segment


class UnknownFileError(InputError):
    """No indexed file has this id."""


class Media:
    """Nothing here indexes, and nothing opens a file that isn't on disk just as it was indexed."""

    def __init__(self, db: Database, reading: Callable[[], AbstractContextManager[View]]) -> None:
        self._db, self._reading = db, reading

    def path(self, file: int) -> str:
        return self._file(file).path

    def readable_path(self, file: int) -> str:
        """Raises AudioError if the file is away, or has changed."""
        with self._source(file) as source:
            return source.path

    def find(self, path: str) -> int | None:
        """The id of the indexed audio at this absolute path. The disk isn't asked."""
        file = files.by_path(self._db, path)
        return file.id if file and file.recording else None

    def describe(self, file: int, progress: Progress | None = None) -> Description:
        with self._reading() as view:
            return describe(view, self._file(file).path, progress or Progress())

    def cards(self, hits: Sequence[Hit]) -> list[Card]:
        """What to show beside each hit, without decoding anything."""
        with self._reading() as view:
            return [card(view, hit) for hit in hits]

    def layer_map(self) -> LayerMap:
        with self._reading() as view:
            return view.remember("layer map", lambda: layer_map(view))

    def learned(self, axis: str) -> list[str]:
        """The user's own labels on an axis."""
        with self._db.reading():
            return learned_names(self._db, axis)

    def audio(self, file: int, span: Segment, rate: int) -> bytes:
        """A mono or stereo WAV at `rate`. Spans that follow each other join without a seam."""
        with self._source(file) as source:
            return playback.excerpt(source, span, rate)

    def waveform(self, file: int, span: Segment, columns: int) -> np.ndarray:
        """uint8 [columns], scaled to the loudest."""
        if (samples := self._near_view(file, span)) is not None:
            return pictures.peaks(samples[0], columns)
        return pictures.envelope(self._db, self._file(file).recording, span, columns)

    def spectrogram(self, file: int, span: Segment, columns: int) -> Spectrogram:
        if (samples := self._near_view(file, span)) is not None:
            return pictures.spectrogram(*samples, columns)
        known = self._file(file)
        rate = recordings.source(self._db, known.recording, known.path).rate if known.recording else decode.MIN_RATE
        return pictures.stored_spectrogram(self._db, known.recording, rate, span, columns)

    def check_example(self, path: str) -> None:
        """Raise InputError unless a file from outside the library holds audio."""
        try:
            decode.survey(path)
        except AudioError as error:
            raise InputError(f"can't use {os.path.basename(path)} as an example: {error}") from error

    def _file(self, file: int) -> files.File:
        known = files.by_id(self._db, file) if 0 < file < 1 << 63 else None
        if known is None or known.problem == "":
            raise UnknownFileError("the library has no such file: it may have been moved, deleted or forgotten")
        return known

    @contextmanager
    def _source(self, file: int) -> Iterator[Source]:
        known = self._file(file)
        try:
            if problem := unreadable(known):
                raise AudioError(problem)
            assert known.recording is not None
            yield recordings.source(self._db, known.recording, known.path)
        except (AudioError, OSError) as error:
            raise AudioError(f"can't read {os.path.basename(known.path)}: {cause_of(error)}") from error

    def _near_view(self, file: int, span: Segment) -> tuple[np.ndarray, int] | None:
        """Mono samples and their rate; None where the index must do, as the span is long or the file is away."""
        try:
            with self._source(file) as source:
                return pictures.decoded(source, span)
        except AudioError:
            return None

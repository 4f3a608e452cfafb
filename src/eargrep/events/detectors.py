"""Teaching, listing, removing, exporting and importing detectors. Listing needn't wait for the models' code."""

import builtins
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from eargrep.errors import InputError
from eargrep.events.cache import Cache
from eargrep.events.clips import MAX_CLIPS, Clip, saved_clips
from eargrep.events.packing import pack, unpack
from eargrep.events.report import SavedExample, TeachReport
from eargrep.events.settings import FEATURES, Settings
from eargrep.examples import Example
from eargrep.paths import PathLike, Paths, absolute, listed
from eargrep.progress import Progress
from eargrep.store import detectors
from eargrep.store.database import Database

if TYPE_CHECKING:
    from eargrep.events.model import Model
    from eargrep.store.view import View

__all__ = ["Detectors", "SavedExample", "TeachReport"]

MAX_NAME_LENGTH = 100


class Detectors:
    def __init__(self, db: Database, reading: Callable[[], AbstractContextManager["View"]], progress: Progress) -> None:
        self._db, self._reading, self._progress = db, reading, progress

    def teach(
        self,
        name: str,
        examples: Paths = (),
        counter_examples: Paths = (),
        *,
        labels: Paths | None = None,
        false_alarms: float | None = None,
        label: str | None = None,
        features: str | None = None,
        key_events: int | None = None,
    ) -> TeachReport:
        """Make a detector, or add to the one of that name. A span that is marked again takes its new sign.

        `label` is the text that counts in `labels`, if not the name. `features` (a key of FEATURES) and
        `key_events` limit what may be chosen. These two and `false_alarms` stay as last given.
        """
        from eargrep.events import pool
        from eargrep.events.gathering import gather
        from eargrep.events.teaching import fit

        _check_name(name)
        if os.path.isfile(Example.parse(name).path) and ("." in name or os.sep in name):
            raise InputError(f"{name} is a file: give the detector's name first, then the examples")
        with self._db.reading():
            entry = detectors.find(self._db, name)
            clips = saved_clips(self._db, entry) if entry else []
            settings = unpack(detectors.blob(self._db, entry, "settings"), Settings) if entry else Settings()
        settings = settings.changed(false_alarms, features, key_events)
        tables = [] if labels is None else listed(labels)
        if label is not None and not tables:
            raise InputError("a label can only be chosen from a label file: give one with --labels")
        notes: list[str] = []
        table = (tables, name if label is None else label, label is not None) if tables else None
        given = gather(self._db, listed(examples), listed(counter_examples), table, notes, self._progress)
        _check_signs(given)
        for clip in given:
            clips = [*(old for old in clips if not old.is_same_place(clip)), clip]
        if not any(clip.positive for clip in clips):
            raise InputError(f"the detector {name} needs at least one example of what to find")
        if len(clips) > MAX_CLIPS:
            raise InputError(f"{name} would have {len(clips):,} examples; the limit is {MAX_CLIPS:,}")
        with self._reading():
            models, report = fit(self._db, entry.name if entry else name, clips, settings, self._progress)
        with self._db.writing():
            if detectors.find(self._db, name) != entry:
                raise InputError(f"{name} was changed while it was being taught: teach it again")
            self._save(settings, report, models, clips)
            if entry is None:
                for model in models:
                    pool.remember(self._db, model)
        return replace(report, notes=notes + report.notes)

    def list(self) -> builtins.list[TeachReport]:
        """Each detector's report from when it was last taught, by name."""
        with self._db.reading():
            return [
                unpack(detectors.blob(self._db, entry, "report"), TeachReport) for entry in detectors.every(self._db)
            ]

    def examples(self, name: str) -> builtins.list[SavedExample]:
        with self._db.reading():
            return [SavedExample(*row) for row in detectors.examples(self._db, detectors.named(self._db, name))]

    def remove(self, name: str) -> None:
        """Delete a detector and its examples."""
        with self._db.writing():
            detectors.delete(self._db, detectors.named(self._db, name))
        Cache(self._db.folder).clear()  # It holds the features of examples.

    def export(self, name: str, path: PathLike) -> None:
        """Write a detector to one file, with the audio and the paths of its examples."""
        from eargrep.events import exchange

        db = self._db
        with db.reading():
            entry = detectors.named(db, name)
            settings = unpack(detectors.blob(db, entry, "settings"), Settings)
            report = unpack(detectors.blob(db, entry, "report"), TeachReport)
            model = np.frombuffer(detectors.blob(db, entry, "model"), np.uint8)
            bundle = exchange.Bundle(exchange.FORMAT, settings, report, saved_clips(db, entry), model)
        exchange.write(absolute(path), bundle)

    def import_(self, path: PathLike, name: str | None = None) -> TeachReport:
        """Add an exported detector, under its own name or another. None is ever replaced."""
        from eargrep.events import exchange

        bundle = exchange.read(absolute(path))
        report = replace(bundle.report, name=bundle.report.name if name is None else name)
        _check_name(report.name)
        features = next((key for key, planes in FEATURES.items() if planes == bundle.settings.planes), "all")
        settings = Settings().changed(bundle.settings.false_alarms, features, bundle.settings.key_events)
        if not (models := exchange.usable_models(bundle)):
            from eargrep.events.teaching import fit

            with self._reading():
                models, report = fit(self._db, report.name, bundle.clips, settings, self._progress)
        with self._db.writing():
            if detectors.find(self._db, report.name):
                raise InputError(f"there is a detector named {report.name} already: remove it, or import with --as")
            self._save(settings, report, models, bundle.clips)
        return report

    def _save(
        self, settings: Settings, report: TeachReport, models: builtins.list["Model"], clips: builtins.list[Clip]
    ) -> None:
        marks = ((detectors.ExampleRow(c.path, c.span.start, c.span.end, c.positive), c.digest, pack(c)) for c in clips)
        detectors.save(self._db, report.name, pack(settings), pack(report), pack(models), marks)


def _check_name(name: str) -> None:
    if not 0 < len(name) <= MAX_NAME_LENGTH or name != name.strip() or '"' in name or not name.isprintable():
        raise InputError(
            f"{name[:40]!r} can't name a detector: use 1 to {MAX_NAME_LENGTH} printable characters, "
            "without double quotes or spaces at the ends"
        )


def _check_signs(clips: list[Clip]) -> None:
    refused = [clip for clip in clips if not clip.positive]
    for clip in clips:
        if clip.positive and any(map(clip.is_same_place, refused)):
            raise InputError(f"{clip.path}@{clip.span} is given both as an example and as a counter-example")

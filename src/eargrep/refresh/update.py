"""The steps of a run that has something to do."""

import os
from collections.abc import Callable
from pathlib import Path

from eargrep.errors import InputError
from eargrep.indexing.carrying import add_roots, hand_over, settle_doubts
from eargrep.indexing.cataloguing import attach
from eargrep.indexing.changes import compare
from eargrep.indexing.meanings import embed_meanings
from eargrep.indexing.report import IndexReport
from eargrep.indexing.scan import Scan
from eargrep.indexing.workers import Workers
from eargrep.learning.following import follow
from eargrep.paths import absolute, is_under
from eargrep.progress import Progress
from eargrep.refresh.options import Options
from eargrep.refresh.receipts import Receipt
from eargrep.refresh.setup import choose_models, prepare_models
from eargrep.sound.model import SoundModel
from eargrep.speech import transcription
from eargrep.speech.choices import Choices
from eargrep.store import departures, files, places, recordings
from eargrep.store.database import Database
from eargrep.store.files import File, Stamp
from eargrep.store.mapped import discard_indexes_from_later
from eargrep.store.view import View
from eargrep.text.catalogue import CatalogueRow, read_catalogue


class Update:
    def __init__(self, db: Database, roots: list[str], options: Options, progress: Progress, found: Scan) -> None:
        self._db, self._roots, self._options, self._progress, self._found = db, roots, options, progress, found
        self._named = set(roots)
        self._earlier_roots = set(places.every(db, "roots"))
        self._changes = compare(db, roots, found)

    def run(self, choices: Choices, receipt: Receipt, is_settled: Callable[[str, Stamp], bool] | None) -> IndexReport:
        db, options, progress = self._db, self._options, self._progress
        fresh = self._changes.fresh
        if is_settled:
            fresh = {path: stamp for path, stamp in fresh.items() if is_settled(path, stamp)}
        # Read first: a mistake in it shouldn't surface after hours of work.
        catalogue = _read_catalogue(Path(absolute(options.catalogue))) if options.catalogue else None
        discard_indexes_from_later(db)
        with Workers(progress, options.cluster) as workers:
            transcription.check_options(options.language, options.speech_model)
            sound_model = choose_models(db, options.sound_model, options.text_model, progress)
            self._note_places(choices)
            report = self._listen(fresh, sound_model, workers)
            strays = self._settle_strays()
            report.removed += self._remove_gone()
            self._describe(catalogue, workers)
            speech = (self._found.subtitles, options.speech == "always", options.language, options.speech_model)
            report.skipped += transcription.run(db, workers, progress, self._roots, *speech)
        return self._conclude(report, strays, receipt)

    def _note_places(self, choices: Choices) -> None:
        db = self._db
        with db.writing():
            add_roots(db, sorted(self._named.difference(self._found.strays)))
            places.add(db, "mounts", self._found.mounts)
            choices.save(db)
            files.set_offline(db, self._changes.back_online + self._changes.hidden, False)
            files.set_offline(db, self._changes.offline, True)

    def _listen(self, fresh: dict[str, Stamp], sound_model: SoundModel, workers: Workers) -> IndexReport:
        unfinished = [file for file in self._unfinished(sound_model) if file.path not in fresh]
        if not fresh and not unfinished:
            return IndexReport()
        from eargrep.indexing.sound_pass import SoundPass

        prepare_models(sound_model, fresh | {file.path: file.stamp for file in unfinished}, workers, self._progress)
        return SoundPass(self._db, workers, self._progress, sound_model.name, self._follow_move).run(fresh, unfinished)

    def _follow_move(self, old: str, new: str) -> None:
        named = [] if self._options.speech == "as-before" else self._roots
        Choices.of(self._db).after_move(old, new, named, self._is_new).save(self._db)

    def _is_new(self, place: str) -> bool:
        return place not in self._earlier_roots and not files.any_under(self._db, place)

    def _unfinished(self, sound_model: SoundModel) -> list[File]:
        """Whatever can be redone without decoding is, wherever it lies; the rest only where we were sent."""
        leaving = {file.id for file in self._changes.gone}
        return [
            file
            for file in files.unfinished(self._db)
            if file.id not in leaving
            and (
                (not sound_model.needs_audio and recordings.is_analysed(self._db, file.recording))
                or ((self._options.sound_model or is_under(file.path, self._named)) and file.is_current())
            )
        ]

    def _settle_strays(self) -> list[str]:
        """Those with audio become roots after all. Gives the others, but for subtitles, which have their use."""
        db, strays = self._db, self._found.strays
        silent = {path for path in strays if not (file := files.by_path(db, path)) or file.recording is None}
        with db.writing():
            add_roots(db, [path for path in strays if path not in silent])
        return [path for path in silent if path not in self._found.subtitles]

    def _remove_gone(self) -> int:
        """After listening, which strikes off those that have only moved."""
        with self._db.writing():
            gone = [file for file in self._changes.gone if files.by_id(self._db, file.id)]
            hand_over(self._db, gone, to_conversions=True)
            files.delete(self._db, gone)
            for root in places.every(self._db, "roots"):  # A folder that was indexed by name, and has moved.
                if root not in self._named and is_under(root, self._named) and not self._holds(root):
                    places.forget(self._db, root)
            departures.expire(self._db)
        return sum(file.problem != "" for file in gone)

    def _holds(self, root: str) -> bool:
        return os.path.lexists(root) or files.any_under(self._db, root)

    def _describe(self, catalogue: tuple[list[CatalogueRow], Path] | None, workers: Workers) -> None:
        """Settle what is said about each file, and make it searchable."""
        db, progress = self._db, self._progress
        settle_doubts(db, progress)
        if catalogue:
            rows, path = catalogue
            progress.note(f"{path.name} describes {attach(db, rows, path, progress):,} of the library's files")
        follow(db, workers, progress)
        if self._changes.fresh or self._changes.gone or catalogue:
            with db.writing():
                files.delete_unused_meanings(db)
        embed_meanings(db, workers, progress)
        View(db).tidy()
        db.shrink()

    def _conclude(self, report: IndexReport, strays: list[str], receipt: Receipt) -> IndexReport:
        """Add what every run reports until the files change, and leave a receipt if nothing is to be tried again."""
        db = self._db
        lasting = dict.fromkeys(strays, "it holds no audio") | self._found.unreadable
        listed = (file for file in files.with_problems(db) if is_under(file.path, self._named))
        lasting |= {file.path: file.problem or "" for file in listed}
        if not report.skipped and self._has_caught_up():
            without_audio = (file for file in files.out_of_the_ordinary(db) if file.path in self._found.files)
            unchanged = len(self._found.files) - sum(1 for _file in without_audio)
            receipt.save(IndexReport(unchanged=unchanged, skipped=sorted(lasting.items())), departures.next_expiry(db))
        report.unchanged = self._changes.unchanged
        report.offline = sum(files.by_id(db, file.id) is not None for file in self._changes.offline)
        report.skipped = sorted((dict(report.skipped) | lasting).items())
        return report

    def _has_caught_up(self) -> bool:
        """Whether the library now holds just what the scan found, and nothing whose state the scan doesn't show."""
        if self._changes.hidden or self._changes.offline:
            return False
        with self._db.reading():
            saved = ((files.by_path(self._db, path), stamp) for path, stamp in self._changes.fresh.items())
            return all(file and file.stamp == stamp for file, stamp in saved)


def _read_catalogue(path: Path) -> tuple[list[CatalogueRow], Path]:
    rows = read_catalogue(path)
    if not rows:
        raise InputError(f"{path} has no row that says anything")
    if not any(row.file for row in rows):
        raise InputError(f"{path} has no column of file names (such as `file` or `filename`)")
    return rows, path

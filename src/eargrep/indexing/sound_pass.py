"""The first pass: reads new files, and analyses each recording that isn't whole yet."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from eargrep.audio.source import Source
from eargrep.errors import AudioError
from eargrep.features import PARTS
from eargrep.indexing.analyse import Analysis, Inspection, analyse, inspect
from eargrep.indexing.carrying import folders_of, inherited_entry
from eargrep.indexing.origins import claim_origin
from eargrep.indexing.report import IndexReport
from eargrep.indexing.scan import MEDIA_SUFFIXES, suffix
from eargrep.indexing.workers import Task, Workers, failure_cause
from eargrep.progress import Progress
from eargrep.store import files, places, recordings
from eargrep.store.database import Database
from eargrep.store.files import RETRY, Details, File, Stamp
from eargrep.timeline import Segment


@dataclass
class _Job:
    """A recording on its way through the workers."""

    recording: int
    source: Source
    stamp: Stamp
    weight: float
    """Its share of the progress bar that is still to come."""
    planned: int = 0
    running: set[int] = field(default_factory=set)
    abandoned: bool = False


class SoundPass:
    def __init__(
        self, db: Database, workers: Workers, progress: Progress, sound_model: str, on_move: Callable[[str, str], None]
    ) -> None:
        """`on_move` is given a moved file's old and new path, in the transaction that saves it."""
        self._on_move = on_move
        self._db, self._workers, self._progress, self._sound_model = db, workers, progress, sound_model
        self._roots = set(places.every(db, "roots"))
        self._jobs: dict[int, _Job] = {}
        self._added: set[str] = set()
        self._report = IndexReport()

    def run(self, fresh: dict[str, Stamp], unfinished: list[File]) -> IndexReport:
        total = sum(stamp.size for stamp in fresh.values()) + sum(file.size for file in unfinished)
        self._progress.begin("Listening", total)
        self._workers.run(self._tasks(fresh, unfinished))
        self._report.indexed = len(self._added)
        return self._report

    def _tasks(self, fresh: dict[str, Stamp], unfinished: list[File]) -> Iterator[Task]:
        for file in unfinished:
            assert file.recording is not None
            yield from self._start(file.recording, file.path, file.stamp)
        for path, stamp in fresh.items():
            yield Task(inspect, (path,), partial(self._inspected, path), partial(self._unreadable, path, stamp))

    def _inspected(self, path: str, found: Inspection) -> None:
        db = self._db
        with db.writing():
            recording = recordings.find_or_add(db, found.digest, found.source) if found.source else None
            origin = claim_origin(db, recording, path, found.stamp, self._roots)
            catalogue = inherited_entry(db, recording, path, origin.catalogue)
            self._report.removed += origin.struck_off
            if origin.moved_from:
                self._on_move(origin.moved_from, path)
            if recording is not None:
                self._added.add(path)
            problem = found.problem and self._listed(path, found.problem)
            file = files.save(db, path, found.stamp, recording, problem)
            if problem != "":
                folders = folders_of(path, self._roots)
                details = Details(folders, found.metadata.tags, catalogue, found.metadata.recorded_at)
                files.save_details(db, file, path, details)
                files.save_markers(db, file, found.metadata.markers)
        if recording is None:
            self._progress.advance(found.stamp.size)
        else:
            self._workers.add(self._start(recording, path, found.stamp))

    def _listed(self, path: str, problem: str) -> str:
        """The problem, or '' for a file that nobody took for audio."""
        return problem if suffix(os.path.basename(path)) in MEDIA_SUFFIXES or path in self._roots else ""

    def _unreadable(self, path: str, stamp: Stamp, error: BaseException) -> None:
        self._progress.advance(stamp.size)
        if files.by_path(self._db, path):  # What is known of it stays, until it can be read again.
            self._report.skipped.append((path, failure_cause(error)))
            return
        with self._db.writing():
            files.save(self._db, path, Stamp(stamp.size, RETRY), None, self._listed(path, failure_cause(error)))

    def _start(self, recording: int, path: str, stamp: Stamp) -> Iterator[Task]:
        db = self._db
        if recording in self._jobs or not recordings.is_unfinished(db, recording):
            self._progress.advance(stamp.size)
            return
        job = self._jobs[recording] = _Job(recording, recordings.source(db, recording, path), stamp, stamp.size)
        job.planned = recordings.headway(db, recording).part_count or len(_parts(job.source.duration))
        yield from self._parts_from(job, 0)

    def _parts_from(self, job: _Job, first: int) -> Iterator[Task]:
        done = recordings.headway(self._db, job.recording)
        job.running |= set(range(first, job.planned)) - done.with_windows
        if not job.running:
            self._conclude(job)
        for part in sorted(job.running):
            if job.abandoned:
                return
            stored = next(recordings.parts(self._db, job.recording, PARTS.span(part)), None)
            arguments = (job.source, job.stamp, part, self._sound_model, stored)
            yield Task(analyse, arguments, partial(self._analysed, job, part), partial(self._failed, job))

    def _analysed(self, job: _Job, part: int, analysis: Analysis | None) -> None:
        if job.abandoned:
            return
        share = job.weight / len(job.running)
        job.weight -= share
        job.running.remove(part)
        with self._db.writing():
            if analysis is not None:
                if analysis.features:
                    recordings.save_features(self._db, job.recording, part, analysis.features)
                recordings.save_windows(self._db, job.recording, part, analysis.windows)
            if analysis is None or analysis.is_last:
                recordings.save_part_count(self._db, job.recording, part + (analysis is not None))
            if not job.running:
                self._conclude(job)
        self._progress.advance(share)

    def _conclude(self, job: _Job) -> None:
        count = recordings.headway(self._db, job.recording).part_count
        if count is None:  # It is longer than its header said.
            job.planned += 1
            self._workers.add(self._parts_from(job, job.planned - 1))
            return
        with self._db.writing():
            recordings.finish(self._db, job.recording, count)
        self._report.analysed += 1
        del self._jobs[job.recording]

    def _failed(self, job: _Job, error: BaseException) -> None:
        cause = failure_cause(error)
        if job.abandoned:
            return
        job.abandoned = True
        del self._jobs[job.recording]
        with self._db.writing():
            for file in files.of_recording(self._db, job.recording):
                self._added.discard(file.path)
                if isinstance(error, AudioError):  # The content is at fault: don't try it again.
                    files.save(self._db, file.path, file.stamp, None, self._listed(file.path, cause))
                else:
                    self._report.skipped.append((file.path, cause))
        self._progress.advance(job.weight)


def _parts(duration: float) -> range:
    return PARTS.covering(Segment(0, min(max(duration, 0), 1e7)))

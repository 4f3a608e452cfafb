"""Finds the speech in recordings from their stored features, then has the workers transcribe it."""

import json
from collections.abc import Iterator
from dataclasses import astuple
from functools import partial
from itertools import groupby

import numpy as np

from eargrep.audio.source import Source
from eargrep.features import PARTS
from eargrep.indexing.workers import Task, Workers, failure_cause
from eargrep.models.text_encoder import text_encoder
from eargrep.progress import Progress
from eargrep.speech.gate import gate
from eargrep.speech.model import prepare
from eargrep.speech.plan import OPEN, Stretch, plan
from eargrep.speech.songs import only_music
from eargrep.speech.work import Job, Transcribed, transcribe
from eargrep.store import passages, recordings, settings
from eargrep.store.database import Database
from eargrep.store.files import File
from eargrep.timeline import Segment

_PLANS_PER_WRITE = 200
_MOST_STRETCHES = 16


class SpeechPass:
    """`waiting` gives a file to read for each recording that isn't finished."""

    def __init__(self, db: Database, workers: Workers, progress: Progress, waiting: dict[int, File]) -> None:
        self._db, self._workers, self._progress, self._waiting = db, workers, progress, waiting
        self._skipped: dict[str, str] = {}

    def run(self) -> list[tuple[str, str]]:
        self._plan_all()
        sql = """SELECT model, recording, part, seconds FROM speech_work JOIN transcriptions USING (recording)
            ORDER BY model, recording, part"""
        work = [row for row in self._db.rows(sql) if row[1] in self._waiting]
        for model, rows in groupby(work, lambda row: row[0]):
            parts = [row[1:] for row in rows]
            self._progress.end()  # Downloads draw their own bars.
            prepare(model)
            text_encoder(settings.text_model(self._db))
            total = sum(seconds for *_, seconds in parts)
            self._progress.begin("Transcribing", total)
            self._workers.run(self._tasks(model, parts, total))
        return list(self._skipped.items())

    def _plan_all(self) -> None:
        rows = self._db.rows("SELECT recording, ungated FROM transcriptions WHERE NOT planned")
        rows = [row for row in rows if row[0] in self._waiting]
        self._progress.begin("Looking for speech", len(rows))
        for first in range(0, len(rows), _PLANS_PER_WRITE):
            plans = {}
            for recording, ungated in rows[first : first + _PLANS_PER_WRITE]:
                plans[recording] = self._plan(recording, ungated)
                self._progress.advance(1)
            with self._db.writing():
                for recording, stretches in plans.items():
                    self._save_plan(recording, stretches)

    def _plan(self, recording: int, ungated: bool) -> list[Stretch]:
        parts = []
        for part in recordings.parts(self._db, recording):
            heard = gate()(part.cells)
            if not ungated and heard.max() >= OPEN:
                heard[only_music(part, Source(self._waiting[recording].path))] = 0
            parts.append((part.levels, heard, part.span.end))
        levels, chances, ends = zip(*parts, strict=True)
        return plan(np.concatenate(levels), np.concatenate(chances), ends[-1], ungated=ungated)

    def _save_plan(self, recording: int, stretches: list[Stretch]) -> None:
        """An earlier transcript stays until the work on each of its parts replaces it."""
        db = self._db
        parts = {part: list(found) for part, found in groupby(stretches, lambda one: PARTS.covering(one.own).start)}
        for (part,) in db.rows("SELECT DISTINCT part FROM passages WHERE recording = ?", recording):
            if part not in parts:
                passages.save(db, passages.Owner(recording, None), part, [])
        for part, found in parts.items():
            seconds, text = sum(one.own.duration for one in found), json.dumps([astuple(one) for one in found])
            db.execute("INSERT INTO speech_work VALUES (?, ?, ?, ?)", recording, part, seconds, text)
        db.execute("UPDATE transcriptions SET planned = 1 WHERE recording = ?", recording)

    def _tasks(self, model: str, parts: list[tuple[int, int, float]], left: float) -> Iterator[Task]:
        """Short files go together, but in smaller lots towards the end, so that no worker stands idle."""
        jobs: list[Job] = []
        workers = self._workers.count
        for recording, part, seconds in parts:
            jobs.append(self._job(recording, part))
            left -= seconds
            enough = min(PARTS.step * 0.7, max(left / workers, 20))
            if sum(job.seconds for job in jobs) >= enough or sum(len(job.stretches) for job in jobs) >= _MOST_STRETCHES:
                yield self._task(model, jobs)
                jobs = []
        if jobs:
            yield self._task(model, jobs)

    def _job(self, recording: int, part: int) -> Job:
        sql = """SELECT language, stretches FROM speech_work JOIN transcriptions USING (recording)
            WHERE recording = ? AND part = ?"""
        language, text = self._db.rows(sql, recording, part)[0]
        stretches = [Stretch(Segment(*heard), Segment(*own), tuple(rest)) for heard, own, rest in json.loads(text)]
        file = self._waiting[recording]
        return Job(recording, part, recordings.source(self._db, recording, file.path), file.stamp, language, stretches)

    def _task(self, model: str, jobs: list[Job]) -> Task:
        arguments = (jobs, model, settings.text_model(self._db))
        return Task(transcribe, arguments, partial(self._done, jobs), partial(self._failed, model, jobs))

    def _done(self, jobs: list[Job], results: list[Transcribed | Exception]) -> None:
        db = self._db
        with db.writing():
            for job, result in zip(jobs, results, strict=True):
                if isinstance(result, Exception):
                    self._skip(job, result)
                    continue
                passages.save(db, passages.Owner(job.recording, None), job.part, result.passages, result.vectors)
                passages.add_languages(db, filter(None, [result.language]))
                db.execute("DELETE FROM speech_work WHERE recording = ? AND part = ?", job.recording, job.part)
        self._progress.advance(sum(job.seconds for job in jobs))

    def _failed(self, model: str, jobs: list[Job], error: BaseException) -> None:
        failure_cause(error)  # Raises what would fail every file.
        if len(jobs) > 1:
            self._workers.add(self._task(model, [job]) for job in jobs)
        else:
            self._skip(jobs[0], error)
            self._progress.advance(jobs[0].seconds)

    def _skip(self, job: Job, error: BaseException) -> None:
        self._skipped[job.source.path] = f"its speech wasn't transcribed: {failure_cause(error)}"

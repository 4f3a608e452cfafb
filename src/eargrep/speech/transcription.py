"""The second pass of indexing. It imports the models only once it knows that there is work for them."""

import os

from eargrep.errors import InputError
from eargrep.indexing.meanings import embed_rows
from eargrep.indexing.scan import Stamps
from eargrep.indexing.workers import Workers
from eargrep.models import hub
from eargrep.progress import Progress
from eargrep.speech.choices import Choices
from eargrep.speech.model import DETECT, LANGUAGES, Shape, language_code, prepare
from eargrep.speech.sidecars import follow_subtitles
from eargrep.speech.transcripts import WITHOUT_SUBTITLES, speech_model
from eargrep.store import passages, places
from eargrep.store.database import Database
from eargrep.store.files import File


def check_options(language: str | None, model: str | None) -> None:
    """Raise InputError or ModelError before any work is done."""
    if language and language_code(language) not in LANGUAGES | {DETECT}:
        raise InputError(f"unknown language {language!r}: give {DETECT}, or one of {' '.join(sorted(LANGUAGES))}")
    if model:
        _check_model(hub.canonical(model), language and language_code(language))


def run(
    db: Database,
    workers: Workers,
    progress: Progress,
    roots: list[str],
    subtitles: Stamps,
    ungated: bool,
    language: str | None,
    model: str | None,
) -> list[tuple[str, str]]:
    """Gives (path, reason) for what was skipped."""
    language, model = language and language_code(language), model and hub.canonical(model)
    with db.writing():
        passages.follow_text_model(db)
        if model:
            db.set("speech_model", model)
    skipped = follow_subtitles(db, roots, subtitles, language)
    embed_rows(db, workers, progress, "passages", "Reading transcripts")
    if waiting := _enlist(db, roots, ungated, language, model):
        from eargrep.speech.speech_pass import SpeechPass

        skipped += SpeechPass(db, workers, progress, waiting).run()
    passages.tidy(db)
    return skipped


def _check_model(model: str, language: str | None) -> None:
    known = Shape.of(prepare(model)).languages or ["en"]
    if language and language != DETECT and language not in known:
        raise InputError(f"the speech model {model} doesn't know the language {language!r}")


def _has_work(db: Database) -> bool:
    """A quick look at the whole library, which spares one that is finished the walk through its files."""
    sql = f"""SELECT EXISTS (SELECT 1 FROM speech_work) OR EXISTS (SELECT 1 FROM transcriptions WHERE NOT planned)
        OR EXISTS (SELECT 1 FROM files WHERE recording NOT IN (SELECT recording FROM transcriptions)
        AND recording IS NOT NULL AND {WITHOUT_SUBTITLES})"""
    return bool(db.value(sql))


def _enlist(db: Database, roots: list[str], ungated: bool, language: str | None, model: str | None) -> dict[int, File]:
    """Note which recordings are new or must be redone. Gives a file for each that isn't finished."""
    choices = Choices.of(db)
    accepted = choices.accepted_within(roots)
    if not accepted or not (ungated or language or model or _has_work(db)):
        return {}
    stale = """(t.recording IS NULL OR t.ungated < ?4
        OR t.language != ifnull(?5, t.language) OR t.model != ifnull(?6, t.model))"""
    unfinished = "NOT t.planned OR EXISTS (SELECT 1 FROM speech_work w WHERE w.recording = t.recording)"
    sql = f"""SELECT files.id, path, size, modified, files.recording, {stale}
        FROM files LEFT JOIN transcriptions t USING (recording)
        WHERE {places.UNDER} AND ({stale} OR {unfinished}) AND NOT offline AND {WITHOUT_SUBTITLES}
        AND (SELECT analysed FROM recordings WHERE id = files.recording) ORDER BY path DESC"""
    waiting: dict[int, File] = {}
    redo: set[int] = set()
    for place in accepted:
        for file, path, size, modified, recording, is_stale in db.rows(
            sql, *places.bounds(place), ungated, language, model
        ):
            if choices.accepts(path := os.fsdecode(path)):
                waiting[recording] = File(file, path, size, modified, recording, False, None)
                redo.update([recording] * is_stale)
    if redo:
        model = speech_model(db)
        if language:
            _check_model(model, language)
        sql = f"""INSERT INTO transcriptions VALUES (?1, ?2, ifnull(?3, '{DETECT}'), ?4, 0) ON CONFLICT DO UPDATE
            SET model = ?2, language = ifnull(?3, language), ungated = max(ungated, ?4), planned = 0"""
        with db.writing():
            db.execute_many("DELETE FROM speech_work WHERE recording = ?", [(recording,) for recording in redo])
            db.execute_many(sql, [(recording, model, language, ungated) for recording in redo])
    return waiting

"""One run of the indexer, from paths to a searchable library. Any step can be cut short and taken up again."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from eargrep.errors import InputError
from eargrep.indexing.carrying import add_roots
from eargrep.indexing.changes import Changes, compare
from eargrep.indexing.lock import sole_writer
from eargrep.indexing.report import IndexReport
from eargrep.indexing.scan import Scan, scan
from eargrep.paths import PathLike, absolute, is_under
from eargrep.progress import Progress
from eargrep.store import files, passages, recordings
from eargrep.store.database import Database
from eargrep.store.files import Stamp
from eargrep.store.mapped import discard_indexes_from_later
from eargrep.store.view import View

SPEECH_MODES = ("auto", "always", "never", "as-before")


@dataclass(frozen=True)
class Options:
    """None keeps what the library has."""

    speech: str = "auto"
    language: str | None = None
    catalogue: PathLike | None = None
    sound_model: str | None = None
    speech_model: str | None = None
    text_model: str | None = None
    cluster: str | None = None
    wait: float | None = None


def index(
    db: Database,
    roots: list[str],
    options: Options,
    progress: Progress,
    is_settled: Callable[[str, Stamp], bool] | None = None,
) -> IndexReport:
    """Bring the library up to date with `roots`. New files for which `is_settled` is false are left for later."""
    if options.speech not in SPEECH_MODES:
        raise InputError(f"speech must be one of {', '.join(SPEECH_MODES)}, not {options.speech!r}")
    for root in roots:
        if is_under(root, {str(db.folder)}):
            raise InputError(f"{root} is the library's own folder, or in it: keep the library apart from the audio")
        if not os.path.lexists(root) and not files.under(db, root) and root not in files.places(db, "roots"):
            raise InputError(f"no such file or folder: {root}")

    with sole_writer(db, progress, options.wait):
        try:
            discard_indexes_from_later(db)
            progress.begin("Looking for files", None)
            found = scan(roots, leave_out=str(db.folder))
            changes = compare(db, roots, found)
            if is_settled:
                changes.fresh = {path: stamp for path, stamp in changes.fresh.items() if is_settled(path, stamp)}
            return _update(db, roots, options, progress, found, changes)
        finally:
            progress.end()


def forget(db: Database, roots: list[str], progress: Progress) -> int:
    with sole_writer(db, progress):
        with db.writing():
            leaving = {file.id: file for root in roots for file in files.under(db, root)}
            files.delete(db, list(leaving.values()))
            for root in roots:
                files.forget_places(db, root)
            files.delete_unused_meanings(db)
            recordings.delete_orphans(db, days=0)
        if leaving:
            View(db).tidy()
            passages.tidy(db, thoroughly=True)
            db.shrink()
    return sum(file.problem != "" for file in leaving.values())


def _update(
    db: Database,
    roots: list[str],
    options: Options,
    progress: Progress,
    found: Scan,
    changes: Changes,
) -> IndexReport:
    from eargrep.indexing.meanings import embed_meanings
    from eargrep.indexing.workers import Workers
    from eargrep.learning.following import follow
    from eargrep.refresh.setup import choose_models, prepare_models
    from eargrep.speech import transcription

    wanted, fresh = set(roots), changes.fresh
    rows = None
    catalogue = Path(absolute(options.catalogue)) if options.catalogue else None
    if catalogue:  # Read first: a mistake in it shouldn't surface after hours of work.
        from eargrep.text.catalogue import read_catalogue

        rows = read_catalogue(catalogue)
        if not any(row.file for row in rows):
            raise InputError(f"{catalogue} has no column of file names (such as `file` or `filename`)")

    with Workers(progress, options.cluster) as workers:
        transcription.check_options(options.language, options.speech_model)
        sound_model = choose_models(db, options.sound_model, options.text_model, progress)
        with db.writing():
            add_roots(db, roots)
            files.add_places(db, "mounts", found.mounts)
            speech = _speech_modes(db, roots, options.speech)
            files.set_offline(db, changes.back_online, False)
            files.set_offline(db, changes.offline, True)

        # Whatever can be redone without decoding is, wherever it lies; the rest only where we were sent.
        leaving = {file.id for file in changes.gone}
        unfinished = [
            file
            for file in files.unfinished(db)
            if file.id not in leaving
            and file.path not in fresh
            and (
                (not sound_model.needs_audio and recordings.is_analysed(db, file.recording))
                or ((options.sound_model or is_under(file.path, wanted)) and file.is_current())
            )
        ]
        report = IndexReport()
        if fresh or unfinished:
            from eargrep.indexing.sound_pass import SoundPass

            prepare_models(sound_model, {**fresh, **{file.path: file.stamp for file in unfinished}}, workers, progress)
            report = SoundPass(db, workers, progress, sound_model.name).run(fresh, unfinished)

        with db.writing():
            gone = [file for file in changes.gone if files.by_id(db, file.id)]
            files.delete(db, gone)
            recordings.delete_orphans(db)
        if rows and catalogue:
            from eargrep.indexing.cataloguing import attach

            attach(db, rows, catalogue, progress)
        follow(db, workers, progress)
        if fresh or gone or rows:
            with db.writing():
                files.delete_unused_meanings(db)
        embed_meanings(db, workers, progress)
        View(db).tidy()
        db.shrink()

        for mode, some in speech.items():
            arguments = (some, found.subtitles, mode, options.language, options.speech_model)
            report.skipped += transcription.run(db, workers, progress, *arguments)

    report.removed += sum(file.problem != "" for file in gone)
    report.unchanged = changes.unchanged
    report.offline = sum(files.by_id(db, file.id) is not None for file in changes.offline)
    report.skipped += found.unreadable.items()
    report.skipped += [
        (file.path, file.problem or "") for file in files.with_problems(db) if is_under(file.path, wanted)
    ]
    report.skipped = sorted(dict(report.skipped).items())
    return report


def _speech_modes(db: Database, roots: list[str], mode: str) -> dict[str, list[str]]:
    """The roots for each mode. It remembers where speech was declined, so that a search doesn't undo that."""
    declined = set(json.loads(db.get("speech_declined") or "[]"))
    if mode == "as-before":
        modes: dict[str, list[str]] = {}
        for root in roots:
            modes.setdefault("never" if is_under(root, declined) else "auto", []).append(root)
        return modes
    wanted = set(roots)
    others = {place for place in declined if not is_under(place, wanted)}
    db.set("speech_declined", json.dumps(sorted(others | wanted if mode == "never" else others)))
    return {mode: roots}

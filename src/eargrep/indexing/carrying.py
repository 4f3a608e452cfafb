"""What a file's details owe to where it lies and to where it has been."""

import os
from collections.abc import Container
from dataclasses import replace

from eargrep.indexing.likeness import share_audio
from eargrep.paths import is_under, lineage
from eargrep.progress import Progress
from eargrep.store import files, places, recordings
from eargrep.store.database import Database
from eargrep.store.files import File

_DOUBT = "entry_in_doubt/"
"""With a file's id, the setting that names the recording for which its catalogue entry was written."""


def folders_of(path: str, roots: Container[str]) -> list[str]:
    """The folder names from the outermost root down. Those above it describe the computer, not the sound."""
    root = [path, *(folder for folder in lineage(path) if folder in roots)][-1]
    return os.path.relpath(path, os.path.dirname(root)).split(os.sep)[:-1]


def add_roots(db: Database, roots: list[str]) -> None:
    """Files that were indexed on their own gain the names of the folders that now lead to them."""
    before = set(places.every(db, "roots"))
    places.add(db, "roots", roots)
    every = before | set(roots)
    for root in roots:
        if not is_under(root, before):
            for file in files.under(db, root):
                known = files.details(db, file.id)
                if file.problem != "" and (folders := folders_of(file.path, every)) != known.folders:
                    files.save_details(db, file.id, file.path, replace(known, folders=folders))


def inherited_entry(db: Database, recording: int | None, path: str, entry: dict[str, str]) -> dict[str, str]:
    """The catalogue entry for the file that is about to be saved, given that which its audio had elsewhere.

    An entry belongs to the audio. New audio keeps its name's entry only until `settle_doubts` has compared the two.
    """
    before = files.by_path(db, path)
    own = files.details(db, before.id).catalogue if before else {}
    if before and before.recording != recording:
        doubt = f"{_DOUBT}{before.id}"
        if entry:
            db.unset(doubt)
            return entry
        if own and before.recording and not db.get(doubt):
            db.set(doubt, str(before.recording))
    return own or entry


def hand_over(db: Database, leaving: list[File], *, to_conversions: bool) -> None:
    """Give the entries of files that are about to be struck off to the copies that stay, if those have none.

    A conversion, such as `take.flac` beside `take.wav`, keeps it only until `settle_doubts` has compared the two.
    """
    ids = {file.id for file in leaving}
    for file in leaving:
        if file.recording is None or not (entry := files.details(db, file.id).catalogue):
            continue
        conversions = files.with_stem(db, os.path.splitext(file.path)[0]) if to_conversions else []
        for heir in files.of_recording(db, file.recording) + conversions:
            if heir.id not in ids and not (known := files.details(db, heir.id)).catalogue:
                files.save_details(db, heir.id, heir.path, replace(known, catalogue=entry))
                if heir.recording != file.recording:
                    db.set(f"{_DOUBT}{heir.id}", str(file.recording))


def settle_doubts(db: Database, progress: Progress) -> None:
    """Take the catalogue entry from each file whose new audio is no edit of its old."""
    dropped = []
    for doubt, old in db.rows("SELECT key, value FROM settings WHERE key GLOB ?", _DOUBT + "*"):
        with db.writing():
            file = files.by_id(db, int(doubt.removeprefix(_DOUBT)))
            if file and recordings.is_analysed(db, int(old)):
                if file.recording is None or not recordings.is_analysed(db, file.recording):
                    continue
                if not share_audio(db, int(old), file.recording):
                    _drop_entry(db, file.recording, files.details(db, file.id).catalogue)
                    dropped.append(file.path)
            db.unset(doubt)
    if dropped:
        which = f"{len(dropped):,} files, such as {dropped[0]}" if dropped[1:] else dropped[0]
        progress.note(
            f"Dropped the catalogue entry of {which}: the audio is not what it described. "
            "If it still applies, index with --catalogue again"
        )


def _drop_entry(db: Database, recording: int, entry: dict[str, str]) -> None:
    """Also from the copies that have taken it meanwhile."""
    for file in files.of_recording(db, recording):
        if (known := files.details(db, file.id)).catalogue == entry:
            files.save_details(db, file.id, file.path, replace(known, catalogue={}))

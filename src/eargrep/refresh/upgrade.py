"""Brings a library's sound vectors up to the built-in head of this release, from stored features alone."""

from eargrep.progress import Progress
from eargrep.sound.builtin import builtin
from eargrep.sound.model import BUILTIN
from eargrep.store.database import Database


def catch_up(db: Database, progress: Progress) -> None:
    if db.get("sound_model") == BUILTIN and db.get("sound_model_identity") != builtin().identity:
        from eargrep.refresh import indexer

        progress.note("Updating the library for this release's sound model; no audio is read")
        indexer.index(db, [], indexer.Options(speech="never", sound_model=BUILTIN), progress)

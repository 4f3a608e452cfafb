"""`forget`: takes files out of the library, and wipes what the database held of them."""

from eargrep.events.cache import Cache
from eargrep.indexing.carrying import hand_over
from eargrep.indexing.lock import sole_writer
from eargrep.progress import Progress
from eargrep.refresh import receipts
from eargrep.speech.choices import Choices
from eargrep.store import departures, files, learned, passages, places
from eargrep.store.database import Database
from eargrep.store.view import View


def forget(db: Database, roots: list[str], progress: Progress) -> int:
    with sole_writer(db, progress):
        with db.writing():
            leaving = list({file.id: file for root in roots for file in files.under(db, root)}.values())
            hand_over(db, leaving, to_conversions=False)
            learned.release_rows(db, [file.path for file in leaving])
            files.delete(db, leaving)
            for root in roots:
                places.forget(db, root)
            Choices.of(db).without(roots).save(db)
            files.delete_unused_meanings(db)
            if has_forgotten := any([*(departures.forget(db, root) for root in roots), leaving]):
                receipts.discard(db)
        if has_forgotten:
            Cache(db.folder).clear()
            passages.tidy(db, thoroughly=True)
            db.wipe_deleted()
            View(db).tidy()
    return sum(file.problem != "" for file in leaving)

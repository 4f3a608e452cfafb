"""A saved detector, ready to run. One that is out of date is fitted again from its examples."""

import math
from dataclasses import dataclass

from eargrep.events.cache import Cache
from eargrep.events.clips import saved_clips
from eargrep.events.model import LITTLE_SECONDS, Model, made_with
from eargrep.events.packing import PackingError, pack, unpack
from eargrep.events.reading import searchable
from eargrep.events.settings import Settings
from eargrep.progress import Progress
from eargrep.store import detectors
from eargrep.store.database import Database


@dataclass(frozen=True)
class Detector:
    entry: detectors.Entry
    models: list[Model]
    """One for each type of example, the shortest first."""
    identity: str
    """Changes whenever its finds could."""


def load(db: Database, entry: detectors.Entry, progress: Progress) -> Detector:
    identity = f"{db.get('id')}/{entry.revision}"
    try:
        models = unpack(detectors.blob(db, entry, "model"), list[Model])
    except PackingError:  # Another release packed it.
        models = []
    seconds = float(searchable(db)[1].sum())
    if models and models[0].made_with == made_with() and not _has_grown(models[0].background_seconds, seconds):
        return Detector(entry, models, identity)

    # A search can't write to the library, so the new fit is kept in the cache, until the library has grown again.
    identity += f"/{made_with()}/{min(int(math.log(max(seconds / 15, 1), 4)), 4)}"
    cache = Cache(db.folder)
    if not (kept := cache.get(f"model/{identity}")):
        from eargrep.events.teaching import fit

        progress.note(f"Fitting the detector {entry.name} to the library as it is now")
        settings = unpack(detectors.blob(db, entry, "settings"), Settings)
        kept = [pack(fit(db, entry.name, saved_clips(db, entry), settings, progress)[0])]
        cache.add(f"model/{identity}", kept[0])
    return Detector(entry, unpack(kept[0], list[Model]), identity)


def _has_grown(taught_against: float, seconds: float) -> bool:
    return taught_against < LITTLE_SECONDS and seconds > 2 * taught_against + 10

"""Which known file a new one was moved or copied from. Several may hold the same audio."""

import os
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import islice

from eargrep.paths import lineage
from eargrep.store import departures, files
from eargrep.store.database import Database
from eargrep.store.departures import Departure
from eargrep.store.files import File, Stamp

_COPIES_ASKED = 10


@dataclass(frozen=True)
class Origin:
    catalogue: dict[str, str] = field(default_factory=dict)
    moved_from: str | None = None
    struck_off: bool = False
    """Whether the library held the old path until now."""


def claim_origin(db: Database, recording: int | None, path: str, stamp: Stamp, roots: Container[str]) -> Origin:
    """For the file that is about to be saved. If it was moved, its old path is struck off."""

    def likeness(other: File | Departure) -> tuple[bool, bool]:
        return os.path.basename(other.path) == os.path.basename(path), other.modified == stamp.modified

    if recording is None:
        return Origin()
    twins = sorted(files.of_recording(db, recording), key=likeness, reverse=True)
    if any(twin.path == path for twin in twins):  # It was only retagged or touched.
        return Origin()
    vacated = list(islice((twin for twin in twins if _has_left(twin, path, roots)), 1))
    gone: list[File | Departure] = [*vacated, *departures.of_recording(db, recording)]
    old = max(gone, key=likeness, default=None)
    # A file that went some days ago counts only if it is likelier than one that could have been copied.
    if old is None or (isinstance(old, Departure) and twins and likeness(old) <= likeness(twins[0])):
        entries = (files.details(db, twin.id).catalogue for twin in twins[:_COPIES_ASKED])
        return Origin(next(filter(None, entries), old.catalogue if old else {}))
    entry = old.catalogue if isinstance(old, Departure) else files.details(db, old.id).catalogue
    if struck_off := isinstance(old, File) and not os.path.lexists(old.path):
        files.delete(db, vacated)
    if any(likeness(old)):  # Otherwise a likelier heir may yet turn up.
        departures.settle(db, recording, old.path)
    return Origin(entry, old.path, struck_off)


def _has_left(twin: File, new_path: str, roots: Container[str]) -> bool:
    """Whether its audio is no longer there. If its roots are gone too, its drive may only be away."""
    if twin.is_current():
        return False
    same_name = os.path.basename(twin.path) == os.path.basename(new_path)
    above = [os.path.dirname(twin.path), *(folder for folder in lineage(twin.path) if folder in roots)]
    return same_name or (not twin.offline and any(map(os.path.isdir, above)))

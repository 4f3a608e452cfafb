"""Compares a scan with the library: what is new, what is gone, and what is merely out of reach."""

import os
from dataclasses import dataclass, field

from eargrep.indexing.scan import Scan
from eargrep.paths import is_under
from eargrep.store import files, places
from eargrep.store.database import Database
from eargrep.store.files import File, Stamp


@dataclass
class Changes:
    fresh: dict[str, Stamp] = field(default_factory=dict)
    """New or changed."""
    unchanged: int = 0
    """Of the files with audio."""
    back_online: list[File] = field(default_factory=list)
    hidden: list[File] = field(default_factory=list)
    """Unchanged, but passed over by the scan: they were once asked for by name."""
    gone: list[File] = field(default_factory=list)
    offline: list[File] = field(default_factory=list)


def compare(db: Database, roots: list[str], found: Scan) -> Changes:
    """Unchanged files, which are nearly all, are dealt with in bulk."""
    with db.reading():
        by_root = {root: files.stamps(db, root) for root in roots}
        known = {path: stamp for stamps in by_root.values() for path, stamp in stamps.items()}
        fresh = {path: Stamp(*stamp) for path, stamp in found.files.items() if known.get(path) != stamp}
        missing = [file for path in sorted(known.keys() - found.files.keys()) if (file := files.by_path(db, path))]
        same = [file for file in files.out_of_the_ordinary(db) if file.path in found.files and file.path not in fresh]
    without_audio = sum(file.recording is None for file in same)
    changes = Changes(fresh, len(found.files) - len(fresh) - without_audio, [file for file in same if file.offline])
    if not missing:
        return changes

    # An unplugged drive leaves its mount point missing or empty, which a deletion rarely does.
    drives = [*places.every(db, "mounts"), *(root for root, stamps in by_root.items() if len(stamps) > 1)]
    out_of_reach = {*found.unreadable, *filter(_is_missing_or_empty, drives)}
    other_roots = set(places.every(db, "roots")) - by_root.keys()
    away = set(filter(_is_missing_or_empty, other_roots)) if any(file.offline for file in missing) else set()
    for file in missing:
        if is_under(file.path, other_roots) and file.is_current():
            changes.hidden.append(file)
        elif (file.offline and is_under(file.path, away)) or (
            is_under(file.path, out_of_reach) and not (file.path in by_root and _was_deleted(file.path))
        ):
            changes.offline.append(file)
        else:
            changes.gone.append(file)
    return changes


def _was_deleted(path: str) -> bool:
    return not os.path.lexists(path) and os.path.isdir(os.path.dirname(path))


def _is_missing_or_empty(folder: str) -> bool:
    try:
        with os.scandir(folder) as listing:
            return next(listing, None) is None
    except OSError:
        return True

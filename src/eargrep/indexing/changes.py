"""Compares a scan with the library: what is new, what is gone, and what is merely out of reach."""

import os
from dataclasses import dataclass, field

from eargrep.indexing.scan import Scan
from eargrep.paths import is_under
from eargrep.store import files
from eargrep.store.database import Database
from eargrep.store.files import File


@dataclass
class Changes:
    fresh: list[str] = field(default_factory=list)
    """New or changed."""
    same: list[File] = field(default_factory=list)
    gone: list[File] = field(default_factory=list)
    offline: list[File] = field(default_factory=list)


def compare(db: Database, roots: list[str], found: Scan) -> Changes:
    changes = Changes()
    known = {file.path: file for root in roots for file in files.under(db, root)}
    for path, stamp in found.files.items():
        file = known.pop(path, None)
        if file is not None and (file.size, file.modified) == stamp:
            changes.same.append(file)
        else:
            changes.fresh.append(path)
    if not known:
        return changes

    # An unplugged drive leaves its mount point missing or empty, which a deletion rarely does.
    drives = [*files.places(db, "mounts"), *(root for root in roots if len(files.under(db, root)) > 1)]
    out_of_reach = {*found.unreadable, *filter(_is_missing_or_empty, drives)}
    named_alone = set(files.places(db, "roots"))
    for path, file in known.items():
        if path in named_alone and file.is_current():  # Hidden or oddly named, but asked for by name.
            changes.same.append(file)
        elif is_under(path, out_of_reach) and not (path in roots and _was_deleted(path)):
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

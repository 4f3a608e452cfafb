"""The folders that the library was pointed at, and those where drives begin. A quick refresh needs only this."""

import os
from collections.abc import Iterable
from typing import Literal

from eargrep.paths import is_under, lineage
from eargrep.store.database import Database

Kind = Literal["roots", "mounts"]
UNDER = "(path >= ?1 AND path < ?3 AND (path = ?1 OR path >= ?2))"


def bounds(root: str) -> tuple[bytes, bytes, bytes]:
    """The parameters of UNDER, which selects a path and all below it."""
    prefix = os.fsencode(os.path.join(root, ""))
    return os.fsencode(root), prefix, prefix[:-1] + bytes([prefix[-1] + 1])


def every(db: Database, kind: Kind) -> list[str]:
    return [os.fsdecode(path) for (path,) in db.rows(f"SELECT path FROM {kind} ORDER BY path")]


def add(db: Database, kind: Kind, paths: Iterable[str]) -> None:
    db.execute_many(f"INSERT OR IGNORE INTO {kind} VALUES (?)", [(os.fsencode(path),) for path in paths])


def forget(db: Database, root: str) -> None:
    for kind in ("roots", "mounts"):
        db.execute(f"DELETE FROM {kind} WHERE {UNDER}", *bounds(root))


def as_known(db: Database, paths: list[str]) -> list[str]:
    """Each path as the library spells it. Through a link, one folder would otherwise be indexed twice."""
    roots = set(every(db, "roots"))
    if all(is_under(path, roots) for path in paths):
        return paths
    spellings = {_real(root): root for root in sorted(roots)}
    above_roots = {folder for root in roots for folder in lineage(root)} - roots
    parents = {_real(folder): folder for folder in sorted(above_roots)}
    known = []
    for path in paths:
        if not is_under(path, roots):
            real = _real(path)
            above = next((folder for folder in lineage(real) if folder in spellings), real)
            spelling = spellings.setdefault(above, parents.get(real, path))
            path = os.path.normpath(os.path.join(spelling, os.path.relpath(real, above)))
        known.append(path)
    return list(dict.fromkeys(known))


def _real(path: str) -> str:
    """A link to a file is a name of its own."""
    folder, name = (path, "") if os.path.isdir(path) else os.path.split(path)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))

"""What a file's details owe to where it lies and to where it has been."""

import os
from collections.abc import Container
from dataclasses import replace

from eargrep.paths import is_under, lineage
from eargrep.store import files
from eargrep.store.database import Database
from eargrep.store.files import File


def folders_of(path: str, roots: Container[str]) -> list[str]:
    """The folder names from the outermost root down. Those above it describe the computer, not the sound."""
    root = [path, *(folder for folder in lineage(path) if folder in roots)][-1]
    return os.path.relpath(path, os.path.dirname(root)).split(os.sep)[:-1]


def add_roots(db: Database, roots: list[str]) -> None:
    """Files that were indexed on their own gain the names of the folders that now lead to them."""
    before = set(files.places(db, "roots"))
    files.add_places(db, "roots", roots)
    every = before | set(roots)
    for root in roots:
        if not is_under(root, before):
            for file in files.under(db, root):
                known = files.details(db, file.id)
                if file.problem != "" and (folders := folders_of(file.path, every)) != known.folders:
                    files.save_details(db, file.id, file.path, replace(known, folders=folders))


def inherited_entry(db: Database, recording: int, path: str) -> tuple[dict[str, str], int]:
    """The catalogue entry that this audio had under another name, and how many such files are now struck off."""
    entry = files.take_loose_entry(db, recording)
    twins = [twin for twin in files.of_recording(db, recording) if twin.path != path]
    moved = [twin for twin in twins if _has_left(twin, path)]
    for twin in twins:
        if not entry and (twin in moved or not (twin.offline or twin.is_current())):
            entry = files.details(db, twin.id).catalogue
    files.delete(db, moved)
    files.take_loose_entry(db, recording)
    return entry, len(moved)


def _has_left(twin: File, new_path: str) -> bool:
    """Whether the file at `new_path` is this one, moved."""
    same_name = os.path.basename(twin.path) == os.path.basename(new_path)
    return (same_name or not twin.offline) and not os.path.lexists(twin.path)

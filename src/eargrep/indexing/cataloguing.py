"""Attaches a catalogue's descriptions and categories to the files that it names."""

from dataclasses import replace
from pathlib import Path

from eargrep.progress import Progress
from eargrep.store import files
from eargrep.store.database import Database
from eargrep.text.catalogue import ENTRY_FIELDS, CatalogueRow, match_files


def attach(db: Database, rows: list[CatalogueRow], catalogue: Path, progress: Progress) -> int:
    """Gives the number of files that it describes. A field that it has for no file stays as another had it."""
    known = {file.path: file for file in files.searchable(db)}
    matches = match_files(rows, catalogue.absolute().parent, known)
    given = [field for field in ENTRY_FIELDS if any(getattr(row, field) for row in rows)]
    with db.writing():
        for path, its_rows in matches.matched.items():
            details = files.details(db, known[path].id)
            texts = {field: details.catalogue.get(field) for field in ENTRY_FIELDS} | {
                field: "; ".join(dict.fromkeys(filter(None, (getattr(row, field) for row in its_rows))))
                for field in given
            }
            entry = {field: text for field, text in texts.items() if text}
            if details.catalogue != entry:
                files.save_details(db, known[path].id, path, replace(details, catalogue=entry))
    for names, what in ((matches.ambiguous, "several files"), (matches.unmatched, "no file in the library")):
        if names:
            fit = "fit" if names[1:] else "fits"
            progress.note(f"{len(names)} of the names in {catalogue.name} {fit} {what}, such as {names[0]!r}")
    return len(matches.matched)

"""Gives learned labels to the library's files, also to those that are indexed after `learn`."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from eargrep.indexing.cataloguing import attach
from eargrep.indexing.meanings import embed_meanings
from eargrep.indexing.workers import Workers
from eargrep.layer.methods import METHODS, Corpus
from eargrep.layer.own_labels import CONFIDENT, FIELDS, key_of, labels_in, levels_of
from eargrep.progress import Progress
from eargrep.store import files, learned, settings
from eargrep.store.database import Database
from eargrep.text.catalogue import ENTRY_FIELDS, CatalogueRow, match_files
from eargrep.vectors import unit

_BATCH = 1024


def follow(db: Database, workers: Workers, progress: Progress) -> None:
    """Catch up with new files and new catalogue entries. It is quick if there are none."""
    catalogue = learned.catalogue(db)
    if catalogue is None:
        return
    if db.get("learned_state") != _state(db):
        with db.writing():
            rows = db.rows("SELECT file, description, category, onomatopoeia FROM learned_rows")
            enter_rows(db, [CatalogueRow(*row) for row in rows], catalogue, progress, only_new=True)
            label_files(db)
            files.delete_unused_meanings(db)
    embed_meanings(db, workers, progress)
    label_names(db, progress)


def _state(db: Database) -> str:
    """Changes with the files and their entries, so that a run that was cut short is made up for by the next."""
    entries = db.value("SELECT group_concat(file || catalogue) FROM details") or ""
    return hashlib.sha256(entries.encode()).hexdigest()


def enter_rows(db: Database, rows: list[CatalogueRow], catalogue: Path, progress: Progress, *, only_new: bool) -> int:
    """Enter the rows for the files that they name, or only for those without labels, and count those files."""
    if not rows:
        return 0
    ids = {file.path: file.id for file in files.searchable(db)}
    matches = match_files(rows, catalogue.parent, ids)
    entered = {file for (file,) in db.rows("SELECT file FROM learned_rows WHERE entered")}
    naming = {row.file for its_rows in matches.matched.values() for row in its_rows}
    db.execute_many("UPDATE learned_rows SET entered = 1 WHERE file = ?", [(file,) for file in naming - entered])
    entries = []
    for path, its_rows in matches.matched.items():
        before = files.details(db, ids[path]).catalogue
        if only_new and (its_rows[0].file in entered or any(field in before for field in FIELDS.values())):
            continue
        # What these rows leave blank stays as another catalogue had it.
        kept = ["" if any(getattr(row, field) for row in its_rows) else before.get(field, "") for field in ENTRY_FIELDS]
        entries += [CatalogueRow(path, row.description, row.category, row.onomatopoeia) for row in its_rows]
        entries.append(CatalogueRow(path, *kept))
    if entries:
        attach(db, entries, catalogue, progress)
    if matches.ambiguous and not only_new:
        names = matches.ambiguous
        progress.note(f"{len(names)} of the names in {catalogue.name} fit several files, such as {names[0]!r}")
    return len(matches.matched)


def label_files(db: Database) -> None:
    """From the files' catalogue entries, which follow a file when it is moved."""
    ids = {(axis, key): label for label, axis, key in db.rows("SELECT id, axis, key FROM learned_labels")}

    @cache
    def labels_of(axis: str, cell: str) -> list[int]:
        keys = ((axis, key_of(level)) for name in labels_in(cell) for level in levels_of(name))
        return [ids[key] for key in keys if key in ids]

    pairs = set()
    for file, entry in db.rows("SELECT file, catalogue FROM details WHERE catalogue != '{}'"):
        cells = json.loads(entry)
        pairs |= {(label, file) for axis, field in FIELDS.items() for label in labels_of(axis, cells.get(field, ""))}
    before = set(db.rows("SELECT label, file FROM learned_files"))
    db.execute_many("DELETE FROM learned_files WHERE label = ? AND file = ?", list(before - pairs))
    db.execute_many("INSERT INTO learned_files VALUES (?, ?)", list(pairs - before))
    db.set("learned_state", _state(db))


def label_names(db: Database, progress: Progress) -> None:
    """Have each text model read the names and tags that it hasn't yet."""
    unread = "FROM meanings WHERE id > (SELECT last_meaning FROM learned_models WHERE axis = ?)"
    for model in learned.models(db):
        outputs = learned.outputs(db, model.axis)
        progress.begin("Labelling names", db.value(f"SELECT count(*) {unread}", model.axis))
        while rows := db.rows(f"SELECT id, text, vector {unread} ORDER BY id LIMIT {_BATCH}", model.axis):
            ids, texts, vectors = zip(*rows, strict=True)
            stored = dict(zip(texts, vectors, strict=True)) if model.text_model == settings.text_model(db) else None
            confidence = METHODS[model.method].confidence(model.arrays, _corpus(texts, stored, model.text_model))
            found = [
                (outputs[column].id, ids[row], round(100 * float(confidence[row, column])))
                for row, column in np.argwhere(confidence >= CONFIDENT).tolist()
            ]
            with db.writing():
                db.execute_many("INSERT INTO learned_meanings VALUES (?, ?, ?)", found)
                db.execute("UPDATE learned_models SET last_meaning = ? WHERE axis = ?", ids[-1], model.axis)
            progress.advance(len(ids))


def _corpus(texts: Sequence[str], stored: dict[str, bytes] | None, text_model: str) -> Corpus:
    if stored is None:
        return Corpus.embedded_by(text_model, texts)
    return Corpus(texts, lambda some: unit(np.array([np.frombuffer(stored[text], np.int8) for text in some])))

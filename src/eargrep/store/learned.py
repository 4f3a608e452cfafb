"""What was learned from a catalogue: its labels, its text models, and its rows that name files."""

import io
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eargrep.layer.own_labels import OwnLabel, key_of, loose_key_of
from eargrep.store.database import Database
from eargrep.text.path_lookup import PathLookup


@dataclass(frozen=True)
class TextModel:
    axis: str
    method: str
    text_model: str
    """The sentence encoder that it was fitted with."""
    arrays: dict[str, np.ndarray]


def catalogue(db: Database) -> Path | None:
    """Where the labels came from. None if nothing is learned."""
    path = db.get("learned_from")
    return Path(json.loads(path)) if path else None


def replace(
    db: Database, path: Path, labels: Iterable[OwnLabel], models: Iterable[TextModel], rows: Sequence[Sequence[str]]
) -> None:
    """Forget what was learned before. `rows` are the catalogue's rows that name a file."""
    for table in ("learned_labels", "learned_models", "learned_rows"):
        db.execute(f"DELETE FROM {table}")
    db.set("learned_from", json.dumps(os.fspath(path)))
    for label in labels:
        db.execute(
            "INSERT INTO learned_labels VALUES (NULL, ?, ?, ?, ?, ?, ?, nullif(?, 'null'))",
            *(label.axis, label.name, key_of(label.name), loose_key_of(label.name), label.position),
            *(json.dumps(label.descriptions), json.dumps(label.sources)),
        )
    for model in models:
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **model.arrays)
        sql = "INSERT INTO learned_models (axis, method, text_model, arrays) VALUES (?, ?, ?, ?)"
        db.execute(sql, model.axis, model.method, model.text_model, packed.getvalue())
    db.execute_many("INSERT INTO learned_rows VALUES (?, ?, ?, ?, 0)", rows)


def release_rows(db: Database, paths: list[str]) -> None:
    """The rows that name these files will be entered again, should the files come back."""
    if source := catalogue(db):
        lookup = PathLookup(paths, source.parent)
        rows = [row for row in db.rows("SELECT DISTINCT file FROM learned_rows") if lookup.find(*row).paths]
        db.execute_many("UPDATE learned_rows SET entered = 0 WHERE file = ?", rows)


def labels(db: Database, where: str, *parameters: object) -> list[OwnLabel]:
    """Those that meet an SQL condition, the one with most rows first."""
    if catalogue(db) is None:
        return []
    sql = "SELECT axis, name, descriptions, position, ifnull(relevance, 'null'), id FROM learned_labels"
    return [
        OwnLabel(axis, name, json.loads(descriptions), position, json.loads(sources), row)
        for axis, name, descriptions, position, sources, row in db.rows(f"{sql} WHERE {where} ORDER BY id", *parameters)
    ]


def outputs(db: Database, axis: str) -> list[OwnLabel]:
    """The labels of the axis's text model, in its order."""
    return sorted(labels(db, "axis = ? AND position IS NOT NULL", axis), key=lambda label: label.position or 0)


def models(db: Database) -> list[TextModel]:
    if catalogue(db) is None:
        return []
    return [
        TextModel(axis, method, text_model, dict(np.load(io.BytesIO(packed), allow_pickle=False)))
        for axis, method, text_model, packed in db.rows("SELECT axis, method, text_model, arrays FROM learned_models")
    ]

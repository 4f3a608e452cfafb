"""Filters on the file: which files a clause may look at."""

import numpy as np

from eargrep.search.query import Clause, Filter, InPath
from eargrep.store import places
from eargrep.store.view import View
from eargrep.text.words import fold


def within(view: View, roots: list[str] | None) -> np.ndarray:
    """By file id: whether it lies under one of `roots`; with None, every file."""
    if roots is None:
        return view.exists
    chosen = np.zeros_like(view.exists)
    for root in roots:
        chosen[_ids(view, f"SELECT id FROM files WHERE {places.UNDER}", *places.bounds(root))] = True
    return chosen


def passing(view: View, clause: Clause) -> np.ndarray:
    allowed = view.exists.copy()
    for rule in clause.filters:
        allowed &= _matching(view, rule)
    for rule in clause.excluded_filters:
        allowed &= ~_matching(view, rule)
    return allowed


def _matching(view: View, rule: Filter) -> np.ndarray:
    if isinstance(rule, InPath):
        chosen = np.zeros_like(view.exists)
        sql = "SELECT id FROM files WHERE instr(folded_path, ?) AND problem IS NOT ''"
        chosen[_ids(view, sql, fold(rule.text).replace("\\", "/"))] = True
        return chosen

    def thousandths() -> np.ndarray:
        columns = ["id", f"CAST(round({rule.field} * 1000) AS INTEGER)"]
        ids, values = view.db.integers(f"SELECT id, {rule.field} FROM recordings", columns=columns)
        by_recording = np.full(max(view.recording_slots, ids.max(initial=0) + 1), np.nan)
        by_recording[ids] = values
        return np.asarray(by_recording[view.recording_of])

    values = view.remember(rule.field, thousandths) / 1000
    return np.asarray((values >= rule.low) & (values <= rule.high))


def _ids(view: View, sql: str, *parameters: object) -> np.ndarray:
    return view.db.integers(sql, *parameters, columns=["id"])[0]

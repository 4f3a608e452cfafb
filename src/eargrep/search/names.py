"""Evidence from names, folders, tags, catalogues and markers: by wording and by meaning."""

import os

import numpy as np

from eargrep.hits import Reason
from eargrep.layer.text import Placement
from eargrep.search.evidence import FileScores, Moment
from eargrep.search.query import Words
from eargrep.store import files
from eargrep.store.view import View
from eargrep.text.names import name_text
from eargrep.text.words import content_words, stem_all, stems
from eargrep.timeline import Segment
from eargrep.vectors import cosines

_FOLDER_WEIGHT = 0.8
_MAX_WORDS = 40
_MARKER_SCORE = 0.97
_POINT_SECONDS = 1.0
_DETAIL_CHARACTERS = 120


def score_names(view: View, term: Words, placement: Placement) -> FileScores:
    wanted = _stems(term.text)
    covered, literal = _coverage(view, wanted)
    if (corrected := _stems(placement.text)) != wanted and not literal.any():
        wanted, text = corrected, placement.text
        covered = np.maximum(covered, 0.9 * _coverage(view, corrected)[0])
    else:
        text = term.text
    likeness = _likeness(view, text)

    # All the words are enough to beat any sound; meaning alone can make a hit, but not a sure one.
    blend = 0.35 * covered + 0.65 * likeness
    scores = np.interp(blend, [0, 0.2, 0.46, 0.6, 1], [0, 0.1, 0.5, 0.75, 0.9]).astype(np.float32)
    whole = np.flatnonzero(covered >= _FOLDER_WEIGHT - 1e-3)
    scores[whole] = np.maximum(scores[whole], covered[whole] * (0.9 + 0.1 * likeness[whole]))
    for phrase in term.phrases:
        has_phrase = _holding(view, _phrase(phrase))
        scores *= has_phrase
        literal &= has_phrase
    return FileScores(scores, lambda file: Reason("name", _detail(view, file, set(wanted))), literal)


def find_markers(view: View, term: Words) -> list[Moment]:
    """Cue markers and chapters that hold all the words."""
    match = " ".join(_quoted(part) for part in (*_stems(term.text), *map(_phrase, term.phrases)))
    sql = """SELECT file, start, end, markers.text FROM marker_words
        JOIN markers ON id = marker_words.rowid WHERE marker_words MATCH ?"""
    return [
        Moment(
            file,
            Segment(start, end if end > start else start + _POINT_SECONDS),
            _MARKER_SCORE,
            Reason("name", f"marker: {_short(text)}"),
        )
        for file, start, end, text in (view.db.rows(sql, match) if match else ())
    ]


def _stems(text: str) -> list[str]:
    return list(dict.fromkeys(stem_all(content_words(text))))[:_MAX_WORDS]


def _phrase(text: str) -> str:
    return " ".join(stems(text))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _holding(view: View, text: str, columns: str = "") -> np.ndarray:
    """By file id: whether the stem or phrase is in those columns."""
    sql = "SELECT rowid AS id FROM file_words WHERE file_words MATCH ?"
    found = np.zeros_like(view.exists)
    found[view.db.integers(sql, columns + _quoted(text), columns=["id"])[0]] = True
    return found


def _coverage(view: View, wanted: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """By file id: the share of the words that it has, rare ones counting more, and whether it has them all."""
    total, covered, literal = 0.0, np.zeros(len(view.exists), np.float32), view.exists & bool(wanted)
    count = np.count_nonzero(view.exists)
    for stem in wanted:
        own, by_folder = _holding(view, stem, "{name tags}: "), _holding(view, stem, "folders: ")
        # The added files steady the weights of a small library.
        weight = float(np.log((count + 100) / (np.count_nonzero(own | by_folder) + 2)))
        covered += np.maximum(own * np.float32(weight), by_folder * np.float32(weight * _FOLDER_WEIGHT))
        total += weight
        literal &= own | by_folder
    return covered / np.float32(total or 1), literal


def _likeness(view: View, text: str) -> np.ndarray:
    """By file id: how close its name and tags are in meaning, as a cosine."""
    meanings = view.meanings
    by_meaning = np.zeros(max(view.meaning_of.max(), meanings["id"].max(initial=0)) + 1, np.float32)
    if len(meanings["id"]):
        by_meaning[meanings["id"]] = np.clip(cosines(meanings, view.text_encoder.embed(text)), 0, 1)
    return np.asarray(by_meaning[view.meaning_of])


def _detail(view: View, file: int, wanted: set[str]) -> str:
    """The name, folder or tag that holds most of the words."""
    known, details = files.by_id(view.db, file), files.details(view.db, file)
    assert known is not None
    fields = [
        ("file name", os.path.splitext(os.path.basename(known.path))[0]),
        *details.catalogue.items(),
        *details.tags.items(),
        *(("folder", folder) for folder in reversed(details.folders)),
    ]
    shared = [len(wanted.intersection(stems(name_text(text)))) for _field, text in fields]
    if not max(shared):
        meaning = view.db.value("SELECT text FROM meanings WHERE id = ?", int(view.meaning_of[file]))
        return f"close in meaning: {_short(meaning or '')}"
    field, text = fields[shared.index(max(shared))]
    return f"{field}: {_short(text)}"


def _short(text: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    return text if len(text) <= _DETAIL_CHARACTERS else text[: _DETAIL_CHARACTERS - 1] + "…"

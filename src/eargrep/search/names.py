"""Evidence from names, folders, tags, catalogues and markers: by wording and by meaning."""

import os
import re

import numpy as np

from eargrep.hits import Reason
from eargrep.indexing.scan import MEDIA_SUFFIXES
from eargrep.layer.lexicon import lexicon
from eargrep.layer.phrases import phrases
from eargrep.layer.text import Placement
from eargrep.models.text_encoder import DEFAULT_TEXT_MODEL
from eargrep.search.evidence import FileScores, Moment
from eargrep.search.query import Words
from eargrep.store import files, settings
from eargrep.store.view import View
from eargrep.text.names import name_text, split_words
from eargrep.text.words import content_words, stem_all, stems
from eargrep.timeline import Segment
from eargrep.vectors import best, cosines, softmax, unit

_FOLDER_WEIGHT = 0.8
_MAX_WORDS = 40
_COMPARED_MEANINGS = 200
_MARKER_SCORE = 0.97
_POINT_SECONDS = 1.0
_DETAIL_CHARACTERS = 120


def score_names(view: View, term: Words, placement: Placement) -> FileScores:
    text = _without_extensions(term.text)
    wanted = _stems(text)
    weights, covered, in_name, literal = _coverage(view, wanted)
    if (corrected := _stems(_without_extensions(placement.text))) != wanted and not literal.any():
        wanted = corrected
        if settings.text_model(view.db) == DEFAULT_TEXT_MODEL:  # To another, it may be no typo but German.
            text = placement.text
        weights, covered, in_name, _ = _coverage(view, corrected)
        covered *= np.float32(0.9)
    likeness, nearly_covered = _by_meaning(view, text, placement, weights, covered)

    # All the words are enough to beat any sound; meaning alone can make a hit, but not a sure one.
    blend = 0.68 * likeness + 0.14 * nearly_covered + 0.12 * covered + 0.06 * in_name
    scores = np.interp(blend, [0, 0.25, 0.43, 0.6, 1], [0, 0.15, 0.5, 0.75, 0.9]).astype(np.float32)
    whole = np.flatnonzero(covered >= _FOLDER_WEIGHT - 1e-3)
    scores[whole] = np.maximum(scores[whole], covered[whole] * (0.9 + 0.1 * blend[whole]))
    for phrase in term.phrases:
        has_phrase = _holding(view, _phrase(_without_extensions(phrase)))
        scores *= has_phrase
        literal &= has_phrase
    return FileScores(scores, lambda file: Reason("name", _detail(view, file, set(wanted))), literal)


def find_markers(view: View, term: Words) -> list[Moment]:
    """Cue markers and chapters that hold all the words."""
    match = " AND ".join([*map(_quoted, _stems(term.text)), *map(_phrase, term.phrases)])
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


def _without_extensions(text: str) -> str:
    """Names are stored without them, but pasted with them."""
    return re.sub(r"(?<=[\w)\]])\.\w+", lambda end: "" if end[0].lower() in MEDIA_SUFFIXES else end[0], text)


def _stems(text: str) -> list[str]:
    return list(dict.fromkeys(stem_all(content_words(text))))[:_MAX_WORDS]


def _phrase(text: str) -> str:
    """A full-text query. What is stored has `MKH516 A` as three words, but a hash as one."""
    forms = (stems(text), stems(" ".join(split_words(text))))
    return "(" + " OR ".join(_quoted(" ".join(form)) for form in forms) + ")"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _holding(view: View, match: str) -> np.ndarray:
    """By file id: whether a full-text query finds it."""
    sql = "SELECT rowid AS id FROM file_words WHERE file_words MATCH ?"
    found = np.zeros_like(view.exists)
    found[view.db.integers(sql, match, columns=["id"])[0]] = True
    return found


def _coverage(view: View, wanted: list[str]) -> tuple[dict[str, float], np.ndarray, np.ndarray, np.ndarray]:
    """Each stem's part of the query. Then, by file id: the share of the words that it has, the share in its name,
    and whether its name and tags have all."""
    covered, in_name = np.zeros((2, len(view.exists)), np.float32)
    weights, literal, count = {}, view.exists & bool(wanted), np.count_nonzero(view.exists)
    for stem in wanted:
        name, tags, folder = (_holding(view, f"{column}: {_quoted(stem)}") for column in ("name", "tags", "folders"))
        anywhere = name | tags | folder
        # Rare words count more, and so do words for sounds. The added files steady a small library.
        weight = np.float32(
            np.log((count + 100) / (np.count_nonzero(anywhere) + 2)) * (1 if stem in lexicon().stems else 0.4)
        )
        covered += np.maximum((name | tags) * weight, folder * (weight * _FOLDER_WEIGHT))
        in_name += name * weight
        weights[stem] = float(weight)
        literal &= name | tags
    total = sum(weights.values()) or 1.0
    return {stem: weight / total for stem, weight in weights.items()}, covered / total, in_name / total, literal


def _by_meaning(
    view: View, text: str, placement: Placement, weights: dict[str, float], covered: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By file id, from 0 to 1: how close its name and tags are in meaning, and `covered` with kindred words too."""
    meanings = view.meanings
    if not len(meanings["id"]):
        return np.zeros_like(covered), covered
    likeness, kindred, by_wording = np.zeros((3, max(view.meaning_of.max(), meanings["id"].max()) + 1), np.float32)
    query = view.text_encoder.embed(text)
    rough = np.clip(cosines(meanings, query), 0, 1)
    if settings.text_model(view.db) == DEFAULT_TEXT_MODEL:  # The layer knows only that encoder.
        by_wording[view.meaning_of] = covered
        rows = np.sort(best(rough + 0.4 * by_wording[meanings["id"]], _COMPARED_MEANINGS))
        ids = meanings["id"][rows]
        likeness[meanings["id"]] = 0.85 * rough
        likeness[ids] = _likeness(unit(meanings["vector"][rows]), query, placement, len(weights))
        sql = "SELECT id, text FROM meanings WHERE id IN (SELECT value FROM json_each(?))"
        texts = dict(view.db.rows(sql, str(ids.tolist())))
        kindred[list(texts)] = phrases().coverage(weights, [stems(text) for text in texts.values()])
    else:
        likeness[meanings["id"]] = np.minimum(1.2 * rough, 1)  # In place of what the layer would add.
    return likeness[view.meaning_of], np.maximum(kindred[view.meaning_of], covered)


def _likeness(names: np.ndarray, query: np.ndarray, placement: Placement, word_count: int) -> np.ndarray:
    """As sounds, as far as the query is about one: in the layer's space, and by the labels that both are near."""
    known = phrases()
    sounds, asked = known.projected(names), known.projected(query)
    typical = known.typical(sounds)
    agreement = np.sqrt(softmax(8 * typical)) @ np.sqrt(softmax(8 * known.typical(asked)))
    as_sounds = 0.47 * np.maximum(sounds @ asked, 0) + 0.63 * np.maximum(agreement - 0.4, 0)
    as_text = np.maximum(known.centred(names) @ known.centred(query), 0)
    likeness = placement.certainty * as_sounds + (1 - placement.certainty) * as_text
    # A word or two, such as "ribbit", tell the encoder little, and their labels tell more.
    on_labels = softmax(25 * typical) @ placement.relevance * min(0.6, 1 / max(word_count, 1))
    return np.asarray(likeness + (1 - likeness) * on_labels)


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

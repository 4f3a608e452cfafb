"""The user's own labels, from `learn`: `category:` and `ono:` by them, and which fit a text or a sound."""

from dataclasses import replace

import numpy as np

from eargrep.hits import THRESHOLD, Reason
from eargrep.layer.own_labels import CONFIDENT, FIELDS, OwnLabel, endings_of, key_of, loose_key_of
from eargrep.layer.text import place
from eargrep.progress import Progress
from eargrep.search.evidence import Context, Evidence, FileScores, WindowScores
from eargrep.search.query import Label
from eargrep.search.self_teaching import lesson_from_files
from eargrep.search.sound import agreed_share, scores_by_labels
from eargrep.store import learned
from eargrep.store.database import Database
from eargrep.store.view import View
from eargrep.vectors import unit

_BY_NAME = 0.9  # The most that a text model's guess scores, under a row's own word.
_SOME_DOUBT = 0.1
_SHORTLIST = 3
_TYPICAL_FILES = 32


def learned_names(db: Database, axis: str) -> list[str]:
    return [label.name for label in learned.labels(db, "axis = ?", axis)]


def learned_label(db: Database, label: Label) -> OwnLabel | None:
    """The user's label of that name, or else of its plural or singular, or else the only one whose last level it is."""
    found = learned.labels(db, "axis = ? AND key = ?", label.axis, key_of(label.name)) or learned.labels(
        db, "axis = ? AND loose_key = nullif(?, '')", label.axis, loose_key_of(label.name)
    )
    if found:
        return found[0]
    wanted = loose_key_of(label.name)
    ending = learned.labels(db, "axis = ?1 AND substr(loose_key, -length(?2)) = nullif(?2, '')", label.axis, wanted)
    ending = [own for own in ending if any(loose_key_of(end) == wanted for end in endings_of(own.name))]
    return ending[0] if len(ending) == 1 else None


def learned_evidence(context: Context, own: OwnLabel) -> Evidence:
    view = context.view
    by_name = _file_scores(view, own)
    listed = by_name == 1

    def reason(file: int) -> Reason:
        if listed[file]:
            return Reason("name", f"{FIELDS[own.axis]}: {own.name}")
        meaning = view.db.value("SELECT text FROM meanings WHERE id = ?", int(view.meaning_of[file]))
        return Reason("name", f"reads as {own.name}: {meaning[:100]}")

    return Evidence(_window_scores(context, own, by_name), FileScores(by_name, reason, listed))


def learned_for_text(view: View, text: str) -> dict[str, float]:
    """How surely a text is about each of the user's labels."""
    return _by_name(_confidences(view, text))


def learned_relevance(view: View, text: str) -> np.ndarray | None:
    """The relevance over the built-in labels of the user's label that a text is surely about, if there is one.

    It fades as the layer knows the text itself: "dog bark" is about Pets, but doesn't ask for cats.
    """
    if (wanted := loose_key_of(text)) and (named := learned.labels(view.db, "loose_key = ?", wanted)):
        return named[0].relevance
    if (doubt := 1 - place(text).certainty) < _SOME_DOUBT:
        return None
    label, confidence = max(_confidences(view, text), key=lambda pair: pair[1], default=(None, 0.0))
    return label.relevance * np.float32(doubt) if label and confidence >= CONFIDENT else None


def learned_for_windows(view: View, stretches: list[np.ndarray], shares: np.ndarray) -> list[dict[str, float]]:
    """For each stretch's windows: the user's labels that a search would find there by sound, with their scores.

    `shares` is each stretch's weight on the built-in labels.
    """
    context = Context(view, view.exists, THRESHOLD, None, Progress(), [])

    def scores(label: OwnLabel) -> np.ndarray:
        return view.remember(
            ("learned scores", label.id),
            lambda: _window_scores(context, label, _file_scores(view, label)).scores.astype(np.float16),
        )

    found: list[list[tuple[OwnLabel, float]]] = [[] for _ in stretches]
    for labels in filter(None, (_outputs(view, axis) for axis in FIELDS)):
        # Scoring a label reads the whole library, so only the likeliest are: by the layer, and by example.
        sounds = np.array([unit(view.windows["vector"][rows]).mean(axis=0) for rows in stretches])
        by_layer = shares @ np.array([label.relevance for label in labels]).T
        by_example = sounds @ np.array([_typical_sound(view, label) for label in labels]).T
        shortlists = np.hstack([np.argsort(-fit, kind="stable")[:, :_SHORTLIST] for fit in (by_layer, by_example)])
        for pairs, rows, shortlist in zip(found, stretches, shortlists.tolist(), strict=True):
            pairs += [(labels[at], float(scores(labels[at])[rows].mean(dtype=np.float32))) for at in set(shortlist)]
    return [_by_name([pair for pair in pairs if pair[1] >= THRESHOLD]) for pairs in found]


def _by_name(weights: list[tuple[OwnLabel, float]]) -> dict[str, float]:
    """A name that is on both axes keeps its higher weight."""
    return {label.name: weight for label, weight in sorted(weights, key=lambda pair: pair[1])}


def _outputs(view: View, axis: str) -> list[OwnLabel]:
    return view.remember(("learned outputs", axis), lambda: learned.outputs(view.db, axis))


def _confidences(view: View, text: str) -> list[tuple[OwnLabel, float]]:
    found: list[tuple[OwnLabel, float]] = []
    for model in view.remember("learned models", lambda: learned.models(view.db)):
        from eargrep.layer.methods import METHODS, Corpus

        confidence = METHODS[model.method].confidence(model.arrays, Corpus.embedded_by(model.text_model, [text]))
        found += zip(_outputs(view, model.axis), confidence[0].tolist(), strict=True)
    return found


def _file_scores(view: View, label: OwnLabel) -> np.ndarray:
    """By file id: 1 if its row has the label, and less if its name and tags read like those that do."""
    # A label takes in what was guessed for those below it.
    sql = """SELECT meaning, percent FROM learned_labels JOIN learned_meanings ON label = id
        WHERE axis = ?1 AND (key = ?2 OR substr(key, 1, length(?2) + 1) = ?2 || ':')"""
    meanings, percents = view.db.integers(sql, label.axis, key_of(label.name), columns=["meaning", "percent"])
    by_meaning = np.zeros(max(view.meaning_of.max(), meanings.max(initial=0)) + 1, np.float32)
    np.maximum.at(by_meaning, meanings, np.interp(percents / 100, [CONFIDENT, 1], [THRESHOLD + 0.05, _BY_NAME]))
    scores = np.asarray(by_meaning[view.meaning_of])
    scores[_catalogued(view, label.axis)] = 0  # A file's own row settles it.
    scores[_listed(view, label)] = 1
    return scores


def _listed(view: View, label: OwnLabel) -> np.ndarray:
    return view.db.integers("SELECT file FROM learned_files WHERE label = ?", label.id, columns=["file"])[0]


def _catalogued(view: View, axis: str) -> np.ndarray:
    """The ids of files whose row has any label on the axis."""
    sql = "SELECT file FROM learned_labels JOIN learned_files ON label = id WHERE axis = ?"
    return view.remember(("catalogued", axis), lambda: view.db.integers(sql, axis, columns=["file"])[0])


def _window_scores(context: Context, label: OwnLabel, by_name: np.ndarray) -> WindowScores:
    view = context.view
    # Only the surest files teach. Breaking ties at random draws them from all over a large category.
    weights = by_name * np.random.default_rng(0).uniform(0.999, 1, len(by_name))
    # Rows are the user's word, so their files needn't sound alike: those of a broad category don't.
    trust = 1.0 if (by_name == 1).any() else None
    lesson = lesson_from_files(view, weights, f"sounds like your files of {label.name}", trust=trust)
    if lesson:  # Files that rows put elsewhere show what it doesn't sound like.
        elsewhere = np.zeros(len(by_name), np.uint8)
        elsewhere[_catalogued(view, label.axis)] = 1
        is_counter = (view.highest_per_recording(elsewhere) > 0) & (view.highest_per_recording(by_name) == 0)
        lesson = replace(lesson, named_otherwise=lesson.named_otherwise | is_counter)
    return scores_by_labels(view, label.relevance, agreed_share(context, label.relevance), lesson)


def _typical_sound(view: View, label: OwnLabel) -> np.ndarray:
    """The mean direction of some of the label's files. Zero if it has none."""

    def mean() -> np.ndarray:
        bounds = view.window_bounds[view.recording_of[_listed(view, label)[:_TYPICAL_FILES]]]
        middles = bounds[bounds[:, 1] > bounds[:, 0]].sum(axis=1) // 2
        return unit(unit(view.windows["vector"][middles]).sum(axis=0))

    return view.remember(("typical sound", label.id), mean)

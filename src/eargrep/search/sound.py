"""Evidence from how things sound: a query and a window meet on the description layer."""

from collections.abc import Sequence

import numpy as np

from eargrep.features import Features
from eargrep.hits import THRESHOLD, Reason
from eargrep.layer.audio import HEARD_SHARE, exact_share, feels, probabilities, rough_share, shares_on, with_direct
from eargrep.layer.text import Placement
from eargrep.layer.vocabulary import vocabulary
from eargrep.search.evidence import Context, FileScores, WindowScores
from eargrep.search.neighbours import with_neighbours
from eargrep.search.self_teaching import Lesson, lesson_from_names
from eargrep.sound.builtin import builtin
from eargrep.store.view import View
from eargrep.vectors import best, cosines

SURE_SHARE = 0.28
"""Among a thousand files, the best of an absent sound often gets this far by chance."""
CEILING = 0.9
"""Sound alone never scores more, so that a file with the very words in its name comes first."""
_EXACT_WINDOWS = 8192


def to_score(share: np.ndarray) -> np.ndarray:
    """A share of the layer as a score: HEARD_SHARE becomes THRESHOLD, and everything becomes CEILING."""
    power = np.float32(np.log(THRESHOLD / CEILING) / np.log(HEARD_SHARE))
    scores = np.zeros(len(share), np.float32)
    heard = np.flatnonzero(share > 0)
    scores[heard] = np.float32(CEILING) * np.minimum(share[heard], 1) ** power
    return scores


def score_sounds(context: Context, placement: Placement, names: FileScores) -> WindowScores:
    view = context.view
    if placement.is_only_impression:
        return score_impressions(view, placement.impressions)
    share = agreed_share(context, placement.relevance, view.sound_model.embed_text(placement.text))
    lesson = lesson_from_names(view, placement, names)
    if context.cautious and lesson is None and _is_likely_chance(context, share):
        share = np.minimum(share, HEARD_SHARE * 0.3)
    scores = scores_by_labels(view, placement.relevance, share, lesson)
    if not placement.impressions:
        return scores
    fit = 0.85 + 0.15 * score_impressions(view, placement.impressions).scores / CEILING
    return WindowScores(scores.scores * fit, scores.reason, scores.by_second)


def _is_likely_chance(context: Context, share: np.ndarray) -> bool:
    """The more files are searched, the surer the best must be for the sound to count as present at all."""
    searched = max(1, int(np.count_nonzero(context.allowed_recordings)))
    needed = np.interp(np.log10(searched), [1.5, 3], [HEARD_SHARE, SURE_SHARE])
    return not context.allowed_recordings[context.view.windows["recording"][share >= needed]].any()


def agreed_share(context: Context, relevance: np.ndarray, direct: tuple[np.ndarray, float] | None = None) -> np.ndarray:
    """Each window's share, with its neighbours' opinion. `direct` is the query as the sound model's own label."""
    share = label_share(context, relevance)
    if direct is not None:
        windows, (row, bias) = context.view.windows, direct
        share = with_direct(share, cosines(windows, row) * np.linalg.norm(row) + bias - windows["normaliser"])
    return with_neighbours(context, share)


def label_share(context: Context, relevance: np.ndarray) -> np.ndarray:
    """Each window's share on the relevant labels: exact for the likeliest, and from below for the rest."""
    view = context.view
    windows, labels = view.windows, view.sound_model.labels
    if len(windows["start"]) <= _EXACT_WINDOWS:
        return exact_share(windows, np.arange(len(windows["start"])), relevance, labels)
    share = rough_share(windows, relevance)
    candidates = np.flatnonzero(share > 0)
    candidates = candidates[context.allowed_recordings[windows["recording"][candidates]]]
    rows = np.sort(candidates[best(share[candidates], _EXACT_WINDOWS // 2)])
    share[rows] = exact_share(windows, rows, relevance, labels)
    return share


def scores_by_labels(
    view: View, relevance: np.ndarray, share: np.ndarray, lesson: Lesson | None = None
) -> WindowScores:
    """Scores from shares of the layer, amended by what the library's own files teach."""
    final = lesson.amend(share) if lesson else share
    welcome = relevance if relevance.any() else np.ones_like(relevance)
    labels = np.flatnonzero(welcome)

    def reason(row: int) -> Reason:
        if lesson and final[row] > 2 * share[row]:
            return Reason("sound", lesson.detail)
        shares = shares_on(view.windows, np.array([row]), labels, view.sound_model.labels)[0] * welcome[labels]
        heard = [labels[at] for at in best(shares, 2) if shares[at] >= 0.4 * shares.max()]
        return Reason("sound", "sounds like " + ", ".join(vocabulary().semantic[label].name for label in heard))

    def by_second(features: Features) -> np.ndarray:
        vectors = builtin().embed_seconds(features)
        fit = probabilities(vectors, builtin().labels) @ relevance
        return np.asarray(lesson.amend_seconds(fit, vectors) if lesson else fit)

    return WindowScores(to_score(final), reason, by_second)


def score_impressions(view: View, names: Sequence[str]) -> WindowScores:
    known = vocabulary()
    strengths = [
        feels(feel, view.windows["acoustics"], rough_share(view.windows, sources))
        for feel, sources in zip(known.impressions, known.feels_like, strict=True)
        if feel.name in names
    ]
    scores = np.float32(CEILING) * np.prod(strengths, axis=0) ** (1 / len(strengths))
    return WindowScores(scores.astype(np.float32), lambda _row: Reason("sound", "feels " + ", ".join(names)))

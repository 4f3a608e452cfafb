"""Audio onto the layer: from a window's vector to its weight on each label."""

from collections.abc import Mapping

import numpy as np

from eargrep.layer.acoustics import MEASURES
from eargrep.layer.vocabulary import Impression
from eargrep.vectors import softmax, unit

HEARD_SHARE = 0.14
"""A window is a hit when this much of its weight on the layer falls on the query's labels."""
TOP_LABELS = 6
_BLOCK = 16_384
Labels = tuple[np.ndarray, np.ndarray]
"""A sound model's matrix and bias."""


def probabilities(vectors: np.ndarray, labels: Labels) -> np.ndarray:
    """[windows, semantic labels], each row summing to one.

    A label must win against the whole vocabulary, so its share means the same for any query,
    library and sound model.
    """
    matrix, bias = labels
    return softmax(unit(vectors) @ matrix.T + bias)


def summarise(vectors: np.ndarray, labels: Labels) -> dict[str, np.ndarray]:
    """What the index keeps per window: the strongest labels, and the normaliser that gives any other."""
    # In blocks, or memory would grow with the length of a recording.
    blocks = [_summarise(block, labels) for block in np.array_split(vectors, len(vectors) // 2048 + 1)]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def _summarise(vectors: np.ndarray, labels: Labels) -> dict[str, np.ndarray]:
    matrix, bias = labels
    logits = unit(vectors) @ matrix.T + bias
    top = np.argpartition(logits, -TOP_LABELS, axis=1)[:, -TOP_LABELS:]
    top = np.take_along_axis(top, np.argsort(-np.take_along_axis(logits, top, 1), axis=1), 1)
    peak = np.take_along_axis(logits, top[:, :1], 1)
    normaliser = peak + np.log(np.exp(logits - peak).sum(axis=1, keepdims=True))
    shares = np.exp(np.take_along_axis(logits, top, 1) - normaliser)
    return {"normaliser": normaliser[:, 0], "labels": top, "shares": np.round(shares * 255)}


def rough_share(windows: Mapping[str, np.ndarray], relevance: np.ndarray) -> np.ndarray:
    """Each window's share on the relevant labels, counting only its strongest: cheap enough for millions."""
    labels, is_relevant = windows["labels"].reshape(-1), relevance > 0
    marked = np.empty(len(labels), bool)
    for first in range(0, len(labels), _BLOCK):  # In blocks, so that NumPy's copy of the indices stays in cache.
        is_relevant.take(labels[first : first + _BLOCK], out=marked[first : first + _BLOCK], mode="clip")
    places = np.flatnonzero(marked)
    share = np.zeros(len(windows["labels"]), np.float32)
    parts = (relevance / np.float32(255)).astype(np.float32)[labels[places]] * windows["shares"].reshape(-1)[places]
    np.add.at(share, places // TOP_LABELS, parts)
    return share


def shares_on(windows: Mapping[str, np.ndarray], rows: np.ndarray, chosen: np.ndarray, labels: Labels) -> np.ndarray:
    """[rows, chosen labels] of `probabilities`, without working out the other labels."""
    matrix, bias = labels
    logits = windows["vector"][rows].astype(np.float32) @ matrix[chosen].T * windows["scale"][rows, None]
    return np.asarray(np.exp(logits + bias[chosen] - windows["normaliser"][rows, None]))


def exact_share(
    windows: Mapping[str, np.ndarray], rows: np.ndarray, relevance: np.ndarray, labels: Labels
) -> np.ndarray:
    relevant = np.flatnonzero(relevance)
    return np.asarray(shares_on(windows, rows, relevant, labels) @ relevance[relevant])


def with_direct(share: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """Averaged with the share that the query wins as one more label; `logits` are less the normaliser.

    That share is doubled, since the vocabulary may hold the query's twin.
    """
    return np.asarray((share + 2 / (1 + np.exp(-np.clip(logits, -60, 0)))) / 2)


def feels(impression: Impression, acoustics: np.ndarray, source_share: np.ndarray) -> np.ndarray:
    """How strongly each window gives an impression, from its measures and its share on sources that do."""
    by_source = np.sqrt(source_share) * 1.2
    if not impression.measures:
        return np.asarray(np.minimum(by_source, 1))
    measured = np.zeros(len(acoustics), np.float32)
    for measure in impression.measures:
        values = acoustics[:, MEASURES.index(measure[1:])]
        measured += values if measure[0] == "+" else 255 - values
    by_measure = (measured / (255 * len(impression.measures))) ** 2.5
    weight = impression.measured
    return np.asarray(np.minimum(weight * by_measure + (1 - 0.8 * weight) * by_source, 1))

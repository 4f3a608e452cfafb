"""Fits the space in which texts about sound are compared. Run it again after training.phrases."""

from collections import defaultdict

import numpy as np

from eargrep.layer.phrases import PHRASES, SPACE
from eargrep.layer.vocabulary import vocabulary
from eargrep.text.words import content_words, stem_all
from eargrep.vectors import pack, unit

WIDTH = 160
SHRINKAGE = 0.5


def build() -> None:
    with np.load(PHRASES) as arrays:
        vectors, firsts = unit(arrays["vectors"])[arrays["phrase_of"]], arrays["firsts"]
        centre = unit(arrays["means"]).mean(axis=0)
    projection = _discriminant(np.split(vectors, firsts[1:]))
    words = _word_vectors([phrase for label in vocabulary().semantic for phrase in label.phrases], vectors)
    np.savez(
        SPACE,
        centre=centre,
        projection=projection.astype(np.float16),
        stems=np.frombuffer(" ".join(words).encode(), np.uint8),
        words=pack((unit(np.array(list(words.values()))) - centre) @ projection),
    )


def _discriminant(by_label: list[np.ndarray]) -> np.ndarray:
    """The axes along which labels differ most, relative to how the ways of saying one label differ."""
    within = np.cov(np.concatenate([own - own.mean(axis=0) for own in by_label]).T)
    spreads, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(spreads + SHRINKAGE * spreads.mean())
    between, turned = np.linalg.eigh(np.cov((np.array([own.mean(axis=0) for own in by_label]) @ whitening).T))
    between, turned = between[-WIDTH:], turned[:, -WIDTH:]
    return whitening @ turned * np.sqrt(between / (between + SHRINKAGE))


def _word_vectors(phrases: list[str], vectors: np.ndarray) -> dict[str, np.ndarray]:
    """Each stem as the sum of the phrases that hold it, the shortest counting most."""
    sums = defaultdict(lambda: np.zeros(vectors.shape[1], np.float32))
    for phrase, vector in zip(phrases, vectors, strict=True):
        stems = dict.fromkeys(stem_all(content_words(phrase)))
        for stem in stems:
            sums[stem] += vector / len(stems) ** 2
    return sums


if __name__ == "__main__":
    build()

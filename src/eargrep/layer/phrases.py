"""The vocabulary's phrases as sentence embeddings, made by training/phrases.py."""

from functools import cache

import numpy as np

from eargrep.layer.vocabulary import DATA
from eargrep.vectors import cosines, unit, vector_columns

PHRASES = DATA / "phrases.npz"


class Phrases:
    def __init__(self) -> None:
        with np.load(PHRASES) as arrays:
            self._columns = vector_columns(arrays["vectors"])
            self._phrase_of, self._firsts = arrays["phrase_of"], arrays["firsts"]
            means = unit(arrays["means"])
            self.count = len(self._phrase_of)
        self._centre = means.mean(axis=0)
        self._centred_means = unit(means - self._centre)

    def nearest(self, vector: np.ndarray) -> np.ndarray:
        """By label: the cosine of its nearest phrase."""
        return np.asarray(np.maximum.reduceat(cosines(self._columns, vector)[self._phrase_of], self._firsts))

    def centred(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors without what all texts about sound have in common."""
        return unit(vectors - self._centre)

    def typical(self, centred: np.ndarray) -> np.ndarray:
        """By label: the cosine of its mean phrase."""
        return np.asarray(centred @ self._centred_means.T)


@cache
def phrases() -> Phrases:
    return Phrases()

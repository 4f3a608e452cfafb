"""The vocabulary's phrases as sentence embeddings, and the space in which texts about sound are compared.

They are made by training/phrases.py and training/text_space.py.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain

import numpy as np

from eargrep.layer.vocabulary import DATA
from eargrep.vectors import cosines, unit, vector_columns

PHRASES = DATA / "phrases.npz"
SPACE = DATA / "space.npz"
_UNRELATED, _SYNONYM = 0.1, 0.75  # Cosines of two words.


class Phrases:
    def __init__(self) -> None:
        with np.load(PHRASES) as arrays:
            self._columns = vector_columns(arrays["vectors"])
            self._phrase_of, self._firsts = arrays["phrase_of"], arrays["firsts"]
            means = unit(arrays["means"])
            self.count = len(self._phrase_of)
        with np.load(SPACE) as arrays:
            self._centre, self._projection = arrays["centre"], arrays["projection"].astype(np.float32)
            self.stem_rows = {stem: row for row, stem in enumerate(arrays["stems"].tobytes().decode().split())}
            self._words = arrays["words"]
        self._projected_means = self.projected(means)

    def nearest(self, vector: np.ndarray) -> np.ndarray:
        """By label: the cosine of its nearest phrase."""
        return np.asarray(np.maximum.reduceat(cosines(self._columns, vector)[self._phrase_of], self._firsts))

    def centred(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors without what all texts about sound have in common."""
        return unit(vectors - self._centre)

    def projected(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors that keep which sound a text is about, and little of how it is worded."""
        return unit((vectors - self._centre) @ self._projection)

    def typical(self, projected: np.ndarray) -> np.ndarray:
        """By label: the cosine of its mean phrase."""
        return np.asarray(projected @ self._projected_means.T)

    def coverage(self, weights: Mapping[str, float], texts: Sequence[Sequence[str]]) -> np.ndarray:
        """For each text's stems: the weight of the asked stems that it has, or has one of kindred meaning for."""
        # Every text begins with an empty stem, so that one without any has a row too.
        row = {stem: index for index, stem in enumerate(dict.fromkeys(chain([""], weights, *texts)))}
        vectors, asked = self._word_vectors(row), [row[stem] for stem in weights]
        kinship = np.clip((vectors @ vectors[asked].T - _UNRELATED) / (_SYNONYM - _UNRELATED), 0, 1)
        kinship[asked, range(len(asked))] = 1
        said = np.array([row[stem] for text in texts for stem in ("", *text)], np.intp)
        return np.asarray(np.maximum.reduceat(kinship[said], np.flatnonzero(said == 0)) @ list(weights.values()))

    def _word_vectors(self, stems: Iterable[str]) -> np.ndarray:
        """Zero for a stem that the vocabulary lacks."""
        rows = np.array([self.stem_rows.get(stem, -1) for stem in stems])
        return np.asarray(unit(self._words[rows]) * (rows >= 0)[:, None])


@cache
def phrases() -> Phrases:
    return Phrases()

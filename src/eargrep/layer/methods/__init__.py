"""Ways to take text to a user's own labels: the paper's three, and two with sentence embeddings.

Each is a space, which says how alike two texts are, and a classifier on that likeness. What they
fit is a dict of plain arrays, applied with NumPy alone.

>>> fitted = METHODS["lsa"].prepare(Corpus(descriptions, embed)).fit(targets)
>>> METHODS["lsa"].confidence(fitted, Corpus(["a goat bleats"], embed)).argmax()
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eargrep.layer.methods.classifiers import Ridge, Svm
from eargrep.layer.methods.corpus import Arrays, Corpus
from eargrep.layer.methods.embeddings import Embeddings
from eargrep.layer.methods.latent import GibbsLda, Lsa, VariationalLda
from eargrep.progress import Progress

__all__ = ["METHODS", "Arrays", "Corpus", "Method", "Prepared"]

LATENT_SIZE = 100
_THREADS = min(os.cpu_count() or 1, 4)  # Each holds a copy of the kernel.
_BATCH = 256


class Space(Protocol):
    def fit(self, examples: Corpus, size: int) -> Arrays:
        """It sees no labels. `size` is the number of latent components, where it has any."""

    def likeness(self, fitted: Arrays, texts: Corpus) -> np.ndarray:
        """The kernel, [texts, examples]."""

    def familiarity(self, fitted: Arrays, texts: Corpus) -> np.ndarray:
        """From 0 to 1: how much of each text the space can see."""


class Classifier(Protocol):
    def fit(self, kernel: np.ndarray, targets: np.ndarray) -> Arrays:
        """`targets` is boolean, [examples, labels]. An example may have several, and a label none."""

    def confidence(self, fitted: Arrays, kernel: np.ndarray) -> np.ndarray:
        """[texts, labels], from 0 to 1."""


@dataclass(frozen=True)
class Method:
    space: Space
    classifier: Classifier

    def prepare(self, examples: Corpus, size: int = LATENT_SIZE) -> "Prepared":
        space = self.space.fit(examples, size)
        return Prepared(self.classifier, space, self.space.likeness(space, examples))

    def confidence(self, fitted: Arrays, texts: Corpus) -> np.ndarray:
        """[texts, labels], from 0 to 1. All are low for a text unlike any example."""
        return np.concatenate(
            [
                self.classifier.confidence(fitted, self.space.likeness(fitted, batch))
                * self.space.familiarity(fitted, batch)[:, None]
                for batch in texts.batches(_BATCH)
            ]
        )


@dataclass(frozen=True)
class Prepared:
    """Examples in a method's space, ready for their labels."""

    classifier: Classifier
    space: Arrays
    kernel: np.ndarray

    def fit(self, targets: np.ndarray) -> Arrays:
        return self.space | self.classifier.fit(self.kernel, targets)

    def accuracy(self, targets: np.ndarray, folds: Sequence[np.ndarray], progress: Progress | None = None) -> float:
        """The share of held-out examples whose likeliest label is one of theirs. A fold is their indices."""

        def correct(held_out: np.ndarray) -> int:
            rest = np.setdiff1d(np.arange(len(targets)), held_out)
            fitted = self.classifier.fit(self.kernel[np.ix_(rest, rest)], targets[rest])
            guesses = self.classifier.confidence(fitted, self.kernel[np.ix_(held_out, rest)]).argmax(axis=1)
            return int(targets[held_out, guesses].sum())

        total = 0
        with ThreadPoolExecutor(_THREADS) as threads:
            for count in threads.map(correct, folds):
                total += count
                if progress:
                    progress.advance(1)
        return total / sum(map(len, folds))


METHODS = {
    "combined": Method(Embeddings(with_terms=True), Ridge()),
    "embeddings": Method(Embeddings(with_terms=False), Ridge()),
    "lsa": Method(Lsa(), Svm()),
    "lda-gibbs": Method(GibbsLda(), Svm()),
    "lda-variational": Method(VariationalLda(), Svm()),
}
"""In the order of preference, which settles ties."""

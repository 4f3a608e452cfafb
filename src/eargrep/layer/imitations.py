"""What makes a sound that someone spelt out: "wocka wocka", "drip drop", "bzzzt"."""

from functools import cache

import numpy as np

from eargrep.layer.phonetics import SoundAlikes, pronounce
from eargrep.layer.vocabulary import vocabulary


class Imitations:
    def __init__(self) -> None:
        listed = [
            (row, rank, typed)
            for row, label in enumerate(vocabulary().semantic)
            for rank, imitation in enumerate(label.imitations)
            if (typed := imitation.replace("-", " ").replace("'", "").split())
        ]
        column = {
            word: index for index, word in enumerate(dict.fromkeys(word for *_, typed in listed for word in typed))
        }
        self.words = frozenset(column)
        self._alikes = SoundAlikes(list(column))
        self._sounds = frozenset(self._alikes.sounds)
        self._columns = np.array([column[word] for *_, typed in listed for word in typed])
        self._lengths = np.array([len(typed) for *_, typed in listed])
        self._firsts = np.cumsum(self._lengths) - self._lengths
        self._labels = np.array([row for row, *_ in listed])
        self._weights = np.array([0.96**rank for _row, rank, _typed in listed])
        self._repeats = np.array([len(set(typed)) < len(typed) for *_, typed in listed])

    def knows(self, word: str) -> bool:
        """Whether some imitation has a word that is pronounced the same."""
        return pronounce([word])[0] in self._sounds

    def sources(self, typed: list[str]) -> np.ndarray:
        """By semantic label, from 0 to 1: how well its imitations fit these words."""
        alike = self._alikes.likeness(list(dict.fromkeys(typed)))[:, self._columns] ** 3
        asked = np.maximum.reduceat(alike, self._firsts, axis=1).mean(axis=0)
        offered = np.add.reduceat(alike.max(axis=0), self._firsts) / self._lengths
        same_pattern = self._repeats == (len(set(typed)) < len(typed))
        fit = asked**0.7 * offered**0.3 * self._weights * np.where(same_pattern, 1, 0.92)
        # The best imitation decides, and others that fit too add a little.
        count = len(vocabulary().semantic)
        strongest = np.zeros(count)
        np.maximum.at(strongest, self._labels, fit)
        overall = np.bincount(self._labels, fit**3, count) ** (1 / 3)
        return np.asarray(np.minimum(0.5 * strongest + 0.45 * overall, 1.2), np.float32)


@cache
def imitations() -> Imitations:
    return Imitations()

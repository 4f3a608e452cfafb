"""The vocabulary's words, stemmed and filed for looking up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from eargrep.layer.vocabulary import vocabulary
from eargrep.text.words import STOP_WORDS, stem_all


class Lexicon:
    def __init__(self) -> None:
        known = vocabulary()
        entries = [(row, entry) for row, label in enumerate(known.semantic) for entry in (label.name, *label.words)]
        self._by_first_stem: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        names: dict[int, list[str]] = {}
        self.stems: set[str] = set()
        for (row, _entry), stems in zip(entries, _stem_each([entry for _row, entry in entries]), strict=True):
            names.setdefault(row, stems)
            self.stems.update(stems)
            if stems:
                self._by_first_stem[stems[0]].append((row, stems))
        self._in_names: dict[str, list[int]] = defaultdict(list)
        for row, stems in names.items():
            for stem in stems:
                self._in_names[stem].append(row)
        self._name_lengths = np.array([max(len(stems), 1) for stems in names.values()])

        feels = [(feel.name, word) for feel in known.impressions for word in (feel.name, *feel.words)]
        spelt = _stem_each([word for _name, word in feels])
        # A word that is an impression's name means that one, whichever others list it.
        ranked = sorted(zip(feels, spelt, strict=True), key=lambda pair: pair[0][0] == pair[0][1])
        self.impressions = {tuple(stems): name for (name, _word), stems in ranked if stems}
        self.categories = dict(
            zip(map(tuple, _stem_each(list(known.categories))), known.categories.values(), strict=True)
        )

    def entries_within(self, stems: dict[str, int]) -> Iterator[tuple[int, list[str]]]:
        """(label, its name or word) wherever all of that is among the stems."""
        for stem in stems:
            for row, entry in self._by_first_stem.get(stem, ()):
                if all(other in stems for other in entry):
                    yield row, entry

    def named(self, stems: Iterable[str]) -> np.ndarray:
        """By label: how much of its name is among the stems, which are distinct."""
        rows = np.array([row for stem in stems for row in self._in_names.get(stem, ())], np.intp)
        return np.asarray(np.bincount(rows, minlength=len(self._name_lengths)) / self._name_lengths)


def _stem_each(entries: list[str]) -> list[list[str]]:
    """The content stems of each of the vocabulary's plain ASCII entries, in one pass for speed."""
    joined = " | ".join(entries).lower().replace("'", "").replace("-", " ")
    stems = stem_all([word for word in joined.split() if word not in STOP_WORDS])
    return [entry.split() for entry in " ".join(stems).split("|")]


@cache
def lexicon() -> Lexicon:
    return Lexicon()

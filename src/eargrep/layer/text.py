"""Text onto the layer: which labels a query is about, by its wording and by its meaning."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from eargrep.layer.spelling import speller
from eargrep.layer.vocabulary import DATA, vocabulary
from eargrep.models.text_encoder import text_encoder
from eargrep.text.words import STOP_WORDS, stem_all, words
from eargrep.vectors import cosines, unit, vector_columns

PHRASES = DATA / "phrases.npz"
CUE_WEIGHTS = np.array([9.0, 14.0, 3.0, 1.5], np.float32)
"""For the nearest phrase, the label's mean phrase, shared words, and the label's own name."""
_LONGEST_SPELLING = 5
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Placement:
    """Where a text lands on the layer."""

    text: str
    """As it was understood, with typos put right."""
    relevance: np.ndarray
    """How welcome each semantic label is, from 0 to 1. All are low for a text that isn't about sound."""
    onomatopoeias: dict[str, float]
    """Those that the text spells."""
    impressions: tuple[str, ...]
    is_only_impression: bool

    @property
    def certainty(self) -> float:
        return 1.0 if self.is_only_impression else float(self.relevance.max())


@dataclass(frozen=True)
class _Word:
    text: str
    stem: str
    onomatopoeias: dict[int, float]


class TextMapper:
    def __init__(self) -> None:
        known = vocabulary()
        with np.load(PHRASES) as arrays:
            self._phrases = vector_columns(arrays["vectors"])
            self._phrase_of, self._firsts, self._means = arrays["phrase_of"], arrays["firsts"], arrays["means"]
        self._means = unit(self._means)

        # Each entry of a label (its name or one of its words) is filed under its first stem.
        entries = [(row, entry) for row, label in enumerate(known.semantic) for entry in (label.name, *label.words)]
        self._entries: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        self._names: dict[int, list[str]] = {}
        for (row, _entry), stems in zip(entries, _stem_each([entry for _row, entry in entries]), strict=True):
            self._names.setdefault(row, stems)
            if stems:
                self._entries[stems[0]].append((row, stems))
        feels = [(feel.name, word) for feel in known.impressions for word in (feel.name, *feel.words)]
        spelt = _stem_each([word for _name, word in feels])
        # A word that is an impression's name means that one, whichever others list it.
        ranked = sorted(zip(feels, spelt, strict=True), key=lambda pair: pair[0][0] == pair[0][1])
        self._impressions = {tuple(stems): name for (name, _word), stems in ranked if stems}

    def place(self, text: str) -> Placement:
        known = vocabulary()
        read, understood = self._read(text)
        stems = [word.stem for word in read]
        runs = {tuple(stems[first : first + size]) for first in range(len(stems)) for size in (1, 2)}
        felt = sorted(run for run in runs if run in self._impressions)
        feel_stems = {stem for run in felt for stem in run}
        named = any(set(name) <= set(stems) for name in self._names.values() if name)
        only_feel = (
            bool(felt) and feel_stems >= set(stems) and not named and not any(word.onomatopoeias for word in read)
        )

        spelt: dict[str, float] = {}
        for word in read:
            for index, weight in word.onomatopoeias.items():
                spelt[known.onomatopoeias[index].name] = max(weight, spelt.get(known.onomatopoeias[index].name, 0))
        if only_feel or not read:
            relevance = np.zeros(len(known.semantic), np.float32)
        else:
            relevance = self._relevance(read, understood)
        relevance[relevance < _NEGLIGIBLE * relevance.max()] = 0
        return Placement(
            understood, relevance, spelt, tuple(dict.fromkeys(self._impressions[run] for run in felt)), only_feel
        )

    def _relevance(self, read: list[_Word], text: str) -> np.ndarray:
        cues = self.cues(read, text)
        if all(word.onomatopoeias for word in read):
            # A sentence encoder doesn't know what says "ribbit": go by the vocabulary alone.
            by_sound = np.mean([_sources(word) for word in read], axis=0)
            by_word = cues[2] ** 2 * (0.4 + 0.6 * cues[3])
            relevance = np.maximum(by_sound / by_sound.max(), by_word) ** 2
            return np.asarray(relevance, np.float32)
        strength = CUE_WEIGHTS @ cues
        top = int(strength.argmax())
        familiarity = max(cues[0, top], 0.4 + 0.35 * cues[2, top])
        certainty = np.clip((familiarity - 0.3) / 0.25, 0.02, 1) ** 2
        return np.asarray(np.minimum(1, 1.2 * np.exp(0.7 * (strength - strength[top]))) * certainty, np.float32)

    def cues(self, read: list[_Word], text: str) -> np.ndarray:
        """[4, semantic labels], in the order of CUE_WEIGHTS."""
        vector = text_encoder().embed(text)
        nearest = np.maximum.reduceat(cosines(self._phrases, vector)[self._phrase_of], self._firsts)

        position = {word.stem: index for index, word in enumerate(read)}
        covered = np.array([0.8 * _sources(word) for word in read])
        for stem in position:
            for row, stems in self._entries.get(stem, ()):
                if all(other in position for other in stems):
                    covered[[position[other] for other in stems], row] = 1
        # A word that many labels share tells less; one that none has still asks for something.
        sharers = covered.sum(axis=1)
        weights = np.where(sharers > 0, np.log(len(nearest) / (sharers + 1)), 0.4 * math.log(len(nearest)))
        named = [sum(stem in position for stem in name) / max(len(name), 1) for name in self._names.values()]
        return np.array([nearest, self._means @ vector, weights @ covered / weights.sum(), named], np.float32)

    def _read(self, text: str) -> tuple[list[_Word], str]:
        """The words that carry meaning, and the whole text with its typos put right."""
        spelling = speller()
        typed = words(text)[:100]
        read: dict[str, _Word] = {}
        understood = []
        index = 0
        while index < len(typed):
            word, sounds, size = typed[index], {}, 1
            for size in range(min(_LONGEST_SPELLING, len(typed) - index), 0, -1):
                run = typed[index : index + size]
                if not STOP_WORDS.issuperset(run) and (size == 1 or len(set(run)) > 1 or len(word) < 4):
                    sounds = spelling.onomatopoeias("".join(run), exactly=size > 1)
                    if sounds:
                        break
            run = typed[index : index + size]
            if not sounds and not spelling.is_word(word):
                word, sounds = spelling.guess(word)
                run = [word]
            for part, stem in zip(run, stem_all(run), strict=True):
                if sounds or part not in STOP_WORDS:
                    read.setdefault(stem, _Word(part, stem, sounds))
            understood += run
            index += size
        return list(read.values()), text if understood == typed else " ".join(understood)


def _sources(word: _Word) -> np.ndarray:
    links = vocabulary().sounds_like
    rows = [weight * links[index] for index, weight in word.onomatopoeias.items()]
    return np.asarray(np.max(rows, axis=0)) if rows else np.zeros(links.shape[1], np.float32)


def _stem_each(entries: list[str]) -> list[list[str]]:
    """The content stems of each of the vocabulary's plain ASCII entries, in one pass for speed."""
    joined = " | ".join(entries).lower().replace("'", "").replace("-", " ")
    stems = stem_all([word for word in joined.split() if word not in STOP_WORDS])
    return [entry.split() for entry in " ".join(stems).split("|")]


@cache
def text_mapper() -> TextMapper:
    return TextMapper()


@lru_cache(256)
def place(text: str) -> Placement:
    """
    >>> vocabulary().semantic[place("ribbit").relevance.argmax()].name
    'frog'
    """
    return text_mapper().place(text)

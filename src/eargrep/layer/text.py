"""Text onto the layer: which labels a query is about, by its wording and by its meaning."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, pairwise

import numpy as np

from eargrep.layer.imitations import imitations
from eargrep.layer.lexicon import lexicon
from eargrep.layer.phrases import phrases
from eargrep.layer.spelling import speller
from eargrep.layer.vocabulary import vocabulary
from eargrep.models.text_encoder import text_encoder
from eargrep.text.words import STOP_WORDS, content_words, stem_all, words

BROAD = 0.45
"""Many labels together gather weight by chance, so a whole category's labels are each less welcome."""
_CUE_WEIGHTS = np.array([14.0, 7.0, 3.0, 1.5], np.float32)
"""For a label's nearest phrase, its typical phrase, the words it shares, and how much of its name is said."""
_LONGEST_SPELLING = 5
_LISTED = 0.6
_CONJUNCTION = re.compile(r"\b(?:and|or|then)\b|[,;]", re.IGNORECASE)
_MOST_WORDS = 100
_MOST_LABELS = 48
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
        """How surely the text asks for a sound."""
        return 1.0 if self.is_only_impression else min(1.0, float(self.relevance.max()) / BROAD) ** 2


@dataclass(frozen=True)
class _Word:
    text: str
    stem: str
    onomatopoeias: dict[int, float]
    is_invented: bool


@lru_cache(256)
def place(text: str) -> Placement:
    """
    >>> vocabulary().semantic[place("ribbit").relevance.argmax()].name
    'frog'
    """
    known = vocabulary()
    typed, understood = _read(text)
    read = list({word.stem: word for word in typed}.values())
    stems = {word.stem: index for index, word in enumerate(read)}
    runs = sorted({tuple(stems)[first : first + size] for first in range(len(stems)) for size in (1, 2)})
    felt = [run for run in runs if run in lexicon().impressions]
    spelt: dict[str, float] = {}
    for index, weight in sorted(
        (pair for word in read for pair in word.onomatopoeias.items()), key=lambda pair: pair[1]
    ):
        spelt[known.onomatopoeias[index].name] = weight

    # "Eerie" and "deep" are impressions, but "metal" and "music" are sounds first.
    own_names = {word for feel in known.impressions for word in feel.name.split("-")}
    is_feeling = bool(felt) and {stem for run in felt for stem in run} >= set(stems) and not spelt
    is_feeling &= all(word.text in own_names or not lexicon().named([word.stem]).any() for word in read)
    if is_feeling or not read:
        relevance = np.zeros(len(known.semantic), np.float32)
    else:
        relevance = _by_imitation(typed, read) if _is_imitation(typed) else _by_meaning(read, understood)
        for part in _listed_sounds(read, understood):
            relevance = np.maximum(relevance, _LISTED * place(part).relevance)
        relevance[relevance < np.partition(relevance, -_MOST_LABELS)[-_MOST_LABELS]] = 0
        if (category := lexicon().categories.get(tuple(stems))) is not None:
            relevance = np.maximum(relevance, category * BROAD)
        felt = [run for run in felt if not set(run) >= set(stems)]
    relevance = np.where(relevance < _NEGLIGIBLE * relevance.max(), 0, relevance).astype(np.float32)
    return Placement(
        understood, relevance, spelt, tuple(dict.fromkeys(lexicon().impressions[run] for run in felt)), is_feeling
    )


def _listed_sounds(read: list[_Word], text: str) -> list[str]:
    """The parts of "a dog or a rooster", or of "dog rooster": the whole lands on only one of them."""
    parts = [part for part in _CONJUNCTION.split(text) if content_words(part)]
    if len(parts) == 1 and len(read) in (2, 3) and len(words(text)) == len(read):
        parts = [word.text for word in read]
    if len(parts) < 2 or _wording(read, by_sound=True)[0].max() > 0.99:
        return []
    readings = [_read(part)[0] for part in parts]
    is_named = [bool(part) and _wording(part, by_sound=False)[0].max() > 0.99 for part in readings]
    return [" ".join(content_words(part)) for part in compress(parts, is_named)] if sum(is_named) > 1 else []


def _is_imitation(typed: list[_Word]) -> bool:
    """Whether the words spell out a sound rather than name it. A sentence encoder is no help with those."""
    chanted = {first.text for first, second in pairwise(typed) if first == second}
    chanted |= {word.text for word in typed if 2 * typed.count(word) >= len(typed) >= 4}
    plain = [word for word in typed if not (word.onomatopoeias or word.is_invented or word.text in chanted)]
    if len(plain) == len(typed):
        return all(word.text in imitations().words and word.stem not in lexicon().stems for word in plain)
    return all(
        word.stem not in lexicon().stems and (word.text in imitations().words or len(word.text) < 4) for word in plain
    )


def _by_imitation(typed: list[_Word], read: list[_Word]) -> np.ndarray:
    imitated = imitations().sources([word.text for word in typed])
    linked = np.mean([_sources(word) for word in read], axis=0)
    fit = 0.6 * imitated + 0.4 * linked
    relevance = (
        np.minimum(1, 1.1 * (fit / max(fit.max(), 1e-6)) ** 3.5) * np.clip((fit.max() - 0.2) / 0.35, 0.02, 1) ** 2
    )
    if len(typed) == len(read):  # Said once, "cough" or "whistling" may just be the sound's name.
        covered, named = _wording(read, by_sound=False)
        relevance = np.maximum(relevance, (covered**2 * (0.4 + 0.6 * named)) ** 2)
    return np.asarray(relevance)


def _by_meaning(read: list[_Word], text: str) -> np.ndarray:
    vector = text_encoder().embed(text)
    nearest, typical = phrases().nearest(vector), phrases().typical(phrases().projected(vector))
    covered, named = _wording(read, by_sound=True)
    strength = _CUE_WEIGHTS @ [nearest, typical, covered, named * covered]
    top = int(strength.argmax())
    certainty = np.clip((max(nearest[top], 0.4 + 0.35 * covered[top]) - 0.3) / 0.25, 0.02, 1) ** 2
    relevance = np.minimum(1, 1.2 * np.exp(0.7 * (strength - strength[top])))
    relevance = np.maximum(relevance, 0.35 * (covered > 0.999))  # Whatever lists the very words is welcome.
    # A text that is a little like everything is about none of it.
    certainty *= min(1.0, _MOST_LABELS / 3 / relevance.sum())
    if not covered[top]:  # The encoder makes what it can of names and foreign words, which is nothing to go by.
        certainty *= np.mean([word.text.isascii() and not word.is_invented for word in read]) ** 2
    # In "the door creaks, then slams" each is welcome, though one is nearer to the whole.
    return np.asarray(np.maximum(relevance, (named == 1) * 0.8 * (covered / max(covered.max(), 1e-6)) ** 3) * certainty)


def _wording(read: list[_Word], *, by_sound: bool) -> tuple[np.ndarray, np.ndarray]:
    """By label: how much of the text its words cover, and how much of its name the text says."""
    position = {word.stem: index for index, word in enumerate(read)}
    covered = np.array([0.8 * by_sound * _sources(word) for word in read])
    for row, entry in lexicon().entries_within(position):
        covered[[position[stem] for stem in entry], row] = 1
    # A word that many labels share tells less; one that none has still asks for something.
    sharers, count = covered.sum(axis=1), covered.shape[1]
    weights = np.where(sharers > 0, np.log((count + 2) / (sharers + 1)), 0.4 * math.log(count))
    return weights @ covered / weights.sum(), lexicon().named(position)


def _sources(word: _Word) -> np.ndarray:
    links = vocabulary().sounds_like
    rows = [weight * links[index] for index, weight in word.onomatopoeias.items()]
    return np.asarray(np.max(rows, axis=0)) if rows else np.zeros(links.shape[1], np.float32)


def _read(text: str) -> tuple[list[_Word], str]:
    """The words that carry meaning, and the whole text with its typos put right."""
    spelling = speller()
    typed = words(text)[:_MOST_WORDS]
    read: list[_Word] = []
    understood: list[str] = []
    while (index := len(understood)) < len(typed):
        run, sounds = _spelt_sound(typed[index : index + _LONGEST_SPELLING])
        is_invented = False
        if not sounds and not spelling.is_word(run[0]):
            others = [word for word in typed if word != run[0]]
            in_imitation = typed.count(run[0]) > 1 or (bool(others) and all(map(spelling.may_be_sound, others)))
            meant, sounds = spelling.guess(run[0], in_imitation=in_imitation)
            is_invented, run = meant == run[0], [meant]
        read += [
            _Word(word, stem, sounds, is_invented)
            for word, stem in zip(run, stem_all(run), strict=True)
            if sounds or word not in STOP_WORDS
        ]
        understood += run
    return read, text if understood == typed else " ".join(understood)


def _spelt_sound(ahead: list[str]) -> tuple[list[str], dict[int, float]]:
    """The longest run of the first words that spells an onomatopoeia, or else the first word."""
    for size in range(len(ahead), 0, -1):
        run = ahead[:size]
        if not STOP_WORDS.issuperset(run) and (sounds := speller().onomatopoeias("".join(run), exactly=size > 1)):
            return run, sounds
    return ahead[:1], {}

"""Finds a query's words in a run of spoken words: exactly, near each other, or by how they sound."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eargrep.speech.wordings import Wording
from eargrep.text.passage import PAUSE, Word
from eargrep.text.spoken import likeness, respelled, sound, tokens

_NEAR_WORDS = 8
_ROUGHLY = 0.7
_POSSESSIVE = re.compile(r"\w['’]s\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """Some tokens of a `Talk`, and how well they fit, from 0 to 1."""

    first: int
    stop: int
    fit: float = 1.0


class Talk:
    """A passage as tokens, with some words on each side. Only what begins in the passage itself is found."""

    def __init__(self, before: Sequence[Word], own: Sequence[Word], after: Sequence[Word]) -> None:
        self.words = [*before, *own, *after]
        pairs = [(token, index) for index, word in enumerate(self.words) for token in tokens(word.text)]
        self.tokens = tuple(token for token, _index in pairs)
        self.word_of = [index for _token, index in pairs]
        self._own = [at for at, index in enumerate(self.word_of) if 0 <= index - len(before) < len(own)]

    def words_at(self, place: Place) -> range:
        return range(self.word_of[place.first], self.word_of[place.stop - 1] + 1)

    def exactly(self, forms: Sequence[Wording]) -> list[Place]:
        """The last word may be a possessive, but no other word in s."""
        owning = [
            place
            for place in self._occurrences(possessives(forms), self._own)
            if _POSSESSIVE.search(self.words[self.word_of[place.stop - 1]].text)
        ]
        return _apart(self._occurrences(forms, self._own) + owning)

    def near(self, groups: Sequence[Sequence[Wording]]) -> list[Place]:
        """Where a form of every group is said, in any order, within a few words."""
        everywhere = range(self._own[0] if self._own else 0, len(self.tokens))
        found = [self._occurrences(forms, everywhere) for forms in groups]
        places = []
        for opening in (place for places in found for place in places if place.first in self._own):
            stops = [next((place.stop for place in some if place.first >= opening.first), None) for some in found]
            if None not in stops:
                stop = max(filter(None, stops))
                spare = stop - opening.first - sum(len(forms[0]) for forms in groups)
                if spare <= _NEAR_WORDS * (len(groups) - 1):
                    places.append(Place(opening.first, stop, 1 / (1 + max(spare, 0) / _NEAR_WORDS)))
        return _apart(places)

    def alike(self, wanted: Wording, taken: Sequence[Place], is_known: bool) -> list[Place]:
        """Where something that sounds like the words is said, away from the places `taken`.

        `is_known`: the words have been written just so elsewhere, so the recogniser can spell them.
        """
        from rapidfuzz.distance import Indel

        target = sound(*wanted)
        places = [
            Place(first, stop, self._fit(wanted, first, stop, is_known))
            for first in self._own
            for stop in range(first + max(1, len(wanted) - 2), min(first + len(wanted) + 2, len(self.tokens)) + 1)
            if Indel.normalized_similarity(target, sound(*self.tokens[first:stop])) >= _ROUGHLY
            and self._is_unbroken(first, stop)
        ]
        return _apart(places, taken)

    def _fit(self, wanted: Wording, first: int, stop: int, is_known: bool) -> float:
        """The chance that the wanted words were said, judged by those that differ and the recogniser's doubt."""
        count = len(wanted)
        while wanted and first < stop and wanted[0] == self.tokens[first]:
            wanted, first = wanted[1:], first + 1
        while wanted and first < stop and wanted[-1] == self.tokens[stop - 1]:
            wanted, stop = wanted[:-1], stop - 1
        heard = self.tokens[first:stop]
        if not wanted or not heard or any(token[0].isdigit() for token in (*wanted, *heard)):
            return 0.0
        if "".join(wanted) == "".join(heard):
            return 1.0
        confidence = min(self.words[index].confidence for index in self.word_of[first:stop])
        odds = 19 * (likeness(wanted, heard) - 0.88) + 0.4 * min(len("".join(map(respelled, wanted))) + 1, 10)
        odds += min(count - len(wanted), 2)
        if self._is_name(self.word_of[first]):  # Names have many spellings, however sure the recogniser is of one.
            odds -= 3 * confidence + is_known
        else:
            odds -= 4.5 * (confidence + is_known)
        return 1 / (1 + math.exp(-odds))

    def _is_name(self, index: int) -> bool:
        word = self.words[index]
        opens_sentence = index == 0 or self.words[index - 1].ends_sentence
        return word.text.istitle() and (not opens_sentence or word.confidence < 0.5)

    def _occurrences(self, forms: Sequence[Wording], starts: Sequence[int]) -> list[Place]:
        openings = {form[0] for form in forms}
        return [
            Place(at, at + len(form))
            for at in starts
            if self.tokens[at] in openings
            for form in forms
            if self.tokens[at : at + len(form)] == form and self._is_unbroken(at, at + len(form))
        ]

    def _is_unbroken(self, first: int, stop: int) -> bool:
        indices = range(self.word_of[first], self.word_of[stop - 1])
        return all(self.words[index + 1].start - self.words[index].end <= PAUSE for index in indices)


def possessives(forms: Sequence[Wording]) -> list[Wording]:
    """As tokens, which have no apostrophes."""
    return [(*form[:-1], form[-1] + "s") for form in forms]


def splits(word: str) -> Iterator[tuple[str, str]]:
    """The sounds of two words that this one might have been written as."""
    return ((sound(word[:at]), sound(word[at:])) for at in range(1, len(word)))


def _apart(places: Sequence[Place], taken: Sequence[Place] = ()) -> list[Place]:
    """The best places that overlap neither each other nor those `taken`, in order."""
    kept: list[Place] = []
    for place in sorted(places, key=lambda place: (-place.fit, place.first, -place.stop)):
        if all(place.stop <= other.first or other.stop <= place.first for other in (*taken, *kept)):
            kept.append(place)
    return sorted(kept, key=lambda place: place.first)

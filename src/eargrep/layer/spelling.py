"""Makes sense of stretched, repeated, invented and mistyped words."""

import re
from functools import cache, cached_property
from itertools import chain, product

from eargrep.layer.imitations import imitations
from eargrep.layer.lexicon import lexicon
from eargrep.layer.phonetics import SoundAlikes
from eargrep.layer.phrases import phrases
from eargrep.layer.vocabulary import vocabulary
from eargrep.models.text_encoder import text_encoder
from eargrep.text.words import STOP_WORDS, stem_all, words

_RUN = re.compile(r"(.)\1{2,}")
_REPEAT = re.compile(r"(.{2,8}?)\1+")
_FLOURISH = re.compile(r"^(?:ker|ka|ba|sha)(?=[^aeiou].{2})")
_NOT_LETTERS = re.compile("[^a-z]")


class Speller:
    def __init__(self) -> None:
        known = vocabulary()
        self._onomatopoeias: dict[str, list[int]] = {}
        for index, ono in enumerate(known.onomatopoeias):
            for spelling in (ono.name, *ono.spellings):
                self._onomatopoeias.setdefault(_shortened(_NOT_LETTERS.sub("", spelling)), []).append(index)
        self._names = {_NOT_LETTERS.sub("", ono.name): index for index, ono in enumerate(known.onomatopoeias)}

    def onomatopoeias(self, word: str, *, exactly: bool = False) -> dict[int, float]:
        """The onomatopoeias that a word is a spelling or an inflection of, with how surely."""
        for form in [_shortened(word)] if exactly else self._forms(word):
            if form in self._onomatopoeias:
                # A word that heads its own entry suggests the others less.
                own = self._names.get(form)
                return {index: 1.0 if own in (None, index) else 0.6 for index in self._onomatopoeias[form]}
        return {}

    def is_word(self, word: str) -> bool:
        """Whether it is ordinary English, or one of the vocabulary's words. Other scripts are taken as they are."""
        if word in STOP_WORDS or not word.isalpha() or not word.isascii() or text_encoder().has_word(word):
            return True
        (stem,) = stem_all([word])
        return not _RUN.search(word) and (text_encoder().has_word(stem) or stem in self._stems)

    def may_be_sound(self, word: str) -> bool:
        return bool(self.onomatopoeias(word)) or not self.is_word(word) or len(word) < 3

    def guess(self, word: str, *, in_imitation: bool = False) -> tuple[str, dict[int, float]]:
        """For an unknown word: the word that was meant, or else the onomatopoeias that it sounds like."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        likeness = self._alikes.likeness([word])[0]
        top = float(likeness.max())
        if top < 1 and word not in imitations().words:
            stretched = [form for form in _unstretched(word) if form != word and form in self._words]
            if stretched and not in_imitation:
                return stretched[0], {}
            slips = 0 if len(word) < (6 if in_imitation else 4) else 1 if len(word) < 8 else 2
            typos = process.extract(word, list(self._words), scorer=OSA.distance, score_cutoff=slips, limit=8)
            # Of equally near words, one with the same letters or the same start is the likelier.
            typos.sort(key=lambda typo: (typo[1], sorted(typo[0]) != sorted(word), typo[0][0] != word[0]))
            for meant, distance, _index in typos[:1]:
                is_swap = sorted(meant) == sorted(word)
                if is_swap or (1 - distance / max(len(word), len(meant)) >= top and not imitations().knows(word)):
                    return meant, self.onomatopoeias(meant)
        alike: dict[int, float] = {}
        for indices, value in zip(self._onomatopoeias.values(), likeness.tolist(), strict=True):
            if value >= max(top - 0.1, 0.72 if len(word) > 7 else 0.6):
                alike |= {index: max(alike.get(index, 0), value**3) for index in indices}
        return word, alike

    def _forms(self, word: str) -> list[str]:
        """The word, then what it may be a stretched, inflected or repeated form of."""
        forms = _unstretched(word)
        if word.endswith(("s", "ing", "ed", "y")) and len(word) > 4:
            bare = re.sub("(ing|ed|es|s|y)$", "", forms[0])
            forms += [form for form in (stem_all([forms[0]])[0], bare, bare + "e") if form in self._names]
        if forms[0] not in self._onomatopoeias and not self.is_word(word):
            forms += [_FLOURISH.sub("", form) for form in forms]
            forms += [repeat[1] * times for form in forms if (repeat := _REPEAT.fullmatch(form)) for times in (2, 1)]
        return forms

    @cached_property
    def _words(self) -> dict[str, None]:
        known = vocabulary()
        entries = [" ".join(label.phrases) for label in known.semantic]
        entries += [" ".join((feel.name, *feel.words)) for feel in known.impressions]
        return dict.fromkeys(words(" ".join(entries)))

    @cached_property
    def _stems(self) -> frozenset[str]:
        """Those of `_words`. The phrases' come ready made, which saves a new process 40 ms."""
        return frozenset(chain(phrases().stem_rows, *lexicon().impressions))

    @cached_property
    def _alikes(self) -> SoundAlikes:
        return SoundAlikes(list(self._onomatopoeias))


def _shortened(word: str) -> str:
    return _RUN.sub(r"\1\1", word)


def _unstretched(word: str) -> list[str]:
    """The word with each long run of a letter cut to two letters, or to one."""
    pieces = _RUN.split(word[:60], 4)
    choices = [[piece] if index % 2 == 0 else [piece * 2, piece] for index, piece in enumerate(pieces)]
    return ["".join(choice) for choice in product(*choices)]


@cache
def speller() -> Speller:
    return Speller()

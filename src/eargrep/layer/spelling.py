"""Makes sense of stretched, repeated, invented and mistyped words."""

import re
from functools import cache, cached_property
from itertools import product

from eargrep.layer.vocabulary import vocabulary
from eargrep.models.text_encoder import text_encoder
from eargrep.text.words import STOP_WORDS, stem_all, words

_RUN = re.compile(r"(.)\1{2,}")
_REPEAT = re.compile(r"(.{2,8}?)\1+")
_FLOURISH = re.compile(r"^(?:ker|ka|ba|sha)(?=[^aeiou].{2})")
# Spellings that sound alike, written the same.
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("ph", "f"), ("wh", "w"), ("t?ch", "C"), ("s+c?h+", "S"), ("ck|c(?![ei])|q", "k"), ("c", "s"), ("x", "ks"),
        ("^kn", "n"), ("oo|ou|ew|ue", "U"), ("ee|ea|ie|y$", "I"), ("g?h", ""), (r"(.)\1+", r"\1"),
    )
]  # fmt: skip
# ...and the kinds of sound that they are, which is what makes an invented word understood.
_KINDS = str.maketrans("pbtdkgfvszSCjmnwrlaeiouyUI", "ppttkkffsssssnnwrraiiaaiUi")


class Speller:
    def __init__(self) -> None:
        known = vocabulary()
        self._onomatopoeias: dict[str, list[int]] = {}
        for index, ono in enumerate(known.onomatopoeias):
            for spelling in (ono.name, *ono.spellings):
                self._onomatopoeias.setdefault(_shortened("".join(words(spelling))), []).append(index)
        self._names = {"".join(words(ono.name)): index for index, ono in enumerate(known.onomatopoeias)}

    def onomatopoeias(self, word: str, *, exactly: bool = False) -> dict[int, float]:
        """The onomatopoeias that a word is a spelling or an inflection of, with how surely."""
        for form in [_shortened(word)] if exactly else self._forms(word):
            if form in self._onomatopoeias:
                # A word that heads its own entry suggests the others less.
                own = self._names.get(form)
                return {index: 1.0 if own in (None, index) else 0.6 for index in self._onomatopoeias[form]}
        return {}

    def is_word(self, word: str) -> bool:
        """Whether it is ordinary English, or one of the vocabulary's words."""
        if word in STOP_WORDS or not word.isalpha() or not word.isascii():
            return True
        encoder = text_encoder()
        return encoder.has_word(word) or encoder.has_word(stem_all([word])[0]) or stem_all([word])[0] in self._stems

    def guess(self, word: str) -> tuple[str, dict[int, float]]:
        """For an unknown word: the word that was meant, or else the onomatopoeias that it sounds like."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        for form in self._forms(word)[1:]:
            if len(form) > 2 and self.is_word(form):
                return form, {}
        word = self._forms(word)[-1] if _REPEAT.fullmatch(word) else _shortened(word)
        sounds, kinds = _sounds(word), _sounds(word).translate(_KINDS)
        alike: dict[int, float] = {}
        for (other_sounds, other_kinds), indices in self._pronounced:
            likeness = (
                OSA.normalized_similarity(sounds, other_sounds) + OSA.normalized_similarity(kinds, other_kinds)
            ) / 2
            for index in indices:
                alike[index] = max(alike.get(index, 0), likeness)
        top = max(alike.values())

        slips = 0 if len(word) < 4 else 1 if len(word) < 8 else 2
        typos = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=slips, limit=8)
        if typos and top < 0.999:
            # Of equally near words, one with the same letters or the same start is the likelier.
            meant, distance, _ = min(
                typos, key=lambda typo: (typo[1], sorted(typo[0]) != sorted(word), typo[0][0] != word[0])
            )
            if 1 - distance / max(len(word), len(meant)) >= top - 0.05:
                return meant, self.onomatopoeias(meant)
        if top < 0.6 or (len(word) > 7 and top < 0.72):
            return word, {}
        return word, {index: (likeness / top) ** 6 for index, likeness in alike.items() if likeness >= top - 0.1}

    def _forms(self, word: str) -> list[str]:
        """The word, then what it may be a stretched, inflected or repeated form of."""
        pieces = _RUN.split(word[:60], 4)
        choices = [[piece] if index % 2 == 0 else [piece * 2, piece] for index, piece in enumerate(pieces)]
        forms = ["".join(choice) for choice in product(*choices)]
        if word.endswith(("s", "ing", "ed", "y")) and len(word) > 4:
            bare = re.sub("(ing|ed|es|s|y)$", "", forms[0])
            forms += [stem_all([forms[0]])[0], bare, bare + "e"]
        if forms[0] not in self._onomatopoeias and not self.is_word(word):
            forms += [_FLOURISH.sub("", form) for form in forms]
            forms += [repeat[1] for form in forms if (repeat := _REPEAT.fullmatch(form))]
        return list(dict.fromkeys(forms))

    @cached_property
    def _words(self) -> list[str]:
        known = vocabulary()
        entries = [" ".join(label.phrases) for label in known.semantic]
        entries += [" ".join((feel.name, *feel.words)) for feel in known.impressions]
        return list(dict.fromkeys(words(" ".join(entries))))

    @cached_property
    def _stems(self) -> frozenset[str]:
        return frozenset(stem_all(self._words))

    @cached_property
    def _pronounced(self) -> list[tuple[tuple[str, str], list[int]]]:
        return [
            ((_sounds(key), _sounds(key).translate(_KINDS)), indices) for key, indices in self._onomatopoeias.items()
        ]


def _shortened(word: str) -> str:
    return _RUN.sub(r"\1\1", word)


def _sounds(word: str) -> str:
    for pattern, sound in _SOUNDS:
        word = pattern.sub(sound, word)
    return word


@cache
def speller() -> Speller:
    return Speller()

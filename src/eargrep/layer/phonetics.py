"""How written imitations of sounds are pronounced, roughly, and how alike two of them are."""

import re
from collections.abc import Sequence

import numpy as np

# Spellings that sound alike, written the same.
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("ph", "f"), ("ough", "of"), ("wh", "w"), ("t?ch", "C"), ("s+c?h+", "S"), ("ck|c(?![ei])|q", "k"), ("c", "s"),
        ("x", "ks"), (r"\bkn", "n"), ("o{2,}|ou|ew|ue", "U"), (r"e{2,}|ea|ie|y\b", "I"), ("(?<=[a-zA-Z])g?h+", ""),
        (r"(\w)\1+", r"\1"), (r"\b(\w{2,8}?)\1+\b", r"\1"),
    )
]  # fmt: skip
# The kinds of sound that they are, which is what makes an invented word understood.
_KINDS = str.maketrans("pbtdkgfvszSCjmnwrlaeiouyUI", "ppttkkffsssssnnwrraiiaaiUi")


def pronounce(words: Sequence[str]) -> list[str]:
    """Each folded word with stretches and repeats taken out.

    >>> pronounce(["kaboooom", "tiktiktik", "whoosh"])
    ['kabUm', 'tik', 'wUS']
    """
    text = " ".join(word[:60] for word in words)
    for pattern, sound in _SOUNDS:
        text = pattern.sub(sound, text)
    return text.split(" ") if words else []


class SoundAlikes:
    """A fixed list of words to compare others with."""

    def __init__(self, words: Sequence[str]) -> None:
        self.sounds = pronounce(words)
        self._kinds = [sound.translate(_KINDS) for sound in self.sounds]

    def likeness(self, words: Sequence[str]) -> np.ndarray:
        """[words, known words], from 0 to 1 for the same pronunciation."""
        from rapidfuzz.distance.OSA import normalized_similarity
        from rapidfuzz.process import cdist

        sounds = pronounce(words)
        exact = cdist(sounds, self.sounds, scorer=normalized_similarity)
        loose = cdist([sound.translate(_KINDS) for sound in sounds], self._kinds, scorer=normalized_similarity)
        return np.asarray((exact + loose) / 2, np.float32)

"""Speech as comparable words, and how alike two spellings sound."""

import re
from functools import lru_cache

from eargrep.text.words import words

_GROUPED_DIGITS = re.compile(r"(?<=\d)[,.\u00a0\u202f](?=\d{3}(?!\d))")
_MONEY = re.compile(r"([$£€])(\d+)")
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_SAME_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("[^a-z0-9]", ""), ("ph", "f"), ("^(?:kn|gn|pn)", "n"), ("^wr", "r"), ("wh", "w"), ("(?<=[aeiou])gh", ""),
        ("[tc]i(?=[ao])|sc?h|sz", "S"), ("cz", "C"), ("ch(?=[rl])|ck|kh|q|c(?![eiyh])", "k"), ("t?ch", "C"),
        ("c|z", "s"), ("x", "ks"), ("dg|g(?=e$)", "j"), ("(?<=[^aeiou])h", ""), ("(?<=..[^aeiou])e(?=[sd]?$)", ""),
        ("ee|ea|ie|ey$|y", "i"), ("oo|ou|ew", "u"), ("(?<=[aeiou])[wh](?![aeiou])", ""), ("w", "v"),
        (r"([^\d])\1+", r"\1"),
    )
]  # fmt: skip
_SOUND_KINDS = str.maketrans("eioubdgvjCm", "aaaaptkfSSn")
_DOUBLES = re.compile(r"([^\d])\1+")


def tokens(text: str) -> list[str]:
    """Folded words, with signs that are read aloud spelled out.

    >>> tokens("$1,000, or 5%")
    ['1000', 'dollars', 'or', '5', 'percent']
    """
    if not text.strip().isalpha():
        text = _MONEY.sub(lambda money: f"{money[2]} {_CURRENCIES[money[1]]}", _GROUPED_DIGITS.sub("", text))
        text = text.replace("%", " percent ").replace("&", " and ")
    return words(text)


@lru_cache(1 << 16)
def respelled(token: str) -> str:
    """In Latin letters, with spellings of the same sound written the same."""
    from anyascii import anyascii

    text = anyascii(token).lower()
    for pattern, sound in _SAME_SOUNDS:
        text = pattern.sub(sound, text)
    return text


def sound(*spoken: str) -> str:
    """Only the kinds of sound: no vowel differs from another, nor a voiced consonant from its twin."""
    return _DOUBLES.sub(r"\1", "".join(map(respelled, spoken)).translate(_SOUND_KINDS))


def likeness(first: tuple[str, ...], second: tuple[str, ...]) -> float:
    """From 0 to 1, by letters, by sounds and by kinds of sound, wherever the words are divided."""
    from rapidfuzz.distance import Indel

    sounds = Indel.normalized_similarity("".join(map(respelled, first)), "".join(map(respelled, second)))
    letters = Indel.normalized_similarity("".join(first), "".join(second))
    return float(max(letters, sounds) + sounds + 2 * Indel.normalized_similarity(sound(*first), sound(*second))) / 4

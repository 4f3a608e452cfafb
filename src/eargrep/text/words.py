"""The one way that text becomes comparable words, for stored text and queries alike."""

import re
import threading
import unicodedata
from functools import cache

import Stemmer

# Han, kana, Thai, Lao, Tibetan, Myanmar and Khmer: with no spaces to go by, each character is a word.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs aren't letters to `\w`.
_WORD = re.compile(f"[{_UNSPACED}]|(?:[^\\W_{_UNSPACED}]|[{_INDIC}])+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0655]")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_stemmer_lock = threading.Lock()

STOP_WORDS = frozenset(
    """a an the and or but of in on at to for from by with into onto as is are was were be been being it its this
    that these those there then than while when where which who what some someone somebody something very so too
    i me my we our you your he him his she her they them their has have had do does did can could would will
    sound sounds noise noises audio clip effect sfx hear heard like goes go going make makes
    making made thing""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """Lower case and without accents.

    >>> fold("Café")
    'cafe'
    """
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.encode(errors="replace").decode()).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    """Folded words, without punctuation."""
    return _WORD.findall(_APOSTROPHE.sub("", fold(text)))


def stem_all(folded: list[str]) -> list[str]:
    """English stems. Numbers lose their leading zeros, so that `take 7` finds `take_07`."""
    bare = [word.lstrip("0") or "0" if word.isdigit() else word for word in folded]
    with _stemmer_lock:
        return list(_stemmer().stemWords(bare))


def stems(text: str) -> list[str]:
    """
    >>> stems("Dogs barking")
    ['dog', 'bark']
    """
    return stem_all(words(text))


def content_words(text: str) -> list[str]:
    """The words that carry meaning, or all of them if none does."""
    found = words(text)
    return [word for word in found if word not in STOP_WORDS] or found


@cache
def _stemmer() -> Stemmer.Stemmer:
    return Stemmer.Stemmer("english")

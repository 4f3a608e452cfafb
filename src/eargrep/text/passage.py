"""Words with times, and the passages of a few sentences in which they are stored and searched."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

MAX_WORD_CHARACTERS = 200
PAUSE = 5.0
"""Words further apart than this are never one phrase."""
_ENOUGH_WORDS, _MOST_WORDS = 15, 50
_SENTENCE_ENDS = tuple(".?!…。？！؟।")
_TITLES = frozenset({"Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St."})
_PACKED = np.dtype([("length", "u1"), ("start", "<u4"), ("duration", "<u2"), ("confidence", "u1")])
_TICKS = 100  # A second.


class Word(NamedTuple):
    text: str
    """As written, with its punctuation and the space before it."""
    start: float
    end: float
    confidence: float = 1.0

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip("\"'”’»)").endswith(_SENTENCE_ENDS) and self.text.strip() not in _TITLES


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.text for word in words).strip()


def divide(words: Sequence[Word], enough: int = _ENOUGH_WORDS, pause: float = PAUSE) -> list[list[Word]]:
    """Cut at pauses, and at the first end of a sentence after `enough` words."""
    passages: list[list[Word]] = []
    for word in words:
        last = passages[-1] if passages else []
        is_full = len(last) >= _MOST_WORDS or (len(last) >= enough and last[-1].ends_sentence)
        if not last or is_full or word.start - last[-1].end > pause:
            passages.append([])
        passages[-1].append(word)
    return passages


def pack_words(words: Sequence[Word]) -> tuple[str, bytes]:
    """The text, and eight bytes a word from which `unpack_words` gets them back."""
    texts = [word.text[:MAX_WORD_CHARACTERS] for word in words]
    rows = [
        (
            len(text),
            round(word.start * _TICKS),
            min(round(word.end * _TICKS) - round(word.start * _TICKS), 0xFFFF),
            round(word.confidence * 255),
        )
        for text, word in zip(texts, words, strict=True)
    ]
    return "".join(texts), np.array(rows, _PACKED).tobytes()


def unpack_words(text: str, packed: bytes) -> list[Word]:
    words, at = [], 0
    for length, start, duration, confidence in np.frombuffer(packed, _PACKED).tolist():
        words.append(Word(text[at : at + length], start / _TICKS, (start + duration) / _TICKS, confidence / 255))
        at += length
    return words

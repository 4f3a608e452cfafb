"""From tokens and their attention to words with times."""

import unicodedata
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from eargrep.text.words import words

_FAINT = 0.05


def split_words(tokens: list[int], decode: Callable[[list[int]], str]) -> list[tuple[str, range]]:
    """Each word with its leading space and its punctuation, and the tokens that spell its letters.

    In scripts without spaces, a word is the least that makes whole characters.
    """
    found: list[tuple[str, range]] = []
    first = 0
    for stop in range(1, len(tokens) + 1):
        text = decode(tokens[first:stop])
        if text.endswith("\ufffd") and stop - first < 6:  # A character may be split between tokens.
            continue
        text, own, first = text.replace("\ufffd", ""), range(first, stop), stop
        before, letters = found[-1] if found else ("", own)
        if not found or (words(before) and _begins_word(text)):
            found.append((text, own))
        elif not words(text):
            found[-1] = (before + text, letters)
        else:
            found[-1] = (before + text, range(letters.start if words(before) else own.start, stop))
    return [(text, own) for text, own in found if words(text)]


def _begins_word(text: str) -> bool:
    if not text or unicodedata.category(text[0]).startswith("M"):
        return False
    if text[0].isspace():
        return True
    # Letters run together into one word, except in scripts without spaces.
    return bool(words(text)) and len(words(words(text)[0] * 2)) > 1


def token_frames(attention: np.ndarray) -> list[range]:
    """The frames in which each token is said, given [tokens and the end, frames] of attention."""
    # Each frame is shared out among the tokens, so one that all of them attend to favours none.
    shares = attention / (attention.sum(axis=0) + _FAINT)
    spans = []
    for row, (first, stop) in zip(shares, pairwise(_boundaries(shares)), strict=True):
        first = min(first, len(row) - 1)
        own = row[first : max(stop, first + 1)]
        strong = np.flatnonzero(own >= 0.4 * own.max())
        spans.append(range(first + strong[0], first + strong[-1] + 1))
    return spans[:-1]


def _boundaries(shares: np.ndarray) -> list[int]:
    """The division of the frames among the tokens, in order, that gives them the most."""
    sums = np.pad(np.cumsum(shares, axis=1), ((0, 0), (1, 0)))
    best = np.zeros(sums.shape[1])
    openings = []
    for row in sums:
        openings.append(best - row)
        best = np.maximum.accumulate(openings[-1]) + row
    boundaries = [shares.shape[1]]
    for opening in reversed(openings):
        boundaries.append(int(opening[: boundaries[-1] + 1].argmax()))
    return boundaries[::-1]

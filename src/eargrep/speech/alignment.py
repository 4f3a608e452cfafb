"""From tokens and their attention to words with times."""

import unicodedata
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from eargrep.text.words import words

_FAINT = 0.05
_LEAD_STEPS = 6  # Attention runs ahead of the sound. Steps are the spectrogram's.
_PAUSE_STEPS = 18
_WEAK = 0.03
_CONSONANT_STEPS = 16
_REACH_BACK_STEPS, _REACH_ON_STEPS = 25, 50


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


def token_frames(attention: np.ndarray) -> np.ndarray:
    """How surely each token is said in each frame, given [tokens and the end, frames] of attention."""
    # Each frame is shared out among the tokens, so one that all of them attend to favours none.
    shares = attention / (attention.sum(axis=0) + _FAINT) + 1e-9
    kept = np.zeros_like(shares)
    for token, (first, stop) in enumerate(pairwise(_boundaries(shares))):
        own = slice(min(first, shares.shape[1] - 1), max(stop, first + 1))
        kept[token, own] = shares[token, own] * (shares[token, own] >= 0.4 * shares[token, own].max())
    return np.asarray(kept[:-1])


def bursts(voiced: np.ndarray) -> list[range]:
    """The runs of voiced steps that pauses divide."""
    steps = np.flatnonzero(voiced)
    runs = np.split(steps, np.flatnonzero(np.diff(steps) > _PAUSE_STEPS) + 1) if len(steps) else []
    return [range(run[0], run[-1] + 1) for run in runs] or [range(len(voiced))]


def word_steps(weights: list[np.ndarray], voiced: np.ndarray) -> list[range]:
    """The steps of each word, given its weight at each. No word spans a pause, and those beside one reach it."""
    runs = bursts(voiced)
    placed: list[tuple[range, range]] = []
    for weight in weights:
        steps = np.flatnonzero(weight)
        late = np.minimum(steps + _LEAD_STEPS, len(voiced) - 1)
        scores = np.add.reduceat(np.bincount(late, weight[steps], len(voiced)) * voiced, [run.start for run in runs])
        # One that lies wholly in a pause belongs to the burst that follows.
        run = runs[int(scores.argmax())] if scores.any() else next((r for r in runs if r.stop > late[0]), runs[-1])
        first = min(max(int(late[0]), run.start), run.stop - 1)
        if placed and (run.start < placed[-1][0].start or first < placed[-1][1].start):
            run, first = placed[-1][0], placed[-1][1].start
        placed.append((run, range(first, max(first + 1, min(int(late[-1]) + 1, run.stop)))))

    found = []
    for index, (run, own) in enumerate(placed):
        opens = index == 0 or placed[index - 1][0] != run
        closes = index == len(placed) - 1 or placed[index + 1][0] != run
        limit = run.stop if closes else max(placed[index + 1][1].start, own.stop)
        first = run.start if opens and own.start - run.start <= _REACH_BACK_STEPS else own.start
        found.append(range(first, limit if limit - own.stop <= _REACH_ON_STEPS else own.stop))
    return found


def trimmed(steps: range, power: np.ndarray) -> range:
    """Without the noise around a word: weak edges are kept only for as long as a consonant lasts."""
    own = power[steps.start : steps.stop].sum(axis=1)
    strong = steps.start + np.flatnonzero(own >= own.max() * _WEAK)
    return range(max(steps.start, strong[0] - _CONSONANT_STEPS), min(steps.stop, strong[-1] + 1 + _CONSONANT_STEPS))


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

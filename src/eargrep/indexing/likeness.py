"""Tells an edit of a recording from other audio, by what is stored of the two."""

import numpy as np

from eargrep.audio.wavelet import unpack_decibels
from eargrep.features import PARTS
from eargrep.store import recordings
from eargrep.store.database import Database

_BANDS = slice(3, 18)  # 125 Hz to 3.2 kHz, which resampling and codecs leave alone.
_RANGE = 50.0  # Decibels. What is further under the peak is dither and codec noise.
_EXCERPT_FRAMES = 100
_EXCERPTS = 4
_ALIKE = 0.55  # Unrelated clips, even takes of one sound, stay under 0.5; most edits are over 0.7.


def share_audio(db: Database, one: int, other: int) -> bool:
    """Whether a few seconds of the shorter recording are in the longer, at any level or tone."""
    shorter, longer = sorted((one, other), key=lambda recording: recordings.source(db, recording, "").duration)
    count = recordings.headway(db, shorter).part_count or 1
    images = [part.wavelets for index in {0, count // 2} for part in recordings.parts(db, shorter, PARTS.span(index))]
    excerpts = [excerpt for image in images for excerpt in _excerpts(image)]
    return any(_likeness(excerpts, part.wavelets) >= _ALIKE for part in recordings.parts(db, longer))


def _excerpts(wavelets: np.ndarray) -> list[np.ndarray]:
    """The liveliest few."""
    changes = _changes(wavelets)
    pieces = np.array_split(changes, max(1, len(changes) // _EXCERPT_FRAMES))
    return sorted(pieces, key=lambda piece: -np.square(piece).sum())[:_EXCERPTS]


def _likeness(excerpts: list[np.ndarray], wavelets: np.ndarray) -> float:
    """The highest correlation of any excerpt with any place in a wavelet image."""
    changes, best = _changes(wavelets), 0.0
    for excerpt in excerpts:
        margin = len(excerpt) // 4  # An edit may have cut into it.
        padded = np.pad(changes, ((margin, margin + max(0, len(excerpt) - len(changes))), (0, 0)))
        places = np.lib.stride_tricks.sliding_window_view(padded, len(excerpt), axis=0)
        sizes = np.sqrt(np.einsum("pbf,pbf->p", places, places) * np.square(excerpt).sum())
        best = max(best, float((np.einsum("pbf,fb->p", places, excerpt) / (sizes + 1e-6)).max()))
    return best


def _changes(wavelets: np.ndarray) -> np.ndarray:
    """How the slope of the spectrum changes, which neither gain nor an equaliser affects."""
    decibels = unpack_decibels(np.pad(wavelets, ((0, 0), (0, _BANDS.stop)), "edge")[:, _BANDS])
    slopes = np.diff(np.pad(np.maximum(decibels - decibels.max() + _RANGE, 0), ((2, 2), (0, 0)), "edge"), axis=1)
    # Over a few frames, since a cut seldom falls on the edge of one.
    change = slopes[4:] + slopes[3:-1] - slopes[1:-3] - slopes[:-4]
    return np.asarray(np.tanh(change / 6))

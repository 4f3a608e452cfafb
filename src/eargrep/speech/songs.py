"""Tells music from talk over music. The gate can't: it takes singing for speech."""

import numpy as np

from eargrep.audio.source import Source
from eargrep.features import Features
from eargrep.layer.audio import probabilities
from eargrep.layer.vocabulary import vocabulary
from eargrep.models.trunk import CELLS
from eargrep.sound.builtin import builtin
from eargrep.timeline import Segment

_SURELY = 0.7  # The music's share. Under talk that is just as loud, it is nearly always below a tenth.


def only_music(features: Features, source: Source) -> np.ndarray:
    """For each second, whether the built-in sound model hears music in every window that holds it."""
    model = builtin()  # Whatever the library's is: this one needs no audio.
    spans, vectors = model.embed_windows(features, source)
    music = np.ones(len(features.cells), bool)
    for start, end in spans[probabilities(vectors, model.labels) @ vocabulary().musical < _SURELY].tolist():
        seconds = CELLS.covering(Segment(start, end).shifted(-features.start))
        music[seconds.start : seconds.stop] = False
    return music

"""The interface of a sound model: audio and text into one space."""

from typing import Protocol

import numpy as np

from eargrep.audio.source import Source
from eargrep.features import Features

BUILTIN = "builtin"


class SoundModel(Protocol):
    name: str
    """What a user calls it: `builtin`, a hub id or a folder."""
    needs_audio: bool
    """Whether it must decode the file, or can work from stored features alone."""

    @property
    def identity(self) -> str:
        """Changes whenever its vectors would."""

    @property
    def labels_identity(self) -> str:
        """Changes whenever `labels` would."""

    @property
    def size(self) -> int:
        """The length of its vectors."""

    @property
    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        """A matrix and a bias that turn a unit vector into logits over the semantic labels."""

    def embed_windows(self, features: Features, source: Source) -> tuple[np.ndarray, np.ndarray]:
        """The [windows, 2] spans that it cuts a stretch into, in time order, and their unit vectors."""

    def embed_text(self, text: str) -> tuple[np.ndarray, float] | None:
        """Like one more row of `labels`, for any text. None if it knows text only through the labels."""


def load(name: str) -> SoundModel:
    if name == BUILTIN:
        from eargrep.sound.builtin import builtin

        return builtin()
    from eargrep.sound.clap import clap

    return clap(name)

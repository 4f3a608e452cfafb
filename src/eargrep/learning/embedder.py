"""Embeds a catalogue's texts on all cores, each distinct one once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from eargrep.models.text_encoder import text_encoder
from eargrep.progress import Progress

_BATCH = 64


class Embedder:
    def __init__(self, model: str, progress: Progress) -> None:
        self.model, self._progress = model, progress
        self._vectors: dict[str, np.ndarray] = {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        embed = text_encoder(self.model).embed
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._progress.begin("Reading descriptions", len(new))
            with ThreadPoolExecutor(os.cpu_count()) as threads:
                for first in range(0, len(new), _BATCH):  # A batch at a time, so that Ctrl-C needn't wait for all.
                    batch = new[first : first + _BATCH]
                    self._vectors.update(zip(batch, threads.map(embed, batch), strict=True))
                    self._progress.advance(len(batch))
        return np.array([self._vectors[text] for text in texts])

"""Embeds a catalogue's texts on all cores, each distinct one once."""

from collections.abc import Sequence

import numpy as np

from eargrep.models.text_encoder import text_encoder
from eargrep.progress import Progress, on_all_cores


class Embedder:
    def __init__(self, model: str, progress: Progress) -> None:
        self.model, self._progress = model, progress
        self._vectors: dict[str, np.ndarray] = {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        embed = text_encoder(self.model).embed
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._progress.begin("Reading descriptions", len(new))
            self._vectors.update(zip(new, on_all_cores(embed, new, self._progress), strict=True))
        return np.array([self._vectors[text] for text in texts])

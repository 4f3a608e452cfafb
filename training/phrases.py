"""Embeds the vocabulary's phrases, so that no user has to wait for it. Run it again after editing them."""

import numpy as np

from eargrep.layer.phrases import PHRASES
from eargrep.layer.vocabulary import vocabulary
from eargrep.models.text_encoder import text_encoder
from eargrep.vectors import pack, unit


def build() -> None:
    labels = vocabulary().semantic
    row = {phrase: index for index, phrase in enumerate(dict.fromkeys(p for label in labels for p in label.phrases))}
    vectors = text_encoder().embed_all(row)
    # The name counts as much as all its words, and the descriptions as much again.
    means = [
        sum(
            unit(vectors[[row[p] for p in group]].mean(axis=0))
            for group in ([label.name], label.words, label.descriptions)
        )
        for label in labels
    ]
    np.savez(
        PHRASES,
        vectors=pack(vectors),
        phrase_of=np.array([row[phrase] for label in labels for phrase in label.phrases], np.int32),
        firsts=np.cumsum([0] + [len(label.phrases) for label in labels[:-1]]),
        means=pack(np.array(means)),
    )


if __name__ == "__main__":
    build()

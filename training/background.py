"""Makes the sounds that a detector is taught against while the library holds too little of its own.

Run as `python -m training.background --data DIR`, and again whenever the stored features change.
"""

import argparse
import csv
from collections import defaultdict
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.listening import features_of

TARGET = Path(__file__).parent.parent / "src/eargrep/events/background.npz"
RATE = 32_000
CHUNKS = 100


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--data", type=Path, required=True)
    folder = arguments.parse_args().data / "training"
    rng = np.random.default_rng(0)
    by_source = defaultdict(list)
    with (folder / "clips.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            by_source[row["file"].split("/")[0]].append(folder / row["file"])
    # Sources take turns, so that the large ones don't crowd out the rest.
    turns = zip_longest(*(rng.permutation(paths) for paths in by_source.values()))
    sound = np.zeros(0, np.float32)
    for path in filter(None, chain.from_iterable(turns)):
        samples, rate = decode.read(Source(str(path)))
        clip = decode.resample(decode.downmix(samples), rate, RATE)[: 2 * RATE]
        sound = np.concatenate([sound, clip / max(np.abs(clip).max(), 1e-6) * rng.uniform(0.2, 0.8)])
        if len(sound) >= CHUNKS * 5 * RATE:
            break
    chunks = sound[: CHUNKS * 5 * RATE].reshape(CHUNKS, -1)
    noisy = (chunk + rng.normal(0, 10 ** rng.uniform(-4.5, -2.5), len(chunk)) for chunk in chunks)
    heard = [features_of(chunk.astype(np.float32), RATE) for chunk in noisy]
    names = ("levels", "cells", "frames", "wavelets")
    np.savez_compressed(TARGET, **{name: np.concatenate([getattr(one, name) for one in heard]) for name in names})


if __name__ == "__main__":
    main()

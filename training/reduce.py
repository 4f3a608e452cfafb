"""Fits the projections that shrink the trunk's output to what a library stores."""

from pathlib import Path

import numpy as np
from sklearn.utils.extmath import randomized_svd

from eargrep.models.trunk import FRAMES_PER_CELL, trunk

from .examples import SPEECH_LABELS, Example

CELL_WIDTH = 704
FRAME_WIDTH = 96
_STEPS_PER_DEVIATION = 24  # int8 then spans five deviations each way.
_PLACES = 5 * FRAMES_PER_CELL


def fit(examples: list[Example], path: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    np.savez_compressed(path, **_cell_arrays(examples, rng), **_frame_arrays(examples, rng, seed))


def _cell_arrays(examples: list[Example], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Whitened principal axes of one cell from each example."""
    weights = [example.weights.astype(float) for example in examples]
    cells = np.array(
        [example.cells[rng.choice(len(w), p=w / w.sum())] for example, w in zip(examples, weights, strict=True)],
        np.float32,
    )
    mean, spread = cells.mean(axis=0), cells.std(axis=0) + 1e-4
    _, singular, axes = randomized_svd((cells - mean) / spread, CELL_WIDTH, n_iter=2, n_oversamples=60, random_state=0)
    deviations = singular / np.sqrt(len(cells))
    peaks = np.abs(axes).max(axis=1) / 127
    return {
        "cell_mean": mean,
        "cell_spread": spread,
        "cell_axes": np.round(axes.T / peaks).astype(np.int8),
        "cell_axis_scales": (peaks / deviations * _STEPS_PER_DEVIATION).astype(np.float32),
        "cell_deviations": deviations.astype(np.float32),
    }


def _frame_arrays(examples: list[Example], rng: np.random.Generator, seed: int) -> dict[str, np.ndarray]:
    """Principal axes of the last layer. Half of the audio is speech, since words need the finest detail."""
    recipes = [example.recipe for example in examples if example.recipe.take.startswith("scene")]
    spoken = [recipe for recipe in recipes if recipe.labels[0] in SPEECH_LABELS]
    chosen = [pool[index] for pool in (spoken, recipes) for index in rng.permutation(len(pool))[:300]]
    heard = [
        trunk().hear(recipe.make(np.random.default_rng(recipe.seed(seed)))).states[-1][:_PLACES] for recipe in chosen
    ]
    frames = np.concatenate(heard)
    places = np.concatenate([np.arange(len(states)) for states in heard])

    by_place = np.array([frames[places == place].mean(axis=0) for place in range(_PLACES)])
    frames -= by_place[places]
    spread = frames.std(axis=0)
    _, singular, axes = randomized_svd(frames / spread, FRAME_WIDTH, random_state=0)
    # Half whitened: the weak axes keep some precision, and cosines still favour the strong ones.
    deviations = singular / np.sqrt(len(frames))
    projection = axes.T / spread[:, None] / np.sqrt(deviations * deviations[0]) * 1.5 * _STEPS_PER_DEVIATION
    return {"frame_axes": projection.astype(np.float16), "frame_offsets": (by_place @ projection).astype(np.float16)}

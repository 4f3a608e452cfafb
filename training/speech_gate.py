"""Fits the speech gate: a small network that tells from one stored second whether someone speaks in it."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from eargrep.features import cell_weights
from eargrep.layer.vocabulary import vocabulary
from eargrep.listening import features_of
from eargrep.models.reduction import reduction
from eargrep.models.trunk import RATE

from . import scenes
from .examples import SPEECH_LABELS, Example, Recipe

# These may or may not hold words, so they teach nothing.
_UNSURE = frozenset({"crowd chatter", "children playing", "man singing", "woman singing", "chanting"})
_MIXES = 900
_HIDDEN = 96
_INPUT_SCALE = 1 / 24
_STEPS = 2500
_BATCH = 256

Seconds = tuple[np.ndarray, np.ndarray]
"""Cells, and for each whether it holds speech."""


def fit(examples: list[Example], path: Path, seed: int) -> None:
    seconds = [_labelled(example) for example in examples if not _UNSURE & set(example.recipe.labels)]
    seconds += mixes([example.recipe for example in examples], seed)
    np.savez_compressed(path, **train(seconds, seed))


def _labelled(example: Example) -> Seconds:
    cells, weights = reduction().cells(example.cells), example.weights
    if not SPEECH_LABELS & set(example.recipe.labels):
        return cells[weights > 0], np.zeros(np.count_nonzero(weights))
    # The label is the clip's: only its loudest seconds surely hold the speech.
    sure = weights >= weights.max() * (0.6 if example.recipe.take == "plain" else 0.97)
    return cells[sure], np.ones(np.count_nonzero(sure))


def mixes(recipes: list[Recipe], seed: int) -> list[Seconds]:
    """Talk under music and noise, where it is known second by second whether anyone speaks."""
    rng = np.random.default_rng(seed)
    category = {label.name: label.category for label in vocabulary().semantic}
    by_source, music, others = defaultdict(list), [], []
    for recipe in recipes:
        if recipe.take != "plain" or _UNSURE & set(recipe.labels):
            continue
        if recipe.labels[0] in SPEECH_LABELS:
            by_source[recipe.source].append(recipe)
        elif category[recipe.labels[0]] == "music":
            music.append(recipe)
        elif category[recipe.labels[0]] in ("ambience", "weather", "cars", "machines", "water", "instruments"):
            others.append(recipe)
    voices = [voice for voice in by_source.values() for _ in voice]

    def draw(pool: list[Recipe]) -> np.ndarray:
        sound = pool[rng.integers(len(pool))].make(rng)
        return sound / max(sound.std(), 1e-9)

    def mix() -> Seconds:
        voice = voices[rng.integers(len(voices))]
        talk = np.zeros(rng.integers(2 * RATE), np.float32)
        while len(talk) < scenes.LENGTH:
            talk = np.concatenate([talk, draw(voice), np.zeros(int(rng.exponential(0.3) * RATE), np.float32)])
        talk = talk[: scenes.LENGTH]
        background = np.resize(draw(music if rng.random() < 0.7 else others), len(talk))
        margin = rng.uniform(-6, 6) if rng.random() < 0.75 else rng.uniform(6, 30)
        scene = scenes.record(talk + background / 10 ** (margin / 20), rng, scenes.noise(rng), buried=False)
        heard = features_of(scene, RATE)
        active = (np.square(talk).reshape(5, 25, -1).mean(axis=2) > 0.1).mean(axis=1)
        sure = ((active == 0) | (active >= 0.2)) & (cell_weights(heard.levels) > 0)
        return heard.cells[sure], active[sure] > 0

    return [mix() for _ in track(range(_MIXES), "Mixing speech")]


def train(seconds: list[Seconds], seed: int) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    cells, spoken = (np.concatenate(column) for column in zip(*seconds, strict=True))
    speech, other = torch.from_numpy(cells[spoken > 0]), torch.from_numpy(cells[spoken == 0])
    first, last = torch.nn.Linear(cells.shape[1], _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
    network = torch.nn.Sequential(torch.nn.Dropout(0.2), first, torch.nn.ReLU(), torch.nn.Dropout(0.3), last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=_STEPS)
    targets = (torch.arange(_BATCH) < _BATCH // 4).float()

    def draw(pool: torch.Tensor, count: int) -> torch.Tensor:
        return pool[torch.randint(len(pool), (count,))] * _INPUT_SCALE

    for _step in range(_STEPS):
        batch = torch.cat([draw(speech, _BATCH // 4), draw(other, _BATCH - _BATCH // 4)])
        # Cells add up roughly as their sounds do, so blending stands in for backgrounds that weren't mixed.
        share = torch.rand(_BATCH, 1) * 0.45
        batch = (1 - share) * batch + share * draw(other, _BATCH)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(network(batch)[:, 0], targets)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    arrays = {
        "hidden": first.weight.T * _INPUT_SCALE,
        "hidden_bias": first.bias,
        "output": last.weight[0],
        "output_bias": last.bias,
    }
    return {name: array.detach().numpy().astype(np.float16) for name, array in arrays.items()}

"""Runs the trunk over every clip and its scenes, keeping the results so that a second run is quick."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import cpu_count
from pathlib import Path

import numpy as np
from rich.progress import track

from eargrep.layer.vocabulary import vocabulary
from eargrep.models.trunk import FRAMES_PER_CELL, salience, trunk

from . import scenes
from .clips import Clip, samples

SPEECH_LABELS = frozenset({"man speaking", "woman speaking", "child speaking", "announcement", "radio voice"})
_BACKGROUND_CATEGORIES = ("ambience", "weather")
_SYNTHETIC_EXAMPLES = 14

Maker = Callable[[np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Recipe:
    """How to make one example. Examples of one `clip` are takes of the same recording."""

    clip: str
    take: str
    source: str
    labels: tuple[str, ...]
    make: Maker

    def seed(self, seed: int) -> int:
        return int.from_bytes(hashlib.sha256(f"{seed}/{self.clip}/{self.take}".encode()).digest()[:8])


@dataclass(frozen=True)
class Example:
    recipe: Recipe
    cells: np.ndarray
    weights: np.ndarray


def clip_recipes(clips: list[Clip], shared: list[Clip]) -> Iterator[Recipe]:
    """Each clip as it is, and in more scenes the rarer its label."""
    category = {label.name: label.category for label in vocabulary().semantic}
    ambience = [clip for clip in shared if category[clip.labels[0]] in _BACKGROUND_CATEGORIES]
    music = [clip for clip in shared if category[clip.labels[0]] == "music"]
    counts = Counter(clip.labels[0] for clip in clips)
    siblings = defaultdict(list)
    for clip in clips:
        siblings[clip.source, clip.labels].append(clip)

    def scene(clip: Clip, buried: bool, rng: np.random.Generator) -> np.ndarray:
        family = siblings[clip.source, clip.labels]
        takes = [clip, family[min(len(family) - 1, family.index(clip) + 1)]]
        backgrounds = music if buried and rng.random() < 0.7 else ambience
        background = samples(backgrounds[rng.integers(len(backgrounds))])
        stretch = 0.1 if category[clip.labels[0]] in ("speech", "music") else 0.25
        arranged = scenes.arrange([samples(take) for take in takes], rng, stretch=stretch)
        return scenes.record(arranged, rng, background, buried=buried)

    for clip in clips:
        recipe = partial(Recipe, clip.key, source=clip.source, labels=clip.labels)
        yield recipe("plain", make=lambda _rng, clip=clip: samples(clip)[: scenes.LENGTH])
        for take in range(max(1, round(9 / counts[clip.labels[0]] ** 0.55))):
            yield recipe(f"scene{take}", make=partial(scene, clip, False))
        if clip.labels[0] in SPEECH_LABELS:
            yield recipe("buried", make=partial(scene, clip, True))


def synthetic_recipes() -> Iterator[Recipe]:
    from .synthetic import RECIPES

    def scene(make: Maker, rng: np.random.Generator) -> np.ndarray:
        return scenes.record(make(rng), rng, scenes.noise(rng), buried=False)

    for label, make in RECIPES.items():
        for take in range(_SYNTHETIC_EXAMPLES):
            yield Recipe(f"synthetic/{label}", str(take), "synthetic", (label,), partial(scene, make))
    # A bare noise floor must have a label of its own, or it passes for rain and wind.
    for take in range(80):
        yield Recipe("synthetic/noise floor", str(take), "synthetic", ("room tone",), scenes.noise)


def hear_all(recipes: list[Recipe], cache: Path, seed: int) -> list[Example]:
    folder = cache / "heard"
    folder.mkdir(parents=True, exist_ok=True)
    network = trunk()

    def hear(recipe: Recipe) -> Example:
        path = folder / f"{recipe.seed(seed):016x}.npz"
        if not path.exists():
            hearing = network.hear(recipe.make(np.random.default_rng(recipe.seed(seed))))
            weights = np.add.reduceat(salience(hearing.power), range(0, len(hearing.power), FRAMES_PER_CELL))
            np.savez(path, cells=hearing.cells().astype(np.float16), weights=weights)
        with np.load(path) as heard:
            return Example(recipe, heard["cells"], heard["weights"])

    with ThreadPoolExecutor(cpu_count()) as pool:
        examples = track(pool.map(hear, recipes), "Hearing", len(recipes))
        return [example for example in examples if example.weights.any()]

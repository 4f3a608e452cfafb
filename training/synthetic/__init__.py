"""Procedural examples for labels with few real clips: dry sources, without room or background."""

from collections.abc import Callable

import numpy as np

from . import living, machines, signals, strikes, textures
from .parts import RATE, finished

__all__ = ["RATE", "RECIPES"]

RECIPES: dict[str, Callable[[np.random.Generator], np.ndarray]] = {
    label: finished(model)
    for family in (living, machines, signals, strikes, textures)
    for label, model in family.MODELS.items()
}

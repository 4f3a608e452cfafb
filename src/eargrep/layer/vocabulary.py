"""The labels of the description layer, read from the data files beside this module."""

import csv
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

DATA = Path(__file__).with_name("data")
GENRE_CATEGORY = "music"


@dataclass(frozen=True)
class SemanticLabel:
    """What makes a sound."""

    name: str
    category: str
    ucs: str
    words: tuple[str, ...]
    descriptions: tuple[str, ...]
    onomatopoeias: tuple[str, ...]
    impressions: tuple[str, ...]
    imitations: tuple[str, ...]
    """How people spell it out."""

    @property
    def phrases(self) -> tuple[str, ...]:
        """Every way of saying it, its name first."""
        return tuple(dict.fromkeys((self.name, *self.words, *self.descriptions)))


@dataclass(frozen=True)
class Onomatopoeia:
    """How a sound sounds."""

    name: str
    spellings: tuple[str, ...]
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Impression:
    """How a sound feels."""

    name: str
    words: tuple[str, ...]
    measures: tuple[str, ...]
    measured: float


class Vocabulary:
    """The three axes, and the links that let them inform each other."""

    def __init__(self) -> None:
        self.semantic = [SemanticLabel(row[0], row[1], row[2], *map(_list, row[3:])) for row in _rows("semantic")]
        self.onomatopoeias = [Onomatopoeia(row[0], _list(row[1]), _list(row[2])) for row in _rows("onomatopoeia")]
        self.impressions = [
            Impression(row[0], _list(row[1]), _list(row[2]), float(row[3])) for row in _rows("impression")
        ]
        self.position = {label.name: index for index, label in enumerate(self.semantic)}

    @cached_property
    def categories(self) -> dict[str, np.ndarray]:
        """For each category, which semantic labels are in it."""
        of_label = np.array([label.category for label in self.semantic])
        return {name: (of_label == name).astype(np.float32) for name in dict.fromkeys(of_label.tolist())}

    @cached_property
    def musical(self) -> np.ndarray:
        """Which semantic labels are genres or instruments."""
        return np.asarray(np.sum([self.categories[name] for name in (GENRE_CATEGORY, "instruments", "drums")], axis=0))

    @cached_property
    def sounds_like(self) -> np.ndarray:
        """[onomatopoeias, semantic labels]: how well each word fits each source, from 0 to 1."""
        links = np.zeros((len(self.onomatopoeias), len(self.semantic)), np.float32)
        row = {ono.name: index for index, ono in enumerate(self.onomatopoeias)}
        for column, label in enumerate(self.semantic):
            for rank, name in enumerate(label.onomatopoeias):
                links[row[name], column] = 0.5 if rank == 0 else 0.25
        for ono, weights in zip(self.onomatopoeias, links, strict=True):
            for rank, name in enumerate(ono.sources):
                weights[self.position[name]] = max(weights[self.position[name]], 0.85**rank)
        return links

    @cached_property
    def feels_like(self) -> np.ndarray:
        """[impressions, semantic labels]: 1 where the source nearly always gives the impression."""
        return np.array(
            [[feel.name in label.impressions for label in self.semantic] for feel in self.impressions], np.float32
        )


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary()


def _rows(axis: str) -> list[list[str]]:
    lines = (DATA / f"{axis}.tsv").read_text(encoding="utf-8").splitlines()
    return list(csv.reader(lines[2:], delimiter="\t", quoting=csv.QUOTE_NONE))


def _list(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("; ")) if cell else ()

"""A user's own labels: how a catalogue writes them, and where they lie among the built-in ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eargrep.layer.text import place
from eargrep.layer.vocabulary import vocabulary
from eargrep.text.words import fold, stems

FIELDS = {"category": "category", "ono": "onomatopoeia"}
"""The catalogue's field for each axis of the query language."""
CONFIDENT = 0.55
"""From this, a text model's label for a text is believed."""

_BETWEEN_LABELS = re.compile(r"[;|]")
_BETWEEN_LEVELS = re.compile(r"\s*[:>]\s*")
_NAME_VOTES = 0.2  # The name counts like this share of the descriptions.
_QUORUM = 0.2  # A source that this share of them mention is wholly welcome.
_NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class OwnLabel:
    axis: str
    name: str
    descriptions: Sequence[str]
    """A sample of those of its rows."""
    position: int | None = None
    """Among the outputs of its axis's text model."""
    sources: dict[str, float] | None = None
    """`relevance` by name, if it was worked out ahead. Names outlast a change of the vocabulary."""
    id: int = 0

    @cached_property
    def relevance(self) -> np.ndarray:
        """How welcome each built-in semantic label is, from 0 to 1."""
        sources = sources_of(self.name, self.descriptions) if self.sources is None else self.sources
        return np.array([sources.get(name, 0) for name in vocabulary().position], np.float32)


def labels_in(cell: str) -> list[str]:
    """
    >>> labels_in("Engines: Petrol; Farm")
    ['Engines: Petrol', 'Farm']
    """
    return [name for part in _BETWEEN_LABELS.split(cell) if key_of(name := " ".join(part.split()))]


def levels_of(name: str) -> list[str]:
    """
    >>> levels_of("Engines: Petrol")
    ['Engines', 'Engines: Petrol']
    """
    above = (name[: gap.start()] for gap in _BETWEEN_LEVELS.finditer(name))
    return list({key: level for level in (*above, name) if (key := key_of(level))}.values())


def endings_of(name: str) -> list[str]:
    """
    >>> endings_of("Engines: Petrol: Idle")
    ['Petrol: Idle', 'Idle']
    """
    return [name[gap.end() :] for gap in _BETWEEN_LEVELS.finditer(name)]


def key_of(name: str) -> str:
    """The same for names that differ only in case, accents or spacing."""
    return ":".join(filter(None, _BETWEEN_LEVELS.split(" ".join(fold(name).split()))))


def loose_key_of(name: str) -> str:
    """The same for plurals and other punctuation too. It may be empty."""
    return "".join(stems(name))


def sources_of(name: str, descriptions: Sequence[str]) -> dict[str, float]:
    """The built-in labels that a label's name and descriptions land on."""
    known = vocabulary()
    by_name = place(name).relevance
    for category, members in known.categories.items():
        if loose_key_of(category) == loose_key_of(name):
            by_name = np.maximum(by_name, members * np.float32(0.8))
    votes = by_name**2 * max(1, _NAME_VOTES * len(descriptions)) + sum(
        place(one).relevance ** 2 for one in descriptions
    )
    weights = np.minimum(votes / max(1, _QUORUM * len(descriptions)), 1) ** 0.7
    weights[weights < _NEGLIGIBLE] = 0
    # Many labels together gather weight by chance.
    weights *= np.clip((4 / max(weights.sum(), 1)) ** 0.4, 0.4, 1)
    return {label: round(weight, 3) for label, weight in zip(known.position, weights.tolist(), strict=True) if weight}

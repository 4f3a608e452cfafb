"""From a catalogue's rows to what one axis is fitted to."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np

from eargrep.errors import InputError
from eargrep.layer.own_labels import FIELDS, key_of, labels_in, levels_of
from eargrep.text.catalogue import CatalogueRow
from eargrep.text.names import meaningful_words
from eargrep.text.path_lookup import split_extension, split_path

MAX_LABELS = 20_000
MAX_LABEL_CHARACTERS = 200
MAX_OUTPUTS = 200
"""The most labels that a text model tells apart."""
MAX_EXAMPLES = 4000
"""Fitting takes the cube of this in time, and its square in memory."""
_FOLDS = 10


@dataclass
class Group:
    """The rows with one label, or with any label below it."""

    name: str
    is_top_level: bool
    is_written: bool = False
    """Whether some row has just this label, and not only one below it."""
    rows: int = 0
    texts: list[str] = field(default_factory=list)
    """Distinct, and shuffled."""


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    """Descriptions, and then the name of each label, which is an example of itself."""
    targets: np.ndarray
    """Boolean, [texts, labels]."""

    @classmethod
    def of(cls, outputs: list[Group]) -> "Examples":
        """Labels take turns, so that a sample of a long catalogue keeps the small ones whole."""
        in_turns = (text for turn in zip_longest(*(group.texts for group in outputs)) for text in turn if text)
        texts = list(islice(dict.fromkeys(in_turns), MAX_EXAMPLES))
        members = [[text in own for text in texts] for own in (set(group.texts) for group in outputs)]
        targets = np.vstack([np.array(members, bool).T, np.eye(len(outputs), dtype=bool)])
        return cls([*texts, *(group.name for group in outputs)], targets)

    @property
    def described(self) -> int:
        return len(self.texts) - int(self.targets.shape[1])

    def folds(self) -> list[np.ndarray]:
        """The descriptions, with each label's dealt evenly. There are no folds for fewer than two."""
        by_label = np.argsort(self.targets[: self.described].argmax(axis=1), kind="stable")
        count = min(_FOLDS, self.described)
        return [by_label[first::count] for first in range(count)] if count > 1 else []


def groups_of(rows: Iterable[CatalogueRow], axis: str) -> list[Group]:
    """Every label of an axis, the commonest first."""
    groups: dict[str, Group] = {}
    texts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        keys = set()
        for name in labels_in(getattr(row, FIELDS[axis])):
            if len(name) > MAX_LABEL_CHARACTERS:
                raise InputError(f"the {FIELDS[axis]} {name[:40]!r}... is over {MAX_LABEL_CHARACTERS} characters long")
            for depth, level in enumerate(levels_of(name)):
                keys.add(key := key_of(level))
                group = groups.setdefault(key, Group(level, is_top_level=depth == 0))
            group.is_written = True
        if len(groups) > MAX_LABELS:
            raise InputError(f"the {FIELDS[axis]} column has over {MAX_LABELS:,} different values, which is the limit")
        text = _text_of(row) if keys else ""
        for key in keys:
            groups[key].rows += 1
            texts[key].setdefault(text.casefold(), text)
    for key, group in groups.items():
        group.texts = sorted(filter(None, texts[key].values()))
        random.Random(0).shuffle(group.texts)
    return sorted(groups.values(), key=lambda group: -group.rows)


def outputs_among(groups: list[Group]) -> list[Group]:
    """The labels for a text model: those written, or if they are too many, the commonest of the top level."""
    written = [group for group in groups if group.is_written]
    top_level = [group for group in groups if group.is_top_level]
    return (top_level if len(written) > MAX_OUTPUTS and len(top_level) > 1 else written)[:MAX_OUTPUTS]


def _text_of(row: CatalogueRow) -> str:
    """The description, or failing that whatever the file's name says."""
    if row.description or not row.file:
        return row.description
    return " ".join(meaningful_words(split_extension("".join(split_path(row.file)[-1:]))[0]))

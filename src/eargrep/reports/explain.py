"""How a query was understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from eargrep.examples import ExampleReader
from eargrep.layer.text import place
from eargrep.layer.vocabulary import vocabulary
from eargrep.search.labels import impressions_named, relevance_of
from eargrep.search.learned import learned_for_text, learned_label, learned_names
from eargrep.search.names import score_names
from eargrep.search.parser import parse
from eargrep.search.query import Label, Term, Words, clauses
from eargrep.search.self_teaching import teachers
from eargrep.store.view import View

_SHOWN = 6


@dataclass(frozen=True)
class Landing:
    """Where one term lands: weights from 0 to 1 on each axis, strongest first."""

    term: str
    excluded: bool = False
    understood_as: str | None = None
    """The text after typos were put right, if that changed it."""
    semantic: dict[str, float] = field(default_factory=dict)
    categories: dict[str, float] = field(default_factory=dict)
    ucs: list[str] = field(default_factory=list)
    onomatopoeia: dict[str, float] = field(default_factory=dict)
    impression: dict[str, float] = field(default_factory=dict)
    learned: dict[str, float] = field(default_factory=dict)
    """The user's own categories and onomatopoeias."""
    taught_by: int = 0
    """How many well-named files of the library teach what these words sound like."""
    step: int = 0
    """How many THENs come before it."""


@dataclass(frozen=True)
class Explanation:
    query: str
    parsed: str
    terms: list[Landing]


def explain(view: View, text: str, example: ExampleReader) -> Explanation:
    query = parse(text, example)
    terms = [
        replace(_land(view, term, excluded), step=step)
        for step, clause in enumerate(clauses(query))
        for excluded, group in ((False, clause.terms), (True, clause.excluded))
        for term in group
    ]
    return Explanation(text, str(query), terms)


def strongest(weights: Mapping[str, float], least: float, most: int = _SHOWN) -> dict[str, float]:
    ranked = sorted(weights.items(), key=lambda item: -item[1])[:most]
    return {name: round(weight, 3) for name, weight in ranked if weight >= least}


def _land(view: View, term: Term, excluded: bool) -> Landing:
    known = vocabulary()
    relevance = np.zeros(len(known.semantic), np.float32)
    spelt: dict[str, float] = {}
    felt: tuple[str, ...] = ()
    understood, learned, taught_by = None, {}, 0
    if isinstance(term, Words) and "sound" in term.sources:
        placement = place(term.text)
        relevance, spelt, felt = placement.relevance, placement.onomatopoeias, placement.impressions
        understood = placement.text if placement.text != term.text else None
        learned = learned_for_text(view, placement.text)
        taught_by = len(teachers(view, placement, score_names(view, term, placement)))
    elif isinstance(term, Label):
        if own := learned_label(view.db, term):
            learned, relevance = {own.name: 1.0}, own.relevance
        elif term.axis == "feel":
            felt = impressions_named(term.name)
        else:
            relevance = relevance_of(term, learned_names(view.db, term.axis))
            relevance = relevance / relevance.max()

    # What the semantic labels suggest on the other two axes, beside what was said outright.
    spread = relevance**2 / max(float(np.sum(relevance**2)), 1e-9) * relevance.max()
    sounds = dict(
        zip((ono.name for ono in known.onomatopoeias), (0.9 * known.sounds_like @ spread).tolist(), strict=True)
    )
    feelings = dict(
        zip((feel.name for feel in known.impressions), (0.6 * known.feels_like @ spread).tolist(), strict=True)
    )
    semantic = strongest(dict(zip(known.position, relevance.tolist(), strict=True)), 0.1)
    return Landing(
        str(term),
        excluded,
        understood,
        semantic,
        categories=strongest({name: float(members @ spread) for name, members in known.categories.items()}, 0.15),
        ucs=list(dict.fromkeys(known.semantic[known.position[name]].ucs for name in semantic)),
        onomatopoeia=strongest(sounds | spelt, 0.2),
        impression=strongest(feelings | dict.fromkeys(felt, 1.0), 0.25),
        learned=strongest(learned, 0.2),
        taught_by=taught_by,
    )

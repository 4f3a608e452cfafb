"""The pool: key events that served earlier detectors are tried first for new ones.

What is kept is the recipe, since a machine is of no use for another target.
"""

import json
from dataclasses import replace

from eargrep.events.candidates import Candidate
from eargrep.events.model import Model
from eargrep.events.svm import KERNELS
from eargrep.store import detectors
from eargrep.store.database import Database

Recipe = tuple[Candidate, str]
"""A candidate and the name of its kernel."""

_TRIED_FIRST = 6


def favourites(db: Database, kind: str, offered: list[Candidate]) -> list[Recipe]:
    """The recipes most often chosen for this kind of target, fitted to the bands of the one at hand."""
    by_text = {_text(candidate): candidate for candidate in offered}
    recipes = [json.loads(recipe) for recipe in detectors.pool(db, kind, _TRIED_FIRST)]
    return [(by_text[text], kernel) for text, kernel in recipes if text in by_text]


def remember(db: Database, model: Model) -> None:
    recipes = [json.dumps([_text(key.candidate), key.kernel]) for key in model.key_events if key.kernel in KERNELS]
    detectors.add_to_pool(db, model.target.kind, recipes)


def _text(candidate: Candidate) -> str:
    return str(replace(candidate, bands=None))

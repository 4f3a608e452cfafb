"""Where transcription was declined, so that neither a search nor a refresh of a folder above undoes that."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from eargrep.paths import is_under, lineage
from eargrep.store.database import Database

MODES = ("auto", "always", "never", "as-before")
_KEY = "speech_choices"


@dataclass(frozen=True)
class Choices:
    """For each file, the nearest place above it decides."""

    places: dict[str, bool]
    """False for each that was declined, and True for those inside them that were accepted since."""
    _folders: dict[str, bool] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, db: Database) -> Self:
        return cls(json.loads(db.get(_KEY) or "{}"))

    def save(self, db: Database) -> None:
        db.set(_KEY, json.dumps(self.places, sort_keys=True))

    def accepts(self, path: str) -> bool:
        if path in self.places:
            return self.places[path]
        folder = os.path.dirname(path)
        if folder not in self._folders:
            self._folders[folder] = folder == path or self.accepts(folder)
        return self._folders[folder]

    def accepted_within(self, roots: list[str]) -> list[str]:
        """The places that hold all that is transcribed under the roots. They may hold declined ones too."""
        return list(filter(self.accepts, [*roots, *self._inside(roots)]))

    def declined_inside(self, roots: list[str]) -> list[str]:
        return [place for place in self._inside(roots) if not self.places[place] and os.path.lexists(place)]

    def after(self, roots: list[str], mode: str) -> "Choices":
        """`auto` speaks only for the very paths that are named; `always` and `never` for all that is in them."""
        if mode == "as-before":
            return self
        kept = self if mode == "auto" else self.without(roots)
        changed = Choices(kept.places | dict.fromkeys(roots, mode != "never"))
        return Choices(
            {
                place: accepted
                for place, accepted in changed.places.items()
                if not accepted or not changed.accepts(os.path.dirname(place))
            }
        )

    def after_move(self, old: str, new: str, named: list[str], is_new: Callable[[str], bool]) -> "Choices":
        """A declined file or folder stays so under its new name, unless that is what was `named` for indexing.

        A folder is taken to have been renamed only if its new place `is_new` to the library.
        """
        if self.accepts(old) or not self.accepts(new):
            return self
        declined = next(place for place in lineage(old) if place in self.places)
        place = new.removesuffix(old.removeprefix(declined))
        if not place or os.path.lexists(declined) or not is_new(place):
            place = new
        return self if any(is_under(root, {place}) for root in named) else Choices(self.places | {place: False})

    def without(self, roots: list[str]) -> "Choices":
        named = set(roots)
        return Choices({place: accepted for place, accepted in self.places.items() if not is_under(place, named)})

    def _inside(self, roots: list[str]) -> list[str]:
        named = set(roots)
        return [place for place in self.places if place not in named and is_under(place, named)]

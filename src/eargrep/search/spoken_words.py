"""Full-text queries for transcripts, widened by the words that the library has heard."""

from collections.abc import Iterable

from eargrep.speech.matching import splits
from eargrep.speech.wordings import Wording
from eargrep.store.passages import RUN_ON
from eargrep.store.view import View
from eargrep.text.spoken import sound
from eargrep.text.words import STOP_WORDS, stem_all

_MOST_ALIKE = 60
_MOST_HALVES = 12
_ANCHORS = 3


def any_of(forms: Iterable[Wording]) -> str:
    # Tokens hold no quotes. Only the opening of a long phrase is sure to lie within one row.
    return "(" + " OR ".join(dict.fromkeys(f'"{" ".join(form[: RUN_ON + 1])}"' for form in forms)) + ")"


def inflections(view: View, word: str) -> list[Wording]:
    return view.db.rows("SELECT word FROM spoken_words WHERE stem = ?", stem_all([word])[0])


def sounding_like(view: View, wanted: Wording) -> str:
    """Finds the passages that may hold something that sounds like the words."""
    opening = wanted[: RUN_ON + 1]
    anchors = sorted(opening, key=lambda word: (word in STOP_WORDS, -len(sound(word))))[:_ANCHORS]
    each = [any_of(_alike(view, word)) for word in anchors if word == anchors[0] or word not in STOP_WORDS]
    together = [any_of(_alike(view, "".join(opening[at : at + 2]))) for at in range(len(opening) - 1)]
    return " OR ".join([f"({' AND '.join(each)})", *together])


def _alike(view: View, word: str) -> list[Wording]:
    """The word, those that sound like it, and pairs that do together."""
    from rapidfuzz import process
    from rapidfuzz.distance import Indel

    def all_sounds() -> list[str]:
        return (
            view.db.value("SELECT group_concat(sound, ' ') FROM (SELECT DISTINCT sound FROM spoken_words)") or ""
        ).split()

    def spelled(sounds: str, most: int) -> list[str]:
        heard = [heard for (heard,) in view.db.rows("SELECT word FROM spoken_words WHERE sound = ?", sounds)]
        return sorted(heard, key=lambda other: Indel.distance(word, other))[:most]

    sounds = view.remember("spoken sounds", all_sounds)
    cutoff = 0.75 if len(sound(word)) > 3 else 1.0
    close = process.extract(
        sound(word), sounds, scorer=Indel.normalized_similarity, score_cutoff=cutoff, limit=_MOST_ALIKE
    )
    forms: list[Wording] = [(word,), *((heard,) for near, *_ in close for heard in spelled(near, _MOST_ALIKE))]
    for head, tail in dict.fromkeys(splits(word[:40])):
        seconds = spelled(tail, _MOST_HALVES)
        forms += [(first, second) for first in spelled(head, _MOST_HALVES) for second in seconds]
    return forms

"""`category:`, `ono:`, `feel:` and `genre:`: search by one label of the layer."""

import difflib
from collections.abc import Iterable, Sequence

import numpy as np

from eargrep.errors import InputError
from eargrep.layer.lexicon import lexicon
from eargrep.layer.text import BROAD, place
from eargrep.layer.vocabulary import GENRE_CATEGORY, vocabulary
from eargrep.search.evidence import Context, Evidence
from eargrep.search.learned import learned_evidence, learned_label, learned_names
from eargrep.search.names import score_names
from eargrep.search.query import Label, Words
from eargrep.search.self_teaching import lesson_from_names
from eargrep.search.sound import agreed_share, score_impressions, scores_by_labels
from eargrep.text.words import stems, words


def label_evidence(context: Context, label: Label) -> Evidence:
    view = context.view
    if own := learned_label(view.db, label):
        return learned_evidence(context, own)
    if label.axis == "feel":
        return Evidence(score_impressions(view, impressions_named(label.name)))
    relevance = relevance_of(label, learned_names(view.db, label.axis))
    lesson = None
    if label.axis == "genre":  # Genre tags are common, and teach far more than the built-in model knows.
        placement = place(label.name)
        lesson = lesson_from_names(view, placement, score_names(view, Words(label.name), placement))
    return Evidence(scores_by_labels(view, relevance, agreed_share(context, relevance), lesson))


def impressions_named(name: str) -> tuple[str, ...]:
    if not (found := tuple(feel for run, feel in lexicon().impressions.items() if run == tuple(stems(name)))):
        raise _unknown(Label("feel", name), (feel.name for feel in vocabulary().impressions))
    return found


def relevance_of(label: Label, learned: Sequence[str] = ()) -> np.ndarray:
    """How welcome each semantic label is. `learned` are the user's own names, to suggest in an error."""
    known = vocabulary()
    if label.axis == "ono":
        spelt = place(label.name).onomatopoeias
        rows = [
            spelt[ono.name] * links
            for ono, links in zip(known.onomatopoeias, known.sounds_like, strict=True)
            if ono.name in spelt
        ]
        if not rows:
            raise _unknown(label, (ono.name for ono in known.onomatopoeias), learned)
        return np.asarray(np.max(rows, axis=0))

    wanted = "".join(stems(label.name))
    if label.axis == "genre":
        genres = [entry for entry in known.semantic if entry.category == GENRE_CATEGORY]
        chosen = [
            entry
            for entry in genres
            if wanted in ("".join(stems(entry.name)), "".join(stems(entry.name.removesuffix(" music"))))
        ]
        chosen = chosen or [entry for entry in genres if any(wanted == "".join(stems(word)) for word in entry.words)]
        if not chosen:
            raise _unknown(label, (entry.name for entry in genres))
        return np.array([entry in chosen for entry in known.semantic], np.float32)

    for name, members in known.categories.items():
        if wanted == "".join(stems(name)):
            return np.asarray(members * BROAD)
    # A single label, a UCS code, or the capitals that begin several codes.
    code = "".join(words(label.name))
    single = [wanted == "".join(stems(entry.name)) or code == entry.ucs.lower() for entry in known.semantic]
    if any(single):
        return np.array(single, np.float32)
    family = [len(code) > 2 and entry.ucs.lower().startswith(code) for entry in known.semantic]
    if any(family):
        return np.array(family, np.float32) * BROAD
    raise _unknown(label, known.categories, learned)


def _unknown(label: Label, names: Iterable[str], learned: Sequence[str] = ()) -> InputError:
    listed = {name.lower(): name for name in (*learned, *names)}
    near = [listed[name] for name in difflib.get_close_matches(label.name.lower(), listed, 3)]
    hint = f"Did you mean {' or '.join(near)}?" if near else f"It takes: {', '.join(list(listed.values())[:80])}"
    if label.axis == "category" and not learned:
        hint += "\nFor a catalogue's own categories, search with name:, or run `eargrep learn`"
    return InputError(f"{label.axis}: has no label {label.name!r}. {hint}")

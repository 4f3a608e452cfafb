"""Plain words: answered by sound, by names and tags, and by speech."""

from dataclasses import replace

import numpy as np

from eargrep.hits import THRESHOLD
from eargrep.layer.text import place
from eargrep.search.evidence import Context, Evidence
from eargrep.search.learned import learned_relevance
from eargrep.search.names import find_markers, score_names
from eargrep.search.query import SOURCES, Words
from eargrep.search.sound import score_sounds
from eargrep.search.speech import find_speech
from eargrep.store import detectors


def word_evidence(context: Context, term: Words, *, literal_speech: bool) -> Evidence:
    evidence = Evidence()
    if term.sources == SOURCES and (detector := detectors.find(context.view.db, term.text)):
        context.notes.append(f'There is a detector of that name: search event:"{detector.name}" to use it')
    if "name" in term.sources or "sound" in term.sources:
        placement = place(term.text)
        names = score_names(context.view, term, placement)
        if "name" in term.sources:
            evidence.files = names
            evidence.moments += find_markers(context.view, term)
        if "sound" in term.sources:
            if (learned := learned_relevance(context.view, placement.text)) is not None:
                placement = replace(placement, relevance=np.maximum(placement.relevance, learned))
            evidence.windows = score_sounds(context, placement, names)
    if "speech" in term.sources:
        is_sound = place(term.text).certainty if "sound" in term.sources else 0.0
        if evidence.windows and evidence.windows.scores.max(initial=0) < THRESHOLD:
            is_sound *= 0.25  # With no such sound to make way for, "inflation" is more likely a word than a balloon.
        evidence.moments += find_speech(context, term, is_sound=is_sound, literal=literal_speech)
    return evidence

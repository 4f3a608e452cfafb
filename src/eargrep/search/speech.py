"""Evidence from transcripts: the very words, then words nearby, words that sound alike, and meaning."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from eargrep.hits import THRESHOLD, Reason
from eargrep.search.evidence import Context, Moment
from eargrep.search.fusion import NEAR
from eargrep.search.query import Words
from eargrep.search.spoken_words import any_of, inflections, sounding_like
from eargrep.speech import transcripts
from eargrep.speech.matching import Place, Talk, possessives
from eargrep.speech.wordings import Wording, wordings
from eargrep.store import passages
from eargrep.store.passages import RUN_ON, Owner, Passage
from eargrep.text.passage import Word, text_of
from eargrep.text.spoken import sound, tokens
from eargrep.text.words import STOP_WORDS
from eargrep.timeline import Segment, format_time
from eargrep.vectors import best, cosines

_EXACT = 0.95
_NEARBY = (0.7, 0.85)
_BEST_ALIKE = 0.8
_BEST_MEANING = 0.75
_RELATED = (0.33, 0.42)
"""The cosine from which a passage is on the subject, for a query that names no sound and for one that does."""
_SURELY_SOUND = 0.7
_MOST_TOKENS = 60
_MOST_GUESSES = 3000
"""Passages that are looked at for anything but the very words."""
_CONTEXT_WORDS = 7

Found = tuple[Owner, Segment, float, str]


def find_speech(context: Context, term: Words, *, is_sound: float, literal: bool) -> list[Moment]:
    """`is_sound`, 0 to 1: how surely the query names a sound. `literal`: an exclusion, so only the very words count."""
    db = context.view.db
    # Audio that was indexed without speech matters only to someone who asks for speech alone.
    count = transcripts.untranscribed_seconds if term.sources == ("speech",) else transcripts.waiting_seconds
    if seconds := context.view.remember(count, lambda: count(db)):
        context.notes.append(f"{format_time(seconds)} of audio is still untranscribed; `eargrep index` transcribes it")
    if not db.value("SELECT 1 FROM passages") or not (said := tuple(tokens(term.text))[:_MOST_TOKENS]):
        return []

    search = _Search(context, said)
    phrases = [tuple(tokens(phrase))[:_MOST_TOKENS] for phrase in term.phrases]
    is_phrase = said in phrases
    is_sound = min(1.0, is_sound / _SURELY_SOUND)
    search.add(search.exact())
    if not is_phrase and not search.is_full:
        search.add(search.nearby(phrases))
    if not literal:
        if not search.is_full and (is_phrase or not phrases) and len(sound(*said)) >= 3:
            search.add(search.alike())
        if not search.is_full and not phrases:
            search.add(search.by_meaning(term.text, float(np.interp(is_sound, [0, 1], _RELATED))))
    return [
        replace(moment, score=min(moment.score, THRESHOLD + (moment.score - THRESHOLD) * (1 - 0.99 * is_sound)))
        for moment in search.moments
    ]


class _Search:
    """Gathers moments from the surest kind of match to the least sure. A moment is found only once."""

    def __init__(self, context: Context, said: Wording) -> None:
        self._context, self._view, self._db = context, context.view, context.view.db
        self._said = said
        self._languages = passages.languages(self._db)
        self._forms = wordings(said, self._languages)
        self._taken: dict[int, list[Segment]] = defaultdict(list)
        self.moments: list[Moment] = []

    @property
    def is_full(self) -> bool:
        """Whether there are more exact matches than will be shown."""
        limit = self._context.limit
        return limit is not None and len(self.moments) > limit and self.moments[limit].score == _EXACT

    def add(self, found: Iterator[Found]) -> None:
        earlier = {file: list(spans) for file, spans in self._taken.items()}
        for owner, span, score, detail in found:
            for file in self._files(owner) if score >= self._context.floor * NEAR else ():
                if span not in self._taken[file][-1:] and not any(map(span.intersects, earlier.get(file, ()))):
                    self._taken[file].append(span)
                    self.moments.append(Moment(file, span, score, Reason("speech", detail)))
            if self.is_full:
                return

    def exact(self) -> Iterator[Found]:
        for owner, talk in self._talks(any_of(self._forms + possessives(self._forms))):
            yield from (_found(owner, talk, place, _EXACT) for place in talk.exactly(self._forms))

    def nearby(self, phrases: list[Wording]) -> Iterator[Found]:
        """Every phrase, and every other word that carries meaning in any of its inflections."""
        quoted = {word for phrase in phrases for word in phrase}
        loose = [word for word in dict.fromkeys(self._said) if word not in quoted and word not in STOP_WORDS]
        groups = [wordings(phrase, self._languages) for phrase in phrases if phrase]
        groups += [wordings([word], self._languages) + inflections(self._view, word) for word in loose]
        low, high = _NEARBY
        if groups:
            yield from self._guesses(
                " AND ".join(map(any_of, groups)), lambda talk: talk.near(groups), lambda fit: low + (high - low) * fit
            )

    def alike(self) -> Iterator[Found]:
        is_known = bool(self._db.value("SELECT 1 FROM passage_words WHERE passage_words MATCH ?", any_of(self._forms)))
        return self._guesses(
            sounding_like(self._view, self._said),
            lambda talk: talk.alike(self._said, talk.exactly(self._forms), is_known),
            lambda fit: float(np.interp(fit, [0, 0.5, 1], [0, THRESHOLD, _BEST_ALIKE])),
            is_alike=True,
        )

    def by_meaning(self, text: str, related: float) -> Iterator[Found]:
        vectors = self._view.remember("passage vectors", lambda: passages.vectors(self._db))
        if vectors is None or not len(vectors["id"]):
            return
        likeness = cosines(vectors, self._view.text_encoder.embed(text))
        scores = np.interp(likeness, [0, related, 0.8], [0, THRESHOLD, _BEST_MEANING])
        rows = best(scores, int(np.count_nonzero(scores >= self._context.floor)))
        found = (passages.by_id(self._db, int(vectors["id"][row])) for row in rows)
        wanted = ((one, row) for one, row in zip(found, rows, strict=True) if one and self._files(one.owner))
        # Each moment found already may hide one of these.
        most = _MOST_GUESSES if self._context.limit is None else self._context.limit + 1 + len(self.moments)
        for passage, row in islice(wanted, most):
            words = passage.words
            yield passage.owner, _span(words), float(scores[row]), f"close in meaning: {text_of(words)}"

    def _guesses(
        self,
        match: str,
        find: Callable[[Talk], list[Place]],
        score: Callable[[float], float],
        *,
        is_alike: bool = False,
    ) -> Iterator[Found]:
        for owner, talk in islice(self._talks(match), _MOST_GUESSES):
            yield from (_found(owner, talk, place, score(place.fit), is_alike) for place in find(talk) if place.fit > 0)

    def _talks(self, match: str) -> Iterator[tuple[Owner, Talk]]:
        for row, owner in passages.matching(self._db, match):
            if self._files(owner) and (passage := passages.by_id(self._db, row)):
                yield owner, self._talk(passage)

    def _talk(self, passage: Passage) -> Talk:
        after = passages.following(self._db, passage, RUN_ON + max(map(len, self._forms)))
        return Talk(passages.preceding(self._db, passage)[-_CONTEXT_WORDS:], passage.words, after)

    def _files(self, owner: Owner) -> list[int]:
        """The allowed files whose transcript it is."""
        if owner.file is not None:
            return [owner.file] if self._context.allowed[owner.file] else []
        subtitled = self._view.remember(
            "subtitled", lambda: {row[0] for row in self._db.rows("SELECT file FROM subtitles")}
        )
        copies = self._view.files_of(owner.recording or 0)
        return [file for file in copies if self._context.allowed[file] and file not in subtitled]


def _found(owner: Owner, talk: Talk, place: Place, score: float, is_alike: bool = False) -> Found:
    at = talk.words_at(place)
    shown = talk.words[max(0, at.start - _CONTEXT_WORDS) : at.stop + _CONTEXT_WORDS]
    opening = "…" if at.start > _CONTEXT_WORDS else ""
    closing = "" if shown[-1].ends_sentence else "…"
    words = talk.words[at.start : at.stop]
    mark = f"sounds like “{text_of(words).strip('.,;:!?')}”: " if is_alike else ""
    return owner, _span(words), score, f"{mark}{opening}{text_of(shown)}{closing}"


def _span(words: list[Word]) -> Segment:
    return Segment(words[0].start, max(word.end for word in words))

"""Runs a query: gathers each term's evidence, fuses it, and turns the matches into hits."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from eargrep.hits import THRESHOLD, Hit, Hits
from eargrep.progress import Progress
from eargrep.search import filters
from eargrep.search.evidence import Context, Evidence, Match
from eargrep.search.fusion import Ranking
from eargrep.search.query import Clause, Event, Label, Like, Query, Term, Words, clauses
from eargrep.search.sequence import followed
from eargrep.store import files
from eargrep.store.view import View
from eargrep.timeline import Segment


def search(
    view: View, query: Query, roots: list[str] | None, limit: int | None, min_score: float | None, progress: Progress
) -> Hits:
    allowed = filters.within(view, roots)
    for clause in clauses(query):  # Both sides of THEN are in one file, so each side's filters bind both.
        allowed = allowed & filters.passing(view, clause)
    context = Context(
        view, allowed, THRESHOLD if min_score is None else min_score, limit, progress, [], min_score is None
    )
    matches = list(islice(_matches(context, query), None if limit is None else limit + 1))
    waiting = "SELECT count(*) FROM recordings WHERE sequence IS NULL AND NOT orphaned"
    if unheard := view.db.value(waiting):
        context.notes.append(f"{unheard:,} of the recordings aren't analysed yet, and are found only by name")
    if not allowed.any() and filters.within(view, roots).any():
        context.notes.append("No file passes the filters")
    hits = sorted((_hit(view, match) for match in matches[:limit]), key=lambda hit: (-hit.score, hit.path, hit.start))
    return Hits(hits, truncated=len(matches) > len(hits), notes=context.notes)


def _matches(context: Context, query: Query) -> Iterable[Match]:
    if isinstance(query, Clause):
        # With several terms, the best evidence for one needn't be among the best for all.
        is_alone = len(query.terms) == 1
        limit = context.limit if is_alone and not query.excluded else None
        each = replace(context, limit=limit, cautious=context.cautious and is_alone)
        wanted = [_evidence(each, term) for term in query.terms]
        unwanted = [
            _evidence(replace(each, floor=THRESHOLD, cautious=False), term, excluding=True) for term in query.excluded
        ]
        return Ranking(context, wanted, unwanted)
    context = replace(context, limit=None, cautious=False)
    firsts = list(_matches(context, query.first))
    with_first = np.zeros_like(context.allowed)
    with_first[[match.file for match in firsts]] = True
    return followed(firsts, _matches(replace(context, allowed=with_first), query.second), query.gap)


def _evidence(context: Context, term: Term, *, excluding: bool = False) -> Evidence:
    # Each kind is imported when it is asked for, which keeps a new process quick.
    match term:
        case Words():
            from eargrep.search.words import word_evidence

            return word_evidence(context, term, literal_speech=excluding)
        case Label():
            from eargrep.search.labels import label_evidence

            return label_evidence(context, term)
        case Like():
            from eargrep.search.example import example_evidence

            return example_evidence(context, term.example)
        case Event():
            from eargrep.search.event import find_events

            return Evidence(moments=find_events(context, term.detector))


def _hit(view: View, match: Match) -> Hit:
    file = files.by_id(view.db, match.file)
    assert file is not None
    duration = view.db.value("SELECT duration FROM recordings WHERE id = ?", file.recording)
    whole = Segment(0.0, duration or 0.0)
    span = match.refine() if match.refine else match.span or whole
    if duration:
        span = span.within(whole)
    start, end = (math.floor(time * 1000 + 1e-3) / 1000 for time in (span.start, span.end))
    return Hit(
        file.path, start, end, round(min(match.score, 1.0), 6), match.reasons, file.id, bool(file.offline), match.band
    )

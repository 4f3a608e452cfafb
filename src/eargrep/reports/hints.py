"""Why a search may have found nothing, where the query or the paths suggest a cause."""

from collections.abc import Iterator

from eargrep.search.query import SOURCES, Query, Then, Words, clauses
from eargrep.store import files
from eargrep.store.database import Database


def hints(db: Database, query: Query, roots: list[str] | None) -> Iterator[str]:
    for root in roots or ():
        if not files.any_under(db, root):
            yield f"Nothing is indexed under {root}"
    for clause in clauses(query):
        texts = {term.sources: term.text for term in clause.terms if isinstance(term, Words)}
        plain, said = texts.get(SOURCES, ""), texts.get(("speech",), "")
        if len(clause.terms) > 1 and "then" in plain.lower().split():
            yield "For one thing after another, write THEN in capitals"
        elif plain and len(said.split()) == 1:
            yield f'said: took only the word {said}. For several words, write said:"{said} {plain}"'
    if isinstance(query, Then) and query.gap == Then.gap:
        yield f"THEN allows {Then.gap:g} s from one to the next. THEN/30 allows 30"

"""Queries as objects. The parser makes them; the rest of search reads them."""

from dataclasses import dataclass

from eargrep.examples import Example

SOURCES = ("sound", "name", "speech")
LABEL_AXES = ("category", "ono", "feel", "genre")
RANGE_FIELDS = ("duration", "channels", "rate")


@dataclass(frozen=True)
class Words:
    text: str
    sources: tuple[str, ...] = SOURCES
    """The kinds of evidence that may answer."""
    phrases: tuple[str, ...] = ()
    """Parts of the text whose words must stand together in a name or a transcript."""

    def __str__(self) -> str:
        phrases = "".join(f', with the phrase "{phrase}"' for phrase in self.phrases)
        return f'"{self.text}" by {", ".join(self.sources)}{phrases}'


@dataclass(frozen=True)
class Like:
    example: Example

    def __str__(self) -> str:
        return f"like {self.example}"


@dataclass(frozen=True)
class Label:
    axis: str
    name: str

    def __str__(self) -> str:
        return f"{self.axis} {self.name}"


@dataclass(frozen=True)
class Event:
    detector: str

    def __str__(self) -> str:
        return f"event {self.detector}"


@dataclass(frozen=True)
class InRange:
    field: str
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.field} from {self.low:g} to {self.high:g}"


@dataclass(frozen=True)
class InPath:
    text: str

    def __str__(self) -> str:
        return f'path holds "{self.text}"'


Term = Words | Like | Label | Event
Filter = InRange | InPath


@dataclass(frozen=True)
class Clause:
    """Moments where all `terms` hold and none of `excluded` does."""

    terms: tuple[Term, ...] = ()
    excluded: tuple[Term, ...] = ()
    filters: tuple[Filter, ...] = ()
    excluded_filters: tuple[Filter, ...] = ()

    def __str__(self) -> str:
        wanted = [*map(str, self.terms), *map(str, self.filters)]
        return "; ".join([*wanted, *(f"without {part}" for part in (*self.excluded, *self.excluded_filters))])


@dataclass(frozen=True)
class Then:
    """`second` begins after `first`, in the same file, at most `gap` seconds after it ends."""

    first: "Query"
    second: Clause
    gap: float = 5.0

    def __str__(self) -> str:
        return f"({self.first}) THEN within {self.gap:g} s ({self.second})"


Query = Clause | Then


def clauses(query: Query) -> list[Clause]:
    return [query] if isinstance(query, Clause) else [*clauses(query.first), query.second]

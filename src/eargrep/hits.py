"""What a search gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from eargrep.timeline import Segment

DEFAULT_LIMIT = 20
THRESHOLD = 0.5
"""The score from which a hit is reported by default. Every kind of evidence is scaled to it."""


class Reason(dict[str, str]):
    """Why something is a hit. It is the dict that `--json` prints, with its two keys as attributes too."""

    def __init__(self, source: str | Iterable[tuple[str, str]], detail: str = "") -> None:
        # `dataclasses.asdict`, and so pandas, rebuilds a dict from its items.
        super().__init__({"source": source, "detail": detail} if isinstance(source, str) else source)

    @property
    def source(self) -> str:
        """`name`, `sound`, `speech`, `example` or `event`."""
        return self["source"]

    @property
    def detail(self) -> str:
        return self["detail"]


def in_words(reasons: Iterable[Reason]) -> str:
    return "; ".join(f"{reason.source}: {reason.detail}" for reason in reasons)


@dataclass(frozen=True)
class Hit:
    path: str
    start: float
    end: float
    score: float
    why: list[Reason]
    file_id: int = 0
    offline: bool = False
    """Its drive or folder couldn't be reached when it was last indexed."""
    band: tuple[float, float] | None = None
    """The lowest and highest frequency in hertz, where a detector knows them."""

    @property
    def span(self) -> Segment:
        return Segment(self.start, self.end)

    def to_json(self) -> dict[str, Any]:
        fields = {"path": self.path, "start": self.start, "end": self.end, "score": self.score, "why": self.why}
        return {**fields, "offline": True} if self.offline else fields


@dataclass(eq=False, repr=False, init=False)
class Hits(list[Hit]):
    """A list of hits, best first, that also knows what it leaves out."""

    truncated: bool = False
    """Whether the limit cut it short."""
    notes: list[str] = field(default_factory=list)
    """What the searcher should know, such as how much is still to be transcribed."""

    def __init__(self, hits: Iterable[Hit] = (), truncated: bool = False, notes: Iterable[str] = ()) -> None:
        super().__init__(hits)
        self.truncated, self.notes = truncated, list(dict.fromkeys(notes))

"""What teaching and listing give back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KeyEventReport:
    description: str
    kernel: str
    """Of its support vector machine, or `matched filter` for the examples' mean."""
    stage: str
    """`screen`, `index` or `audio`: what it reads, and so where it stands in the cascade."""
    detection_rate: float
    """The cross-validated share of the examples that it finds alone, at `false_alarm_rate`."""
    false_alarm_rate: float
    """The share of the most confusable other sounds that it takes for the target."""
    pooled: bool
    """Whether it came from the pool of key events that served earlier detectors."""


@dataclass(frozen=True)
class TeachReport:
    name: str
    examples: int
    counter_examples: int
    kind: str
    """`event` (brief, its parts in order), `sound` (sustained) or `genre` (it labels whole stretches)."""
    seconds: float
    """The length of a typical example."""
    key_events: list[KeyEventReport]
    detection_rate: float
    """The expected share of occurrences found at the default threshold."""
    false_alarms_per_hour: float
    """Expected at the default threshold, in audio like the library's."""
    band: tuple[float, float] | None
    notes: list[str]


@dataclass(frozen=True)
class SavedExample:
    path: str
    start: float
    end: float
    positive: bool

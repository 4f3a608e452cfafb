"""What `learn` gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AxisReport:
    labels: dict[str, int]
    """The number of rows with each, the commonest first."""
    examples: int
    """The distinct descriptions that the text model was fitted to."""
    folds: int
    accuracy: dict[str, float]
    """Cross-validated, by method. Empty if there were too few descriptions to hold any out."""
    method: str | None
    """The one that is kept. None with a single label, where there is nothing to tell apart."""


@dataclass(frozen=True)
class LearnReport:
    rows: int
    """Those with a category or an onomatopoeia."""
    files: int
    """The files of the library that they name."""
    axes: dict[str, AxisReport]
    """`category`, `onomatopoeia` or both."""

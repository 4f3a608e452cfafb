"""What a run of the indexer did."""

from dataclasses import dataclass, field


@dataclass
class IndexReport:
    indexed: int = 0
    """Files that were new or had changed."""
    analysed: int = 0
    """Recordings that the models ran on: moved and copied files need none."""
    unchanged: int = 0
    removed: int = 0
    offline: int = 0
    """Files that are kept although their drive or folder can't be reached."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """(path, reason)."""

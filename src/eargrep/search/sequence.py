"""`A THEN B`: one match followed by another in the same file."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterable

from eargrep.search.evidence import Match


def followed(firsts: Iterable[Match], seconds: Iterable[Match], gap: float) -> list[Match]:
    """Best first. Each match is used once, with the nearest that follows it; matches without a time aren't."""
    later: dict[int, list[Match]] = defaultdict(list)
    for match in seconds:
        if match.span:
            later[match.file].append(match)
    for matches in later.values():
        matches.sort(key=_start)

    pairs: dict[int, tuple[Match, Match]] = {}
    for first in sorted((match for match in firsts if match.span), key=_start):
        assert first.span
        matches = later.get(first.file, [])
        # Sounds may overlap at their edges, but the second must begin and end after the first does.
        for second in matches[bisect.bisect_right(matches, first.span.start, key=_start) :]:
            assert second.span
            if second.span.start - first.span.end > gap:
                break
            if second.span.end > first.span.end and second.span.overlap(first.span) <= second.span.duration * 0.75:
                pairs[id(second)] = first, second
                break
    return sorted((_joined(*pair) for pair in pairs.values()), key=lambda match: -match.score)


def _start(match: Match) -> float:
    return match.span.start if match.span else 0.0


def _joined(first: Match, second: Match) -> Match:
    assert first.span and second.span
    before, after = first.span, second.span
    return Match(
        first.file,
        before.hull(after),
        math.sqrt(first.score * second.score),
        first.reasons + second.reasons,
        refine=lambda: (first.refine() if first.refine else before).hull(second.refine() if second.refine else after),
    )

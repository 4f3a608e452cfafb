"""What a user has asked of a detector. It stays as last given."""

import math
from dataclasses import dataclass

from eargrep.errors import InputError

TRUNK_PLANES, WAVELET_PLANES = ("trunk", "summary", "class"), ("rise", "shape", "lines", "chords")
FEATURES = {"all": TRUNK_PLANES + WAVELET_PLANES, "trunk": TRUNK_PLANES, "wavelets": WAVELET_PLANES}
MAX_KEY_EVENTS = 12


@dataclass(frozen=True)
class Settings:
    false_alarms: float | None = None
    """How many an hour to tolerate. None balances them against misses."""
    planes: tuple[str, ...] = FEATURES["all"]
    key_events: int = 6

    def changed(self, false_alarms: float | None, features: str | None, key_events: int | None) -> "Settings":
        """None keeps a setting as it is."""
        if false_alarms is not None and not 0 <= false_alarms < math.inf:
            raise InputError(f"the false alarms an hour must be a number from 0 up, not {false_alarms}")
        if features is not None and features not in FEATURES:
            raise InputError(f"the features must be one of {', '.join(FEATURES)}, not {features!r}")
        if key_events is not None and not 1 <= key_events <= MAX_KEY_EVENTS:
            raise InputError(f"the number of key events must be from 1 to {MAX_KEY_EVENTS}, not {key_events}")
        return Settings(
            self.false_alarms if false_alarms is None else false_alarms,
            FEATURES[features] if features else self.planes,
            key_events or self.key_events,
        )

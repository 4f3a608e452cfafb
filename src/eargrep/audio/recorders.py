"""What field recorders say about themselves, and the clock time at which they started."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone

from eargrep.audio.tags import Field

_AUDIOMOTH = re.compile(
    r"Recorded at (\d\d:\d\d:\d\d)(?:\.\d+)? (\d\d)/(\d\d)/(\d{4}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)
# BWF allows any separator.
_BWF = re.compile(r"(\d{4})\D(\d\d)\D(\d\d) (\d\d)\D(\d\d)\D(\d\d)")
_OPENSOUNDSCAPE = "opso_metadata"


def separate_status(fields: Iterable[Field]) -> Iterator[Field]:
    """`fields` with machine-written comments renamed, so that they don't pass for descriptions."""
    for name, value in fields:
        for key, text in _opensoundscape(value) if value.startswith(_OPENSOUNDSCAPE) else [(name, value)]:
            yield "recorder status" if _AUDIOMOTH.match(text) else key, text


def start_time(tags: Mapping[str, str]) -> str | None:
    """The first sample's time in ISO 8601, with an offset if the recorder gave one."""
    for read in (_timestamp, _audiomoth, _bwf):
        with suppress(ValueError):  # absent, or a clock that was never set
            return read(tags).isoformat()
    return None


def _opensoundscape(comment: str) -> list[Field]:
    """OpenSoundscape wraps a recorder's tags in JSON when it saves a clip."""
    try:
        saved = json.loads(comment.removeprefix(_OPENSOUNDSCAPE))
    except (ValueError, RecursionError):
        return []
    names = {"comment": "comment", "artist": "artist", "recording_start_time": "timestamp"}
    items = saved.items() if isinstance(saved, dict) else ()
    return [(names[key], value) for key, value in items if key in names and isinstance(value, str)]


def _timestamp(tags: Mapping[str, str]) -> datetime:
    text = tags.get("timestamp", "")
    if ":" not in text:
        raise ValueError("no time of day")
    return datetime.fromisoformat(text)


def _audiomoth(tags: Mapping[str, str]) -> datetime:
    match = _AUDIOMOTH.match(tags.get("recorder status", ""))
    if match is None:
        raise ValueError("no AudioMoth comment")
    time, day, month, year, sign, hours, minutes = match.groups("0")
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    zone = timezone(-offset if sign == "-" else offset)
    return datetime.fromisoformat(f"{year}-{month}-{day}T{time}").replace(tzinfo=zone)


def _bwf(tags: Mapping[str, str]) -> datetime:
    match = _BWF.match(f"{tags.get('origination date', '')[:10]} {tags.get('origination time', '')}")
    if match is None:
        raise ValueError("no origination date and time")
    return datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*match.groups()))

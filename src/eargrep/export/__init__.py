"""Hits as files that other programs open."""

SUFFIXES = {
    "csv": ".csv",
    "audacity": ".labels.txt",
    "raven": ".selections.txt",
    "srt": ".srt",
    "m3u": ".m3u8",
    "reaper": ".rpp",
}
FORMATS = tuple(SUFFIXES)
MAX_PADDING = 3600

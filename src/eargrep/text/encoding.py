"""Bytes to text, for files and tags that don't say how they are encoded."""

# Tried in order, after any byte order mark. Statistical detectors misread short texts, even valid UTF-8.
_ENCODINGS = ["utf-8", "windows-1252", "iso-8859-1"]


def decode(data: bytes) -> str:
    """The text in `data`: Unicode with a byte order mark, UTF-8, or else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""

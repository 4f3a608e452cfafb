"""Users' text, made harmless for the place where it is going."""

import re

# Controls, bidirectional overrides, and the stand-ins for bytes that aren't UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROLS = re.compile("[\x00-\x1f\x7f]")
_ILLEGAL_ON_WINDOWS = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)


def printable(text: str) -> str:
    r"""One line of valid Unicode, with anything else spelt out, as in `a\n\xff`."""
    return _UNPRINTABLE.sub(_escape, text)


def one_line(path: str) -> str:
    """A path for a format that can't quote. Its bytes are kept, unless they would break a line or a column."""
    return _CONTROLS.sub(_escape, path)


def inert(cell: str) -> str:
    """Text that a spreadsheet won't take for a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@", '"')) else cell


def legal_name(text: str, most_bytes: int = 120) -> str:
    """A file name that Windows, macOS and Linux all accept, and none hides."""
    name = _ILLEGAL_ON_WINDOWS.sub("_", _UNPRINTABLE.sub("_", text))
    name = name.encode()[:most_bytes].decode(errors="ignore").lstrip(" .-").rstrip(" .") or "audio"
    return "_" + name if _DEVICE.match(name) else name


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(match[0])[1:-1]

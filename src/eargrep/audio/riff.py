"""What the chunks of WAV and AIFF files say: BWF, LIST/INFO, cart, GUANO, cues and markers."""

import io
import math
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import BinaryIO

from eargrep.audio.chunks import ByteOrder, read_chunks
from eargrep.audio.container_tags import tinytag_fields
from eargrep.audio.marker import MAX_MARKERS, Marker
from eargrep.audio.tags import MAX_TAG_CHARACTERS, Field
from eargrep.audio.xml_tags import ixml_fields, recorder_notes, xmp_fields
from eargrep.text.encoding import decode

_INFO = {
    b"INAM": "title", b"IART": "artist", b"IPRD": "album", b"IGNR": "genre", b"ICMT": "comment",
    b"IKEY": "keywords", b"ISBJ": "subject", b"ICOP": "copyright", b"ICRD": "date", b"IENG": "engineer",
    b"ITCH": "technician", b"ISFT": "software", b"ISRC": "source", b"ISRF": "source form", b"IMED": "medium",
    b"IARL": "archive", b"ICMS": "commissioned by", b"ITRK": "track", b"IPRT": "track", b"TRCK": "track",
    b"IMUS": "composer", b"IWRI": "writer", b"IBPM": "bpm", b"YEAR": "date",
}  # fmt: skip
_AIFF_TEXT = {b"NAME": "title", b"AUTH": "artist", b"ANNO": "comment", b"(c) ": "copyright"}

# Fixed-width text: name, offset, length.
_BEXT = (
    ("originator", 256, 32),
    ("originator reference", 288, 32),
    ("origination date", 320, 10),
    ("origination time", 330, 8),
)
_CART = (
    ("title", 4, 64),
    ("artist", 68, 64),
    ("cut id", 132, 64),
    ("client", 196, 64),
    ("category", 260, 64),
    ("classification", 324, 64),
    ("out cue", 388, 64),
    ("user text", 616, 64),
    ("tag text", 2048, MAX_TAG_CHARACTERS),
)


def read_riff(file: BinaryIO, order: ByteOrder) -> tuple[list[Field], list[Marker]]:
    """The fields and markers in the chunks from the current position on."""
    reader = _Reader(order)
    with suppress(OSError):
        for name, content in read_chunks(file, order, _HANDLERS):
            # A chunk that is shorter than its layout must not cost the others.
            with suppress(struct.error, OverflowError):
                _HANDLERS[name](reader, name, content)
    return reader.fields, reader.markers()


class _Reader:
    """Gathers chunks, which come in any order: cue times need the rate, and labels need their cues."""

    def __init__(self, order: ByteOrder) -> None:
        self.fields: list[Field] = []
        self._order = order
        self._rate = 0.0
        self._starts: dict[int, int] = {}
        self._lengths: dict[int, int] = {}
        self._labels: defaultdict[int, list[bytes]] = defaultdict(list)

    def markers(self) -> list[Marker]:
        if self._rate < 1:
            return []
        return [
            Marker(
                start / self._rate,
                (start + self._lengths.get(cue, 0)) / self._rate,
                ": ".join(dict.fromkeys(filter(None, map(_text, self._labels[cue])))),
            )
            for cue, start in self._starts.items()
        ]

    def wave_format(self, _name: bytes, content: bytes) -> None:
        (self._rate,) = self._unpack("4xI", content)

    def aiff_format(self, _name: bytes, content: bytes) -> None:
        exponent, mantissa = self._unpack("8xHQ", content)  # an 80-bit float
        self._rate = math.ldexp(mantissa, exponent - 16383 - 63)

    def bext(self, _name: bytes, content: bytes) -> None:
        self.fields += recorder_notes("description", _text(content[:256]))
        self.fields += _fixed_width(content, _BEXT)

    def cart(self, _name: bytes, content: bytes) -> None:
        self.fields += _fixed_width(content, _CART)

    def ixml(self, _name: bytes, content: bytes) -> None:
        self.fields += ixml_fields(content.decode(errors="replace"))

    def xmp(self, _name: bytes, content: bytes) -> None:
        self.fields += xmp_fields(content.decode(errors="replace"))

    def id3(self, _name: bytes, content: bytes) -> None:
        self.fields += tinytag_fields(io.BytesIO(content)) or []

    def guano(self, _name: bytes, content: bytes) -> None:
        for line in content.decode(errors="replace").splitlines():
            key, _, value = line.partition(":")
            if "|" not in key:  # the rest is makers' settings
                self.fields.append((key, value.replace("\\n", " ")))

    def aiff_text(self, name: bytes, content: bytes) -> None:
        self.fields.append((_AIFF_TEXT[name], _text(content)))

    def aiff_comments(self, _name: bytes, content: bytes) -> None:
        position = 2
        for _ in range(self._unpack("H", content)[0]):
            cue, length = self._unpack("4xHH", content, position)
            text = content[position + 8 : position + 8 + length]
            if cue:
                self._labels[cue].append(text)
            else:
                self.fields.append(("comment", _text(text)))
            position += 8 + length + length % 2

    def aiff_markers(self, _name: bytes, content: bytes) -> None:
        position = 2
        for _ in range(min(self._unpack("H", content)[0], MAX_MARKERS)):
            cue, start, length = self._unpack("HIB", content, position)
            self._starts[cue] = start
            self._labels[cue].insert(0, content[position + 7 : position + 7 + length])
            position += 7 + length + (length + 1) % 2

    def cues(self, _name: bytes, content: bytes) -> None:
        for index in range(min(self._unpack("I", content)[0], MAX_MARKERS)):
            cue, play_position, offset = self._unpack("II12xI", content, 4 + 24 * index)
            self._starts[cue] = offset or play_position  # writers fill in either, or both

    def sublist(self, _name: bytes, content: bytes) -> None:
        items = io.BytesIO(content[4:])
        if content.startswith(b"INFO"):
            for name, text in read_chunks(items, self._order, _INFO):
                self.fields.append((_INFO[name], _text(text)))
        elif content.startswith(b"adtl"):
            for name, item in read_chunks(items, self._order, (b"labl", b"note", b"ltxt")):
                with suppress(struct.error):
                    self._label(name, item)

    def _label(self, name: bytes, item: bytes) -> None:
        (cue,) = self._unpack("I", item)
        if name == b"ltxt":
            (self._lengths[cue],) = self._unpack("4xI", item)
        self._labels[cue].append(item[20 if name == b"ltxt" else 4 :])

    def _unpack(self, layout: str, content: bytes, offset: int = 0) -> tuple[int, ...]:
        return struct.unpack_from(("<" if self._order == "little" else ">") + layout, content, offset)


_HANDLERS: dict[bytes, Callable[[_Reader, bytes, bytes], None]] = {
    b"fmt ": _Reader.wave_format,
    b"COMM": _Reader.aiff_format,
    b"bext": _Reader.bext,
    b"cart": _Reader.cart,
    b"iXML": _Reader.ixml,
    b"_PMX": _Reader.xmp,
    b"id3 ": _Reader.id3,
    b"ID3 ": _Reader.id3,
    b"guan": _Reader.guano,
    b"COMT": _Reader.aiff_comments,
    b"MARK": _Reader.aiff_markers,
    b"cue ": _Reader.cues,
    b"LIST": _Reader.sublist,
    b"list": _Reader.sublist,  # Zoom recorders
    **dict.fromkeys(_AIFF_TEXT, _Reader.aiff_text),
}


def _fixed_width(content: bytes, layout: tuple[tuple[str, int, int], ...]) -> Iterator[Field]:
    return ((name, _text(content[offset : offset + length])) for name, offset, length in layout)


def _text(content: bytes) -> str:
    """The text before the first NUL; what follows is often left over from an older value."""
    content = content.partition(b"\0")[0]
    return decode(content) if content else ""

"""Walk the chunks of a WAV (RIFF, RIFX, RF64, BW64) or AIFF file without reading its audio."""

import os
import re
from collections.abc import Container, Iterator
from typing import BinaryIO, Literal

MAX_CHUNK_BYTES = 4 * 1024 * 1024
MAX_TOTAL_BYTES = 4 * MAX_CHUNK_BYTES
MAX_CHUNKS = 50_000

ByteOrder = Literal["little", "big"]

_BYTE_ORDERS: dict[bytes, ByteOrder] = {
    b"RIFFWAVE": "little",
    b"RF64WAVE": "little",
    b"BW64WAVE": "little",
    b"RIFXWAVE": "big",
    b"FORMAIFF": "big",
    b"FORMAIFC": "big",
}
_SIZE_IS_IN_DS64 = 0xFFFFFFFF
_NAME = re.compile(rb"\w[\w ]{3}")


def byte_order(header: bytes) -> ByteOrder | None:
    """The byte order of the file that starts with these 12 bytes; None unless it is WAV or AIFF."""
    return _BYTE_ORDERS.get(header[:4] + header[8:12])


def walk_chunks(file: BinaryIO, order: ByteOrder) -> Iterator[tuple[bytes, int]]:
    """The name and stated size of each chunk from the current position on, with the file at its content.

    The size in the file's header is ignored: recorders and taggers often leave it wrong.
    """
    position = file.tell()
    end = file.seek(0, os.SEEK_END)
    audio_size = _SIZE_IS_IN_DS64
    for _ in range(MAX_CHUNKS):
        if position + 8 > end:
            return
        file.seek(position)
        header = file.read(8)
        name, size = header[:4], int.from_bytes(header[4:], order)
        if not any(name):
            return
        if name == b"ds64":
            audio_size = int.from_bytes(file.read(16)[8:], order)
        else:
            size = audio_size if name == b"data" and size == _SIZE_IS_IN_DS64 else size
            yield name, size
        position += 8 + size
        if size % 2 and position < end:
            # Odd chunks should be padded, but some writers start the next chunk at once.
            file.seek(position)
            if not _NAME.fullmatch(file.read(4)):
                position += 1


def read_chunks(file: BinaryIO, order: ByteOrder, wanted: Container[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The name and content, cut to the limit, of each wanted chunk from the current position on."""
    budget = MAX_TOTAL_BYTES
    for name, size in walk_chunks(file, order):
        if name in wanted:
            content = file.read(min(size, MAX_CHUNK_BYTES, budget))
            budget -= len(content)
            yield name, content

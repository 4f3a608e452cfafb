"""Finds the files under a path, at the cost of one stat each."""

import hashlib
import marshal
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

from eargrep.errors import cannot_read
from eargrep.paths import is_under, lineage

MEDIA_SUFFIXES = frozenset(
    """.3g2 .3gp .aac .ac3 .afc .aif .aifc .aiff .alac .amr .ape .asf .au .avi .awb .bw64 .bwf .caf .dff .dsf .dts
    .eac3 .flac .flv .g722 .gsm .m2ts .m4a .m4b .m4r .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpc .mpeg .mpg .mts .mxf
    .oga .ogg .ogv .opus .ra .rf64 .rm .shn .snd .spx .tak .tta .vob .voc .w64 .wav .wave .webm .wma .wmv .wv""".split()  # noqa: SIM905
)
"""A file with one of these is expected to hold audio, and is listed if it doesn't."""
_OTHER_SUFFIXES = frozenset(
    """.7z .als .asd .bmp .c .cfg .cpp .css .csv .cue .db .dll .doc .docx .exe .gif .gz .h .heic .htm .html .ico .ini
    .jpeg .jpg .js .json .lock .log .m3u .m3u8 .md .mid .midi .nfo .npy .npz .part .pdf .pek .pk .pkf .pls .png .psd
    .py .pyc .rar .reapeaks .rpp .rtf .sfk .so .sqlite .svg .tar .tif .tiff .tmp .toml .tsv .txt .webp .xls .xlsx
    .xml .xmp .yaml .yml .zip""".split()  # noqa: SIM905
)
"""Never opened. Anything in neither set is tried, and passed over quietly if it holds no audio."""
_SUBTITLE_SUFFIXES = frozenset({".srt", ".vtt"})
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir", "lost+found"})
_PLAIN = 2  # What later versions of `marshal` write depends on reference counts.
_NOT_A_FILE = "it is a pipe, socket or device, not a regular file"

Stamps = dict[str, tuple[int, int]]
"""Each path's size and modification time, as plain tuples, which are quicker to make than a `Stamp`."""
_Listing = list[tuple[str, int, int]]


def holds_media(folder: os.PathLike[str]) -> bool:
    """At its top level."""
    _, _, names = next(os.walk(folder), ("", [], []))
    return any(suffix(name) in MEDIA_SUFFIXES for name in names)


def suffix(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > 0 else ""


@dataclass
class Scan:
    listings: list[tuple[str, bytes]] = field(default_factory=list)
    """Each folder, with the name, size and time of its files. They stay packed unless something has changed."""
    named: Stamps = field(default_factory=dict)
    """The roots that are files, which are tried whatever their suffix."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Folders and files that couldn't be looked at, with the cause. Nothing under them counts as deleted."""
    mounts: list[str] = field(default_factory=list)
    """Folders where another drive begins."""

    @property
    def files(self) -> Stamps:
        return self._sorted_out[0]

    @property
    def strays(self) -> list[str]:
        """The roots whose suffix says that they aren't audio, as `folder/*` brings along."""
        others = _OTHER_SUFFIXES | _SUBTITLE_SUFFIXES
        return [path for path in self.named if suffix(os.path.basename(path)) in others]

    @property
    def subtitles(self) -> Stamps:
        return self._sorted_out[1]

    def add(self, folder: str, listing: _Listing) -> None:
        self.listings.append((folder, marshal.dumps(listing, _PLAIN)))

    def digest(self) -> str:
        """The same only for scans that found the same."""
        found = (self.listings, self.named, self.unreadable, self.mounts)
        return hashlib.sha256(marshal.dumps(found, _PLAIN)).hexdigest()

    @cached_property
    def _sorted_out(self) -> tuple[Stamps, Stamps]:
        files, subtitles = dict(self.named), Stamps()
        for folder, listing in self.listings:
            prefix = os.path.join(folder, "")
            for name, size, modified in sorted(marshal.loads(listing)):
                (subtitles if suffix(name) in _SUBTITLE_SUFFIXES else files)[prefix + name] = size, modified
        return files, subtitles


def scan(roots: list[str], leave_out: str) -> Scan:
    """Walk the roots, following links but entering no folder twice. Hidden files and folders are passed over."""
    found = Scan()
    entered: set[str] = {os.path.realpath(leave_out)}
    for root in roots:
        try:
            status = os.stat(root)
        except OSError as error:
            found.unreadable[root] = cannot_read(error)
            continue
        if stat.S_ISDIR(status.st_mode):
            found.mounts += filter(os.path.ismount, lineage(root))
            _walk(root, status.st_dev, found, entered)
        elif not stat.S_ISREG(status.st_mode):
            found.unreadable[root] = _NOT_A_FILE
        else:
            found.named[root] = status.st_size, status.st_mtime_ns
    for folder in sorted({os.path.dirname(path) for path in found.named}):
        found.add(folder, _subtitles_in(folder))
    return found


def _walk(root: str, device: int, found: Scan, entered: set[str]) -> None:
    real_root = os.path.realpath(root)
    folders = [(root, real_root, device)]
    linked: list[tuple[str, str, int]] = []  # Last, so that a folder is known by its real name if it can be.
    while folders or linked:
        folder, real, parent_device = (folders or linked).pop()
        if real in entered:
            continue
        entered.add(real)
        try:
            device = os.stat(folder).st_dev
            inner = _list(folder, found)
        except OSError as error:
            found.unreadable[folder] = cannot_read(error)
            continue
        if device != parent_device:
            found.mounts.append(folder)
        for name, is_link in inner:
            path = os.path.join(folder, name)
            if not is_link:
                folders.append((path, os.path.join(real, name), device))
            elif not is_under(real_root, [target := os.path.realpath(path)]):
                linked.append((path, target, device))


def _list(folder: str, found: Scan) -> list[tuple[str, bool]]:
    """Note a folder's files. Gives the name of each folder in it, and whether that is a link."""
    listing: _Listing = []
    inner = []
    with _opened(folder) as handle, os.scandir(handle) as entries:
        for entry in entries:  # Most of the time of a refresh is spent in this loop.
            name = entry.name
            if name[0] == "." or name in _SYSTEM_FOLDERS:
                continue
            try:
                is_file = entry.is_file()
                if not is_file and entry.is_dir():
                    inner.append((name, entry.is_symlink()))
                elif name[name.rfind(".") :].lower() not in _OTHER_SUFFIXES:
                    status = entry.stat()
                    if is_file:
                        listing.append((name, status.st_size, status.st_mtime_ns))
                    else:
                        found.unreadable[os.path.join(folder, name)] = _NOT_A_FILE
            except OSError as error:
                found.unreadable[os.path.join(folder, name)] = cannot_read(error)
    found.add(folder, listing)
    return sorted(inner)


@contextmanager
def _opened(folder: str) -> Iterator[int | str]:
    """A descriptor, which spares each stat the way down to the folder. On Windows the listing holds the stats."""
    if sys.platform == "win32":
        yield folder
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _subtitles_in(folder: str) -> _Listing:
    listing: _Listing = []
    with suppress(OSError), os.scandir(folder) as entries:  # The audio can be indexed without them.
        for entry in entries:
            if suffix(entry.name) in _SUBTITLE_SUFFIXES and entry.is_file():
                status = entry.stat()
                listing.append((entry.name, status.st_size, status.st_mtime_ns))
    return listing


def media_in(folder: str) -> list[str]:
    """The files under a folder that are named as audio or video."""
    return sorted(
        path for path in scan([folder], leave_out=os.devnull).files if suffix(os.path.basename(path)) in MEDIA_SUFFIXES
    )

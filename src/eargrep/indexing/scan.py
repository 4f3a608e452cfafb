"""Finds the files under a path, at the cost of one stat each."""

import os
import stat
from dataclasses import dataclass, field
from operator import attrgetter

from eargrep.paths import is_under, lineage
from eargrep.store.files import Stamp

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


def suffix(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > 0 else ""


@dataclass
class Scan:
    files: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Stamps, as plain tuples, which are quicker to make."""
    subtitles: dict[str, Stamp] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Folders and files that couldn't be looked at, with the cause. Nothing under them counts as deleted."""
    mounts: list[str] = field(default_factory=list)
    """Folders where another drive begins."""


def scan(roots: list[str], leave_out: str) -> Scan:
    """Walk the roots, following links but entering no folder twice. Hidden files and folders are passed over."""
    found = Scan()
    entered: set[str] = {os.path.realpath(leave_out)}
    for root in roots:
        try:
            status = os.stat(root)
        except OSError as error:
            found.unreadable[root] = _cause(error)
            continue
        if stat.S_ISDIR(status.st_mode):
            found.mounts += filter(os.path.ismount, lineage(root))
            _walk(root, status.st_dev, found, entered)
        else:
            _add_file(root, status, found)
            _add_subtitles_beside(root, found)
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
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            found.unreadable[folder] = _cause(error)
            continue
        if device != parent_device:
            found.mounts.append(folder)
        for entry in entries:
            name = entry.name
            if name[0] == "." or name in _SYSTEM_FOLDERS:
                continue
            try:
                if entry.is_dir():
                    if not entry.is_symlink():
                        folders.append((entry.path, os.path.join(real, name), device))
                    elif not is_under(real_root, [target := os.path.realpath(entry.path)]):
                        linked.append((entry.path, target, device))
                elif (ending := suffix(name)) in _SUBTITLE_SUFFIXES:
                    found.subtitles[entry.path] = Stamp.of(entry.stat())
                elif ending not in _OTHER_SUFFIXES:
                    _add_file(entry.path, entry.stat(), found)
            except OSError as error:
                found.unreadable[entry.path] = _cause(error)


def _add_file(path: str, status: os.stat_result, found: Scan) -> None:
    if stat.S_ISREG(status.st_mode):
        found.files[path] = (status.st_size, status.st_mtime_ns)
    else:
        found.unreadable[path] = "it is a pipe, socket or device, not a regular file"


def _add_subtitles_beside(path: str, found: Scan) -> None:
    stem = os.path.splitext(os.path.basename(path))[0]
    try:
        with os.scandir(os.path.dirname(path)) as listing:
            for entry in listing:
                if entry.name.startswith(stem) and suffix(entry.name) in _SUBTITLE_SUFFIXES:
                    found.subtitles[entry.path] = Stamp.of(entry.stat())
    except OSError:
        pass  # The file can be indexed without them.


def _cause(error: OSError) -> str:
    return f"it can't be read ({error.strerror})"


def media_in(folder: str) -> list[str]:
    """The files under a folder that are named as audio or video."""
    return sorted(
        path for path in scan([folder], leave_out=os.devnull).files if suffix(os.path.basename(path)) in MEDIA_SUFFIXES
    )

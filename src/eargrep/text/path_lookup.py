"""Find the indexed file that a path written by someone else, perhaps on another system, refers to."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_EXTENSION = re.compile(r"(?<=.)\.(?:[A-Za-z][A-Za-z0-9]{1,3}|3g[p2])$")


@dataclass(frozen=True)
class Found:
    """Paths that fit equally well. `exact`: no folder or extension disagrees. Higher ranks are closer."""

    paths: list[str]
    exact: bool = False
    rank: tuple[int, ...] = ()


def split_path(path: str) -> list[str]:
    """The names along a Windows or POSIX path."""
    parts = posixpath.normpath(path.replace("\\", "/")).split("/")
    return [part for part in parts if part not in ("", ".", "..")]


def split_extension(name: str) -> tuple[str, str]:
    """Like `os.path.splitext`, but the number in `take.2` is no extension."""
    match = _EXTENSION.search(name)
    return (name[: match.start()], match[0]) if match else (name, "")


class PathLookup:
    """Matches from the file name backwards, ignoring case and Unicode form unless they break a tie."""

    def __init__(self, paths: Iterable[str], folder: Path) -> None:
        self._folder = os.path.abspath(folder)
        self._by_stem: defaultdict[str, _Group] = defaultdict(_Group)
        for path in dict.fromkeys(paths):
            if parts := split_path(path):
                self._by_stem[_fold(split_extension(parts[-1])[0])].add(path, parts)

    def find(self, written: str) -> Found:
        """The files that `written` may mean; a relative path is first looked for from the folder."""
        if _ABSOLUTE.match(written):
            # Drives and mount points change, so the start of the path may differ.
            return self._trailing(split_path(written), whole=False)
        beside = self._trailing(split_path(f"{self._folder}/{written}"), whole=True)
        if beside.exact:
            return beside
        anywhere = self._trailing(split_path(written), whole=True)
        return anywhere if anywhere.exact or not beside.paths else beside

    def _trailing(self, parts: list[str], whole: bool) -> Found:
        if not parts:
            return Found([])
        name = _fold(parts[-1])
        stem, extension = split_extension(name)
        if extension and stem not in self._by_stem:
            stem, extension = name, ""  # the dot in "St.Paul" starts no extension
        group = self._by_stem.get(stem)
        if group is None:
            return Found([])
        depth = 1
        while depth < len(parts) and (deeper := group.where(_fold, depth + 1, parts[-depth - 1])):
            group, depth = deeper, depth + 1
        if whole and depth < len(parts):
            return Found([])
        same_name = group.where(_fold, 1, name)
        group = same_name or group
        for spelling in (_composed, str):
            for level in range(1, depth + 1):
                if len(group.paths) > 1:
                    group = group.where(spelling, level, parts[-level]) or group
        exact = depth == len(parts) and (same_name is not None or not extension)
        return Found(group.paths, exact, (exact, depth, same_name is not None))


class _Group:
    """Paths that are alike so far. Each split is made once, so thousands of ZOOM0001.WAV stay linear."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self._parts: list[list[str]] = []
        self._splits: dict[tuple[Callable[[str], str], int], dict[str, _Group]] = {}

    def add(self, path: str, parts: list[str]) -> None:
        self.paths.append(path)
        self._parts.append(parts)

    def where(self, spelling: Callable[[str], str], level: int, name: str) -> "_Group | None":
        """Those whose name at `level` from the end (1 is the file) is spelled like `name`."""
        if len(self.paths) == 1:
            parts = self._parts[0]
            return self if level <= len(parts) and spelling(parts[-level]) == spelling(name) else None
        if (spelling, level) not in self._splits:
            split: defaultdict[str, _Group] = defaultdict(_Group)
            for path, parts in zip(self.paths, self._parts, strict=True):
                if level <= len(parts):
                    split[spelling(parts[-level])].add(path, parts)
            self._splits[spelling, level] = split
        return self._splits[spelling, level].get(spelling(name))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _fold(name: str) -> str:
    return _composed(_composed(name).casefold())

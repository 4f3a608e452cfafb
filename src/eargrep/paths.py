"""Paths as the library keeps them: absolute strings."""

import os
from collections.abc import Container, Iterable, Iterator

from eargrep.errors import InputError

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def absolute(path: PathLike) -> str:
    if not os.fspath(path):  # As from a variable that isn't set. It would stand for the current folder.
        raise InputError("a path is empty: write . for the current folder")
    return os.path.abspath(os.path.expanduser(path))


def listed(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def absolute_all(paths: Paths) -> list[str]:
    """One path or many, each once."""
    return list(dict.fromkeys(map(absolute, listed(paths))))


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    while True:
        yield path
        if (parent := os.path.dirname(path)) == path:
            return
        path = parent


def is_under(path: str, places: Container[str]) -> bool:
    """Whether the path is one of `places`, or lies in one."""
    return any(place in places for place in lineage(path))

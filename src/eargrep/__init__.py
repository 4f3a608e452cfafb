"""Grep for audio.

>>> with eargrep.Library("~/sounds.eargrep") as library:
...     library.index(["~/sfx"])
...     hits = library.search("dog barking")
"""

from typing import TYPE_CHECKING, Any

from eargrep.errors import AudioError, BusyError, EargrepError, InputError, LibraryError, ModelError, QueryError

if TYPE_CHECKING:
    from eargrep.hits import Hit, Hits, Reason
    from eargrep.indexing.report import IndexReport
    from eargrep.library import Library
    from eargrep.progress import Progress

__all__ = [
    "AudioError",
    "BusyError",
    "EargrepError",
    "Hit",
    "Hits",
    "IndexReport",
    "InputError",
    "Library",
    "LibraryError",
    "ModelError",
    "Progress",
    "QueryError",
    "Reason",
]
_HOMES = {
    "Hit": "hits",
    "Hits": "hits",
    "Reason": "hits",
    "IndexReport": "indexing.report",
    "Library": "library",
    "Progress": "progress",
}


def __getattr__(name: str) -> Any:
    # On demand, so that `eargrep --help` doesn't wait for NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module 'eargrep' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"eargrep.{_HOMES[name]}"), name)

"""Columns derived from the database and memory-mapped for scanning. They only grow, so adding is cheap."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eargrep.errors import LibraryError
from eargrep.store.database import Database
from eargrep.vectors import Columns

Layout = Mapping[str, tuple[str, tuple[int, ...]]]
"""Each column's dtype, and the shape of one of its rows."""


@dataclass(frozen=True)
class MappedTable:
    """A cache of rows in the order of some growing key. Delete its folder, and it rebuilds itself."""

    folder: Path
    identity: str
    """Whatever the rows depend on. When it changes they are built anew."""
    layout: Layout
    fetch: Callable[[int], Iterator[tuple[int, Columns]]]
    """Batches of the rows after a key, each with the last key that it covers."""

    def load(self, newest_key: int) -> Columns:
        """The columns, first brought up to `newest_key` if they are behind. They may be ahead of it."""
        try:
            manifest = self._manifest()
            if manifest is None or manifest["key"] < newest_key:
                manifest = self._update()
            return {name: self._map(name, manifest) for name in self.layout}
        except FileNotFoundError:  # Another process has just rebuilt it.
            manifest = self._update()
            return {name: self._map(name, manifest) for name in self.layout}
        except OSError as error:
            raise LibraryError(f"can't write the vector index {self.folder}: {error.strerror}") from error

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, name: str, manifest: dict[str, int]) -> Path:
        return self.folder / f"{name}.{manifest['build']}"

    def _row_bytes(self, name: str) -> int:
        dtype, shape = self.layout[name]
        return np.dtype((dtype, shape)).itemsize

    def _map(self, name: str, manifest: dict[str, int]) -> np.ndarray:
        dtype, shape = self.layout[name]
        if not manifest["rows"]:
            return np.zeros((0, *shape), dtype)
        return np.asarray(np.memmap(self._path(name, manifest), dtype, "r", shape=(manifest["rows"], *shape)))

    def _manifest(self) -> dict[str, int] | None:
        """None unless the files are whole and current."""
        try:
            manifest: dict[str, int] = json.loads((self.folder / "manifest.json").read_bytes())
            sizes = {name: self._path(name, manifest).stat().st_size for name in self.layout}
            whole = all(size >= manifest["rows"] * self._row_bytes(name) for name, size in sizes.items())
            return manifest if whole and str(manifest["identity"]) == self.identity else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _update(self) -> dict[str, int]:
        from filelock import FileLock

        self.folder.parent.mkdir(exist_ok=True)
        with FileLock(self.folder.with_suffix(".lock")):
            manifest = self._manifest()
            if manifest is None:
                self.discard()
                self.folder.mkdir(exist_ok=True)
                # New file names, since another process may still have the old ones mapped.
                manifest = {"build": int.from_bytes(os.urandom(4)), "rows": 0, "key": 0}
                for name in self.layout:
                    self._path(name, manifest).touch()
            for key, columns in self.fetch(manifest["key"]):
                for name, (dtype, _shape) in self.layout.items():
                    with self._path(name, manifest).open("r+b") as file:
                        file.seek(manifest["rows"] * self._row_bytes(name))
                        file.write(np.ascontiguousarray(columns[name], dtype).tobytes())
                        file.flush()
                        os.fsync(file.fileno())
                manifest = {**manifest, "key": key, "rows": manifest["rows"] + len(columns[name])}
            scratch = self.folder / "manifest.new"
            scratch.write_text(json.dumps({**manifest, "identity": self.identity}))
            scratch.replace(self.folder / "manifest.json")
            return manifest


def vector_layout(width: int) -> Layout:
    return {"vector": ("i1", (width,)), "scale": ("<f4", ())}


def discard_indexes_from_later(db: Database) -> None:
    """Call it before adding rows. A database put back from a backup hands out ids that its indexes hold already."""
    issued = dict(db.rows("SELECT name, seq FROM sqlite_sequence"), windows=int(db.get("sequence") or 0))
    for manifest in db.folder.glob("vectors/*/manifest.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):  # A damaged one is rebuilt anyway.
            if json.loads(manifest.read_bytes())["key"] > issued.get(manifest.parent.name, 0):
                shutil.rmtree(manifest.parent)

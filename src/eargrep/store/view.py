"""One state of the library as arrays, for searching. Take a new one when `generation` moves on."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from eargrep.layer.acoustics import MEASURES
from eargrep.layer.audio import TOP_LABELS, summarise
from eargrep.models.text_encoder import TextEncoder, text_encoder
from eargrep.sound import model as sound_models
from eargrep.store import recordings, settings
from eargrep.store.database import Database
from eargrep.store.embedded import embedded_rows, last_embedded
from eargrep.store.mapped import MappedTable, vector_layout
from eargrep.vectors import Columns, vector_columns

T = TypeVar("T")
_BATCH_RECORDINGS = 4000
_BATCH_WINDOWS = 30_000


class View:
    """Arrays by file id or recording id have a slot for every id ever used; 0 stands for none."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.generation = db.get("generation")
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, done once for this state of the library."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        result: T = self._remembered[key]
        return result

    @cached_property
    def sound_model(self) -> sound_models.SoundModel:
        return sound_models.load(self.db.get("sound_model") or sound_models.BUILTIN)

    @cached_property
    def text_encoder(self) -> TextEncoder:
        """The one for names and transcripts."""
        return text_encoder(settings.text_model(self.db))

    @cached_property
    def _files(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        columns = ["id", "ifnull(recording, 0)", "ifnull(meaning, 0)"]
        ids, recording, meaning = self.db.integers("SELECT id, recording, meaning FROM files", columns=columns)
        table = np.zeros((3, ids.max(initial=0) + 1), np.int32)
        table[:, ids] = np.ones_like(ids), recording, meaning
        return table[0] > 0, table[1], table[2]

    @property
    def exists(self) -> np.ndarray:
        return self._files[0]

    @property
    def recording_of(self) -> np.ndarray:
        return self._files[1]

    @property
    def meaning_of(self) -> np.ndarray:
        return self._files[2]

    @cached_property
    def recording_slots(self) -> int:
        return int(max(self.recording_of.max(), self.windows["recording"].max(initial=0))) + 1

    def files_of(self, recording: int) -> list[int]:
        order, keys = self.remember("by recording", lambda: _sorted(self.recording_of))
        first, stop = np.searchsorted(keys, np.array([recording, recording + 1], keys.dtype))
        return list(order[first:stop].tolist())

    def highest_per_recording(self, by_file: np.ndarray) -> np.ndarray:
        highest = np.zeros(self.recording_slots, by_file.dtype)
        np.maximum.at(highest, self.recording_of, by_file)
        highest[0] = 0
        return highest

    @cached_property
    def windows(self) -> Columns:
        """Every window: those of a recording lie together, in time order. Some may belong to no file."""
        return self._window_table().load(self.db.value("SELECT ifnull(max(sequence), 0) FROM recordings"))

    @cached_property
    def window_bounds(self) -> np.ndarray:
        """[recordings, 2]: the first window of each, and the one after its last."""
        of_window = self.windows["recording"]
        firsts = np.flatnonzero(np.diff(of_window, prepend=0))
        bounds = np.zeros((self.recording_slots, 2), np.int64)
        bounds[of_window[firsts]] = np.column_stack([firsts, np.append(firsts[1:], len(of_window))[: len(firsts)]])
        return bounds

    def windows_of(self, recording: int) -> slice:
        return slice(*self.window_bounds[recording].tolist())

    @cached_property
    def meanings(self) -> Columns:
        return self._meaning_table().load(last_embedded(self.db, "meanings"))

    def tidy(self) -> None:
        """Bring the vector indexes up to date, and rebuild any that is mostly of things now gone."""
        with self.db.reading():
            for table, held, source in (
                (self._window_table(), self.windows["recording"], "recordings"),
                (self._meaning_table(), self.meanings["id"], "meanings"),
            ):
                (live,) = self.db.integers(f"SELECT id FROM {source}", columns=["id"])
                if np.count_nonzero(~np.isin(held, live)) > len(held) / 4:
                    table.discard()
                    table.load(0)

    def _window_table(self) -> MappedTable:
        db, model = self.db, self.sound_model

        def fetch(after: int) -> Iterator[tuple[int, Columns]]:
            while True:
                held, count, last = [], 0, after
                for sequence, recording, windows in recordings.finished_windows(db, after, _BATCH_RECORDINGS):
                    if count >= _BATCH_WINDOWS and sequence != last:
                        break
                    last = sequence
                    held.append(
                        (np.full(len(windows.spans), recording), windows.spans, windows.vectors, windows.acoustics)
                    )
                    count += len(windows.spans)
                if last == after:
                    return
                owners, spans, vectors, acoustics = (
                    np.concatenate([piece for piece in column if len(piece)] or column)
                    for column in zip(*held, strict=True)
                )
                vectors = vectors.reshape(len(owners), model.size)
                plain = {"recording": owners, "start": spans[:, 0], "end": spans[:, 1], "acoustics": acoustics}
                yield last, {**plain, **vector_columns(vectors), **summarise(vectors, model.labels)}
                after = last

        layout = {
            **vector_layout(model.size),
            "recording": ("<i4", ()),
            "start": ("<f4", ()),
            "end": ("<f4", ()),
            "acoustics": ("u1", (len(MEASURES),)),
            "normaliser": ("<f4", ()),
            "labels": ("<u2", (TOP_LABELS,)),
            "shares": ("u1", (TOP_LABELS,)),
        }
        identity = f"{db.get('id')}/{db.get('window_epoch')}/{model.identity}/{model.labels_identity}"
        return MappedTable(db.folder / "vectors/windows", identity, layout, fetch)

    def _meaning_table(self) -> MappedTable:
        return embedded_rows(self.db, "meanings", self.db.get("meaning_epoch"))


def _sorted(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(keys, kind="stable")
    return order, keys[order]

"""Embeds stored text, so that it is found by meaning as well as by wording."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from eargrep.indexing.workers import Task, Workers
from eargrep.models.text_encoder import text_encoder
from eargrep.progress import Progress
from eargrep.store.database import Database
from eargrep.store.settings import text_model
from eargrep.vectors import pack

_BATCH = 64


def embed_texts(model: str, texts: list[str]) -> np.ndarray:
    return pack(text_encoder(model).embed_all(texts))


def embed_meanings(db: Database, workers: Workers, progress: Progress) -> None:
    embed_rows(db, workers, progress, "meanings", "Reading names")


def embed_rows(db: Database, workers: Workers, progress: Progress, table: str, stage: str) -> None:
    """Give a vector to each row of a table with `id`, `text` and `vector` columns."""
    waiting = [row for (row,) in db.rows(f"SELECT id FROM {table} WHERE vector IS NULL ORDER BY id")]
    if not waiting:
        return
    model = text_model(db)
    progress.end()
    text_encoder(model)  # Downloaded here, with one progress bar, rather than by every worker.

    def save(ids: list[int], vectors: np.ndarray) -> None:
        with db.writing():
            rows = [(vector.tobytes(), row) for vector, row in zip(vectors, ids, strict=True)]
            db.execute_many(f"UPDATE {table} SET vector = ? WHERE id = ?", rows)
        progress.advance(len(ids))

    def tasks() -> Iterator[Task]:
        for first in range(0, len(waiting), _BATCH):
            ids = waiting[first : first + _BATCH]
            texts = [db.value(f"SELECT trim(text) FROM {table} WHERE id = ?", row) for row in ids]
            yield Task(embed_texts, (model, texts), partial(save, ids))

    progress.begin(stage, len(waiting))
    if len(waiting) > _BATCH:
        workers.run(tasks())
    else:  # Quicker than loading the model again in a worker.
        for task in tasks():
            task.done(task.function(*task.arguments))

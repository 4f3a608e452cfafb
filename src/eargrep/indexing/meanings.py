"""Embeds what names and tags say, so that they are found by meaning as well as by wording."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from eargrep.indexing.analyse import embed_texts
from eargrep.indexing.workers import Task, Workers
from eargrep.models.text_encoder import text_encoder
from eargrep.progress import Progress
from eargrep.store.database import Database
from eargrep.store.settings import text_model

_BATCH = 64


def embed_meanings(db: Database, workers: Workers, progress: Progress) -> None:
    """Give each row of `meanings` its vector."""
    waiting = db.rows("SELECT id, text FROM meanings WHERE vector IS NULL ORDER BY id")
    if not waiting:
        return
    model = text_model(db)
    text_encoder(model)  # Downloaded here, with one progress bar, rather than by every worker.

    def save(ids: tuple[int, ...], vectors: np.ndarray) -> None:
        with db.writing():
            rows = [(vector.tobytes(), row) for vector, row in zip(vectors, ids, strict=True)]
            db.execute_many("UPDATE meanings SET vector = ? WHERE id = ?", rows)
        progress.advance(len(ids))

    def tasks() -> Iterator[Task]:
        for first in range(0, len(waiting), _BATCH):
            ids, texts = zip(*waiting[first : first + _BATCH], strict=True)
            yield Task(embed_texts, (model, list(texts)), partial(save, ids))

    progress.begin("Reading names", len(waiting))
    if len(waiting) > _BATCH:
        workers.run(tasks())
    else:  # Quicker than loading the model again in a worker.
        for task in tasks():
            task.done(task.function(*task.arguments))

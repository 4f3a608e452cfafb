"""The vector index of a table with `id`, `text` and `vector` columns."""

from collections.abc import Iterator

import numpy as np

from eargrep.store.database import Database
from eargrep.store.mapped import MappedTable, vector_layout
from eargrep.vectors import Columns, vector_columns


def last_embedded(db: Database, table: str) -> int:
    """Rows are handed to the index in order, so it stops at the first that has no vector yet."""
    waiting = f"SELECT ifnull(min(id), 1 << 62) FROM {table} WHERE vector IS NULL"
    return int(db.value(f"SELECT ifnull(max(id), 0) FROM {table} WHERE id < ({waiting})"))


def embedded_rows(db: Database, table: str, epoch: str | None) -> MappedTable:
    """`epoch` must change whenever stored vectors are replaced."""
    width = db.value(f"SELECT length(vector) FROM {table} WHERE vector IS NOT NULL") or 1

    def fetch(after: int) -> Iterator[tuple[int, Columns]]:
        sql = f"SELECT id, vector FROM {table} WHERE id > ? AND id <= ? ORDER BY id LIMIT 30000"
        while rows := db.rows(sql, after, last_embedded(db, table)):
            ids, blobs = zip(*rows, strict=True)
            after = ids[-1]
            vectors = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, width)
            yield after, {"id": np.array(ids), **vector_columns(vectors)}

    layout = {"id": ("<i4", ()), **vector_layout(width)}
    return MappedTable(db.folder / "vectors" / table, f"{db.get('id')}/{epoch}/{width}", layout, fetch)

"""What the last runs found when they left nothing to do. A run that finds the same again has only to repeat it.

That spares it a row for each file, and importing NumPy and the models' code.
"""

import hashlib
import json
import os
import time
from dataclasses import asdict
from typing import Any

from eargrep.indexing.report import IndexReport
from eargrep.indexing.scan import Scan, scan
from eargrep.store.database import Database

_KEY = "receipts"
_KEPT = 32


class Receipt:
    """It holds until anything is written to the library, or eargrep is installed anew."""

    def __init__(self, db: Database, roots: list[str], language: str | None, found: Scan) -> None:
        self._db = db
        self._name = hashlib.sha256(ascii((roots, language, found.digest())).encode()).hexdigest()

    def report(self) -> IndexReport | None:
        fields = self._valid().get(self._name)
        return fields and IndexReport(**fields | {"skipped": list(map(tuple, fields["skipped"]))})

    def save(self, report: IndexReport, until: float | None) -> None:
        """`report` is what the next run would say, and `until` when there will be work although nothing changes."""
        with self._db.writing(counted=False):
            reports = [*self._valid().items(), (self._name, asdict(report))][-_KEPT:]
            self._db.set(_KEY, json.dumps({"state": self._state(), "until": until, "reports": dict(reports)}))

    def _valid(self) -> dict[str, Any]:
        kept = json.loads(self._db.get(_KEY) or "{}")
        if kept.get("state") != self._state() or (kept["until"] and kept["until"] <= time.time()):
            return {}
        return dict(kept["reports"])

    def _state(self) -> list[Any]:
        model = self._db.get("sound_model") or ""
        # A model in a folder can be replaced in place, which calls for new windows.
        its_files = scan([model], os.devnull).digest() if os.path.isabs(model) else None
        return [self._db.get("generation"), os.stat(__file__).st_ctime_ns, its_files]


def discard(db: Database) -> None:
    """They name the files that were skipped."""
    db.unset(_KEY)

"""`index --watch`: follows changes, leaving each file alone until it has stopped growing."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from threading import Event

import watchfiles

from eargrep.indexing.report import IndexReport
from eargrep.paths import is_under
from eargrep.progress import Progress
from eargrep.refresh.indexer import index
from eargrep.refresh.options import Options
from eargrep.store.database import Database
from eargrep.store.files import Stamp

QUIET_SECONDS = 3.0
"""How long a file must stay the same before it is read."""
_RESCAN_SECONDS = 300.0  # Network shares and drives plugged in again send no events.


class _Settling:
    """Tells whether a file has been the same for long enough. Its own clock can't: copies keep old times."""

    def __init__(self) -> None:
        self._began = time.time()
        self._first_run = True
        self._seen: dict[str, tuple[Stamp, float]] = {}
        self.waiting: dict[str, tuple[Stamp, float]] = {}

    def next_run(self) -> None:
        self._first_run = False
        self._seen, self.waiting = self.waiting, {}

    def __call__(self, path: str, stamp: Stamp) -> bool:
        if self._first_run and stamp.modified / 1e9 < self._began - QUIET_SECONDS:
            return True
        before, since = self._seen.get(path, (None, 0.0))
        if before != stamp:
            since = time.monotonic()
        if time.monotonic() - since >= QUIET_SECONDS:
            return True
        self.waiting[path] = stamp, since
        return False


def watch(
    db: Database, roots: list[str], options: Options, progress: Progress, stop: Event | None
) -> Iterator[IndexReport]:
    """The first run's report, then that of each run that changed something."""
    settling = _Settling()
    report = index(db, roots, options, progress, settling)
    yield report
    skipped = set(report.skipped)
    options = replace(options, sound_model=options.sound_model and "auto")
    # A single file is watched through its folder, since editors replace it rather than write to it.
    folders = {root if os.path.isdir(root) else os.path.dirname(root) for root in roots}
    last_run = 0.0  # At once: something may have changed during the first run.
    for changes in watchfiles.watch(
        *filter(os.path.isdir, folders),
        watch_filter=lambda _change, path: not is_under(path, {str(db.folder)}),
        stop_event=stop,
        rust_timeout=1000,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        if changes or settling.waiting or not last_run or time.monotonic() - last_run > _RESCAN_SECONDS:
            settling.next_run()
            report = index(db, roots, options, progress, settling)
            last_run = time.monotonic()
            report.skipped, skipped = [item for item in report.skipped if item not in skipped], set(report.skipped)
            if report.indexed or report.removed or report.skipped:
                yield report

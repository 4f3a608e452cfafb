"""One run of the indexer, from paths to a searchable library. Any step can be cut short and taken up again.

Nothing heavy is imported until it is known that there is work to do.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from eargrep.errors import InputError
from eargrep.indexing.lock import sole_writer
from eargrep.indexing.report import IndexReport
from eargrep.indexing.scan import scan
from eargrep.paths import is_under
from eargrep.progress import Progress
from eargrep.refresh.options import Options
from eargrep.refresh.receipts import Receipt
from eargrep.speech.choices import MODES, Choices
from eargrep.store import places
from eargrep.store.database import Database

if TYPE_CHECKING:
    from eargrep.store.files import Stamp

__all__ = ["Options", "index"]


def index(
    db: Database,
    roots: list[str],
    options: Options,
    progress: Progress,
    is_settled: Callable[[str, "Stamp"], bool] | None = None,
) -> IndexReport:
    """Bring the library up to date with `roots`. New files for which `is_settled` is false are left for later."""
    if options.speech not in MODES:
        raise InputError(f"speech must be one of {', '.join(MODES)}, not {options.speech!r}")
    for root in roots:
        if is_under(root, {str(db.folder)}):
            raise InputError(f"{root} is the library's own folder, or in it: keep the library apart from the audio")
        if not os.path.lexists(root) and not _is_known(db, root):
            raise InputError(f"no such file or folder: {root}")

    with sole_writer(db, progress, options.wait):
        try:
            before = Choices.of(db)
            choices = before.after(roots, options.speech)
            if options.speech == "auto" and (declined := choices.declined_inside(roots)):
                which = declined[0] + (f" and {len(declined) - 1:,} more" if declined[1:] else "")
                progress.note(f"Keeping to --speech never for {which}. To transcribe a path, index it by name")
            progress.begin("Looking for files", None)
            found = scan(roots, leave_out=str(db.folder))
            receipt = Receipt(db, roots, options.language, found)
            if options.only_follow_files and choices == before and (report := receipt.report()):
                return report

            from eargrep.refresh.update import Update

            return Update(db, roots, options, progress, found).run(choices, receipt, is_settled)
        finally:
            progress.end()


def _is_known(db: Database, root: str) -> bool:
    from eargrep.store import files

    return root in places.every(db, "roots") or files.any_under(db, root)

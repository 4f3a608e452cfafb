"""Evidence from a taught detector: one moment for each occurrence."""

import numpy as np

from eargrep.events.loading import load
from eargrep.events.model import band_of
from eargrep.events.scanning import scan
from eargrep.hits import Reason
from eargrep.search.evidence import Context, Moment
from eargrep.search.fusion import NEAR
from eargrep.store import detectors
from eargrep.timeline import Segment


def find_events(context: Context, name: str) -> list[Moment]:
    view = context.view
    detector = load(view.db, detectors.named(view.db, name), context.progress)
    scanned = scan(view.db, detector, context.allowed_recordings, context.progress)
    if scanned.undecoded:
        context.notes.append(
            f"the audio of {len(scanned.undecoded):,} of the recordings can't be read: "
            f"{detector.entry.name} judged them from the index alone"
        )
    finds = scanned.finds[scanned.finds["score"] >= context.floor * NEAR]
    finds = finds[np.lexsort((finds["start"], finds["recording"], -finds["score"]))]
    if context.limit is not None:
        finds = finds[: context.limit + 1]
    reason = Reason("event", detector.entry.name)
    band = band_of(detector.models)
    return [
        Moment(file, Segment(start, end), score, reason, band)
        for recording, start, end, score in finds.tolist()
        for file in view.files_of(recording)
    ]

"""What the detectors make of one file, along its timeline."""

from dataclasses import dataclass

import numpy as np

from eargrep.events import genres
from eargrep.events.loading import load
from eargrep.events.scanning import scan
from eargrep.hits import THRESHOLD
from eargrep.progress import Progress
from eargrep.store import detectors, recordings
from eargrep.store.files import File
from eargrep.store.view import View


@dataclass(frozen=True)
class Detection:
    start: float
    end: float
    detector: str
    score: float


def detections(view: View, file: File, progress: Progress) -> list[Detection]:
    """In time order. Genres compete for each second; other detectors fire on their own."""
    db = view.db
    if file.recording is None or not recordings.is_analysed(db, file.recording):
        return []
    taught = [load(db, entry, progress) for entry in detectors.every(db)]
    rivals = [detector for detector in taught if detector.models[0].target.kind == "genre"]
    found = []
    if len(rivals) > 1:
        labelled = genres.label(db, [rival.models[0] for rival in rivals], file.recording)
        found = [(span.start, span.end, rivals[index].entry.name, score) for span, index, score in labelled]
    for detector in taught:
        if len(rivals) < 2 or detector.models[0].target.kind != "genre":
            finds = scan(db, detector, np.arange(file.recording + 1) == file.recording, progress).finds.tolist()
            found += [(start, end, detector.entry.name, score) for _, start, end, score in finds if score >= THRESHOLD]
    return [
        Detection(round(start, 3), round(end, 3), name, round(score, 3)) for start, end, name, score in sorted(found)
    ]

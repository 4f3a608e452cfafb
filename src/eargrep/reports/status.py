"""What a library holds."""

from dataclasses import dataclass

from eargrep.speech import transcripts
from eargrep.store import files, places, settings
from eargrep.store.database import FORMAT_VERSION, Database


@dataclass(frozen=True)
class Status:
    library: str
    format: int
    bytes: int
    roots: list[str]
    files: int
    """Those with audio."""
    offline: int
    seconds: float
    unanalysed: int
    """Recordings that an interrupted or running indexer hasn't finished."""
    untranscribed_seconds: float
    sound_model: str | None
    text_model: str
    speech_model: str
    detectors: int
    skipped: list[tuple[str, str]]


def status(db: Database) -> Status:
    count, offline = db.rows("SELECT count(*), total(offline) FROM files WHERE recording IS NOT NULL")[0]
    sql = "SELECT total(duration), total(sequence IS NULL) FROM recordings WHERE NOT orphaned"
    seconds, unanalysed = db.rows(sql)[0]
    return Status(
        library=str(db.folder),
        format=FORMAT_VERSION,
        bytes=db.size(),
        roots=places.every(db, "roots"),
        files=count,
        offline=int(offline),
        seconds=seconds,
        unanalysed=int(unanalysed),
        untranscribed_seconds=transcripts.untranscribed_seconds(db),
        sound_model=db.get("sound_model"),
        text_model=settings.text_model(db),
        speech_model=transcripts.speech_model(db),
        detectors=db.value("SELECT count(*) FROM detectors"),
        skipped=[(file.path, file.problem or "") for file in files.with_problems(db)],
    )

"""What the library knows of the words said, and how much it has still to transcribe."""

from dataclasses import dataclass
from itertools import groupby

from eargrep.speech.model import DEFAULT_SPEECH_MODEL
from eargrep.store import passages
from eargrep.store.database import Database
from eargrep.store.files import File
from eargrep.text.passage import divide, text_of

WITHOUT_SUBTITLES = "NOT EXISTS (SELECT 1 FROM subtitles WHERE file = files.id)"
_NEEDS_WORDS = f"EXISTS (SELECT 1 FROM files WHERE files.recording = {{}} AND {WITHOUT_SUBTITLES})"
_LINE_PAUSE = 1.5


@dataclass(frozen=True)
class Line:
    start: float
    end: float
    text: str


def transcript(db: Database, file: File) -> list[Line]:
    """A line for each sentence, or for each cue if the file has subtitles."""
    owner = passages.owner_for(db, file)
    words = [word for passage in passages.of_owner(db, owner) for word in passage.words]
    if owner.file:
        lines = [list(cue) for _times, cue in groupby(words, lambda word: (word.start, word.end))]
    else:
        lines = divide(words, enough=2, pause=_LINE_PAUSE)
    return [Line(line[0].start, line[-1].end, text_of(line)) for line in lines]


def waiting_seconds(db: Database) -> float:
    """Audio whose transcription has begun, and was stopped or is still running."""
    planned = f"SELECT total(seconds) FROM speech_work WHERE {_NEEDS_WORDS.format('speech_work.recording')}"
    unplanned = f"""SELECT total(duration) FROM transcriptions CROSS JOIN recordings ON id = recording
        WHERE NOT planned AND {_NEEDS_WORDS.format("recordings.id")}"""
    return float(db.value(planned) + db.value(unplanned))


def untranscribed_seconds(db: Database) -> float:
    """The audio that is waiting, and that which nothing has listened to for speech."""
    sql = f"""SELECT total(duration) FROM recordings WHERE id NOT IN (SELECT recording FROM transcriptions)
        AND {_NEEDS_WORDS.format("recordings.id")}"""
    return waiting_seconds(db) + float(db.value(sql))


def speech_model(db: Database) -> str:
    return db.get("speech_model") or DEFAULT_SPEECH_MODEL

"""Which models a library uses, and what must be redone when one changes."""

from eargrep.models.text_encoder import DEFAULT_TEXT_MODEL
from eargrep.store import recordings
from eargrep.store.database import Database


def text_model(db: Database) -> str:
    return db.get("text_model") or DEFAULT_TEXT_MODEL


def set_text_model(db: Database, model: str) -> None:
    if model != text_model(db):
        db.execute("UPDATE meanings SET vector = NULL")
        db.count("meaning_epoch")
    db.set("text_model", model)


def set_sound_model(db: Database, name: str, identity: str) -> None:
    if identity != db.get("sound_model_identity"):
        recordings.forget_windows(db)
    db.set("sound_model", name)
    db.set("sound_model_identity", identity)

"""Settles which models a run uses, and has them ready before the workers start."""

import os

from eargrep.errors import LibraryError
from eargrep.features import VERSIONS
from eargrep.indexing.workers import Workers
from eargrep.models import hub, trunk
from eargrep.models.text_encoder import text_encoder
from eargrep.progress import Progress
from eargrep.sound import model as sound_models
from eargrep.sound.model import SoundModel
from eargrep.store import settings
from eargrep.store.database import Database
from eargrep.store.files import Stamp


def choose_models(db: Database, sound: str | None, text: str | None, progress: Progress) -> SoundModel:
    """Record the models in the library. Each is loaded first, so that a wrong name changes nothing."""
    progress.end()  # Downloads draw their own bars.
    for stage, version in VERSIONS.items():
        if db.get(f"{stage}_version") not in (None, version):
            raise LibraryError(f"the library {db.folder} holds {stage} features of another eargrep: upgrade eargrep")
    if text:
        text = hub.canonical(text)
        text_encoder(text)
    kept = db.get("sound_model")
    # Only an explicit choice switches a library: a variable left set could undo days of work.
    name = sound or (None if kept else os.environ.get("EARGREP_SOUND_MODEL")) or "auto"
    if name == "auto" and kept:
        model = sound_models.load(kept)
    elif name == sound_models.BUILTIN:
        model = sound_models.load(name)
    else:
        from eargrep.sound.choice import choose

        model = choose(name, progress)
    with db.writing():
        settings.set_sound_model(db, model.name, model.identity)
        settings.set_text_model(db, text or settings.text_model(db))
        for stage, version in VERSIONS.items():
            db.set(f"{stage}_version", version)
    return model


def prepare_models(model: SoundModel, work: dict[str, Stamp], workers: Workers, progress: Progress) -> None:
    trunk.prepare()
    if model.needs_audio:
        from eargrep.sound.choice import warn_of_long_run

        warn_of_long_run(model, list(work), workers.count, progress)

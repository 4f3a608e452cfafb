"""What the library holds, and what the server is busy with."""

import os

from fastapi import APIRouter
from pydantic import BaseModel, Field

from eargrep.web.desk import AtDesk
from eargrep.web.guard import MAX_UPLOAD_BYTES
from eargrep.web.shapes import Text

_MOST_SKIPPED = 500
router = APIRouter(prefix="/api", tags=["Library"])


class Holdings(BaseModel):
    files: int
    seconds: float
    offline: int
    unanalysed: int
    untranscribed_seconds: float
    roots: list[Text]
    skipped_count: int
    skipped: list[tuple[Text, Text]] = Field(description=f"Path and reason, for the first {_MOST_SKIPPED}")
    max_upload_bytes: int


class Stage(BaseModel):
    name: Text
    fraction: float | None
    seconds_left: float | None


class Doings(BaseModel):
    indexing: bool = Field(description="Whether the first pass over the served paths is still running")
    runs: int = Field(description="Grows whenever the indexer has added, removed or skipped files")
    stages: list[Stage]
    notes: list[Text]
    error: Text | None = Field(description="Why indexing stopped")


@router.get("/status")
async def status(desk: AtDesk) -> Holdings:
    """What the library holds, and the files that were skipped."""

    def work() -> Holdings:
        held = desk.library.status()
        passed_over = {
            path: why
            for path, why in desk.skipped.items()
            if os.path.lexists(path) and not desk.library.media.find(path)
        }
        skipped = sorted((passed_over | dict(held.skipped)).items())
        listed = {"skipped": skipped[:_MOST_SKIPPED], "skipped_count": len(skipped)}
        return Holdings.model_validate({**vars(held), **listed, "max_upload_bytes": MAX_UPLOAD_BYTES})

    return await desk.run("status", work)


@router.get("/activity")
async def activity(desk: AtDesk) -> Doings:
    """The progress of indexing, scans and exports. It is cheap to ask for often."""
    stages = [
        Stage(name=one.name, fraction=one.fraction, seconds_left=one.seconds_left) for one in desk.activity.stages()
    ]
    notes = list(desk.activity.notes)
    return Doings(indexing=desk.indexing, runs=desk.runs, stages=stages, notes=notes, error=desk.index_error)

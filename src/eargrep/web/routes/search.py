"""Searching: hits, the query's place on the layer, the map, and examples from outside the library."""

import os
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from eargrep.examples import Example
from eargrep.hits import THRESHOLD, Hit
from eargrep.media.cards import Card
from eargrep.media.labels import LayerMap
from eargrep.web.desk import AtDesk
from eargrep.web.examples import KEPT_UPLOADS
from eargrep.web.guard import MAX_UPLOAD_BYTES, UPLOAD_PATH
from eargrep.web.shapes import Bytes, MinScore, Searched, Text, packed

MAX_HITS = 1000
router = APIRouter(tags=["Search"])


class Why(BaseModel):
    source: str
    detail: Text


class ShownHit(BaseModel):
    file: int = Field(description="The file's id")
    path: Text
    name: Text
    start: float
    end: float
    score: float
    why: list[Why]
    offline: bool
    band: tuple[float, float] | None
    duration: float = Field(description="Of the whole file")
    rate: int
    channels: int
    shown: tuple[float, float] = Field(description="The span that the waveform covers")
    waveform: Bytes
    labels: list[Text]
    words: Text


class Results(BaseModel):
    hits: list[ShownHit]
    truncated: bool
    threshold: float = Field(default=THRESHOLD, description="The score from which a hit is reported by default")
    notes: list[Text]
    examples: dict[Text, Text] = Field(description="What each `like:` value stands for")


class Chip(BaseModel):
    axis: str
    name: Text
    weight: float
    term: Text = Field(description="Put it before a query to require the label; with a leading minus, to exclude it")


class Place(BaseModel):
    understood_as: list[Text] = Field(description="Terms whose spelling was put right")
    chips: list[Chip] = Field(description="Of what comes before any THEN")


class Upload(BaseModel):
    term: str = Field(description="Searches by the upload")


@router.get("/api/search")
async def search(
    desk: AtDesk,
    request: Request,
    q: Searched,
    limit: Annotated[int, Query(ge=1, le=MAX_HITS)] = 20,
    min_score: MinScore = None,
) -> Results:
    """Hits, best first."""
    examples: dict[str, str] = {}

    def example(written: str) -> Example:
        found = desk.examples.resolve(written)
        examples[written] = str(Example(os.path.basename(found.path), found.span))
        return found

    def work() -> Results:
        hits = desk.library.search(q, limit=limit, min_score=min_score, example=example)
        desk.activity.advance(0)  # The next keystroke may have come by now.
        shown = list(map(_shown, hits, desk.library.media.cards(hits)))
        return Results(hits=shown, truncated=hits.truncated, notes=hits.notes, examples=examples)

    return await desk.run("search", work, request)


@router.get("/api/explain")
async def explain(desk: AtDesk, request: Request, q: Searched) -> Place:
    """Where a query lands on the layer."""

    def work() -> Place:
        terms = [term for term in desk.library.explain(q, example=desk.examples.resolve).terms if not term.excluded]
        own_sounds = desk.library.media.learned("ono")
        chips: dict[str, Chip] = {}
        for term in (term for term in terms if not term.step):
            weighted = [
                *(("ono" if name in own_sounds else "category", name, weight) for name, weight in term.learned.items()),
                *(("category", *item) for item in list(term.semantic.items())[:4]),
                *(("ono", *item) for item in list(term.onomatopoeia.items())[:2]),
                *(("feel", *item) for item in list(term.impression.items())[:2]),
            ]
            for axis, name, weight in weighted:
                written = f"{axis}:{name}" if name.isalnum() else f'{axis}:"{name}"'
                chips.setdefault(written, Chip(axis=axis, name=name, weight=weight, term=written))
        corrected = [term.understood_as for term in terms if term.understood_as]
        return Place(understood_as=corrected, chips=list(chips.values()))

    return await desk.run("pictures", work, request)


@router.get("/api/map")
async def layer_map(desk: AtDesk) -> LayerMap:
    """How many files the library holds, by category and onomatopoeia."""
    return await desk.run("pictures", desk.library.media.layer_map)


@router.post(
    UPLOAD_PATH,
    description=f"The body is an audio or video file of at most {MAX_UPLOAD_BYTES // 1_000_000} MB, to search by. "
    f"It isn't indexed. The last {KEPT_UPLOADS} are kept until the server stops.",
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}},
)
async def upload(desk: AtDesk, request: Request, name: str = "upload") -> Upload:
    upload, path = desk.examples.new_upload(name)
    try:
        with path.open("xb") as file:
            async for piece in request.stream():
                file.write(piece)
        await desk.run("pictures", lambda: desk.library.media.check_example(str(path)))
    except BaseException:
        desk.examples.discard(path)
        raise
    desk.examples.keep(upload, path)
    return Upload(term=f"like:{upload}")


def _shown(hit: Hit, card: Card) -> ShownHit:
    drawn = {"shown": (card.shown.start, card.shown.end), "waveform": packed(card.waveform)}
    return ShownHit.model_validate(
        {**vars(hit), **vars(card), **drawn, "file": hit.file_id, "name": os.path.basename(hit.path)}
    )

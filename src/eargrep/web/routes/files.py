"""One indexed file, by its id."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from eargrep.media.playback import MAX_SECONDS
from eargrep.reports.describe import Description
from eargrep.web.desk import AtDesk
from eargrep.web.shapes import Bytes, Span, all_printable, packed

Columns = Annotated[int, Query(ge=1, le=4096)]
router = APIRouter(prefix="/api/files/{file}", tags=["Files"])


class Waveform(BaseModel):
    peaks: Bytes


class Spectrogram(BaseModel):
    hertz: list[int] = Field(description="The frequency of each row, from the lowest")
    image: Bytes = Field(description="Unsigned bytes in Base64, a column after another. 255 is the loudest")


@router.get("", response_model=Description)
async def describe(desk: AtDesk, request: Request, file: int) -> Any:
    """Its metadata, and its labels and words over time."""
    return await desk.run(
        "slow", lambda: all_printable(asdict(desk.library.media.describe(file, desk.activity))), request
    )


@router.get(
    "/audio",
    response_class=Response,
    responses={200: {"content": {"audio/wav": {}}}},
    description=f"Up to {MAX_SECONDS} seconds as a mono or stereo WAV, whatever the file's format. "
    "Spans that follow each other join without a seam.",
)
async def audio(
    desk: AtDesk, request: Request, file: int, span: Span, rate: Annotated[int, Query(ge=8000, le=384_000)] = 48_000
) -> Response:
    wave = await desk.run("audio", lambda: desk.library.media.audio(file, span, rate), request)
    return Response(wave, media_type="audio/wav")


@router.get("/waveform")
async def waveform(desk: AtDesk, request: Request, file: int, span: Span, columns: Columns = 1000) -> Waveform:
    """The peak of each column, scaled to the loudest."""
    peaks = await desk.run("pictures", lambda: desk.library.media.waveform(file, span, columns), request)
    return Waveform(peaks=packed(peaks))


@router.get("/spectrogram")
async def spectrogram(desk: AtDesk, request: Request, file: int, span: Span, columns: Columns = 1000) -> Spectrogram:
    """From the audio for a short span, and from the index for a long one."""
    picture = await desk.run("pictures", lambda: desk.library.media.spectrogram(file, span, columns), request)
    return Spectrogram(hertz=[round(hertz) for hertz in picture.hertz], image=packed(picture.image))

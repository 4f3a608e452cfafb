"""Downloads. The library writes them, just as it does for the command line."""

import codecs
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from eargrep.errors import InputError
from eargrep.export import FORMATS, MAX_PADDING, SUFFIXES
from eargrep.hits import Hit, Hits
from eargrep.web.desk import AtDesk, Desk
from eargrep.web.shapes import MinScore, Searched, Span

MAX_CLIPS = 2000
MAX_CLIP_BYTES = 2_000_000_000
"""A download passes through the temporary folder and the browser's memory."""
_INSTEAD = "Narrow the search, or use `eargrep search --clips DIR`, which has no limit"

Limit = Annotated[int | None, Query(ge=1, le=1_000_000_000, description="Without it, every hit")]
Padding = Annotated[float, Query(ge=0, le=MAX_PADDING, description="Seconds added at each end")]
router = APIRouter(prefix="/api", tags=["Export"], default_response_class=Response)


@router.get("/export")
async def export(
    desk: AtDesk,
    request: Request,
    q: Searched,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})],
    padding: Padding = 0,
    limit: Limit = None,
    min_score: MinScore = None,
) -> Response:
    """The hits as a table, playlist or project."""
    text = await desk.run(
        "slow", lambda: desk.library.export(_hits(desk, q, limit, min_score), format, padding=padding), request
    )
    # Without the mark, Excel takes a CSV to be in the system's old code page.
    mark = codecs.BOM_UTF8 if format == "csv" and not text.isascii() else b""
    return Response(
        mark + text.encode(errors="surrogateescape"),
        media_type="application/octet-stream",
        headers={"Content-Disposition": f'attachment; filename="eargrep{SUFFIXES[format]}"'},
    )


@router.get(
    "/clips",
    description=f"A ZIP with a WAV for each hit: at most {MAX_CLIPS:,} clips and {MAX_CLIP_BYTES // 10**9} GB. "
    "The header `Eargrep-Left-Out` counts hits whose files couldn't be read.",
)
async def clips(
    desk: AtDesk, request: Request, q: Searched, padding: Padding = 0, limit: Limit = None, min_score: MinScore = None
) -> Response:
    headers = {}

    def pack(folder: Path) -> Path:
        hits = _hits(desk, q, min(limit or MAX_CLIPS + 1, MAX_CLIPS + 1), min_score)
        if len(hits) > MAX_CLIPS:
            raise InputError(f"there are over {MAX_CLIPS:,} hits. {_INSTEAD}")
        saved = _cut(desk, hits, folder, padding)
        headers["Eargrep-Left-Out"] = str(len(hits) - len(saved))
        with zipfile.ZipFile(folder / "eargrep clips.zip", "x") as archive:
            for clip in saved:
                archive.write(clip, clip.name)
                clip.unlink()
        return folder / "eargrep clips.zip"

    response = await _download(desk, request, pack)
    response.headers.update(headers)
    return response


@router.get("/files/{file}/clip")
async def clip(desk: AtDesk, request: Request, file: int, span: Span, padding: Padding = 0) -> Response:
    """A span of one file, as a WAV with the file's own rate, depth and channels."""

    def cut(folder: Path) -> Path:
        return _cut(desk, [Hit(desk.library.media.path(file), span.start, span.end, 1, [], file)], folder, padding)[0]

    return await _download(desk, request, cut)


def _hits(desk: Desk, query: str, limit: int | None, min_score: float | None) -> Hits:
    hits = desk.library.search(query, limit=limit, min_score=min_score, example=desk.examples.resolve)
    if not hits:
        raise InputError("there are no hits to export")
    return hits


def _cut(desk: Desk, hits: list[Hit], folder: Path, padding: float) -> list[Path]:
    size = sum(
        min(hit.span.padded(padding).duration, card.duration) * card.rate * card.channels * 4
        for hit, card in zip(hits, desk.library.media.cards(hits), strict=True)
    )
    if size > MAX_CLIP_BYTES:
        raise InputError(f"that could be {size / 1e9:.1f} GB; the limit is {MAX_CLIP_BYTES // 10**9} GB. {_INSTEAD}")
    return desk.library.save_clips(hits, folder, padding=padding)


async def _download(desk: Desk, request: Request, make: Callable[[Path], Path]) -> Response:
    """Send the file that `make` writes in a new folder, which then goes."""

    def work() -> Path:
        folder = Path(tempfile.mkdtemp(dir=desk.scratch))
        try:
            return make(folder)
        except BaseException:
            shutil.rmtree(folder)
            raise

    path = await desk.run("slow", work, request)
    return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, path.parent, True))

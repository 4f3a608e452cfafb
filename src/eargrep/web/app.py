"""The application: routes, assets, and errors as JSON."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from eargrep.errors import AudioError, EargrepError, InputError, QueryError
from eargrep.media import UnknownFileError
from eargrep.web.activity import StoppedError
from eargrep.web.desk import Desk
from eargrep.web.guard import DOCS_PATH, ICON_PATH, Guard
from eargrep.web.routes import detectors, exports, files, search, status
from eargrep.web.shapes import Problem

_STATIC = Path(__file__).with_name("static")
_STATUSES = {UnknownFileError: 404, InputError: 400, AudioError: 409}
_DESCRIPTION = """What the page of `eargrep serve` calls. Files are named by the ids that searches give, and times are
in seconds. If the server has a token, send `Authorization: Bearer TOKEN`."""


def create_app(desk: Desk, token: str | None = None) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="eargrep",
        version=version("eargrep"),
        description=_DESCRIPTION,
        docs_url=DOCS_PATH,
        redoc_url=None,
        favicon_url=ICON_PATH,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": Problem, "description": "The request can't be answered, and why"}},
    )
    app.state.desk = desk
    app.add_middleware(Guard, token=token)
    for group in (search, files, exports, detectors, status):
        app.include_router(group.router)

    # Windows takes these from its registry, where they are often wrong.
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(kind, suffix)
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    async def explain(_request: Request, error: Exception) -> Response:
        if isinstance(error, QueryError):
            return _problem(400, desk.examples.without_folder(error.problem), error.position)
        if isinstance(error, RequestValidationError):
            return _problem(400, "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors()))
        if isinstance(error, StoppedError | ClientDisconnect):
            return _problem(503, "the server was stopped")  # Or else the browser has gone, and reads nothing.
        code = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
        return _problem(code, desk.examples.without_folder(str(error)))

    for expected in (EargrepError, OSError, RequestValidationError, StoppedError, ClientDisconnect):
        app.add_exception_handler(expected, explain)
    return app


def _problem(code: int, message: str, position: int | None = None) -> Response:
    return JSONResponse(Problem(error=message, position=position).model_dump(exclude_none=True), code)

"""Listens on an address, and serves the application there."""

import errno
import ipaddress
import re
import secrets
import socket
from typing import Self

import uvicorn

from eargrep.errors import InputError, cause_of
from eargrep.web.app import create_app
from eargrep.web.desk import Desk

DEFAULT_PORT = 8765


class _Uvicorn(uvicorn.Server):
    """It answers slow requests as it stops. Uvicorn would wait, and then cancel each with a traceback."""

    def __init__(self, config: uvicorn.Config, desk: Desk) -> None:
        super().__init__(config)
        self._desk = desk

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._desk.interrupt()
        await super().shutdown(sockets)


class Server:
    """It listens from the moment that it is made, so `url` can be opened before `run` is called."""

    def __init__(self, desk: Desk, host: str = "127.0.0.1", port: int | None = None, token: str | None = None) -> None:
        if token and not re.fullmatch(r"[\w.~-]{16,200}", token, re.ASCII):
            raise InputError("a token takes 16 to 200 letters, digits, hyphens and underscores")
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        self.is_local = bound.is_loopback
        self.token = token or (None if self.is_local else secrets.token_urlsafe(24))
        name = socket.gethostname() if bound.is_unspecified else f"[{address}]" if bound.version == 6 else address
        self.url = f"http://{name}:{port}/" + (f"?token={self.token}" if self.token else "")
        config = uvicorn.Config(
            create_app(desk, self.token),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_keep_alive=120,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = _Uvicorn(config, desk)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._socket.close()

    def run(self) -> None:
        """Until Ctrl-C, or `stop` from another thread."""
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(host: str, port: int | None) -> socket.socket:
    """Without a port: the usual one, so that saved links work, or any if that is taken."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except (OSError, TypeError) as error:  # A name that IDNA can't encode is a TypeError.
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, 0)
        cause = cause_of(error).partition(" (while")[0]
        raise InputError(f"can't listen on {host}, port {port or DEFAULT_PORT}: {cause}") from error
    # Connections inherit this. Without it, an answer's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

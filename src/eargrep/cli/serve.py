"""`eargrep serve`."""

import os
import signal
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

import click

from eargrep.cli.options import index_options, keep_speech_choice, with_library
from eargrep.cli.output import say, show, show_json
from eargrep.errors import InputError

if TYPE_CHECKING:
    from eargrep import Library


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="0 for any. [default: 8765, or any if that is taken]"
)
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Any but loopback needs a token. [default: 127.0.0.1]"
)
@click.option(
    "--token",
    envvar="EARGREP_TOKEN",
    metavar="TEXT",
    help="The secret that visitors need. [default: EARGREP_TOKEN, or a new one where one is needed]",
)
@click.option("--browser/--no-browser", default=None, help="Open the page. [default: when run in a terminal]")
@index_options
@with_library
def serve(
    library: "Library",
    as_json: bool,
    paths: tuple[str, ...],
    port: int | None,
    host: str,
    token: str | None,
    browser: bool | None,
    **options: Any,
) -> None:
    """Open the page, to search and listen.

    PATHs are indexed in the background, and followed as they change.
    """
    from eargrep.paths import absolute
    from eargrep.web.desk import Desk
    from eargrep.web.server import Server

    for path in map(absolute, paths):
        if not os.path.lexists(path) and path not in library.status().roots:
            raise InputError(f"no such file or folder: {path}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that uploads are deleted then too.
    with (
        suppress(KeyboardInterrupt),
        closing(Desk(library.folder, say)) as desk,
        Server(desk, host, port, token) as server,
    ):
        desk.warm_up()
        if paths:
            keep_speech_choice(options)
            desk.watch(paths, options)
        if as_json:
            show_json({"url": server.url, "token": server.token})
        else:
            show(server.url)
        sys.stdout.flush()
        if not server.is_local:
            say("Anyone who has this link can hear the library, and the connection isn't encrypted.")
        say("Serving. Press Ctrl-C to stop.")
        if browser or (browser is None and server.is_local and not as_json and _has_screen()):
            import threading
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.run()


def _has_screen() -> bool:
    """Without one, Linux would start a text browser over our own output."""
    has_desktop = sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))
    return has_desktop and sys.stdout.isatty()

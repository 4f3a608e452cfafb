"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from eargrep.cli.bar import Bar

Command = Callable[..., Any]


def with_library(command: Command) -> Command:
    """Adds --library and --json. The command is given the open `library`, and `as_json`."""

    @click.option(
        "--library",
        "folder",
        metavar="DIR",
        help="The library's folder. [default: EARGREP_LIBRARY, or your data folder]",
    )
    @click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
    @wraps(command)
    def opened(folder: str | None, **arguments: Any) -> Any:
        from eargrep.library import Library

        bar = Bar()
        try:
            with Library(folder, progress=bar) as library:
                return command(library=library, **arguments)
        finally:
            bar.end()

    return opened


def index_options(command: Command) -> Command:
    """Adds the keyword arguments of `Library.index`."""
    for option in reversed(_INDEX_OPTIONS):
        command = option(command)
    return command


def keep_speech_choice(options: dict[str, Any]) -> None:
    """Unless --speech was given, leave alone the paths that were last indexed with `--speech never`."""
    if click.get_current_context().get_parameter_source("speech") is ParameterSource.DEFAULT:
        options["speech"] = "as-before"


_INDEX_OPTIONS = (
    click.option(
        "--speech",
        type=click.Choice(["auto", "always", "never"]),
        default="auto",
        help="Transcribe where speech is heard (the default), everywhere, or nowhere.",
    ),
    click.option("--language", metavar="CODE", help="The spoken language, such as en or ru. [default: detected]"),
    click.option("--catalogue", metavar="CSV", help="Descriptions and categories, with a column that names each file."),
    click.option(
        "--sound-model",
        metavar="M",
        help="auto, builtin, clap, a hub id or a folder. [default: the library's, else EARGREP_SOUND_MODEL or auto]",
    ),
    click.option("--speech-model", metavar="M", help="A Whisper model: a hub id or a folder."),
    click.option(
        "--text-model", metavar="M", help="A sentence encoder for names and transcripts: a hub id or a folder."
    ),
    click.option("--cluster", metavar="ADDRESS", help="Analyse on the workers of this Dask scheduler."),
)

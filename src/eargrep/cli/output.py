"""Printing. Names, tags and transcripts are users' text: none of it may act on the terminal."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from typing import Any

import click

from eargrep.export.text import printable


def safe(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def say(message: str, *, keep_lines: bool = False) -> None:
    """A message for the user, on stderr."""
    print("\n".join(map(safe, message.split("\n") if keep_lines else [message])), file=sys.stderr)


def show(line: str = "") -> None:
    """A line of the result, on stdout."""
    click.echo(safe(line))


def show_json(value: Any) -> None:
    """One line. It is all ASCII, so any name survives any terminal or pipe."""
    print(json.dumps(value, default=lambda item: asdict(item) if is_dataclass(item) else str(item)))  # type: ignore[arg-type]


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns on a terminal; for a pipe, tab-separated rows without headings."""
    cells = [[safe(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in cells:
            print("\t".join(row))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading in ("score", "time"), style=_STYLES.get(heading))
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)


_STYLES = {"file": "bold", "time": "cyan"}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")

"""`eargrep index` and `eargrep forget`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from eargrep.cli.options import index_options, with_library
from eargrep.cli.output import plural, say, show, show_json

if TYPE_CHECKING:
    from eargrep import IndexReport, Library


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@index_options
@click.option("--watch", is_flag=True, help="Keep running, and follow changes.")
@with_library
def index(library: "Library", as_json: bool, paths: tuple[str, ...], watch: bool, **options: Any) -> None:
    """Add files and folders to the library, or refresh them.

    Only what has changed is read. You can stop at any time: the next run goes on from there.
    """
    for report in library.watch(paths, **options) if watch else [library.index(paths, **options)]:
        if as_json:
            show_json(report)
        else:
            list_skipped(report)
            show(summary(report))
        sys.stdout.flush()


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@with_library
def forget(library: "Library", as_json: bool, paths: tuple[str, ...]) -> int:
    """Take files or folders out of the library. The audio is not touched."""
    count = library.forget(paths)
    if as_json:
        show_json({"removed": count})
    else:
        show(f"Forgot {plural(count, 'file')}" if count else "The library holds nothing there")
    return 0 if count else 1


def list_skipped(report: "IndexReport", most: int | None = None) -> None:
    for path, reason in report.skipped[:most]:
        say(f"Skipped {path}: {reason}")
    if most is not None and len(report.skipped) > most:
        say(f"Skipped {len(report.skipped) - most:,} more: `eargrep status` lists them")


def summary(report: "IndexReport") -> str:
    others = {
        "unchanged": report.unchanged,
        "removed": report.removed,
        "offline": report.offline,
        "skipped": len(report.skipped),
    }
    return ", ".join(
        [f"Indexed {plural(report.indexed, 'file')}", *(f"{count:,} {what}" for what, count in others.items() if count)]
    )

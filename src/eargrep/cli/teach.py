"""`eargrep teach` and `eargrep detectors`."""

from typing import TYPE_CHECKING, Any

import click

from eargrep.cli.options import with_library
from eargrep.cli.output import plural, say, show, show_json, show_table
from eargrep.events import TABLE_SUFFIXES

if TYPE_CHECKING:
    from eargrep import Library
    from eargrep.events.report import TeachReport


class _Teach(click.Command):
    """Click gives an option one value, but `--not` takes each word up to the next option, and `--labels` each table."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        option = ""
        for index, word in enumerate(args):
            if word == "--":
                spread += args[index:]
                break
            if word.startswith("-"):
                option = word.partition("=")[0]
            elif spread[-1:] != [option] and (option == "--not" or (option == "--labels" and _is_table(word))):
                spread.append(option)
            spread.append(word)
        return super().parse_args(ctx, spread)


def _is_table(word: str) -> bool:
    return word.lower().endswith(TABLE_SUFFIXES)


@click.command(cls=_Teach)
@click.argument("name")
@click.argument("examples", metavar="[EXAMPLE]...", nargs=-1)
@click.option("--not", "counter_examples", metavar="EXAMPLE...", multiple=True, help="Sounds that it must not find.")
@click.option("--labels", metavar="FILE...", multiple=True, help="Examples from Audacity labels, Raven tables or CSV.")
@click.option("--label", metavar="TEXT", help="The label that marks the target there. [default: NAME]")
@click.option(
    "--false-alarms",
    type=float,
    metavar="N",
    help="How many an hour to tolerate. [default: balance them against misses]",
)
@with_library
def teach(library: "Library", as_json: bool, name: str, **arguments: Any) -> None:
    """Make a detector from examples, or add to the one of that name. Search with event:NAME.

    An EXAMPLE is a file, a folder, FILE@1.5-3.2 or FILE@41:07-41:09.

    \b
      eargrep teach piha a.wav@1.5-3.2 b.wav@7-9 --not c.wav d.wav
    """
    _show_report(library.detectors.teach(name, **arguments), as_json)


@click.group()
def detectors() -> None:
    """List, remove, export and import taught detectors."""


@detectors.command("list")
@with_library
def list_(library: "Library", as_json: bool) -> None:
    """Show each detector, and what to expect of it."""
    reports = library.detectors.list()
    if as_json:
        for report in reports:
            show_json(report)
    elif reports:
        show_table(
            ("name", "kind", "taught from", "expected"),
            ((report.name, report.kind, _sources(report), _expected(report)) for report in reports),
        )
    else:
        say("There are no detectors: make one with `eargrep teach`")


@detectors.command()
@click.argument("name")
@with_library
def remove(library: "Library", as_json: bool, name: str) -> None:
    """Delete a detector and the examples that it keeps."""
    library.detectors.remove(name)
    if as_json:
        show_json({"removed": name})
    else:
        show(f"Removed {name}")


@detectors.command(short_help="Write a detector to a file.")
@click.argument("name")
@click.argument("file")
@with_library
def export(library: "Library", as_json: bool, name: str, file: str) -> None:
    """Write a detector to a file, with the audio and paths of its examples."""
    library.detectors.export(name, file)
    if as_json:
        show_json({"exported": name, "path": file})
    else:
        show(f"Wrote {name} to {file}")


@detectors.command("import")
@click.argument("file")
@click.option("--as", "name", metavar="NAME", help="Give it another name.")
@with_library
def import_(library: "Library", as_json: bool, file: str, name: str | None) -> None:
    """Add a detector from an exported file."""
    _show_report(library.detectors.import_(file, name), as_json)


def _show_report(report: "TeachReport", as_json: bool) -> None:
    for note in report.notes:
        say(f"Note: {note}")
    if as_json:
        show_json(report)
        return
    show(f"{report.name}: {report.kind} of about {report.seconds:g} s, from {_sources(report)}")
    show(f"Expected: {_expected(report)}")
    show("Key events, in the order of the search:")
    for key in report.key_events:
        machine = key.kernel if key.kernel.endswith("filter") else f"{key.kernel} SVM"
        remarks = [machine, *["reads the audio"] * (key.stage == "audio"), *["from the pool"] * key.pooled]
        others = "of all audio" if key.stage == "screen" else "of similar sounds"
        show(f"  {key.description} ({', '.join(remarks)})")
        show(f"    detects {key.detection_rate:.0%} of the examples, and {key.false_alarm_rate:.0%} {others}")
    query = report.name if report.name.replace("-", "_").isidentifier() else f"'\"{report.name}\"'"
    show(f"Search with: eargrep search event:{query}")


def _sources(report: "TeachReport") -> str:
    against = f" and {plural(report.counter_examples, 'counter-example')}" if report.counter_examples else ""
    return plural(report.examples, "example") + against


def _expected(report: "TeachReport") -> str:
    rate = report.false_alarms_per_hour
    often = f"about {rate:g}" if rate >= 0.1 else "under 0.1"
    return f"{report.detection_rate:.0%} detected, {often} false alarms an hour"

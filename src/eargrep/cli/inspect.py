"""`eargrep describe`, `explain` and `status`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from eargrep.cli.options import with_library
from eargrep.cli.output import plural, show, show_json, show_table
from eargrep.timeline import Segment, format_time

if TYPE_CHECKING:
    from eargrep import Library


@click.command()
@click.argument("file")
@with_library
def describe(library: "Library", as_json: bool, file: str) -> None:
    """Show a file's metadata, and its labels and words over time.

    A file that is new to the library is indexed first.
    """
    about = library.describe(file)
    if as_json:
        show_json(about)
        return
    show(about.path + (" (offline)" if about.offline else ""))
    audio = about.problem or f"{format_time(about.duration)}, {about.rate:,} Hz, {plural(about.channels, 'channel')}"
    _show_fields({"audio": audio, "recorded": about.recorded_at, **about.tags, **about.catalogue})
    sections = {
        ("time", "kind", "what", "sounds", "feels"): [
            (
                part,
                part.kind,
                _weights(part.learned | part.semantic),
                ", ".join(part.onomatopoeia),
                ", ".join(part.impression),
            )
            for part in about.timeline
        ],
        ("time", "marker"): [(marker, marker.text) for marker in about.markers],
        ("time", "event"): [(event, f"{event.detector} {event.score:.2f}") for event in about.events],
        ("time", "said"): [(line, line.text) for line in about.transcript],
    }
    for headings, rows in sections.items():
        if rows:
            show()
            show_table(headings, [(str(Segment(timed.start, timed.end)), *cells) for timed, *cells in rows])  # type: ignore[attr-defined]


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query")
@with_library
def explain(library: "Library", as_json: bool, query: str) -> None:
    """Show how a query is parsed, and where it lands on the layer."""
    explanation = library.explain(query)
    if as_json:
        show_json(explanation)
        return
    show(explanation.parsed)
    for term in explanation.terms:
        fields = {
            "read as": term.understood_as,
            "semantic": _weights(term.semantic),
            "category": _weights(term.categories),
            "UCS": ", ".join(term.ucs),
            "onomatopoeia": _weights(term.onomatopoeia),
            "impression": _weights(term.impression),
            "your labels": _weights(term.learned),
            "taught by": plural(term.taught_by, "well-named file") if term.taught_by else None,
        }
        if any(fields.values()):
            if term.term != explanation.parsed:
                show()
                show(("without " if term.excluded else "") + term.term)
            _show_fields(fields)


@click.command()
@with_library
def status(library: "Library", as_json: bool) -> None:
    """Show what the library holds, and which files were skipped."""
    state = library.status()
    if as_json:
        show_json(state)
        return
    show(state.library)
    _show_fields(
        {
            "audio": f"{plural(state.files, 'file')}, {format_time(state.seconds)}",
            "offline": plural(state.offline, "file") if state.offline else None,
            "to analyse": plural(state.unanalysed, "recording") if state.unanalysed else None,
            "to transcribe": format_time(state.untranscribed_seconds) if state.untranscribed_seconds else None,
            "size": f"{state.bytes / 1e6:,.1f} MB, format {state.format}",
            "sound model": state.sound_model or "not chosen yet",
            "text model": state.text_model,
            "speech model": state.speech_model,
            "detectors": str(state.detectors),
        }
    )
    for root in state.roots:
        _show_fields({"indexed": root})
    for path, reason in state.skipped:
        _show_fields({"skipped": f"{path}: {reason}"})


def _weights(weights: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {weight:.2f}" for name, weight in weights.items())


def _show_fields(fields: Mapping[str, str | None]) -> None:
    for name, value in fields.items():
        if value:
            show(f"  {name:<14} {value}")

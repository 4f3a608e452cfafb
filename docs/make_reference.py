"""Writes cli.md from the commands' own help. Run it with `make docs`."""

from pathlib import Path

import click

from eargrep.cli import eargrep

PAGE = Path(__file__).with_name("cli.md")
INTRODUCTION = """# Command line

<!-- Written by `make docs` from the commands' help. -->

Results go to stdout, and progress and notes to stderr. On a terminal, results are a table; in a pipe,
the same rows are separated by tabs. Characters that could act on a terminal are shown as escapes.

| Exit status | Means |
|---|---|
| 0 | Found, or done |
| 1 | Nothing found |
| 2 | An error |
| 130 | Stopped with Ctrl-C |

| Variable | Sets |
|---|---|
| `EARGREP_LIBRARY` | The library's folder, in place of the one in your data folder |
| `EARGREP_SOUND_MODEL` | The sound model of a new library |
| `EARGREP_CACHE` | Where converted models are kept, in place of your cache folder |
| `HF_HOME` | Where downloaded models are kept |

`search --json` prints a hit a line, best first. Paths are absolute, times are in seconds, and scores
run from 0 to 1. A source is `name`, `sound`, `speech`, `example` or `event`. A hit whose drive is
unplugged also has `"offline": true`.

```json
{"path": "/a.wav", "start": 0.2, "end": 2.2, "score": 0.79, "why": [{"source": "sound", "detail": "sounds like frog"}]}
```
"""


def sections(group: click.Group, parent: click.Context) -> list[str]:
    found = []
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        context = click.Context(command, parent, name, terminal_width=100)
        if isinstance(command, click.Group):
            found += sections(command, context)
        else:
            found.append(f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n")
    return found


def render() -> str:
    return "\n".join([INTRODUCTION, *sections(eargrep, click.Context(eargrep, info_name="eargrep"))])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")

"""The `eargrep` command: a thin skin on `Library`. Exit status is grep's: 0 found or done, 1 nothing found, 2 error."""

import gc
import os
import sys
from importlib import import_module

import click

from eargrep.cli.output import safe, say
from eargrep.errors import EargrepError

COMMANDS = {
    "search": "search",
    "index": "index",
    "describe": "inspect",
    "explain": "inspect",
    "teach": "teach",
    "detectors": "teach",
    "learn": "learn",
    "serve": "serve",
    "status": "inspect",
    "forget": "index",
}
"""Each command's module."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"eargrep.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            import difflib
            import shlex

            # Whoever knows grep leaves the command out.
            near = difflib.get_close_matches(args[0], COMMANDS, 1, 0.75)
            meant = [*near, *args[1:]] if near else ["search", *args]
            ctx.fail(f"No such command {args[0]!r}. Did you mean: eargrep {safe(shlex.join(meant))}")
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["--help"], "max_content_width": 100})
@click.help_option("-h", hidden=True)  # Only here: after a command, it would catch the query `-horse`.
@click.version_option(package_name="eargrep")
def eargrep() -> None:
    """Grep for audio: find moments in sound effects, field recordings, speech, music and video.

    \b
      eargrep search "dog barking" ~/recordings
    """


def main() -> None:
    # Matrices here are small: a pool of BLAS threads costs more to start than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Start-up makes many objects and no garbage.
    try:
        status = eargrep.main(prog_name="eargrep", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = 2
    except click.Abort:
        say("Stopped. Finished work is kept.")
        status = 130
    except BrokenPipeError:  # As in `eargrep search ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (EargrepError, OSError) as error:
        say(f"eargrep: {error}", keep_lines=True)
        status = 2
    except Exception:  # Python's own status would be 1, which scripts read as "nothing found".
        import traceback

        traceback.print_exc()
        status = 2
    gc.freeze()  # Spares the last collection, at exit.
    sys.exit(status or 0)

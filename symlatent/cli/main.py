"""The `symlatent` command: finds the subcommand, and turns every ending into its exit code."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from symlatent import __version__
from symlatent.budget import OutOfBudgetError
from symlatent.cli.status import Status
from symlatent.errors import LostWorkerError, SymlatentError, excerpt, suggestion

_COMMANDS = (
    *("verify", "repair", "equivalents", "draw", "convert", "check"),
    *("rank", "locus", "mixing", "recover"),
    *("enumerate", "prove", "search"),
    *("simulate", "fit"),
)


class _Commands(click.Group):
    """Imports only the module of the command that runs. Each module defines `command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            ctx.fail(f"there is no command {excerpt(cmd_name)}{suggestion(cmd_name, _COMMANDS)}")
        command: click.Command = import_module(f"symlatent.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        ctx.exit(self._run(ctx))

    def _run(self, ctx: click.Context) -> int:
        """click would exit 1 for all of these, and 1 means a decided "no"."""
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit):
            raise
        except OutOfBudgetError as error:
            click.echo(f"undecided: {error}", err=True)
            return Status.UNDECIDED
        except SymlatentError as error:
            click.echo(f"error: {error}", err=True)
            return Status.CRASHED if isinstance(error, LostWorkerError) else Status.BAD_INPUT
        except (KeyboardInterrupt, click.Abort):
            return Status.INTERRUPTED
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return Status.PIPE_CLOSED
        except MemoryError:
            click.echo("error: out of memory", err=True)
            return Status.CRASHED
        except Exception:
            sys.excepthook(*sys.exc_info())
            click.echo("This is a fault in symlatent; please report it with its input.", err=True)
            return Status.CRASHED
        return int(status or Status.AS_EXPECTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="symlatent")
def symlatent() -> None:
    """Can this linear causal model with latent variables be identified from data?

    \b
    Example:
      symlatent verify model.lav

    \b
    Exit codes:
      0  as expected    1  decided the other way
      2  bad input      3  undecided
    """


def main() -> None:
    # Large models are millions of small objects without cycles; scanning them often is waste.
    gc.set_threshold(1_000_000)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    symlatent(prog_name="symlatent")

"""For commands that write a file: where it goes, and the notes beside it."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from symlatent.errors import InputError
from symlatent.storage import atomic_file


def spare_input(out: Path | None, path: str) -> None:
    """Refuses to write over the file that the model is read from."""
    with suppress(OSError):
        if out is not None and os.path.samefile(out, path):
            raise InputError(f"{out} is the model's own file; give --out another name")


def emit(pieces: Iterable[str], out: Path | None) -> None:
    """To standard output, unless a file is named."""
    if out is None or str(out) == "-":
        sys.stdout.writelines(pieces)
        return
    with atomic_file(out) as stream:
        stream.writelines(piece.encode(errors="replace") for piece in pieces)


def echo_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {note}", err=True)

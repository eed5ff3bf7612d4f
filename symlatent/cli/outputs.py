"""Writing to the file that `--out` names."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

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

"""Checks on the file that `--out` names."""

import os
from contextlib import suppress
from pathlib import Path

from symlatent.errors import InputError


def spare_input(out: Path, path: str) -> None:
    """Refuses to write over the file that the model is read from."""
    with suppress(OSError):
        if os.path.samefile(out, path):
            raise InputError(f"{out} is the model's own file; give --out another name")

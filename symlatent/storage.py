"""Writing files so that an interrupt never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from symlatent.errors import InputError


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only once the block ends without an error."""
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve() if path.is_symlink() else path
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.parent / f".symlatent-{os.getpid()}-{os.urandom(4).hex()}.part"
        try:
            with scratch.open("wb") as stream:
                yield stream
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_file(path: Path, content: str | bytes) -> None:
    with atomic_file(path) as stream:
        stream.write(content.encode(errors="replace") if isinstance(content, str) else content)


def file_stem(name: str) -> str:
    """A user's name with nothing left in it that a path would give a meaning."""
    return "".join(letter if letter.isalnum() or letter in "-_" else "_" for letter in name)

"""From a path, a folder or standard input to models."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from symlatent.errors import InputError
from symlatent.formats.text import parse_json, read_text
from symlatent.model import Model


class ReadOptions(NamedTuple):
    format: str | None = None
    latent: tuple[str, ...] = ()
    observed: tuple[str, ...] = ()
    rows: str | None = None
    orthogonal: bool = False


class Source(NamedTuple):
    """One input, not yet parsed, so that it can be sent to another process."""

    label: str
    path: str
    text: str | None = None
    problem: str | None = None

    def content(self) -> str:
        if self.problem is not None:
            raise InputError(self.problem)
        return read_text(self.path) if self.text is None else self.text

    def model(self, options: ReadOptions) -> Model:
        return Model.from_json(parse_json(self.content()))


def sources(paths: Iterable[str]) -> Iterator[Source]:
    """A folder stands for the model files in it, and a JSON Lines file for its lines."""
    for path in paths:
        try:
            if path == "-":
                yield Source(path, path, read_text(path))
            elif Path(path).is_dir():
                yield from sources(sorted(map(str, Path(path).glob("*.json"))))
            else:
                yield Source(path, path)
        except InputError as error:
            yield Source(path, path, problem=str(error))


def read(path: str | Path) -> Model:
    return Source(str(path), str(path)).model(ReadOptions())

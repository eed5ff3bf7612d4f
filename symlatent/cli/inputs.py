"""How every command that takes a model reads it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from symlatent.errors import InputError
from symlatent.formats.reading import ReadOptions, sources
from symlatent.model import Model


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options for reading models, and passes them on as `reading: ReadOptions`."""

    @wraps(command)
    def gathered(**options: Any) -> Any:
        return command(reading=ReadOptions(), **options)

    return gathered


def one_model(path: str, reading: ReadOptions) -> Model:
    """The model of a command that takes exactly one."""
    found = list(sources([path]))
    if len(found) != 1:
        raise InputError(f"{path}: this command takes one model, and here are {len(found)}")
    try:
        return found[0].model(reading)
    except InputError as error:
        raise InputError(f"{found[0].label}: {error}") from None

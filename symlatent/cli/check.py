"""`symlatent check`."""

from functools import partial
from pathlib import Path

import click

from symlatent import checker
from symlatent.cli import options
from symlatent.cli.batch import Outcome, run_batch
from symlatent.cli.status import Status
from symlatent.errors import InputError
from symlatent.formats.reading import Source
from symlatent.formats.text import json_line, read_text
from symlatent.results import shown


@click.command("check")
@click.argument("files", metavar="CERTIFICATE...", nargs=-1, required=True)
@options.jobs
@options.as_json
def command(files: tuple[str, ...], jobs: int, as_json: bool) -> Status:
    """Recheck certificates with the independent checker.

    The checker is one file, symlatent/checker.py, that runs on bare Python too. A folder stands for
    the certificates in it.

    \b
    Example:
      symlatent verify model.lav --certificates certificates
      symlatent check certificates
    """
    inputs = [source for file in files for source in _certificates(file)]
    return run_batch(partial(_checked, as_json), inputs, jobs=jobs, as_json=as_json)


def _certificates(file: str) -> list[Source]:
    if not Path(file).is_dir():
        return [Source(file, file, read_text(file) if file == "-" else None)]
    found = [Source(str(path), str(path)) for path in sorted(Path(file).glob("*.json"))]
    return found or [Source(file, file, problem="the folder holds no certificate")]


def _checked(as_json: bool, source: Source) -> Outcome:
    code, reason, findings = checker.examine_text(source.content())
    if code == checker.UNREADABLE:
        raise InputError(reason)
    word = checker.WORDS[code]
    if as_json:
        text = json_line(
            {"file": source.label, "status": word, "reason": reason, "findings": findings}
        )
    else:
        text = checker.described(shown(source.label), code, reason, findings)
    return Outcome(text, Status(code), word)

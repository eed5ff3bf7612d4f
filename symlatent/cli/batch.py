"""Running a reporting command over many inputs: in parallel, in order, and past bad files."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import click

from symlatent.budget import OutOfBudgetError
from symlatent.cli.progress import progress
from symlatent.cli.status import Status, worst
from symlatent.errors import InputError
from symlatent.formats.reading import ReadOptions, Source, sources
from symlatent.formats.text import json_line
from symlatent.model import Model
from symlatent.parallel import ordered_map
from symlatent.results import Result, counted, paragraph, shown


class Outcome(NamedTuple):
    text: str
    status: Status = Status.AS_EXPECTED
    tally: str = "done"
    """The word that this input is counted under in the summary."""


def present(source: Source, result: Result, as_json: bool, **written: str) -> str:
    """One input's result, and the path of each kind of file `written` for it."""
    if as_json:
        return json_line({"file": source.label} | result.to_json() | written)
    files = [f"  Wrote the {kind} {shown(path)}" for kind, path in written.items()]
    return "\n".join([f"{shown(source.label)}: {result}", *files])


def report_on_models(
    compute: Callable[[Model], Result],
    files: Sequence[str],
    reading: ReadOptions,
    *,
    jobs: int,
    as_json: bool,
) -> Status:
    """The whole of a command that only computes something about each model."""
    work = partial(_computed, compute, reading, as_json)
    return run_batch(work, list(sources(files)), jobs=jobs, as_json=as_json)


def _computed(
    compute: Callable[[Model], Result], reading: ReadOptions, as_json: bool, source: Source
) -> Outcome:
    model = source.model(reading)
    result = compute(model)
    if as_json:
        return Outcome(json_line({"file": source.label, **result.to_json(), "notes": model.notes}))
    notes = [paragraph(note, "Note") for note in model.notes]
    return Outcome("\n".join([present(source, result, as_json), *notes]))


def run_batch(
    work: Callable[[Source], Outcome], inputs: Sequence[Source], *, jobs: int, as_json: bool
) -> Status:
    """Print each input's outcome, then a summary for people. `work` must be picklable."""
    outcomes = ordered_map(
        partial(_guarded, work, as_json),
        inputs,
        jobs=min(jobs, len(inputs)),
        chunk=min(100, 1 + len(inputs) // (16 * jobs)),
    )
    tallies: Counter[str] = Counter()
    statuses: Counter[Status] = Counter()
    gap = "\n" if len(inputs) > 1 and not as_json else ""
    wipe = "\r\033[K" if len(inputs) > 1 and sys.stderr.isatty() else ""
    with progress(len(inputs), "Working") as advance:
        for text, status, tally in outcomes:
            if wipe:
                click.echo(wipe, err=True, nl=False)
            if status == Status.BAD_INPUT and not as_json:
                click.echo(text, err=True)
            else:
                sys.stdout.write(f"{text}\n{gap}")
            tallies[tally] += 1
            statuses[status] += 1
            advance(1)
    if gap:
        parts = ", ".join(f"{count:,} {tally}" for tally, count in sorted(tallies.items()))
        surprises = statuses[Status.OTHERWISE]
        remark = f"; {surprises:,} not as expected" if surprises else ""
        sys.stdout.write(f"{counted(len(inputs), 'input')}: {parts}{remark}.\n")
    return worst(statuses)


def _guarded(work: Callable[[Source], Outcome], as_json: bool, source: Source) -> Outcome:
    try:
        return work(source)
    except InputError as error:
        word, status, reason = "error", Status.BAD_INPUT, str(error)
    except OutOfBudgetError as error:
        word, status, reason = "undecided", Status.UNDECIDED, str(error)
    text = (
        json_line({"file": source.label, "verdict": word, "reason": reason})
        if as_json
        else f"{shown(source.label)}: {word}: {reason}"
    )
    return Outcome(text, status, "in error" if word == "error" else word)

"""`verify`, `equivalents` and `check` against their targets."""

import json
import sys
import tempfile
from pathlib import Path
from random import Random

import shapes
from harness import command, row, timed

from symlatent import Model, equivalents, verify
from symlatent.budget import OutOfBudgetError

CASES = Path(__file__).parents[1] / "cases"


def verified(data):
    return verify(Model.from_json(data))


def saved(path, data):
    path.write_text(json.dumps(data))
    return path


def best_command(repeats, *arguments, **options):
    return min(command(*arguments, **options) for _ in range(repeats))


def whole_commands(folder):
    small = saved(folder / "small.json", shapes.hierarchy(10_000))
    for kind, data in (
        ("numbers", shapes.with_numbers(shapes.hierarchy(100_000))),
        ("free weights", shapes.hierarchy(100_000)),
    ):
        large = saved(folder / "large.json", data)
        seconds, megabytes = best_command(3, "verify", large)
        figure, met = f"{seconds:.2f} s, {megabytes:.0f} MB", seconds <= 3 and megabytes <= 500
        row(f"`verify`, 100,000 variables, {kind}, whole command", figure, "3 s, 500 MB", met)
    growth = seconds / best_command(3, "verify", small)[0]
    row("The same against 10,000 variables", f"{growth:.1f}×", "13×", growth <= 13)

    command("verify", large, "--certificates", folder / "certificates")
    seconds, _ = command("check", folder / "certificates")
    row("`check`, a 100,000-variable certificate", f"{seconds:.1f} s", "10 s", seconds <= 10)

    (batch := folder / "batch").mkdir()
    random = Random(1)
    files = [saved(batch / f"{n}.json", shapes.random_model(5, random)).name for n in range(10_000)]
    seconds, _ = command("verify", *files, expect=(1,), cwd=batch)
    row("`verify`, 10,000 five-variable files", f"{seconds:.1f} s", "10 s", seconds <= 10)

    floor, _ = best_command(20, "-c", "import click, flint", program=sys.executable)
    for case in ("four-by-three-free", "four-by-three"):
        seconds, _ = best_command(20, "verify", CASES / f"{case}.json")
        figure = f"{seconds * 1000:.0f} ms, {seconds / floor:.2f}× importing click and flint"
        row(f"`verify cases/{case}.json`, whole command", figure, "2.5×", seconds <= 2.5 * floor)


def against_scripts():
    import baselines

    four_by_three = json.loads((CASES / "four-by-three-free.json").read_text())
    for work, data, script, target in (
        ("1,000-variable hierarchy", shapes.hierarchy(1000), baselines.one_flow_per_variable, 500),
        ("4×3 graph, every rank", four_by_three, baselines.every_rank_against_its_cut, 200),
    ):
        ours, report = timed(lambda data=data: verified(data), repeats=10)
        theirs, holds = timed(lambda data=data, script=script: script(data))
        figure = f"{ours * 1000:.1f} ms, {theirs / ours:,.0f}× the script ({theirs:.1f} s)"
        met = holds and report.verdict == "identifiable" and theirs >= target * ours
        row(f"`verify`, {work}", figure, f"{target}×", met)


def given_numbers():
    for work, make in (
        ("1,000-variable tree with five extra edges", lambda s: shapes.hierarchy(1000, 3, 5, s)),
        ("100-item bifactor model", lambda _: shapes.bifactor(100, 10)),
    ):
        models = [shapes.with_numbers(make(seed), seed) for seed in range(10)]
        runs = [timed(lambda data=data: verified(data)) for data in models]
        slowest = max(seconds for seconds, _ in runs)
        met = slowest <= 1 and all(report.faithfulness.status != "undecided" for _, report in runs)
        row(f"Condition 3, {work}, slowest of 10", f"{slowest:.3f} s", "decided, 1 s", met)
    for network in ("ecoli70", "magic-niab", "arth150") if shapes.NETWORKS.is_dir() else ():
        models = [shapes.hidden(network, seed) for seed in range(10)]
        runs = [timed(lambda data=data: verified(data)) for data in models]
        slowest = max(seconds for seconds, _ in runs)
        met = slowest <= 5 and all(report.verdict != "undecided" for _, report in runs)
        hidden = "–".join(
            map(str, sorted({f(len(m["latent"]) for m in models) for f in (min, max)}))
        )
        row(
            f"`verify`, {network}, {hidden} hidden, slowest of 10",
            f"{slowest:.2f} s",
            "decided, 5 s",
            met,
        )


def equivalence_classes():
    random = Random(2)
    graphs = [shapes.random_model(10, random) for _ in range(100)]
    for kind, weigh in (
        ("free weights", lambda data: data),
        ("numbers", shapes.with_numbers),
        (
            "weights 1, −1, 2",
            lambda data: shapes.with_weights(data, lambda: random.choice((1, -1, 2))),
        ),
    ):
        times = []
        for data in graphs:
            model = Model.from_json(weigh(data))
            try:
                seconds, found = timed(
                    lambda m=model: equivalents(m, max_models=501, time_limit=30)
                )
            except OutOfBudgetError:
                times.append(30)
                continue
            times += [seconds] * (len(found.models) <= 500)
        work = f"`equivalents`, 10 variables, {kind}, slowest of {len(times)} with up to 500"
        row(work, f"{max(times):.2f} s", "5 s", max(times) <= 5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        whole_commands(Path(scratch))
    against_scripts()
    given_numbers()
    equivalence_classes()

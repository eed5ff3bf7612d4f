"""`fit` and `simulate`: the time of one search, through the API and as a whole command."""

import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from harness import command, row, timed

from symlatent import Model, graphs
from symlatent.estimate import fit, simulate
from symlatent.formats.samples import sample_text
from symlatent.formats.text import json_document

FIRST_CALL = """
import sys, time
from symlatent.estimate import fit
from symlatent.formats.samples import read_samples
data = read_samples(sys.argv[1]).columns
start = time.perf_counter()
fit(data, all_graphs="--all-graphs" in sys.argv)
print(time.perf_counter() - start)
"""


def searches(work, truths, target, folder, *flags):
    """Each on 5 × 1000 samples in a new process, so that listing the candidates is included."""
    calls, commands = [], []
    for seed, truth in enumerate(truths):
        path = folder / "data.csv"
        path.write_text("".join(sample_text(simulate(truth, seed=seed).data)))
        calls.append(
            float(subprocess.check_output([sys.executable, "-c", FIRST_CALL, path, *flags]))
        )
        commands.append(command("fit", path, *flags)[0])
    measured = (
        f"first call, one core: median {median(calls):.2f} s, worst {max(calls):.2f} s of "
        f"{len(calls)}; whole command, all cores: median {median(commands):.2f} s"
    )
    row(work, measured, f"{target} s", max(calls) <= target)


def factor_chain(factors):
    latent = [f"F{i}" for i in range(factors)]
    items = [(factor, f"{factor}_{j}") for factor in latent for j in range(4)]
    return Model([*items, *pairwise(latent)], latent=latent)


def main(folder):
    three = [g for size in (3, 4, 5) for g in graphs(size, observed=3, identifiable=True)]
    four = sorted(graphs(6, observed=4, identifiable=True), key=lambda graph: graph.edge_count)
    searches("`fit`, three observed variables (107 graphs)", three[1::2], 0.2, folder)
    searches("`fit --all-graphs` (1,759 graphs)", three[3::4], 3, folder, "--all-graphs")
    sparse_to_dense = [four[0], four[len(four) // 2], four[-1]]
    searches("`fit`, four observed, up to two latents (19,903 graphs)", sparse_to_dense, 30, folder)

    for factors in (3, 12):
        truth = factor_chain(factors)
        data = simulate(truth).data
        seconds, _ = timed(lambda: fit(data, graph=truth), repeats=2)  # noqa: B023
        row(
            f"`fit` of a given graph, {len(truth.names)} variables",
            f"{seconds:.2f} s",
            "none",
            True,
        )
    model, data = folder / "model.json", folder / "large.csv"
    model.write_text(json_document(three[-1].to_json()))
    for work, words in (
        ("`simulate`", ("simulate", model, "--samples", 200_000, "--out", data)),
        ("`fit`", ("fit", data)),
    ):
        seconds, megabytes = command(*words)
        measured = f"{seconds:.1f} s, {megabytes:.0f} MB"
        row(f"{work}, 1,000,000 rows, whole command", measured, "none", True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

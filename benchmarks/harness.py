"""Timing and printing shared by the benchmark scripts."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SYMLATENT = str(Path(sys.executable).with_name("symlatent"))
_STARTER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
figures = time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status)
print(*figures, file=open(int(sys.argv[1]), "w"), flush=True)
"""


def timed(function, repeats=1):
    """The best wall time in seconds of calling `function`, and its last result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - start)
    return best, result


class Run(NamedTuple):
    seconds: float
    megabytes: float
    code: int


def run(*arguments, program=SYMLATENT, cwd=None, out=subprocess.DEVNULL, quiet=False):
    """One whole command. A child's peak memory starts at its parent's, so a small one starts it."""
    reading, writing = os.pipe()
    words = [sys.executable, "-SIc", _STARTER, str(writing), program, *map(str, arguments)]
    errors = subprocess.DEVNULL if quiet else None
    subprocess.run(words, stdout=out, stderr=errors, cwd=cwd, pass_fds=[writing], check=True)
    os.close(writing)
    with open(reading) as stream:
        seconds, kilobytes, code = stream.read().split()
    if int(code) not in range(4):
        raise SystemExit(f"{program} {arguments[:5]} crashed with exit code {code}")
    return Run(float(seconds), int(kilobytes) / 1024, int(code))


def command(*arguments, expect=(0,), **options):
    """Wall seconds and peak megabytes of a command that must end as expected."""
    seconds, megabytes, code = run(*arguments, **options)
    if code not in expect:
        raise SystemExit(f"{arguments[:5]} exited {code}")
    return seconds, megabytes


def row(work, measured, target, met):
    """Print one line of a Markdown table."""
    print(f"| {work} | {measured} | {target} | {'met' if met else 'MISSED'} |", flush=True)

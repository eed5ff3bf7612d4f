"""Timing and printing shared by the benchmark scripts."""

import os
import subprocess
import sys
import time
from pathlib import Path

SYMLATENT = str(Path(sys.executable).with_name("symlatent"))


def timed(function, repeats=1):
    """The best wall time in seconds of calling `function`, and its last result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - start)
    return best, result


def command(*arguments, expect=(0,), program=SYMLATENT, cwd=None):
    """Wall seconds and peak megabytes of one whole command, whose output is discarded."""
    start = time.perf_counter()
    words = [program, *map(str, arguments)]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, cwd=cwd)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in expect:
        raise SystemExit(f"{' '.join(words[:6])} exited {process.returncode}")
    return seconds, usage.ru_maxrss / 1024


def row(work, measured, target, met):
    """Print one line of a Markdown table."""
    print(f"| {work} | {measured} | {target} | {'met' if met else 'MISSED'} |", flush=True)

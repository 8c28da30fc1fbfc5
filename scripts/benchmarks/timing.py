"""Stopwatches for a process and for a call."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

# A child's peak memory starts at its parent's, so a small process stands between.
STOPWATCH = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def process(*words: str | Path) -> tuple[float, int]:
    """Seconds, and peak memory in MB."""
    done = subprocess.run([sys.executable, "-c", STOPWATCH, *words], capture_output=True, text=True)
    assert done.returncode == 0, (words, done.stderr)
    seconds, kilobytes = done.stdout.split()
    return float(seconds), int(kilobytes) // 1024


def seconds_of(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start

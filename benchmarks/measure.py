"""Timing that the benchmarks share."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

XLFUNCS = (sys.executable, "-m", "xlfuncs")
ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".venv-peers"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def best(job: Callable[[], object], repeats: int = 5) -> float:
    """Return the seconds that the quickest of several runs took."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory starts at its parent's, so a small script starts the command and reports on it.
_MEASURING_SCRIPT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*command: object, repeats: int = 3) -> Cost:
    """Return the time and the peak memory of the quickest of several runs of a whole process."""
    unit = 2**20 if sys.platform == "darwin" else 2**10
    runs = (
        subprocess.check_output([sys.executable, "-c", _MEASURING_SCRIPT, *map(str, command)]) for _ in range(repeats)
    )
    return min(Cost(float(seconds), int(peak) / unit) for seconds, peak in map(bytes.split, runs))


def compile_package() -> None:
    """Write the package's bytecode, as pip does on installing, so that no timed process pays for it."""
    compileall.compile_dir(ROOT / "xlfuncs", quiet=1)


def peer_python(*packages: str) -> Path:
    """Return a Python that has these packages, apart from ours because some peers pin old libraries."""
    python = PEERS / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not PEERS.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python

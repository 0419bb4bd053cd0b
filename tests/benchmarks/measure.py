"""Timing whole processes, and the table of results."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tradewind.batch.workers import Workers

JOBS = Workers().jobs
COLUMNS = ("Work", "Small, s", "Large, s", "Peak, MB", "Beside", "Ratio", "Check")

# A process inherits its parent's peak memory, so commands start from this small one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(["bash", "-eo", "pipefail", "-c", sys.argv[1]], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process

    def then(self, other):
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))


class Row(NamedTuple):
    work: str
    large: Cost | None = None
    beside: str = ""
    ratio: str = ""
    check: str = ""
    small: Cost | None = None

    def __str__(self):
        small, large = (f"{cost.seconds:.{1 if cost.seconds >= 10 else 2}f}" if cost else "" for cost in self.costs)
        peak = f"{max(cost.megabytes for cost in self.costs if cost):,.0f}" if any(self.costs) else ""
        return table_line((self.work, small, large, peak, self.beside, self.ratio, self.check))

    @property
    def costs(self):
        return self.small, self.large


def timed(command, **environment):
    """The wall time and peak memory of a shell command, which must succeed."""
    os.sync()  # or the last command's writing is charged to this one
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, command]
    done = subprocess.run(launcher, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise SystemExit(f"{command}\n{done.stderr[-2000:]}")
    return Cost(*map(float, done.stdout.split()))


def best_of(repeats, command):
    return min(timed(command) for _ in range(repeats))


def in_jobs(command):
    """A shell command that runs `command` once per core at the same time, with JOB replaced by 0, 1, ..."""
    started = "".join(f"({command.replace('JOB', str(job))}) & pids+=($!); " for job in range(JOBS))
    return started + 'for pid in "${pids[@]}"; do wait "$pid"; done'


def product_limit():
    """The float32 FLOPS of a large matrix product on all the cores."""
    matrix, rates = np.ones((3000, 3000), np.float32), []
    for _ in range(5):
        start = time.perf_counter()
        list(Workers().map(lambda _: matrix @ matrix, range(JOBS)))
        rates.append(JOBS * 2 * len(matrix) ** 3 / (time.perf_counter() - start))
    return max(rates)


def beside_limit(flop, cost, limit):
    """The Beside and Ratio cells for work whose matrix products come to so many operations."""
    return f"products alone, {flop / limit:.1f} s", f"{flop / limit / cost.seconds:.0%}"


def table_line(cells):
    return "| " + " | ".join(cells) + " |"


def record(page: Path, row: Row):
    """Put the row in the page's table, in place of an earlier one for the same work."""
    before, table, after = re.split(r"<!-- (?:table|end of table) -->\n", page.read_text())
    lines = {line.split(" | ")[0]: line for line in [*table.splitlines()[2:], str(row)]}
    table = "\n".join([table_line(COLUMNS), "|---|--:|--:|--:|---|--:|---|", *lines.values()])
    page.write_text(f"{before}<!-- table -->\n{table}\n<!-- end of table -->\n{after}")

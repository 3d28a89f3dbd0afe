"""Runs the named benchmarks, or all. Exits with 1 if a target is missed.

GPUTUNE_BENCH_FOLDER names a folder in which to keep the runs' profiles and trials.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import List

import gains
import loops
import made_up
import mending
import runs
from workbench import Workbench

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (
    runs.speed, loops.link, loops.loop, loops.threads, runs.quality, runs.repeat, runs.steady,
    runs.twins_gpu, runs.twins_cpu, runs.scale, gains.gains, gains.limit, gains.keep,
    loops.embedded, made_up.intervals, made_up.steady_made_up, made_up.verdicts,
    mending.mending, mending.calls)}


def main(names: List[str]) -> int:
    if not set(names) <= set(BENCHMARKS):
        print("Usage: scripts/bench [NAME...]\n", file=sys.stderr)
        for name, benchmark in BENCHMARKS.items():
            print(f"  {name:14} {benchmark.__doc__}", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(os.environ.get("GPUTUNE_BENCH_FOLDER", folder)))
        for name in names or BENCHMARKS:
            print(f"== {name}", flush=True)
            try:
                BENCHMARKS[name](bench)
            except (OSError, RuntimeError) as failure:
                bench.missed += 1
                print(f"FAIL {failure}", flush=True)
    return int(bench.missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

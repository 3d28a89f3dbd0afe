#!/usr/bin/env python3
"""Scores the search on a folder of recorded spaces and on made-up ones. Run `make bench` first."""

import argparse
import csv
import json
import math
import resource
import subprocess
from pathlib import Path
from statistics import mean, median
from typing import Any, Sequence

ROOT = Path(__file__).resolve().parents[2]
SMALL_SPACES = ("pipeline-", "triton-")
TIMED_TRIALS = 200
LANDSCAPES = ("pipeline", "paired", "rugged", "failing", "tight", "vast")


def run_json(*words: object) -> Any:
    done = subprocess.run([str(word) for word in words], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def print_row(*cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def print_head(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def score_space(build: Path, path: Path, seeds: Sequence[int]) -> float:
    """Prints the space's row. A shorter replay is the start of a longer, so one serves all."""
    with path.open(newline="") as file:
        times = [float(row["time_ms"] or "inf") for row in csv.DictReader(file)]
    budgets = (20, 40, 80) if path.name.startswith(SMALL_SPACES) else (50, 100, 200)
    start_ms = children_cpu_ms()
    command = (build / "gputune", "replay", path, "--json", "--trials", TIMED_TRIALS)
    replays = [run_json(*command, "--seed", seed) for seed in seeds]
    trial_ms = (children_cpu_ms() - start_ms) / sum(len(replay["rows"]) for replay in replays)

    def score_after(counts: Sequence[int]) -> float:
        found = (min(times[row] for row in r["rows"][:n]) for r, n in zip(replays, counts))
        return min(times) * mean(1 / time for time in found)

    scores = [score_after([budget] * len(seeds)) for budget in budgets]
    stops = [replay["settled_after"] or TIMED_TRIALS for replay in replays]
    stop = math.ceil(median(stops))
    settled = f"{stop}+" if stop == TIMED_TRIALS else stop
    print_row(path.stem, mean(scores), *scores, settled, score_after(stops), f"{trial_ms:.1f}")
    return mean(scores)


def score_landscapes(build: Path, seeds: Sequence[int]) -> None:
    program = build / "tests" / "bench" / "search"
    print_head("made-up space", "score at 30", "settles after", "score then")
    for name in LANDSCAPES:
        short = [run_json(program, name, 30, seed)["score"] for seed in seeds]
        runs = [run_json(program, name, "settled", seed) for seed in seeds]
        stop = math.ceil(median(run["trials"] for run in runs))
        print_row(name, mean(short), stop, mean(run["score"] for run in runs))
    print_head("made-up space", "trials", "CPU ms a trial", "peak MB")
    for name in ("pipeline", "vast"):
        for trials in (TIMED_TRIALS, 10 * TIMED_TRIALS):
            run = run_json(program, name, trials, seeds[0])
            peak_mb = run["peak_kib"] * 1024 / 1e6
            print_row(name, trials, f"{run['cpu_ms'] / trials:.1f}", f"{peak_mb:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds the recorded spaces, *.csv")
    parser.add_argument("--seeds", type=int, nargs=2, default=(1, 10), metavar=("FIRST", "LAST"))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--recorded-only", action="store_true", help="skip the made-up spaces")
    arguments = parser.parse_args()
    seeds = range(arguments.seeds[0], arguments.seeds[1] + 1)
    if not seeds:
        parser.error("the first seed is above the last")
    if arguments.folder or arguments.recorded_only:
        paths = sorted(arguments.folder.glob("*.csv")) if arguments.folder else []
        if not paths:
            parser.error("name a folder that holds .csv files")
        budgets = ("least N", "middle N", "most N")
        print_head("space", "score", *budgets, "settles after", "score then", "CPU ms a trial")
        scores = [score_space(arguments.build, path, seeds) for path in paths]
        print(f"\nMean score: {mean(scores):.4f}")
    if not arguments.recorded_only:
        score_landscapes(arguments.build, seeds)


if __name__ == "__main__":
    main()

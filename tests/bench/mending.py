"""What a program gains from outside against changes by hand, and what watching costs it.

Run alone, it judges another program: mending.py 'WORDS THAT MEND IT' COMMAND...
That must print its rate first, and then a comma and its results.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Sequence, Set

from workbench import BUILD, PROGRAM, Entry, Word, Workbench, in_turns, output_of

TOOLS = BUILD / "tests" / "watch"


def rate_of(results: Set[str], *words: Word) -> Callable[[], float]:
    def run() -> float:
        printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
        results.add(printed.partition(",")[2])
        return float(printed.split()[0])
    return run


def watched(bench: Workbench, *command: Word) -> Sequence[Word]:
    return [PROGRAM, "watch", "--json", "--report", bench.folder / "report.json", "--", *command]


def last_report(bench: Workbench) -> Entry:
    return dict(json.loads((bench.folder / "report.json").read_text()))


def judge_mending(bench: Workbench, command: Sequence[Word], by_hand: Sequence[str], least: float,
                  rounds: int = 3) -> Entry:
    workload = Path(tempfile.mkdtemp(dir=bench.folder)) / "workload.yaml"
    entry: Entry = output_of(PROGRAM, "run", workload, "--json", "--", *command)
    settings, result = entry["settings"], entry["result"]
    fixes = [f"{knob}={value}" for knob, value in settings.items()
             if value != entry["baseline"]["settings"][knob]]
    bench.note(f"{' '.join(fixes) or 'no fix'}: {result['speedup']} times, in {entry['seconds']} s")
    bench.judge("confirmed and verified", result["confirmed"] and result["verified"], least=1)
    bench.judge("runs of the program", sum(entry["trials"].values()), most=12)
    results: Set[str] = set()
    outside, inside = in_turns(
        rate_of(results, PROGRAM, "exec", workload.with_suffix(".profile.yaml")),
        rate_of(results, *command, *by_hand), rounds=rounds)
    bench.judge(f"exec, at {outside:.0f} a second, over {' '.join(by_hand)}", outside / inside,
                least=least)
    bench.judge("different results", len(results), most=1)
    return entry


def judge_watching(bench: Workbench, command: Sequence[Word], rounds: int = 3) -> float:
    results: Set[str] = set()
    alone, seen = in_turns(rate_of(results, *command), rate_of(results, *watched(bench, *command)),
                           rounds=rounds)
    bench.judge(f"alone, at {alone:.0f} a second, over watched", alone / seen, most=1.03)
    return alone


def mending(bench: Workbench) -> None:
    """The slow example under `exec` over its own `mended`, and alone over watched."""
    command = [str(TOOLS / "slow-program"), "1000"]
    judge_mending(bench, command, ["mended"], least=0.65)
    judge_watching(bench, command)


def calls(bench: Workbench) -> None:
    """What watching adds to a call that does next to nothing."""
    command = [TOOLS / "cases", "opencl", "flushes", "2000000"]

    def seconds() -> float:
        start = time.monotonic()
        subprocess.run(command, check=True, capture_output=True)
        return time.monotonic() - start

    def seconds_watched() -> float:
        subprocess.run(watched(bench, *command), check=True, capture_output=True)
        return float(last_report(bench)["seconds"])

    alone, seen = in_turns(seconds, seconds_watched)
    count = sum(use["count"] for use in last_report(bench)["calls"].values())
    bench.judge("microseconds a call", 1e6 * max(seen - alone, 0) / count, most=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        own = Workbench(Path(folder))
        program = [str(Path(word).resolve()) if "/" in word else word for word in sys.argv[2:]]
        judge_mending(own, program, sys.argv[1].split(), least=0.65)
        judge_watching(own, program)
    sys.exit(int(own.missed > 0))

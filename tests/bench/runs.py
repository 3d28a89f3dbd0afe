"""Whole runs: how quick, how good, how repeatable and how honest."""

import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import List, Tuple

from workbench import PROGRAM, Entry, Workbench, brief, in_turns

WORKLOADS = ["blend-link", "filter", "mobilenet", "gru"]
REPEATED = ["blend-link", "filter"]
# The phases after the search get 18 s of it.
BUDGET_FOR_90_S_OF_SEARCH = "108s"

TWINS = """\
opencl: {source: blend.cl}
parameters: {twin: [0, 1]}
buffers:
  in:  {role: input, type: float, per_item: 1024}
  out: {role: output, type: float, per_item: 1024}
steps: [{kernel: blend, args: [in, out, 8], global: batch * 1024}]
sweep: {device: DEVICE, batch: 256, in_flight: 2, queues: 2, transfer: pinned, transfer_out: same,
        affinity: inherit, wait: block, flush: each, host_threads: 1}
"""


def speed(bench: Workbench) -> None:
    """Seconds for a run with the default sweep."""
    for name in WORKLOADS:
        entry = bench.default_run(name)
        bench.note(f"{name}: {sum(entry['trials'].values())} trials, {brief(entry['settings'])}")
        bench.judge(f"{name}, seconds", entry["seconds"], most=15)
        if "link" in entry["evidence"]["ceilings"]:
            bench.judge(f"{name}, the winner over the link",
                        entry["result"]["throughput"] / entry["evidence"]["ceilings"]["link"],
                        most=1.02)


def quality(bench: Workbench) -> None:
    """That run's winner over the winner of 90 s of search with nothing skipped."""
    for name in WORKLOADS:
        quick = bench.default_run(name)["settings"]
        long = bench.run(name, "--thorough", f"--budget={BUDGET_FOR_90_S_OF_SEARCH}", "--seed=99")
        ours, best = in_turns(bench.timer(name, quick), bench.timer(name, long["settings"]))
        bench.note(f"{name}: {brief(quick)} against {brief(long['settings'])} "
                   f"({sum(long['trials'].values())} trials)")
        bench.judge(f"{name}, over the long search", ours / best, least=0.97)


def largest_cluster(figures: List[float], width: float) -> int:
    return max(sum(low <= figure <= low * (1 + width) for figure in figures) for low in figures)


def repeat(bench: Workbench) -> None:
    """Ten seeds each, with every winner measured again for longer in a new process."""
    runs: List[Tuple[Entry, float]] = []
    for name in REPEATED:
        winners = []
        for seed in range(1, 11):
            trials = bench.workload(name).with_suffix(f".seed-{seed}.csv")
            entry = (bench.default_run(name) if seed == 1 else
                     bench.run(name, f"--seed={seed}", f"--csv={trials}"))
            runs.append((entry["result"], bench.measure(name, entry["settings"], seconds=1)))
            winners.append(entry["settings"])
            bench.note(f"{name} {seed}: {entry['seconds']} s, {brief(entry['settings'])}: "
                       f"{entry['result']['throughput_ci']}, again {runs[-1][1]:.0f}")
        again = [figure for _, figure in runs[-10:]]
        bench.judge(f"{name}, winners within 5%, each timed after its run",
                    largest_cluster(again, 0.05), least=9)
        distinct = [one for place, one in enumerate(winners) if one not in winners[:place]]
        rates = in_turns(*(bench.timer(name, setting) for setting in distinct))
        bench.judge(f"{name}, winners within 5%, with the {len(distinct)} settings timed in turns",
                    largest_cluster([rates[distinct.index(one)] for one in winners], 0.05), least=9)
    intervals = [(*result["throughput_ci"], figure) for result, figure in runs]
    bench.judge("intervals that hold the later figure",
                sum(low <= figure <= high for low, high, figure in intervals), least=18)
    bench.judge("median half-width, %", statistics.median(
        100 * (high - low) / (high + low) for low, high, _ in intervals), most=3)


def steady(bench: Workbench) -> None:
    """Five runs with the profile in place."""
    for name in REPEATED:
        if not bench.profile(name).exists():
            bench.run(name)
        unchanged = 0
        for seed in range(11, 16):
            before = bench.profile(name).read_bytes()
            entry = bench.run(name, f"--seed={seed}", keep_profile=True)
            same = bench.profile(name).read_bytes() == before
            unchanged += same
            bench.note(f"{name} {seed}: {'left alone' if same else 'rewritten'}, "
                       f"{brief(entry['settings'])} at {entry['result']['throughput']}")
        bench.judge(f"{name}, runs that leave the profile alone", unchanged, least=4)


def false_gains(bench: Workbench, device: str) -> None:
    """`twin` changes nothing, so whichever value wins, no gain may be claimed for it."""
    (bench.folder / "fixtures/twins.yaml").write_text(TWINS.replace("DEVICE", device))
    results = [bench.run("twins", "--budget=4s")["result"] for _ in range(20)]
    claims = sum(result.get("speedup_ci", [result["speedup"]])[0] > 1 for result in results)
    bench.judge(f"gains claimed for a setting over itself in 20 runs, {device}", claims, most=1)


def twins_gpu(bench: Workbench) -> None:
    """One setting against itself, on the GPU."""
    false_gains(bench, "gpu")


def twins_cpu(bench: Workbench) -> None:
    """One setting against itself, on a CPU device."""
    false_gains(bench, "cpu")


def peak_mb(pid: int) -> float:
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1000


def footprint(workload: Path) -> Tuple[float, float, float]:
    """A run's seconds, and the peak MB of the parent and of its largest worker."""
    start = time.monotonic()
    run = subprocess.Popen([PROGRAM, "run", "--set=batch=1,8,64", workload],
                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    parent = 0.0
    while True:
        parent = max(parent, peak_mb(run.pid))
        pid, status, usage = os.wait4(run.pid, os.WNOHANG)
        if pid != 0:
            break
        time.sleep(0.02)
    if status != 0:
        raise RuntimeError(f"the run of {workload} failed")
    return time.monotonic() - start, parent, usage.ru_maxrss / 1000


def scale(bench: Workbench) -> None:
    """blend with items of 40 KB and of 400 KB."""
    figures = []
    for floats in (10240, 102400):
        workload = bench.folder / f"fixtures/blend-{floats}.yaml"
        workload.write_text(bench.workload("blend").read_text().replace("1024", str(floats)))
        figures.append(footprint(workload))
        bench.note("{:.1f} s, parent {:.1f} MB, largest worker {:.0f} MB".format(*figures[-1]))
    small, large = figures
    bench.judge("the parent, MB", max(small[1], large[1]), most=50)
    bench.judge("time at ten times the size", large[0] / small[0], most=10)
    bench.judge("memory at ten times the size", large[2] / small[2], most=10)

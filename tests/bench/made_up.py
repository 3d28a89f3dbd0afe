"""Benchmarks on the made-up machine of tests/simulated, where the true figures are known."""

import statistics
import subprocess
from typing import Any, Dict, Mapping, Tuple

from workbench import BUILD, Workbench, output_of, set_flags

SETTING = {"batch": 5, "in_flight": 1, "queues": 1, "affinity": "inherit", "transfer": "pageable",
           "transfer_out": "same", "wait": "block", "flush": "each", "host_threads": 1}
RUNS = 100


def result_of(bench: Workbench, command: str, traits: Mapping[str, float]) -> Any:
    listed = ",".join(f"{name}={value}" for name, value in traits.items())
    return output_of(BUILD / "tests/simulated/gputune", command, "--json", bench.workload("blend"),
                     *set_flags(SETTING), env={"GPUTUNE_SIMULATED": listed})["result"]


def intervals(bench: Workbench) -> None:
    """How often the interval holds the true figure and a later one, as processes differ more."""
    truth = result_of(bench, "measure", {})["throughput"]
    for between in (0.013, 0.025, 0.05, 0.15):
        noise = {"scatter": 0.01, "process_scatter": between}
        spans = [result_of(bench, "run", {**noise, "seed": seed})["throughput_ci"]
                 for seed in range(RUNS)]
        later = [result_of(bench, "measure", {**noise, "seed": RUNS + seed})["throughput"]
                 for seed in range(RUNS)]
        width = statistics.median((high - low) / (high + low) for low, high in spans)
        bench.note(f"processes differ by {between:.1%}: a median half-width of {width:.1%}")
        bench.judge(f"intervals of {RUNS} that hold the true figure",
                    sum(low <= truth <= high for low, high in spans), least=0.9 * RUNS)
        held = sum(low <= figure <= high for (low, high), figure in zip(spans, later))
        bench.note(f"{held} hold one later process's figure, which has its own scatter")


def steady_made_up(bench: Workbench) -> None:
    """How often a run leaves the profile alone, where many settings are alike and figures noisy."""
    profile = bench.profile("blend-link")
    profile.unlink(missing_ok=True)
    noise = "kernel_us=0.1,scatter=0.04,process_scatter=0.015,drift=0.02"
    texts = []
    for seed in range(1, RUNS + 2):
        output_of(BUILD / "tests/simulated/gputune", "run", "--json", f"--seed={seed}",
                  bench.workload("blend-link"),
                  env={"GPUTUNE_SIMULATED": f"{noise},seed={seed}",
                       "HWLOC_SYNTHETIC": "core:16 pu:1"})
        texts.append(profile.read_bytes())
    profile.unlink()
    bench.judge(f"runs of {RUNS} that leave the profile alone",
                sum(before == after for before, after in zip(texts, texts[1:])), least=0.9 * RUNS)


SCENES: Dict[str, Dict[str, float]] = {
    "even noise": {}, "drift": {"drift": 0.1}, "stalls": {"stalls": 0.2},
    "a cold start": {"cold": 0.25}, "offsets between processes": {"process_scatter": 0.05},
    "a baseline that changes speed": {"flip_ms": 1000}}
SEEDS = 1000


def twins(bench: Workbench, traits: Mapping[str, float]) -> Tuple[Any, bool]:
    """A run's result, and whether its words, its interval and its setting agree."""
    workload = bench.folder / "fixtures/made-up-twins.yaml"
    workload.write_text(bench.workload("blend").read_text() + "parameters: {twin: [0, 1]}\n"
                        f"sweep: {SETTING}\nbaseline: {{twin: 0}}\n")
    profile = workload.with_suffix(".profile.yaml")
    profile.unlink(missing_ok=True)
    listed = ",".join(f"{name}={value}" for name, value in traits.items())
    program = BUILD / "tests/simulated/gputune"
    entry = output_of(program, "run", "--json", f"--seed={traits['seed']}", workload,
                      env={"GPUTUNE_SIMULATED": listed})
    report = subprocess.run([program, "report", "--machine", entry["id"], profile], check=True,
                            capture_output=True, text=True).stdout
    said = {entry["settings"]["twin"] == 1, "Use the setting below" in report,
            entry["result"].get("speedup_ci", [0])[0] >= 1, "what you have" not in " ".join(
                report.split())}
    return entry["result"], len(said) == 1


def verdicts(bench: Workbench) -> None:
    """Whole runs of a setting against its twin, with 10% of noise and each kind of disturbance."""
    for name, scene in SCENES.items():
        runs = {speed: [twins(bench, {"scatter": 0.1, **scene, "twin_speed": speed, "seed": seed})
                        for seed in range(SEEDS)] for speed in (1, 3)}
        spans = [result["speedup_ci"] for result, _ in runs[3] if "speedup_ci" in result]
        bench.note(f"{name}: a gain of 3 times is advised in {len(spans)} of {SEEDS} runs")
        bench.judge("false gains", sum("speedup_ci" in result for result, _ in runs[1]),
                    most=0.05 * SEEDS)
        bench.judge("intervals that hold, %",
                    100 * sum(low <= 3 <= high for low, high in spans) / len(spans), least=93)
        bench.judge("runs whose words, interval and setting agree",
                    sum(agree for _, agree in runs[1] + runs[3]), least=2 * SEEDS)
    picked = [twins(bench, {"scatter": 0.1, "twin_speed": 1.1, "seed": seed})[0]
              for seed in range(SEEDS)]
    advised = sum("speedup_ci" in result for result in picked)
    bench.note(f"a lead of 10% is advised in {advised} of {SEEDS} runs")
    bench.judge("it is advised, or left unconfirmed with a budget named",
                advised + sum(not result["confirmed"] for result in picked), least=0.95 * SEEDS)

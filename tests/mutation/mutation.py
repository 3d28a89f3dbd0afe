"""Holds gputune's verdicts on planted faults against what they really do.

Usage: scripts/test-mutations opencl|cuda [--device DEVICE] [--seed N] [--faults N] [CASE...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Dict, List, Sequence

from cases import BATCH, CASES, HERE, ROOT, Case
from mutate import Mutant, mutants, rewrites
from oracle import Data, Effect, draw_data, effects, macros

PROGRAM = ROOT / os.environ.get("GPUTUNE_TEST_BUILD", "build") / "gputune"
MOST_SHOWN = 20
FEED = {"batch": BATCH, "in_flight": 1, "queues": 1, "affinity": "inherit", "wait": "block",
        "transfer": "pageable", "transfer_out": "same", "flush": "each", "host_threads": 1}


@dataclass
class Outcome:
    case: str
    mutant: Mutant
    effect: Effect
    verdict: str  # "verified", "not verified" or a failure's status

    @property
    def counts_as_right(self) -> bool:
        return self.mutant.kind == "rewrite" or self.effect is Effect.NONE

    @property
    def counts_as_fault(self) -> bool:
        return not self.counts_as_right and self.effect is Effect.WRONG

    @property
    def misjudged(self) -> bool:
        if self.counts_as_right:
            return self.verdict != "verified"
        return self.counts_as_fault and self.verdict != "wrong_output"


def write_source(case: Case, engine: str, variants: Sequence[Mutant], folder: Path) -> str:
    parts = [macros(case)]
    if engine == "cuda":
        parts += ["#include <cuda_fp16.h>"] * (case.defines.get("T") == "half")
        parts += [(HERE / "as_cuda.cuh").read_text()]
    for number, variant in enumerate(variants):
        parts += [f"#if VARIANT == {number}", variant.source, "#endif"]
    name = "variants.cu" if engine == "cuda" else "variants.cl"
    (folder / name).write_text("\n".join(parts) + "\n")
    return name


def write_buffers(case: Case, data: Data, folder: Path) -> Dict[str, Any]:
    buffers: Dict[str, Any] = {}
    for name, buffer in case.buffers.items():
        size = "count" if buffer.role == "constant" else "per_item"
        buffers[name] = {"role": buffer.role, "type": buffer.type, size: buffer.count}
        if buffer.values == (0, 0):
            buffers[name]["init"] = 0
        elif name in data:
            (folder / f"{name}.raw").write_bytes(data[name])
            buffers[name]["init"] = {"file": f"{name}.raw"}
    return buffers


def write_workload(case: Case, engine: str, device: str, data: Data, variants: Sequence[Mutant],
                   folder: Path) -> None:
    steps = [{"kernel": launch.kernel, "args": launch.args,
              "global": [*launch.threads[:-1], f"{launch.threads[-1] // BATCH} * batch"],
              **({"local": launch.local} if launch.local else {})} for launch in case.launches]
    (folder / "workload.yaml").write_text(json.dumps({
        engine: {"source": write_source(case, engine, variants, folder),
                 "options": ["-default-device"] * (engine == "cuda"),
                 "defines": {"VARIANT": "variant"}},
        "parameters": {"variant": list(range(len(variants)))},
        "buffers": write_buffers(case, data, folder),
        "steps": steps,
        "host": {"work": "1ms"},  # far below the link's rate, which other jobs lower
        "verify": {"across_batches": case.across_batches},
        "sweep": {**FEED, "device": device},
        "timeout": "60s",
    }))


def verdicts(folder: Path) -> Dict[int, str]:
    """By variant. A shard measures each setting and does no more."""
    done = subprocess.run([PROGRAM, "run", "workload.yaml", "--exhaustive", "--shard=0/1", "-o",
                           "trials.jsonl"], cwd=folder, text=True, capture_output=True,
                          env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache")})
    assert done.returncode == 0, done.stderr
    found: Dict[int, str] = {}
    for trial in map(json.loads, (folder / "trials.jsonl").read_text().splitlines()):
        if trial.get("kind") == "throughput":
            result = trial["result"]
            passed = "verified" if result["verified"] else "not verified"
            found.setdefault(trial["setting"]["variant"],
                             passed if result["status"] == "ok" else result["status"])
    return found


def try_case(engine: str, device: str, seed: int, faults: int, case: Case) -> List[Outcome]:
    """Mutants are taken in their order until `faults` of them change an output."""
    data = draw_data(case, seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        right = [Mutant("rewrite", case.source, "as it is"), *rewrites(case)]
        chosen = [(mutant, Effect.SLIGHT) for mutant in right]
        drawn = mutants(case, seed)[:3 * faults]
        for mutant, effect in zip(drawn, effects(case, data, [m.source for m in drawn], folder)):
            if effect is not Effect.UNSAFE and faults > 0:
                chosen.append((mutant, effect))
                faults -= effect is Effect.WRONG
        write_workload(case, engine, device, data, [mutant for mutant, _ in chosen], folder)
        found = verdicts(folder)
    outcomes = [Outcome(case.name, mutant, effect, found.get(number, "not_measured"))
                for number, (mutant, effect) in enumerate(chosen)]
    # C++ converts some types that a device's compiler won't.
    return [o for o in outcomes if o.mutant.kind != "type" or o.verdict != "build_failed"]


def try_cases(engine: str, device: str, seed: int, faults: int, jobs: int,
              names: Sequence[str] = ()) -> List[Outcome]:
    cases = [case for case in CASES if engine in case.engines and (case.name in names or not names)]
    with ProcessPoolExecutor(jobs) as pool:
        by_case = pool.map(partial(try_case, engine, device, seed, faults), cases)
        return [outcome for outcomes in by_case for outcome in outcomes]


def summary(outcomes: Sequence[Outcome]) -> str:
    faults = [outcome for outcome in outcomes if outcome.counts_as_fault]
    right = [outcome for outcome in outcomes if outcome.counts_as_right]
    kinds = Counter(outcome.mutant.kind for outcome in faults)
    return "\n".join([
        *[f"MISJUDGED {o.case}, {o.mutant.kind}: {o.verdict}: {o.mutant.change}"
          for o in outcomes if o.misjudged][:MOST_SHOWN],
        f"{len(faults)} faults in {len({o.case for o in faults})} workloads change an output "
        f"({', '.join(f'{kind} {count}' for kind, count in kinds.items())}): "
        f"{sum(o.verdict == 'wrong_output' for o in faults)} called wrong, "
        f"{sum(o.verdict == 'verified' for o in faults)} verified",
        f"{len(right)} right variants: {sum(o.verdict == 'verified' for o in right)} verified",
        f"{len(outcomes) - len(faults) - len(right)} faults stay within rounding"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("engine", choices=["opencl", "cuda"])
    parser.add_argument("--device", help="by default cpu for opencl, and gpu for cuda")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=12, help="for each workload")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("cases", nargs="*")
    given = parser.parse_intermixed_args()
    device = given.device or ("gpu" if given.engine == "cuda" else "cpu")
    outcomes = try_cases(given.engine, device, given.seed, given.faults, given.jobs, given.cases)
    print(summary(outcomes))
    return int(not outcomes or any(outcome.misjudged for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())

"""What the benchmarks share: a scratch copy of the workloads, and ways to time things in turns."""

import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Dict, List, Mapping, Optional, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("GPUTUNE_TEST_BUILD", "build")
PROGRAM = BUILD / "gputune"

Word = Union[str, Path]
Entry = Dict[str, Any]
Setting = Mapping[str, Any]


def output_of(*words: Word, env: Optional[Mapping[str, str]] = None) -> Any:
    done = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **(env or {})})
    if done.returncode != 0:
        raise RuntimeError(f"{words} gave exit {done.returncode}:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout)


def set_flags(setting: Setting) -> List[str]:
    return [f"--set={knob}={value}" for knob, value in setting.items()]


def brief(setting: Setting) -> str:
    return " ".join(str(value) for knob, value in setting.items() if knob != "device")


def in_turns(*contestants: Callable[[], float], rounds: int = 3) -> List[float]:
    """Each one's median, with the order reversed every round so that drift favours none."""
    figures: List[List[float]] = [[] for _ in contestants]
    for turn in range(rounds):
        order = list(enumerate(contestants))
        for index, contestant in order if turn % 2 == 0 else reversed(order):
            figures[index].append(contestant())
    return [statistics.median(own) for own in figures]


class Workbench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.missed = 0
        self.tuned: Dict[str, Entry] = {}
        shutil.copytree(ROOT / "tests/fixtures", folder / "fixtures", dirs_exist_ok=True)
        shutil.copytree(ROOT / "profiles", folder / "profiles", dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("*.profile.yaml"))

    def workload(self, name: str) -> Path:
        fixture = self.folder / "fixtures" / f"{name}.yaml"
        return fixture if fixture.exists() else self.folder / "profiles" / name / f"{name}.yaml"

    def profile(self, name: str) -> Path:
        return self.workload(name).with_suffix(".profile.yaml")

    def run(self, name: str, *words: Word, keep_profile: bool = False) -> Entry:
        if not keep_profile:
            self.profile(name).unlink(missing_ok=True)
        start = time.monotonic()
        entry: Entry = output_of(PROGRAM, "run", "--json", self.workload(name), *words)
        return {**entry, "seconds": round(time.monotonic() - start, 2)}  # as a user would time it

    def default_run(self, name: str) -> Entry:
        """One run with the default sweep, shared by the benchmarks that need it."""
        if name not in self.tuned:
            kept = self.workload(name).with_suffix(".default")
            kept.unlink(missing_ok=True)
            self.tuned[name] = self.run(name, "-o", kept, f"--csv={kept}.csv", keep_profile=True)
        return self.tuned[name]

    def measure(self, name: str, setting: Setting, seconds: float = 0.3) -> float:
        answer = output_of(PROGRAM, "measure", "--json", self.workload(name),
                           f"--time={seconds}s", *set_flags(setting))
        return float(answer["result"]["throughput"])

    def timer(self, name: str, setting: Setting) -> Callable[[], float]:
        return lambda: self.measure(name, setting)

    def judge(self, what: str, figure: float, least: float = 0, most: float = 0) -> None:
        met = figure >= least and (most == 0 or figure <= most)
        bounds = [f"at least {least:g}"] * (least > 0) + [f"at most {most:g}"] * (most > 0)
        self.missed += not met
        print(f"{'ok  ' if met else 'MISS'} {what}: {figure:.4g} ({', '.join(bounds)})", flush=True)

    def note(self, text: str) -> None:
        print(f"     {text}", flush=True)

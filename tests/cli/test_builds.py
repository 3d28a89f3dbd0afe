"""Builds that are slow, hang or crash, and the driver's cache of them."""

import csv
from pathlib import Path
from typing import Any, Dict, Set

import pytest

from harness import FIXTURES, Gputune
from jobs import processes_in, start, wait_until
from layer import logged, measure, named, planted, read_log
from workloads import NO_RACE, write_variants


def test_building_is_outside_the_timeout(gputune: Gputune) -> None:
    """The trial's program and the reference's each take longer than it."""
    write_variants(gputune, 7, 8, timeout="4s")
    answer = measure(gputune, gputune.folder / "workload.yaml", {"variant": 8},
                     env=planted("slow_build_ms=4100"))
    assert answer["status"] == "ok"


def test_a_compiler_that_hangs_or_crashes_costs_its_trial(gputune: Gputune) -> None:
    write_variants(gputune, 7, 9, 10, budget="60s", goal=NO_RACE)
    measure(gputune, gputune.folder / "workload.yaml", {})  # fills the cache, to spare the budget
    gputune("run", "--exhaustive", "--csv=trials.csv", env=planted("hang_build=10,crash_build=9"))
    with open(gputune.folder / "trials.csv", newline="") as file:
        rows = {row["variant"]: row for row in reversed(list(csv.DictReader(file)))}
    assert rows["7"]["status"] == "ok"
    assert rows["9"]["status"] == "crashed" and "while building" in rows["9"]["detail"]
    assert rows["10"]["status"] == "timed_out" and "building didn't end" in rows["10"]["detail"]


@pytest.mark.parametrize("fault, status", [("", "ok"), ("crash_build=7", "crashed")])
def test_the_cpu_builds_ahead_and_its_first_trial_tells_how_that_went(gputune: Gputune, fault: str,
                                                                      status: str) -> None:
    write_variants(gputune, 7, budget="120s")
    log = gputune.folder / "calls.jsonl"
    machine = {"POCL_DEVICES": "pthread pthread", "POCL_MAX_PTHREAD_COUNT": "2",
               "HWLOC_SYNTHETIC": "core:4 pu:1", **logged(log, f"discrete,cpu_beside,{fault}")}
    gputune("run", "--shard=0/1", "-o", "trials.jsonl", "--set=device=gpu,cpu", env=machine,
            code=int(status != "ok"))
    on_cpu, *again = [line["result"] for line in read_log(gputune.folder / "trials.jsonl")
                      if line.get("phase") == "search" and line["kind"] == "throughput"]
    assert on_cpu["status"] == status and ("while building" in str(on_cpu)) == (status != "ok")
    assert len(again) == (status != "ok")  # a crash gets a second look
    assert len(named(read_log(log), "CreateProgramWithSource")) <= 2 * (1 + len(again))


def test_the_budget_ends_a_build(gputune: Gputune) -> None:
    write_variants(gputune, 7, budget="2s")
    done = gputune("run", "--json", env=planted("hang_build=7"), code=1)
    assert '"not_measured": 1' in done.stdout


def test_workers_have_a_name(gputune: Gputune, monkeypatch: Any) -> None:
    write_variants(gputune, 7)
    for name, value in planted("hang_build=7").items():
        monkeypatch.setenv(name, value)

    def names() -> Set[str]:
        try:
            return {Path(f"/proc/{pid}/comm").read_text() for pid in processes_in(gputune.folder)}
        except OSError:
            return set()

    with start(gputune, "measure", "workload.yaml") as process:
        try:
            wait_until(lambda: names() == {"gputune\n", "gputune-worker\n"})
        finally:
            process.kill()


def cached_programs(gputune: Gputune, workload: str) -> Set[Path]:
    cache = gputune.folder / "cache"
    env: Dict[str, str] = {"POCL_CACHE_DIR": str(cache)}
    measure(gputune, gputune.folder / workload, {}, env=env)
    return set(cache.rglob("program.bc"))


def test_an_edited_copy_finds_its_program_in_the_cache(gputune: Gputune) -> None:
    for folder, rounds in (("a", "8"), ("b", "9")):
        gputune.write(f"{folder}/blend.cl", (FIXTURES / "blend.cl").read_text())
        gputune.write(f"{folder}/blend.yaml",
                      (FIXTURES / "blend.yaml").read_text().replace("8]", f"{rounds}]"))
    first = cached_programs(gputune, "a/blend.yaml")
    assert first and cached_programs(gputune, "b/blend.yaml") == first


def test_a_source_that_includes_gets_its_folder_and_the_digest(gputune: Gputune) -> None:
    gputune.write("a/blend.h", (FIXTURES / "blend.cl").read_text())
    gputune.write("a/blend.cl", '# include "blend.h"\n#ifndef GPUTUNE_DIGEST\n#error\n#endif\n')
    gputune.write("a/blend.yaml", (FIXTURES / "blend.yaml").read_text())
    assert measure(gputune, gputune.folder / "a/blend.yaml", {})["status"] == "ok"

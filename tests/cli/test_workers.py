"""Workers that get ready ahead of their trials, and a GPU that takes few of them."""

from typing import Any

import pytest

from harness import ONE_SETTING, Gputune
from layer import logged, named, planted, read_log
from simulation import Simulation
from workloads import NO_RACE, findings, polling, write_variants

FOUR_CORES = {"HWLOC_SYNTHETIC": "core:4 pu:1", "POCL_MAX_PTHREAD_COUNT": "2"}


def all_worked(entry: Any) -> bool:
    return bool(entry["trials"]["ok"] == sum(entry["trials"].values()))


def test_no_trial_of_the_climb_waits_for_a_worker_to_open(gputune: Gputune) -> None:
    Simulation(gputune, open_ms=900, host_us=2).tune()
    climb = gputune.trials("baseline", "search")[:12]
    assert {row["host_threads"] for row in climb} >= {"1", "8"}
    assert max(float(row["seconds"]) for row in climb) < 0.9


def test_a_cold_start_compiles_during_the_search(gputune: Gputune) -> None:
    quick = Simulation(gputune, build_ms=70).tune()
    slow = Simulation(gputune, build_ms=900).tune()
    assert slow["seconds"] == quick["seconds"]
    assert "A start with an empty cache takes only 1.1 s." in str(slow)


def test_a_compiler_never_runs_beside_the_final(gputune: Gputune) -> None:
    """It outlasts the search, so it is stopped, and the advice begins anew."""
    entry = Simulation(gputune, build_ms=9000).tune()
    empty_cache = gputune.trials("advise", kind="cold_start")[0]
    assert float(empty_cache["seconds"]) == pytest.approx(9.2, abs=0.01)
    assert "cold-start" in findings(entry)


def test_a_build_that_went_ahead_counts_in_the_cold_start(gputune: Gputune) -> None:
    """The planted delay is a sleep, so no machine is too quick for this. A second variant's build
    gives the cold start's the time to end."""
    write_variants(gputune, 7, 8, sweep=ONE_SETTING, timeout="60s", goal=NO_RACE)
    entry = gputune.json("run", "--exhaustive",
                         env={**FOUR_CORES, **planted("discrete,slow_build_ms=1000")})
    assert "With an empty cache" in findings(entry)["cold-start"]["evidence"]


def test_a_build_that_fails_ahead_is_told_and_not_repeated(gputune: Gputune) -> None:
    write_variants(gputune, 6, sweep=ONE_SETTING, budget="120s")
    log = gputune.folder / "calls"
    done = gputune("run", code=1, env=logged(log, "discrete"))
    assert "failed to build" in done.stdout + done.stderr
    builders = [call["pid"] for call in named(read_log(log), "BuildProgram")]
    assert builders and len(builders) == len(set(builders))


@pytest.mark.parametrize("most", [1, 2])
def test_a_gpu_that_takes_few_processes_is_tuned_as_well(gputune: Gputune, most: int) -> None:
    usual = Simulation(gputune, host_us=2).tune()
    entry = Simulation(gputune, host_us=2, most_processes=most).tune()
    assert entry["result"]["throughput"] >= 0.97 * usual["result"]["throughput"]
    assert all_worked(entry) and "throughput_ci" in entry["result"]
    assert set(entry["explanations"]) == set(usual["explanations"])


def test_workers_take_turns_in_exclusive_mode(gputune: Gputune) -> None:
    log = gputune.folder / "calls"
    entry = gputune.json("run", polling(gputune, goal=NO_RACE), "--exhaustive",
                         "--set=wait=block,sleep", "-o", "profile.yaml",
                         env=logged(log, "discrete,exclusive"))
    assert named(read_log(log), "taken") and all_worked(entry)


def test_a_gpu_that_others_hold_fails_with_the_reason(gputune: Gputune) -> None:
    machine = Simulation(gputune, most_processes=0)
    machine.write_workload(sweep=ONE_SETTING)
    done = machine("run", code=1, env=machine.environment())
    assert "the GPU is taken" in done.stdout + done.stderr

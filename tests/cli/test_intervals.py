"""Whether a run's figures can be trusted, on the made-up machine, where the truth is known."""

import statistics
from typing import Dict, List

import pytest

from harness import ONE_SETTING, Gputune
from simulation import Simulation

SEEDS = range(40)


@pytest.mark.parametrize("open_ms, speeds", [(200, [1, 0.7, 0.7]), (3000, [1, 1, 0.7])])
def test_the_winner_is_the_mean_of_three_processes(gputune: Gputune, open_ms: int,
                                                   speeds: List[float]) -> None:
    """All three are new if time is spare. Otherwise the final's is one."""
    machine = Simulation(gputune, later_from=2, later_speed=0.7, open_ms=open_ms)
    result = machine.tune(sweep=ONE_SETTING)["result"]
    truth = Simulation(gputune).measure(ONE_SETTING)["throughput"]
    rates = [speed * truth for speed in speeds]
    mean, margin = statistics.mean(rates), 4.303 * statistics.stdev(rates) / 3**0.5
    assert result["throughput"] == pytest.approx(mean, rel=0.003)
    assert result["throughput_ci"] == pytest.approx([mean - margin, mean + margin], rel=0.006)


def test_rounding_never_narrows_the_interval(gputune: Gputune) -> None:
    """At the link's 12,207,031 items a second, 2% is 244,141."""
    sweep = {**ONE_SETTING, "batch": 1024, "in_flight": 4, "queues": 4, "transfer": "pinned"}
    assert Simulation(gputune).tune(sweep=sweep)["result"]["throughput_ci"] == [11.9e6, 12.5e6]


@pytest.mark.parametrize("between, widest", [(0.01, 0.03), (0.05, 0.15), (0.15, 0.45)])
def test_the_interval_holds_however_processes_differ(gputune: Gputune, between: float,
                                                     widest: float) -> None:
    results = [Simulation(gputune, scatter=0.01, process_scatter=between, seed=seed)
               .tune(sweep=ONE_SETTING)["result"] for seed in SEEDS]
    truth = Simulation(gputune).measure(ONE_SETTING)["throughput"]
    intervals = [result["throughput_ci"] for result in results]
    assert sum(low <= truth <= high for low, high in intervals) >= 0.9 * len(SEEDS)
    assert statistics.median((high - low) / 2 for low, high in intervals) < widest * truth


def test_scatter_from_window_to_window_is_averaged_out(gputune: Gputune) -> None:
    intervals = [Simulation(gputune, scatter=0.04, seed=seed).tune(sweep=ONE_SETTING)
                 ["result"]["throughput_ci"] for seed in SEEDS]
    truth = Simulation(gputune).measure(ONE_SETTING)["throughput"]
    assert sum(low <= truth <= high for low, high in intervals) >= 0.9 * len(SEEDS)
    assert statistics.median((high - low) / 2 for low, high in intervals) < 0.03 * truth


@pytest.mark.parametrize("traits, windows", [
    ({}, 3), ({"scatter": 0.2}, 12), ({"scatter": 0.2, "open_ms": 4000}, 2)], ids=str)
def test_a_new_process_is_timed_for_longer_if_that_is_needed_and_time_is_spare(
        gputune: Gputune, traits: Dict[str, float], windows: int) -> None:
    Simulation(gputune, **traits).tune(sweep={**ONE_SETTING, "batch": [1, 64]})
    batches = [row["batch"] for row in gputune.trials("confirm")]
    in_final = batches.count("1")  # the baseline has a window in every round
    assert batches.count("64") - in_final == windows


def test_a_figure_kept_within_a_limit_owns_up_to_the_new_processes(gputune: Gputune) -> None:
    goal = {"limits": {"throughput": 55000}}
    result = Simulation(gputune, later_speed=0.7).tune(sweep=ONE_SETTING, goal=goal)["result"]
    truth = Simulation(gputune).measure(ONE_SETTING)["throughput"]
    assert result["throughput"] == truth
    assert result["throughput_ci"][0] == pytest.approx(0.7 * truth, rel=0.01)


@pytest.mark.parametrize("speed", [0.7, 1.3])
def test_a_change_after_the_final_is_no_speedup(gputune: Gputune, speed: float) -> None:
    keys = {"sweep": {**ONE_SETTING, "batch": [64, 128]}, "baseline": {"batch": 64}}
    truth = Simulation(gputune).tune(**keys)["result"]["speedup"]
    entry = Simulation(gputune, later_from=2, later_speed=speed).tune(**keys)
    low, high = entry["result"]["speedup_ci"]
    assert low <= truth <= high
    assert "noisy-machine" in [finding["id"] for finding in entry["advice"]]


def test_a_lucky_final_and_a_change_after_it_are_no_speedup(gputune: Gputune) -> None:
    """`twin` changes nothing, and the new processes are a third faster."""
    claims = 0
    for seed in range(100):
        machine = Simulation(gputune, scatter=0.06, later_from=2, later_speed=1.33, seed=seed)
        entry = machine.tune(sweep=ONE_SETTING, parameters={"twin": [0, 1]})
        claims += entry["result"].get("speedup_ci", [1])[0] > 1
    assert claims <= 100 / 20


def test_the_new_processes_requests_count_towards_a_p99(gputune: Gputune) -> None:
    """A request takes 2 ms, so the final's five windows hold only 125."""
    result = Simulation(gputune, kernel_us=2000).tune(sweep=ONE_SETTING)["result"]
    assert result["latency_p99_us"] == pytest.approx(2016, rel=0.01)


def test_a_knob_that_does_nothing_claims_no_gain(gputune: Gputune) -> None:
    sweep = {**ONE_SETTING, "flush": ["each", "late"]}
    claims = changes = 0
    for seed in SEEDS:
        machine = Simulation(gputune, scatter=0.03, process_scatter=0.01, seed=seed)
        entry = machine.tune(sweep=sweep, baseline={"flush": "each"})
        claims += entry["result"].get("speedup_ci", [1])[0] > 1
        changes += entry["settings"]["flush"] != "each"
    assert claims <= len(SEEDS) / 20 and changes <= len(SEEDS) / 5

"""Whether a run's figures can be trusted, on the made-up machine, where the truth is known."""

import statistics

import pytest

from harness import ONE_SETTING, Gputune
from simulation import Simulation

SEEDS = range(40)


def test_the_figures_come_from_new_processes_alone(gputune: Gputune) -> None:
    """The baseline and the search have a process each, and all later ones are slower."""
    keys = {"sweep": {**ONE_SETTING, "batch": [1, 64]}}
    truth = Simulation(gputune).tune(**keys)
    entry = Simulation(gputune, later_from=2, later_speed=0.7).tune(**keys)
    for side in (lambda run: run["result"], lambda run: run["baseline"]["result"]):
        assert side(entry)["throughput"] == pytest.approx(0.7 * side(truth)["throughput"], rel=0.01)


def test_rounding_never_narrows_the_interval(gputune: Gputune) -> None:
    """At the link's 12,207,031 items a second, 2% is 244,141."""
    sweep = {**ONE_SETTING, "batch": 1024, "in_flight": 4, "queues": 4, "transfer": "pinned"}
    assert Simulation(gputune).tune(sweep=sweep)["result"]["throughput_ci"] == [11.9e6, 12.5e6]


@pytest.mark.parametrize("between, widest", [(0.01, 0.03), (0.05, 0.15), (0.15, 0.45)])
def test_the_interval_holds_however_processes_differ(gputune: Gputune, between: float,
                                                     widest: float) -> None:
    results = [Simulation(gputune, scatter=0.01, process_scatter=between, seed=seed)
               .tune(sweep=ONE_SETTING)["result"] for seed in range(100)]
    truth = Simulation(gputune).measure(ONE_SETTING)["throughput"]
    intervals = [result["throughput_ci"] for result in results]
    assert sum(low <= truth <= high for low, high in intervals) >= 90
    assert statistics.median((high - low) / 2 for low, high in intervals) < widest * truth


def test_scatter_from_window_to_window_is_averaged_out(gputune: Gputune) -> None:
    intervals = [Simulation(gputune, scatter=0.04, seed=seed).tune(sweep=ONE_SETTING)
                 ["result"]["throughput_ci"] for seed in SEEDS]
    truth = Simulation(gputune).measure(ONE_SETTING)["throughput"]
    assert sum(low <= truth <= high for low, high in intervals) >= 0.9 * len(SEEDS)
    assert statistics.median((high - low) / 2 for low, high in intervals) < 0.03 * truth


def test_a_winner_is_timed_thirty_times_and_its_headline_in_pairs(gputune: Gputune) -> None:
    Simulation(gputune).tune("--budget=300s", sweep={**ONE_SETTING, "batch": [1, 64]})
    batches = [row["batch"] for row in gputune.trials("confirm")]
    assert batches.count("1") == batches.count("64") >= 3
    assert [row["batch"] for row in gputune.trials("confirm", "explain")].count("64") == 30


def test_a_limit_that_only_the_first_process_kept_is_missed(gputune: Gputune) -> None:
    goal = {"limits": {"throughput": 55000}}
    entry = Simulation(gputune, later_speed=0.7).tune(sweep=ONE_SETTING, goal=goal, code=1)
    assert entry["result"]["broken_limit"] == "throughput"


@pytest.mark.parametrize("speed", [0.7, 1.3])
def test_a_change_after_the_search_is_no_speedup(gputune: Gputune, speed: float) -> None:
    keys = {"sweep": {**ONE_SETTING, "batch": [64, 128]}, "baseline": {"batch": 64}}
    truth = Simulation(gputune).tune(**keys)["result"]["speedup"]
    entry = Simulation(gputune, later_from=2, later_speed=speed).tune(**keys)
    low, high = entry["result"]["speedup_ci"]
    assert low <= truth <= high


def test_a_lucky_race_and_a_change_after_it_are_no_speedup(gputune: Gputune) -> None:
    """`twin` changes nothing, and the new processes are a third faster."""
    claims = 0
    for seed in range(100):
        machine = Simulation(gputune, scatter=0.06, later_from=2, later_speed=1.33, seed=seed)
        entry = machine.tune(sweep=ONE_SETTING, parameters={"twin": [0, 1]})
        claims += entry["result"].get("speedup_ci", [1])[0] > 1
    assert claims <= 100 / 20


def test_a_p99_is_within_its_limit_only_after_enough_requests(gputune: Gputune) -> None:
    """A request takes 2 ms, so three windows hold only 150. At 200 ms, no budget has 300."""
    goal = {"limits": {"latency_p99": "1s"}}
    result = Simulation(gputune, kernel_us=2000).tune(sweep=ONE_SETTING, goal=goal)["result"]
    assert result["confirmed"] and "latency_p99_requests" not in result
    assert result["latency_p99_us"] == pytest.approx(2016, rel=0.01)
    result = Simulation(gputune, kernel_us=2e5).tune(sweep=ONE_SETTING, goal=goal)["result"]
    assert not result["confirmed"] and result["undecided_limit"] == "latency_p99"


def test_a_knob_that_does_nothing_claims_no_gain(gputune: Gputune) -> None:
    sweep = {**ONE_SETTING, "flush": ["each", "late"]}
    claims = changes = 0
    for seed in SEEDS:
        machine = Simulation(gputune, scatter=0.03, process_scatter=0.01, seed=seed)
        entry = machine.tune(sweep=sweep, baseline={"flush": "each"})
        claims += entry["result"].get("speedup_ci", [1])[0] > 1
        changes += entry["settings"]["flush"] != "each"
    assert claims <= len(SEEDS) / 20 and changes == claims

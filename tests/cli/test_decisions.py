"""What a run chooses, and how it spends its budget, on the made-up machine."""

from typing import Any, Dict

import pytest

from harness import ONE_SETTING, Gputune
from simulation import Simulation

LINK_ITEMS = 50e9 / 4096  # a second
BATCHES = {**ONE_SETTING, "batch": [1, 2, 4, 8, 16, 32, 64]}
SWEPT = {"batch", "in_flight", "queues", "affinity", "transfer", "transfer_out", "wait", "flush",
         "host_threads"}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_search_reaches_the_link_in_half_the_budget(gputune: Gputune, seed: int) -> None:
    entry = Simulation(gputune, scatter=0.01, seed=seed).tune(f"--seed={seed}")
    assert Simulation(gputune).measure(entry["settings"])["throughput"] >= 0.97 * LINK_ITEMS
    assert entry["evidence"]["bottleneck"] == "link" and entry["seconds"] < 15
    assert set(entry["explanations"]) == SWEPT


@pytest.mark.parametrize("seed", range(1, 6))
def test_zero_copy_is_found_where_it_wins_only_on_large_batches(gputune: Gputune,
                                                                seed: int) -> None:
    machine = Simulation(gputune, call_us=2, zero_copy_gbs=66, map_us=6, scatter=0.01, seed=seed)
    entry = machine.tune(f"--seed={seed}")
    assert entry["settings"]["transfer"] == "zero_copy"
    assert entry["result"]["throughput"] > 1.05 * LINK_ITEMS


def test_a_busy_host_gets_threads(gputune: Gputune) -> None:
    entry = Simulation(gputune, host_us=2).tune()
    assert entry["settings"]["host_threads"] == 8 and entry["evidence"]["bottleneck"] == "host"


@pytest.mark.parametrize("budget", [3, 10, 30])
@pytest.mark.parametrize("traits", [{"cpu_kernel_us": 3e6}, {"kernel_us": 2e4}, {"open_ms": 900},
                                    {"scatter": 0.2, "process_scatter": 0.2}], ids=str)
def test_nothing_eats_the_budget(gputune: Gputune, traits: Dict[str, float], budget: int) -> None:
    entry = Simulation(gputune, **traits).tune(f"--budget={budget}s")
    assert entry["seconds"] <= budget and entry["settings"]["device"] == "Simulated GPU"


def test_a_slow_device_is_compared_near_its_own_best(gputune: Gputune) -> None:
    Simulation(gputune, launches=2000, cpu_kernel_us=400).tune()
    on_cpu = [int(row["batch"]) for row in gputune.trials("search") if "CPU" in row["device"]]
    assert max(on_cpu) >= 64


@pytest.mark.parametrize("batches", [{}, {"batch": [1, 64, 4096]}], ids=["default", "sparse"])
def test_slow_requests_do_not_hide_what_batching_gains(gputune: Gputune, batches: Any) -> None:
    """A request takes 30 ms whatever it holds, and on the CPU 0.3 ms more for each item."""
    entry = Simulation(gputune, launches=6000, cpu_kernel_us=300).tune(sweep=batches)
    assert entry["settings"]["device"] == "Simulated GPU" and entry["settings"]["batch"] >= 4096


def test_the_climb_suits_a_sweep_without_its_usual_counts(gputune: Gputune) -> None:
    Simulation(gputune, launches=2000).tune(sweep={"in_flight": [1, 16]})
    climbed = [int(row["batch"]) for row in gputune.trials("search")][:8]
    assert climbed == [1, 4, 16, 64, 256, 1024, 4096, 8192]


@pytest.mark.parametrize("traits, keys", [
    ({"kernel_us": 3e6}, {"sweep": ONE_SETTING}),
    ({"kernel_us": 5000}, {"sweep": {**ONE_SETTING, "batch": [1, 65536]},
                           "goal": {"minimize": "latency_p50"}})], ids=["one", "latency"])
def test_a_search_with_nothing_left_to_gain_is_not_cut_short(gputune: Gputune, traits: Any,
                                                             keys: Any) -> None:
    assert "cut_short" not in Simulation(gputune, **traits).tune(**keys)["evidence"]


def test_a_count_that_has_levelled_off_is_not_cut_short(gputune: Gputune) -> None:
    """The baseline wins, time allows neither of its neighbours, and batch 1 is as fast."""
    sweep = {**ONE_SETTING, "batch": [1, 1000, 2000, 4000]}
    machine = Simulation(gputune, kernel_us=200)
    entry = machine.tune("--trials=2", sweep=sweep, baseline={"batch": 2000})
    assert "1000 and 4000 were not measured" in entry["explanations"]["batch"]["why"]
    assert "cut_short" not in entry["evidence"]


def test_single_requests_do_not_dilute_whole_windows(gputune: Gputune) -> None:
    machine = Simulation(gputune, launches=20000, kernel_us=500, host_us=100)
    entry = machine.tune(sweep={"batch": [1, 2, 4], "in_flight": [4]})
    assert entry["settings"]["batch"] == 4
    assert max(entry["explanations"]["batch"]["relative"].values()) == 1


@pytest.mark.parametrize("traits, cut", [
    ({}, False), ({"kernel_us": 500}, False), ({"launches": 6000}, True),
    ({"launches": 40000, "kernel_us": 2e4, "cpu_kernel_us": 2}, True)], ids=str)
def test_the_report_says_when_more_budget_may_find_better(gputune: Gputune, cut: bool,
                                                          traits: Dict[str, float]) -> None:
    machine = Simulation(gputune, **traits)
    found = machine.tune()["result"]["throughput"]
    report = " ".join(machine("report", "workload.profile.yaml").stdout.split())
    assert ("The search was cut short" in report) == cut
    assert (machine.tune("--budget=10m")["result"]["throughput"] > 1.1 * found) == cut


def test_a_value_timed_on_single_requests_is_not_called_slower(gputune: Gputune) -> None:
    explanation = Simulation(gputune, launches=6000).tune()["explanations"]["in_flight"]
    assert any(row["in_flight"] == "8" and row["requests"] == "1"
               for row in gputune.trials("search", "explain"))
    assert "8" not in explanation["relative"] and "8 were not measured" in explanation["why"]


def test_every_knob_has_a_figure_when_time_is_short(gputune: Gputune) -> None:
    entry = Simulation(gputune, launches=2000).tune("--budget=8s")
    assert "not measured in time" in str(entry["explanations"])
    assert all(len(entry["explanations"][knob]["relative"]) > 1 for knob in SWEPT)


def test_the_search_keeps_to_its_trials_and_to_the_rules(gputune: Gputune) -> None:
    sweep = {**ONE_SETTING, "batch": [1, 2, 4], "in_flight": [1, 2, 4], "queues": [1, 2, 4]}
    Simulation(gputune).tune("--trials=6", sweep=sweep, where=["batch * in_flight <= 4"])
    rows = gputune.trials("baseline", "search", "confirm", "explain")
    assert all(int(row["batch"]) * int(row["in_flight"]) <= 4 for row in rows)
    assert all(int(row["queues"]) <= int(row["in_flight"]) for row in rows)
    searched = gputune.trials("baseline", "search")
    assert len({(row["batch"], row["in_flight"], row["queues"]) for row in searched}) == 6


def test_a_tie_goes_to_less_memory(gputune: Gputune) -> None:
    sweep = {**ONE_SETTING, "batch": [512, 1024, 2048], "in_flight": 4, "queues": 4,
             "transfer": "pinned"}
    assert Simulation(gputune).tune(sweep=sweep)["settings"]["batch"] == 512


def test_drift_does_not_make_a_slower_setting_tie(gputune: Gputune) -> None:
    """Batch 600 is 5% slower, and would win a tie by its memory."""
    sweep = {**ONE_SETTING, "batch": [600, 1024], "transfer": "pinned"}
    winners = [Simulation(gputune, scatter=0.01, drift=0.12, seed=seed).tune(sweep=sweep)
               ["settings"]["batch"] for seed in range(20)]
    assert winners == [1024] * 20


def test_among_settings_that_are_alike_every_seed_picks_the_same(gputune: Gputune) -> None:
    """The link bounds them all, and none has less memory."""
    sweep = {"batch": 1024, "in_flight": 4, "queues": 4}
    winners = [Simulation(gputune, scatter=0.02, seed=seed).tune("--trials=30", f"--seed={seed}",
                                                                 sweep=sweep)["settings"]
               for seed in range(20)]
    assert winners.count({**ONE_SETTING, **sweep, "device": "Simulated GPU",
                          "transfer": "pinned"}) >= 16


@pytest.mark.parametrize("sweep, waits", [({"host_threads": [1, 14]}, False),
                                          ({"host_threads": [1, 15]}, True),
                                          ({"affinity": "one_core"}, True)], ids=str)
def test_the_cpu_gets_ready_during_the_gpus_climb_if_cores_are_spare(gputune: Gputune, sweep: Any,
                                                                     waits: bool) -> None:
    Simulation(gputune, cpu_kernel_us=1).tune(sweep=sweep)
    first = next(row for row in gputune.trials("search") if "CPU" in row["device"])
    assert (float(first["seconds"]) > 0.2) == waits


def test_the_model_starts_no_gpu_process_for_another_binding(gputune: Gputune) -> None:
    """The best has several threads, so only its explanation tries them on one core."""
    for seed in range(5):
        entry = Simulation(gputune, host_us=2, scatter=0.02).tune(f"--seed={seed}")
        assert {row["affinity"] for row in gputune.trials("search")} == {"inherit"}
        assert "one_core" in entry["explanations"]["affinity"]["relative"]


def test_a_leading_baseline_with_another_binding_does_not_stop_the_model(gputune: Gputune) -> None:
    baseline = {"batch": 4096, "in_flight": 4, "queues": 4, "transfer": "pinned",
                "affinity": "inherit"}
    Simulation(gputune, kernel_us=1).tune(sweep={"affinity": ["one_core"]}, baseline=baseline,
                                          parameters={"a": [*range(6)], "b": [*range(6)]})
    assert len({(row["a"], row["b"]) for row in gputune.trials("search")}) > 15


def test_three_leaders_reach_the_final_wherever_the_climbs_best_ranks(gputune: Gputune) -> None:
    sweep = {**ONE_SETTING, "batch": 64, "transfer": ["pinned", "mapped", "host_ptr"]}
    for seed in range(10):
        Simulation(gputune, scatter=0.01, seed=seed).tune(sweep=sweep, baseline={"batch": 1})
        assert len({row["transfer"] for row in gputune.trials("confirm")
                    if row["batch"] == "64"}) == 3


def test_lucky_rivals_leave_a_stored_setting_alone(gputune: Gputune) -> None:
    """The kernels bound many settings alike."""
    traits = {"kernel_us": 0.1, "scatter": 0.04, "process_scatter": 0.015, "drift": 0.02}
    Simulation(gputune, **traits).tune()
    kept = [Simulation(gputune, **traits, seed=seed).keeps_profile(f"--seed={seed}")
            for seed in range(2, 42)]
    assert sum(kept) >= 36


@pytest.mark.parametrize("stored, scatter", [(700, 0.003), (400, 0.02)], ids=["4%", "12%"])
def test_a_stored_setting_gives_way_to_a_true_lead(gputune: Gputune, stored: int,
                                                   scatter: float) -> None:
    sweep = {**ONE_SETTING, "batch": [stored, 1024], "transfer": "pinned"}
    machine = Simulation(gputune, scatter=scatter)
    machine.tune(f"--set=batch={stored}", "-o", "workload.profile.yaml", sweep=sweep,
                 baseline={"batch": 1})
    assert machine.json("run", env=machine.environment())["settings"]["batch"] == 1024


@pytest.mark.parametrize("limits, batch", [({}, 64), ({"device_memory": "100KiB"}, 8),
                                           ({"latency_p99": "40us"}, 16)])
def test_a_limit_rules_out_faster_settings(gputune: Gputune, limits: Any, batch: int) -> None:
    entry = Simulation(gputune).tune(sweep=BATCHES, goal={"limits": limits})
    assert entry["settings"]["batch"] == batch


@pytest.mark.parametrize("metric", ["latency_p50", "latency_p99"])
def test_a_winner_must_keep_a_limit_in_a_new_process(gputune: Gputune, metric: str) -> None:
    """The baseline and the search have a process each. In any other, a request of 16 takes 41 us
    instead of 31."""
    machine = Simulation(gputune, later_from=2, later_speed=0.75)
    entry = machine.tune(sweep=BATCHES, goal={"limits": {metric: "40us"}})
    assert entry["settings"]["batch"] == 8
    assert entry["result"]["latency_p99_us"] == pytest.approx(23.1 / 0.75, rel=0.02)
    assert "batch=16, 32 and 64 break the limit" in entry["explanations"]["batch"]["why"]


@pytest.mark.parametrize("limit, batch", [("80us", 16), ("95us", 32)])
def test_the_best_that_keeps_a_limit_in_new_processes_wins(gputune: Gputune, limit: str,
                                                           batch: int) -> None:
    """In a new process a request of 16 takes 62 us, and one of 32 takes 94."""
    machine = Simulation(gputune, later_from=2, later_speed=0.5)
    entry = machine.tune(sweep=BATCHES, goal={"limits": {"latency_p99": limit}})
    assert entry["settings"]["batch"] == batch


@pytest.mark.parametrize("metric", ["latency_p50", "latency_p99"])
def test_a_limit_that_no_new_process_keeps_is_missed(gputune: Gputune, metric: str) -> None:
    machine = Simulation(gputune, later_speed=0.7)
    entry = machine.tune(sweep=ONE_SETTING, goal={"limits": {metric: "20us"}}, code=1)
    assert entry["result"][f"{metric}_us"] == pytest.approx(16.1 / 0.7, rel=0.02)
    assert not list(gputune.folder.glob("*.profile.yaml"))


@pytest.mark.parametrize("slow, share, said", [(3, 0.99, "at that ceiling"),
                                               (9, 1.24, "the headroom is not known")])
def test_a_ceiling_below_the_winner_is_timed_again(gputune: Gputune, slow: int, share: float,
                                                   said: str) -> None:
    sweep = {**ONE_SETTING, "in_flight": 2, "queues": 2}
    machine = Simulation(gputune, kernel_us=5000, ceiling_speed=0.8, slow_ceilings=slow)
    entry = machine.tune(sweep=sweep, baseline={"in_flight": 2, "queues": 2})
    assert entry["evidence"]["share"] == pytest.approx(share, abs=0.015)
    (finding,) = [one for one in entry["advice"] if one["id"] == "bottleneck"]
    assert said in finding["evidence"]

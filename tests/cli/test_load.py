"""Arrivals and `rate: max`. The simulated machine runs the real loop on fixed service times."""

import math
from decimal import Decimal, localcontext

import pytest
import yaml

from harness import FIXTURES, ONE_SETTING
from layer import TRANSFERS, logged, named, read_log
from simulation import Simulation

SERVICE_US = 1000
ONE_SERVER = {"kernel_us": SERVICE_US, "item_bytes": 0, "call_us": 0}


def share_within(load, latency_us):
    """Of the items in an M/D/1 queue, by Erlang's formula. Its terms cancel, hence the digits."""
    with localcontext() as context:
        context.prec = 100
        wait, rate = Decimal(latency_us / SERVICE_US - 1), Decimal(load)
        terms = ((rate * (k - wait)) ** k / math.factorial(k) * (rate * (wait - k)).exp()
                 for k in range(math.ceil(wait)))
        return float((1 - rate) * sum(terms))


def first_true(holds, low, high):
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def theory_us(load, fraction):
    return first_true(lambda time: share_within(load, time) >= fraction, SERVICE_US, 50_000)


def served(gputune, load, seconds, *settings, code=0, **traits):
    machine = Simulation(gputune, **{**ONE_SERVER, **traits})
    machine.write_workload(load=load)
    return machine.json("measure", "workload.yaml", f"--time={seconds}s", *settings, code=code,
                        env=machine.environment())["result"]


@pytest.mark.parametrize("load", [0.5, 0.6, 0.7, 0.8, 0.9])
def test_latencies_agree_with_queueing_theory(gputune, load):
    result = served(gputune, {"arrivals": "poisson", "rate": 1000 * load}, 300)
    assert result["latency_p50_us"] == pytest.approx(theory_us(load, 0.5), rel=0.15)
    assert result["latency_p99_us"] == pytest.approx(theory_us(load, 0.99), rel=0.15)
    assert result["capacity"] == pytest.approx(1000, rel=0.01)


def test_a_stall_shows_in_full_in_every_item_that_it_held_up(gputune):
    load = {"arrivals": "constant", "rate": 5000}
    calm = served(gputune, load, 0.5, kernel_us=100)
    stalled = served(gputune, load, 0.5, kernel_us=100, pause_ms=300)
    assert calm["latency_p99_us"] == pytest.approx(100, rel=0.02)
    # The queue takes as long again to drain, so latencies are spread evenly up to the stall.
    assert stalled["latency_p99_us"] == pytest.approx(297_000, rel=0.02)
    assert stalled["latency_p50_us"] == pytest.approx(150_000, rel=0.06)


@pytest.mark.parametrize("max_wait, slowest_us", [
    ("0", 1), ("2500us", 2500 + 4), ("1s", 7000 + 8)])
def test_a_request_leaves_when_it_is_full_or_its_oldest_has_waited(gputune, max_wait, slowest_us):
    result = served(gputune, {"arrivals": "constant", "rate": 1000}, 1, "--set=batch=8",
                    f"--set=max_wait={max_wait}", kernel_us=1)
    assert result["latency_p99_us"] == pytest.approx(slowest_us, rel=0.02, abs=0.3)


@pytest.mark.parametrize("arrivals", ["poisson", "constant"])
def test_a_queue_that_grows_is_an_overload_and_no_figure(gputune, arrivals):
    result = served(gputune, {"arrivals": arrivals, "rate": 1020}, 1, code=1)
    assert result["status"] == "overloaded" and "latency_p99_us" not in result
    assert result["capacity"] == pytest.approx(1000, rel=0.01)


@pytest.mark.parametrize("seconds", [50, 0.1], ids=["whole", "its busiest part"])
def test_a_recorded_burst_queues_up_and_is_no_overload(gputune, seconds):
    times = sorted([1.7e9 + second / 10 for second in range(50)] + [1.7e9 + 3.05] * 40)
    gputune.write("times.txt", "# seconds\n" + "".join(f"{time}\r\n" for time in times))
    result = served(gputune, {"arrivals": {"file": "times.txt"}}, seconds)
    assert result["throughput"] == pytest.approx(89 / 4.9, rel=0.01)
    assert result["latency_p99_us"] == pytest.approx(40 * SERVICE_US, rel=0.02)


def test_the_highest_rate_is_the_one_that_theory_gives(gputune):
    machine = Simulation(gputune, **ONE_SERVER)
    entry = machine.tune("--budget=400s", load={"rate": "max"}, sweep=ONE_SETTING,
                         goal={"limits": {"latency_p99": "8ms"}})
    highest = 1000 * first_true(lambda load: share_within(load, 8000) < 0.99, 0.1, 0.99)
    assert 0.85 * highest < entry["result"]["throughput"] <= highest
    assert entry["result"]["confirmed"] and entry["result"]["latency_p99_us"] <= 8000


def test_a_run_finds_a_setting_and_its_rate_and_draws_both_curves(gputune):
    machine = Simulation(gputune, call_us=50, kernel_us=5, scatter=0.02)
    entry = machine.tune("--html=page.html", load={"rate": "max"},
                         goal={"limits": {"latency_p99": "2ms"}})
    result, load = entry["result"], entry["evidence"]["load"]
    assert 160_000 < result["throughput"] < 200_000 and result["confirmed"]
    assert result["speedup"] == pytest.approx(
        result["throughput"] / entry["baseline"]["result"]["throughput"], rel=0.25)
    for whose in "winner", "baseline":
        points = load[whose]["rates"]
        assert [point["throughput"] for point in points] == sorted(p["throughput"] for p in points)
        assert len(points) > 4 and points[0]["latency_p99_us"] < points[-1]["latency_p99_us"]
    memories = [other["result"]["device_memory_bytes"] for other in entry["evidence"]["trade_offs"]]
    assert min(memories) < result["device_memory_bytes"]
    report = machine("report", "workload.profile.yaml", env=machine.environment()).stdout
    assert f"{result['throughput']:,} |#" in report and "Trade-offs that were seen" in report
    assert max(map(len, report.splitlines())) <= 80
    assert "not from the two rates above" in " ".join(report.split())
    page = (gputune.folder / "page.html").read_text()
    assert 'class="curve winner"' in page and 'class="curve baseline"' in page
    wait = machine("get", "workload.profile.yaml", "max_wait", env=machine.environment()).stdout
    assert int(wait) == entry["settings"]["max_wait"]


def test_a_queue_that_builds_up_slowly_does_not_pass_for_a_short_one(gputune):
    """With one in flight, a request of 128 takes so long that the next is padded to 256."""
    machine = Simulation(gputune, kernel_us=90, call_us=100)
    entry = machine.tune(load={"rate": "max"}, goal={"limits": {"latency_p99": "20ms"}},
                         sweep={**ONE_SETTING, "batch": [32, 256]})
    assert entry["settings"]["batch"] == 32 and entry["result"]["throughput"] > 8500


def test_stalls_that_short_trials_miss_leave_no_rate(gputune):
    machine = Simulation(gputune, kernel_us=100, pause_ms=30)
    entry = machine.tune(load={"rate": "max"}, sweep=ONE_SETTING, code=1,
                         goal={"limits": {"latency_p99": "5ms"}})
    assert entry["result"]["broken_limit"] == "latency_p99"


def test_at_a_given_rate_an_overloaded_baseline_gives_way(gputune):
    machine = Simulation(gputune, call_us=50, kernel_us=5)
    entry = machine.tune(load={"rate": 20000})
    assert entry["goal"] == {"minimize": "latency_p99"}
    assert entry["baseline"]["result"]["status"] == "overloaded"
    assert entry["result"]["throughput"] == 20000 and entry["result"]["latency_p99_us"] < 400


def test_a_load_that_nothing_serves_names_the_fastest(gputune):
    machine = Simulation(gputune, call_us=50, kernel_us=5)
    machine.write_workload(load={"rate": 1e6}, sweep={**ONE_SETTING, "batch": [1, 30]})
    said = " ".join(machine("run", code=1, env=machine.environment()).stdout.split())
    assert "keeps up with the load. The fastest serves about 9" in said and "batch=30" in said


def test_a_limit_on_latency_without_a_load_says_how_to_add_one(gputune):
    machine = Simulation(gputune)
    machine.write_workload(sweep=ONE_SETTING, goal={"limits": {"latency_p99": "5ms"}})
    report = machine("run", env=machine.environment()).stdout
    assert "'load: {arrivals: poisson, rate: max}'" in report and "max_wait" not in report


def test_without_a_load_max_wait_is_a_free_name(gputune):
    gputune.write("workload.yaml", """
        command: {run: "echo {max_wait}", metrics: {cost: {regex: "(.+)s"}}}
        parameters: {max_wait: [20s, 5s]}
        sweep: {affinity: inherit}
        goal: {minimize: cost}
    """)
    entry = gputune.json("run", "--budget=5s")
    assert entry["baseline"]["settings"]["max_wait"] == "20s"
    assert gputune("get", "workload.profile.yaml", "max_wait").stdout == "5s\n"
    assert gputune.json("measure", "workload.yaml", "--time=1ms", "--profile",
                        "workload.profile.yaml")["result"]["cost"] == 5


RECORDED = {"load": {"arrivals": {"file": "times.txt"}}}


@pytest.mark.parametrize("keys, times, complaint", [
    ({"load": {"arrivals": "poisson"}}, "", "'rate'"),
    ({"load": {"arrivals": "times.txt", "rate": 1}}, "", "write {file: PATH}"),
    ({"load": {"rate": 0}}, "", "rate takes items a second"),
    ({"load": {"rate": "max"}}, "", "needs a limit on latency"),
    ({"load": {"rate": "max"}, "goal": {"minimize": "host_cores"}}, "", "seeks throughput"),
    ({"load": {"rate": 5}, "goal": {"maximize": "throughput"}}, "", "write 'rate: max'"),
    ({"load": {"rate": 5}, "sweep": {"max_wait": "10ns"}}, "", "whole microseconds"),
    ({"sweep": {"max_wait": "1ms"}}, "", "needs a 'load'"),
    (RECORDED, "0\n1ms\nsoon\n", "line 3 of times.txt is no time"),
    (RECORDED, "0.2\n0.1\n", "line 2 of times.txt is earlier"),
    (RECORDED, "3\n3\n", "two different times"),
    (RECORDED, "0\n1700000000000\n", "in seconds?"),
])
def test_mistakes_are_named(gputune, keys, times, complaint):
    machine = Simulation(gputune)
    machine.write_workload(**keys)
    gputune.write("times.txt", times)
    assert complaint in machine("run", "--dry-run", code=2, env=machine.environment()).stderr


def test_a_profile_is_stale_once_the_load_or_its_recording_changes(gputune):
    machine = Simulation(gputune)
    gputune.write("times.txt", "0\n0.001\n0.002\n")
    machine.tune(sweep=ONE_SETTING, **RECORDED)
    machine("check", "--workload-only", "workload.profile.yaml")
    gputune.write("times.txt", "0\n0.0015\n0.002\n")
    machine("check", "--workload-only", "workload.profile.yaml", code=1)


def on_pocl(gputune, *settings, step=None, kernel=("", ""), keys=None, **options):
    """Three items arrive at once, and no more for a long while."""
    workload = {**yaml.safe_load((FIXTURES / "blend.yaml").read_text()), **RECORDED, **(keys or {})}
    workload["steps"][0].update(step or {"local": 64})
    gputune.write("workload.yaml", yaml.safe_dump(workload))
    gputune.write("blend.cl", (FIXTURES / "blend.cl").read_text().replace(*kernel))
    gputune.write("times.txt", "0\n0\n0\n60\n60\n60\n")
    flags = [f"--set={one}" for one in ("batch=8", "in_flight=2", *settings)]
    return gputune.json("measure", "workload.yaml", "--time=20ms", *flags, **options)["result"]


@pytest.mark.parametrize("touch", ["all", "sample"])
@pytest.mark.parametrize("transfer, wait", zip(TRANSFERS, ["block", "poll", "sleep"] * 2))
def test_partial_batches_are_right_in_every_mode(gputune, transfer, wait, touch):
    result = on_pocl(gputune, f"transfer={transfer}", f"wait={wait}", "flush=late",
                     f"host_threads={1 + (touch == 'all')}", keys={"host": {"touch": touch}})
    assert result["verified"] and ("arrival_lag_us" in result) == (wait == "poll")


@pytest.mark.parametrize("keys, step, items", [
    ({}, None, 4),
    ({"where": ["batch != 4"]}, None, 8),
    ({}, {"local": "batch == 4 ? 3 : 64"}, 8),
    ({"verify": {"across_batches": False}}, None, 8),
], ids=["padded to a power of two", "ruled out", "refused", "of one size only"])
def test_a_partial_batch_moves_only_what_it_must(gputune, keys, step, items):
    log = gputune.folder / "calls"
    on_pocl(gputune, keys=keys, step=step, env=logged(log))
    assert named(read_log(log), "EnqueueWriteBuffer")[-1]["bytes"] == items * 4096


def test_each_size_of_request_has_a_graph_of_its_own(gputune):
    assert on_pocl(gputune, "launch=graph")["verified"]


def test_a_kernel_that_is_wrong_only_on_few_items_is_caught(gputune):
    skips = ("out[i] = x;", "if (get_global_size(0) != 2048 || i != 1500) out[i] = x;")
    result = on_pocl(gputune, kernel=skips, code=1)
    assert result["status"] == "wrong_output"
    assert result["detail"].startswith("with 2 of a batch's items, ")

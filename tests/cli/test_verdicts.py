"""What a run stores and says for programs whose figures follow a formula."""

import json
from typing import Any, Dict

import pytest

from harness import ONE_SETTING, Gputune
from simulation import Simulation

# `n` counts the earlier runs with the same way, `all` those of all ways; `z` is nearly normal.
PROGRAM = """
    BEGIN {
        while ((getline line < "runs") > 0) { all++; n += line == way }
        print way >> "runs"
        srand(all + 1000 * ENVIRON["SEED"])
        for (i = 0; i < 12; i++) z += rand() - 0.5
        p99 = 1
        FORMULA
        print "rate", rate, "p99", p99, "ms"
    }
"""


def tune(gputune: Gputune, formula: str, ways: str, seed: int = 1, **keys: Any) -> Dict[str, Any]:
    """The first of the ways, one letter each, is the baseline."""
    metrics = {"throughput": {"regex": r"rate (\S+)"}, "latency_p99": {"regex": r"p99 (\S+) (ms)"}}
    gputune.write("app.awk", PROGRAM.replace("FORMULA", formula))
    gputune.write("workload.yaml", json.dumps({
        "command": {"run": "awk -v way={way} -v tag={tag} -f app.awk", "metrics": metrics},
        "parameters": {"way": list(ways), "tag": keys.pop("tags", [0])}, "budget": "10m",
        "sweep": {"affinity": "inherit"}, "baseline": {"way": ways[0]}, **keys}))
    for old in ("runs", "workload.profile.yaml"):
        (gputune.folder / old).unlink(missing_ok=True)
    entry: Dict[str, Any] = gputune.json("run", f"--seed={seed}", env={"SEED": str(seed)})
    return entry


def report(gputune: Gputune) -> str:
    return " ".join(gputune("report", "workload.profile.yaml").stdout.split())


@pytest.mark.parametrize("formula, winner, gain", [
    ('rate = way == "c" ? (n ? 250 : 20) : 100', "c", 2.5),
    ("rate = all ? 100 : 10", "a", 1),
    ('rate = way == "b" ? (n % 8 == 7 ? 10 : 130) : 100', "a", 1),
    ('rate = way == "b" ? (n % 9 == 8 ? 5 : 200) : way == "c" ? 150 : 100', "c", 1.5),
    ('rate = way == "a" ? 500 : 100; if (way == "a" && n % 10 == 0) exit 1', "a", 1),
    ('rate = way == "b" ? 200 : 100; if (way == "b" && n == 0) exit 1', "b", 2),
    ('rate = way == "b" ? 200 : 100; if (way == "b" && n % 6 == 5) exit 1', "a", 1),
    ('rate = way == "b" ? (n == 1 ? 900 : 100) : way == "c" ? 140 : 100', "c", 1.4),
    ('rate = way == "c" ? (n < 2 ? 20 : 250) : 100', "c", 2.5),
    ('rate = way == "b" ? 50 : 100; if (way == "a" && n % 7 > 4) exit 1', "a", 1),
], ids=["cold best", "cold baseline", "stalls", "stalling leader", "flaky baseline", "failed once",
        "flaky leader", "lucky once", "cold twice", "baseline fails twice in a row"])
def test_the_winner_is_the_best_in_the_long_run(gputune: Gputune, formula: str, winner: str,
                                                gain: float) -> None:
    entry = tune(gputune, formula, "abc")
    assert (entry["settings"]["way"], entry["result"]["speedup"]) == (winner, gain)
    assert entry["result"]["confirmed"]


@pytest.mark.parametrize("p99, winner", [("9.8", "b"), ("n % 7 == 6 ? 12 : 2", "a")])
def test_a_limit_needs_no_margin_but_holds_in_every_run(gputune: Gputune, p99: str,
                                                        winner: str) -> None:
    formula = f'rate = 100; if (way == "b") {{ rate = 300; p99 = {p99} }}'
    entry = tune(gputune, formula, "ab", goal={"limits": {"latency_p99": "10ms"}})
    assert entry["settings"]["way"] == winner


def test_a_baseline_that_is_just_within_its_limit_is_not_replaced_by_a_slower(
        gputune: Gputune) -> None:
    formula = 'rate = way == "a" ? 100 : 50; if (way == "a") p99 = 9.5 + 0.1 * z'
    entry = tune(gputune, formula, "ab", goal={"limits": {"latency_p99": "10ms"}})
    assert entry["settings"]["way"] == "a"


def test_only_a_knob_that_gains_is_changed_explained_and_advised(gputune: Gputune) -> None:
    formula = 'rate = (way == "b" ? 300 : 100) * exp(0.005 * z) / (1 + all / 1000)'
    entry = tune(gputune, formula, "ab", tags=[0, 1, 2, 3])
    assert (entry["settings"]["way"], entry["settings"]["tag"]) == ("b", 0)
    low, high = entry["result"]["speedup_ci"]
    assert low <= 3 <= high
    assert "er" not in entry["explanations"]["tag"]["why"].replace("difference", "")
    assert "What to change first 1. Set way to b: " in report(gputune)


def test_a_parameter_that_gains_only_in_company_is_no_first_step(gputune: Gputune) -> None:
    entry = tune(gputune, 'rate = way == "b" && tag == 1 ? 400 : 100', "ab", tags=[0, 1])
    assert [(one["id"], one["gain"], one["from"]) for one in entry["advice"][:2]] == [
        ("parameter", 4, {"tag": 1}), ("parameter", 4, {"way": "b"})]
    assert "What to change first" not in report(gputune)


def test_advice_that_a_where_rules_out_is_no_failure(gputune: Gputune) -> None:
    entry = tune(gputune, 'rate = 100 * (way == "b" ? 2 : 1) * (1 + tag)', "ab", tags=[0, 1],
                 where=["tag == 0 || way == 'b'"])
    assert (entry["settings"]["way"], entry["settings"]["tag"]) == ("b", 1)
    assert entry["trials"]["unsupported"] > 0 and "failures" not in entry["evidence"]
    assert "unsupported" not in gputune("run").stderr


def test_a_commands_cold_start_is_never_called_fine(gputune: Gputune) -> None:
    evidence = tune(gputune, "rate = 100", "a")["evidence"]
    assert "cold-start" not in [remark["id"] for remark in evidence["fine"]]


TWINS = {"sweep": ONE_SETTING, "parameters": {"twin": [0, 1]}, "baseline": {"twin": 0}}


@pytest.mark.parametrize("speed", [1, 1.04, 1.15])
def test_words_interval_and_setting_agree(gputune: Gputune, speed: float) -> None:
    for seed in range(15):
        entry = Simulation(gputune, twin_speed=speed, scatter=0.1, seed=seed).tune(**TWINS)
        changed = entry["settings"]["twin"] == 1
        words = report(gputune)
        assert changed == (entry["result"].get("speedup_ci", [0])[0] >= 1)
        assert changed == ("Use the setting below" in words) == ("what you have" not in words)


def test_an_open_lead_is_not_advised_and_the_budget_named_settles_it(gputune: Gputune) -> None:
    machine = Simulation(gputune, twin_speed=1.3, kernel_us=8e5, scatter=0.05)
    entry = machine.tune(**TWINS)
    assert entry["settings"]["twin"] == 0 and not entry["result"]["confirmed"]
    assert entry["evidence"]["contender"]["settings"] == {"twin": 1}
    seconds = entry["evidence"]["budget_needed_seconds"]
    assert report(gputune).split(" ", 3)[3].startswith("Unconfirmed: twin=1 measured 1.")
    assert f"--budget {seconds}s would do" in report(gputune)
    entry = machine.tune(f"--budget={seconds}s", **TWINS)
    assert entry["settings"]["twin"] == 1 and entry["result"]["confirmed"]
    assert machine.keeps_profile()


def test_parameters_come_first_where_requests_are_slow(gputune: Gputune) -> None:
    entry = Simulation(gputune, twin_speed=16, kernel_us=3e5).tune(parameters={"twin": [0, 1]})
    assert gputune.trials("search")[0]["twin"] == "1"
    assert entry["settings"]["twin"] == 1 and entry["result"]["confirmed"]


@pytest.mark.parametrize("stored", [0, 2])
def test_a_stored_setting_does_not_outlast_one_far_ahead_when_time_is_short(gputune: Gputune,
                                                                            stored: int) -> None:
    machine = Simulation(gputune, twin_speed=16, kernel_us=3e5)
    keys = {"parameters": {"twin": [0, 1], "tag": [0, 2]}, "baseline": {"twin": 0, "tag": 0}}
    machine.tune("--set=twin=0", f"--set=tag={stored}", "-o", "workload.profile.yaml", **keys)
    entry = machine.json("run", env=machine.environment())
    assert entry["settings"]["twin"] == 1 and entry["result"]["confirmed"]

"""A command's figures mean what it meant, and its outputs are checked."""

import json
import os
import struct
from typing import Any, Dict, List, Optional

import pytest

from harness import Gputune
from workloads import findings

RATE = {"regex": r"rate ([\d.]+)"}


def write(gputune: Gputune, script: str, values: List[Any],
          command: Optional[Dict[str, Any]] = None, **keys: Any) -> None:
    gputune.write("job.sh", script)
    gputune.write("workload.yaml", json.dumps({
        "command": {"run": "sh job.sh {x}", "metrics": {"throughput": RATE}, **(command or {})},
        "parameters": {"x": values}, "sweep": {"affinity": "inherit"}, **keys}))


def measure(gputune: Gputune, *choices: Any, code: int = 0) -> Any:
    return gputune.json("measure", "workload.yaml", "--time=1ms",
                        *(f"--set={choice}" for choice in choices), code=code)["result"]


def run(gputune: Gputune, *words: str) -> Any:
    return gputune.json("run", "--exhaustive", *words)


@pytest.mark.parametrize("units, pattern", [(["kH/s", "MH/s"], r"rate ([\d.]+)"),
                                            (["kfoo/s", "Mfoo/s"], r"([\d.]+) (\S+)"),
                                            (["it/s", "it/min"], r"([\d.]+) (\S+)")])
def test_a_unit_that_changes_and_cannot_be_converted_is_named(gputune: Gputune, units: List[str],
                                                              pattern: str) -> None:
    write(gputune, 'echo "rate 5 $1"', units, {"metrics": {"throughput": {"regex": pattern}}})
    assert f"'{units[0]}' and in '{units[1]}'" in gputune("run", code=2).stderr


def test_a_pattern_that_spells_one_unit_reads_the_others(gputune: Gputune) -> None:
    write(gputune, 'echo "took $1"', ["2.5 ms", "850 us", "1.2 s"],
          {"metrics": {"latency_p50": {"regex": r"took ([\d.]+) ms", "unit": "ms"}}},
          goal={"minimize": "latency_p50"})
    assert run(gputune)["result"]["latency_p50_us"] == 850


@pytest.mark.parametrize("name, pattern, printed, fails", [
    ("throughput", r"([\d.]+) fps", "0.0 fps", True), ("took", r"([\d.]+) ms", "0.00 ms", True),
    ("latency_p50", r"([\d.]+) (ms)", "0 ms", True),
    ("errors", r"(\d+) errors/s", "0 errors/s", False),
])
def test_a_rate_or_time_of_zero_is_no_reading(gputune: Gputune, name: str, pattern: str,
                                              printed: str, fails: bool) -> None:
    write(gputune, 'echo rate 1; echo "$1"', [printed],
          {"metrics": {"throughput": RATE, name: {"regex": pattern}}})
    assert ("reads zero" in measure(gputune, code=int(fails)).get("detail", "")) == fails


def test_copies_that_take_turns_do_not_add_up(gputune: Gputune) -> None:
    """The second copy can't end before it has worked its whole time after the first."""
    write(gputune, "exec 9< job.sh; flock 9; sleep 0.2; echo rate 1000", [0], {"items": 200},
          sweep={"copies": 2, "affinity": "inherit"})
    assert measure(gputune)["throughput"] < 1700


def test_scale_ok_exit_and_prepare(gputune: Gputune) -> None:
    write(gputune, 'echo "rate $(cat made)"; rm made; exit $1', [4],
          {"prepare": "sh -c 'echo 1{x} > made'", "ok_exit": 4,
           "metrics": {"throughput": {**RATE, "scale": "x / 8.0"}}})
    assert measure(gputune)["throughput"] == 7
    write(gputune, "echo rate 1", [0], {"ok_exit": [3, 4]})
    assert "exited with code 0" in measure(gputune, code=1)["detail"]
    write(gputune, "echo rate 1", [0], {"prepare": "false"})
    assert measure(gputune, code=1)["detail"] == "prepare: false exited with code 1"


def test_a_limit_with_a_min_and_a_max(gputune: Gputune) -> None:
    metrics = {"throughput": RATE, "level": {"regex": r"level (\d+)"}}
    write(gputune, 'echo "rate $((100 * ($1 - 4) * ($1 - 4) + $1)) level $1"', [1, 3, 5, 9],
          {"metrics": metrics}, goal={"limits": {"level": {"min": 3, "max": 4}}})
    entry = run(gputune)
    assert entry["settings"]["x"] == 3
    assert (entry["goal"]["at_least"], entry["goal"]["limits"]) == ({"level": 3}, {"level": 4})
    report = " ".join(gputune("report", "workload.profile.yaml").stdout.split())
    assert "level at least 3" in report and "level is 1, under the limit of 3" in report
    gputune("check", "workload.profile.yaml", "--measure")


@pytest.mark.parametrize("values, expected", [
    ({"from": 0.1, "to": 0.7, "step": 0.1}, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]),
    ({"from": -0.3, "to": 0.25, "step": 0.1}, [-0.3, -0.2, -0.1, 0, 0.1, 0.2]),
    ({"from": 1e-5, "to": 0.01, "times": 10}, [1e-5, 1e-4, 1e-3, 0.01]),
    ({"from": 1, "to": 2, "step": "1 / 2.0"}, [1, 1.5, 2]),
])
def test_a_range_may_have_fractions(gputune: Gputune, values: Any, expected: List[float]) -> None:
    write(gputune, "", values)
    assert gputune.json("run", "--dry-run")["space"]["x"] == expected


@pytest.mark.parametrize("command, keys, said", [
    ({"ok_exit": 256}, {}, "no exit code"), ({"ok_exit": []}, {}, "lists no code"),
    ({"prepare": ""}, {}, "prepare"), ({"outputs": [{"regex": "("}]}, {}, "bad regex"),
    ({"outputs": {"regex": "a", "type": "int"}}, {}, "only a file has a type"),
    ({"outputs": "a"}, {"verify": {"by": "sum"}}, "'by'"), ({}, {"verify": {"rtol": 1}}, "outputs"),
    ({"metrics": {"throughput": {**RATE, "scale": 0}}}, {}, "above 0"),
    ({}, {"goal": {"limits": {"throughput": {"min": 2, "max": 1}}}}, "below its min"),
    ({}, {"goal": {"limits": {"throughput": {}}}}, "needs 'min' or 'max'"),
    ({}, {"parameters": {"x": {"from": 0.5, "to": 1, "step": 0}}}, "step must be above 0"),
    ({}, {"parameters": {"x": {"from": 0, "to": 1, "step": 1e-9}}}, "over the limit"),
])
def test_mistakes_are_named(gputune: Gputune, command: Any, keys: Any, said: str) -> None:
    write(gputune, "", [0], command, **keys)
    assert said in gputune("run", "--dry-run", code=2).stderr


def test_the_cause_of_a_failure_is_shown_on_the_terminal_alone(gputune: Gputune) -> None:
    write(gputune, """
        [ $1 = 1 ] && echo rate 1 && exit
        echo "Error: no room for $((1000 + 234)) tiles" >&2; seq 100; exit 1""", [1, 2])
    assert "no room for 1234 tiles" in gputune("run", "--report=report.txt", "--csv=a.csv").stdout
    for name in ("report.txt", "a.csv", "workload.profile.yaml"):
        assert "no room" not in (gputune.folder / name).read_text()


@pytest.mark.parametrize("wrapper", ["", "setsid"])
def test_a_time_out_lets_what_a_wrapper_started_clear_up(gputune: Gputune, wrapper: str) -> None:
    gputune.write("client.sh", "trap 'sleep 0.1; : > freed; exit' TERM; : > held; sleep 99 & wait")
    write(gputune, f"{wrapper} sh client.sh; :", [0], timeout="500ms")
    assert measure(gputune, code=1)["status"] == "timed_out"
    assert (gputune.folder / "freed").exists() == (gputune.folder / "held").exists()


def test_a_fast_wrong_setting_never_wins(gputune: Gputune) -> None:
    write(gputune, """
        echo "rate ${1}00"
        [ $1 = 4 ] || echo 'same' > out.txt
        [ $1 = 5 ] && echo 'other' > out.txt
        echo "sum $((1000 + $1 / 2 + ($1 / 3) * 50)) ok"
        """, [1, 2, 3, 4, 5],
          {"outputs": ["out.txt", {"regex": r"sum (\d+)", "verify": {"rtol": 0.01}}]})
    entry = run(gputune)
    assert (entry["settings"]["x"], entry["result"]["verified"]) == (2, True)
    assert [group["detail"] for group in entry["evidence"]["failures"]] == [
        "match 1 of \"sum (\\d+)\" differs from the baseline's: '...'",
        "the command didn't write the file \"out.txt\"",
        "line 1 of \"out.txt\" differs from the baseline's"]


def test_one_setting_is_held_against_the_workloads_own_baseline(gputune: Gputune) -> None:
    write(gputune, "echo rate 1; cp $1 out.bin", [0],
          {"run": "sh job.sh {batch}", "outputs": {"file": "out.bin", "type": "float"}},
          verify={"atol": 0.01}, sweep={"batch": [1, 2, 3]})
    for name, value in (("1", 2.0), ("2", 2.001), ("3", 2.5)):
        (gputune.folder / name).write_bytes(struct.pack("2f", 1, value))
    assert measure(gputune, "batch=2")["verified"]
    assert 'value 1 of "out.bin" is 2.5' in measure(gputune, "batch=3", code=1)["detail"]


def test_a_file_that_is_not_written_is_left_as_it_was(gputune: Gputune) -> None:
    write(gputune, "echo rate 1", [0], {"outputs": "kept.txt"})
    before = os.stat(gputune.write("kept.txt", "mine")).st_mtime_ns
    assert measure(gputune, code=1)["status"] == "wrong_output"
    assert os.stat(gputune.folder / "kept.txt").st_mtime_ns == before


@pytest.mark.parametrize("script, said", [
    ("[ $1 = 1 ] && exit 1; echo a > out", "stood in"), (": > out", '"out" is empty'),
    ("echo $(($1 == 1)) > out", "agree with each other"), ("echo nan > out", "largely NaN"),
])
def test_outputs_that_prove_nothing_are_not_verified(gputune: Gputune, script: str,
                                                     said: str) -> None:
    write(gputune, f"echo rate 1; {script}", [1, 2, 3], {"outputs": "out"})
    entry = run(gputune)
    assert said in entry["result"]["unverified_reason"]
    assert ("baseline-outvoted" in findings(entry)) == ("agree" in said)


def test_a_baseline_that_disagrees_with_itself_is_told_so(gputune: Gputune) -> None:
    write(gputune, "echo rate 1; echo >> out", [0], {"outputs": "out"})
    assert "disagrees with itself" in gputune("run", code=1).stderr

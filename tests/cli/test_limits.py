"""The limits that only a whole run meets. The readers' own are in the unit tests."""

import json
import os
from typing import Any

import pytest

from harness import Gputune


def write_command(gputune: Gputune, run: str, **keys: Any) -> None:
    command = {"run": run, "metrics": keys.pop("metrics", {})}
    gputune.write("workload.yaml", json.dumps({"command": command, **keys}))


def test_a_long_value_is_refused_alone_and_in_many_placeholders(gputune: Gputune) -> None:
    write_command(gputune, "true {x}", parameters={"x": ["a" * 4097]})
    assert "over the limit of 4096" in gputune("run", "--dry-run", code=2).stderr
    write_command(gputune, "true " + "{x}" * 16, parameters={"x": ["a" * 4096]})
    gputune("measure", "workload.yaml")
    write_command(gputune, "true " + "{x}" * 17, parameters={"x": ["a" * 4096]})
    assert "over the limit of 65536" in gputune("measure", "workload.yaml", code=1).stderr


def test_a_rule_that_nothing_meets_is_named_in_a_vast_space(gputune: Gputune) -> None:
    parameters = {f"p{i}": {"from": 1, "to": 100} for i in range(37)}
    write_command(gputune, "true", parameters=parameters, where=["p0 > 100"])
    assert "it breaks `p0 > 100`" in gputune("run", "--dry-run", code=2).stderr


def test_a_dry_run_counts_only_where_the_rules_are_cheap_enough(gputune: Gputune) -> None:
    keys = {"parameters": {name: {"from": 1, "to": 100} for name in "ab"},
            "sweep": {"affinity": "inherit"}}
    write_command(gputune, "true", where=["a <= 50"], **keys)
    assert gputune.json("run", "--dry-run")["allowed"] == 5000
    write_command(gputune, "true", where=["a <= 50", *["+".join("b" * 1000)] * 3], **keys)
    assert gputune.json("run", "--dry-run")["allowed"] is None


def test_a_vast_space_is_counted_in_true_digits(gputune: Gputune) -> None:
    parameters = {f"p{i}": {"from": 1, "to": 100} for i in range(20)}
    write_command(gputune, "true", parameters=parameters, sweep={"affinity": "inherit"})
    assert "has 1e+40 combinations" in gputune("run", "--dry-run").stdout


def test_loops_within_loops_are_counted_together(gputune: Gputune) -> None:
    gputune.copy("blend.cl")
    gputune.write("w.yaml", """
        opencl: {source: blend.cl}
        buffers: {x: {role: inout, type: float, count: 1}}
        steps:
          - repeat: 1e6
            steps: [{repeat: 1e6, steps: [{kernel: blend, args: [x, x, 1], global: 1}]}]
    """)
    assert "would run more than 2097152 steps" in gputune("measure", "w.yaml", code=1).stderr


@pytest.mark.parametrize("source, limit", [
    (";" * (2**20 + 1), "1048576 bytes"),
    ("".join(f"kernel void k{i}() {{}}" for i in range(2049)), "2048 kernels"),
    ("kernel void k(global int *x) {" + "x[" * 65 + "}", "64 levels"),
    ("".join(f"kernel void k{i}(int *a{i}) {{}}" for i in range(1001)), "1000 buffers"),
], ids=["size", "kernels", "subscripts", "buffers"])
def test_init_refuses_a_source_past_a_limit(gputune: Gputune, source: str, limit: str) -> None:
    said = gputune("init", gputune.write("k.cl", source), code=2).stderr
    assert f"over the limit of {limit}" in said


def test_a_limit_has_the_unit_that_the_program_prints(gputune: Gputune) -> None:
    keys = {"metrics": {"wait": {"regex": r"(\d+) (ms|us)"}},
            "sweep": {"batch": [2, 4, 8], "affinity": "inherit"}}
    write_command(gputune, "echo {batch} ms", goal={"minimize": "wait", "limits": {"wait": 5}},
                  **keys)
    assert "prints wait as a time, but its limit is a plain" in gputune("run", code=2).stderr
    write_command(gputune, "echo {batch} ms", goal={"minimize": "wait", "limits": {"wait": "3ms"}},
                  baseline={"batch": 8}, **keys)
    entry = gputune.json("run")
    assert entry["goal"] == {"minimize": "wait", "limits": {"wait_us": 3000}}
    assert entry["result"]["wait_us"] == 2000 and entry["result"]["speedup"] == 4
    report = " ".join(gputune("report", "workload.profile.yaml").stdout.split())
    assert "wait 2 ms" in report and "wait at most 3 ms" in report


def test_a_dry_run_names_the_limits_that_a_trial_would_meet(gputune: Gputune) -> None:
    def complaint(buffer: str = "", step: str = "{kernel: k, global: 1}", code: int = 2) -> str:
        gputune.write("w.yaml", f"""
            opencl: {{source: k.cl}}
            buffers: {{x: {{role: inout, type: float, count: 1{buffer}}}}}
            steps: [{step}]
        """)
        return gputune("run", "w.yaml", "--dry-run", code=code).stderr

    source = gputune.write("k.cl", "\n//")
    loop = "{repeat: 1e6, steps: [{repeat: %s, steps: [{kernel: k, global: 1}]}]}"
    assert "limit of 2097152 steps" in complaint(step=loop % "9")
    assert complaint(step=loop % "9 / batch", code=0) == ""
    header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + "1, " * 33 + "), }\n"
    (gputune.folder / "x.npy").write_bytes(
        b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode() + bytes(4))
    assert "limit of 32 dimensions" in complaint(buffer=", init: {file: x.npy}")
    os.truncate(source, (64 << 20) + 1)
    assert "k.cl is over the limit of 64 MiB" in complaint()
    write_command(gputune, "true " + "{x}" * 17, parameters={"x": ["a" * 4096]})
    assert "over the limit of 65536" in gputune("run", "--dry-run").stderr


def test_a_full_profile_is_found_before_tuning(gputune: Gputune) -> None:
    write_command(gputune, "touch ran")
    head = "gputune_profile: 1\nworkload: {name: workload}\nmachines: []\n#"
    gputune.write("workload.profile.yaml", head.ljust((4 << 20) - 100, "x") + "\n")
    assert "over the limit of 4194304 bytes" in gputune("run", code=2).stderr
    assert not (gputune.folder / "ran").exists()


def test_decimal_commas_are_refused_in_a_parameters_values(gputune: Gputune) -> None:
    gputune.write("workload.yaml", "command: {run: 'app {rate}'}\nparameters: {rate: [0,5, 1,5]}\n")
    assert "2:21: is this one number with a decimal comma" in gputune("run", code=2).stderr

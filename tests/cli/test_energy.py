"""energy_per_item, on the stand-ins for CUDA and NVML."""

import glob
from typing import Any

import pytest

from harness import BUILD, Gputune

PIPELINE = """
    cuda: {source: blend.ptx}
    buffers:
      in:  {role: input, type: float, per_item: 96}
      out: {role: output, type: float, per_item: 96}
    steps: [{kernel: blend, args: [in, out, 1], global: batch * 96}]
    baseline: {wait: sleep}
"""
COMMAND = "\n    command: {run: sleep 0.05, items: 10}\n"
GOAL = "    goal: {minimize: energy_per_item}\n"
WATTS = {"STAND_IN_WATTS": "300"}

without_rapl = pytest.mark.skipif(bool(glob.glob("/sys/class/powercap/intel-rapl:*")),
                                  reason="the processor's energy would count too")


@pytest.fixture(autouse=True)
def stand_ins(pocl_alone: None, gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(gputune.folder))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{BUILD}/tests/cuda:{BUILD}/tests/nvml", prepend=":")
    gputune.copy("cuda/blend.ptx")


def measure(gputune: Gputune, workload: str) -> Any:
    gputune.write("workload.yaml", workload)
    return gputune.json("measure", "workload.yaml", "--time=5ms", env=WATTS)["result"]


@pytest.mark.parametrize("workload", [PIPELINE, pytest.param(COMMAND, marks=without_rapl)],
                         ids=["pipeline", "command"])
def test_it_is_the_power_over_the_rate_where_the_goal_names_it(gputune: Gputune,
                                                               workload: str) -> None:
    result = measure(gputune, workload + GOAL)
    assert 150 < result["energy_per_item"] * result["throughput"] < 600
    assert "energy_per_item" not in measure(gputune, workload)


@pytest.mark.parametrize("workload, env", [
    (PIPELINE + "    goal: {limits: {energy_per_item: 0.5}}", {}),
    (PIPELINE + GOAL, {"STAND_IN_WATTS": "0"}),
    pytest.param(COMMAND + GOAL, {}, marks=without_rapl),
], ids=["limit", "still", "command"])
def test_without_a_counter_it_exits_with_3(gputune: Gputune, workload: str, env: Any) -> None:
    gputune.write("workload.yaml", workload)
    assert "no energy counter" in gputune("run", code=3, env=env).stderr


def test_a_command_may_print_its_own(gputune: Gputune) -> None:
    own = "\n    command: {run: echo 7, metrics: {energy_per_item: {regex: '(7)'}}}\n"
    assert measure(gputune, own + GOAL)["energy_per_item"] == 7


def test_under_a_load_it_is_the_power_over_the_rate_of_arrivals(gputune: Gputune) -> None:
    result = measure(gputune, PIPELINE + GOAL + "    load: {arrivals: constant, rate: 250}\n")
    assert 150 < result["energy_per_item"] * 250 < 600

"""OpenCL on a real GPU, where drivers do what PoCL hides."""

from typing import Any, Dict

import pytest

from harness import BUILD, FIXTURES, Gputune
from layer import TRANSFERS, measure

BUSY: Dict[str, Any] = {"device": "gpu", "batch": 1024, "in_flight": 4, "queues": 4}


@pytest.mark.parametrize("transfer", TRANSFERS)
@pytest.mark.parametrize("workload", ["blend.yaml", "blend-link.yaml"])
def test_every_transfer_mode_is_right(gputune: Gputune, workload: str, transfer: str) -> None:
    assert measure(gputune, workload, {**BUSY, "transfer": transfer})["result"]["verified"]


@pytest.mark.parametrize("transfer_out", ["pinned", "mapped"])
def test_zero_copy_mixes_with_other_modes(gputune: Gputune, transfer_out: str) -> None:
    for modes in (("zero_copy", transfer_out), (transfer_out, "zero_copy")):
        knobs = {**BUSY, **dict(zip(("transfer", "transfer_out"), modes))}
        assert measure(gputune, "blend-link.yaml", knobs)["result"]["verified"]


@pytest.mark.parametrize("workload", ["blend.yaml", "blend-link.yaml"])
def test_zero_copy_without_the_kernels_event_is_caught(gputune: Gputune, workload: str) -> None:
    """`make bench` builds this program with that one wait taken out."""
    if "NVIDIA" not in gputune.json("devices")["devices"][0]["platform"]:
        pytest.skip("only NVIDIA's map is known to end before the kernel")
    gputune.program = BUILD / "tests/bench/gputune-unwaiting"
    answer = measure(gputune, workload, {**BUSY, "transfer": "zero_copy"}, code=1)
    assert answer["status"] == "wrong_output"
    assert measure(gputune, workload, {**BUSY, "transfer": "pinned"})["status"] == "ok"


def test_a_kernel_that_does_not_build_shows_the_log(gputune: Gputune) -> None:
    gputune.copy("blend.yaml")
    gputune.write("blend.cl", (FIXTURES / "blend.cl").read_text().replace("= x;", "= y;"))
    assert "blend.cl:8" in gputune("measure", "blend.yaml", "--set=device=gpu", code=1).stderr

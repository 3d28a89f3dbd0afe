"""CUDA on a real GPU. Needs NVRTC and nvcc. Run: python3 -m pytest tests/gpu/test_cuda.py"""

import subprocess
from pathlib import Path
from typing import Any

import pytest

from harness import FIXTURES, Gputune

CUDA = FIXTURES / "cuda"
SETTINGS = [
    "batch=2 in_flight=2 transfer=pageable wait=sleep",
    "batch=3 in_flight=4 queues=2 host_threads=2 transfer=pinned wait=block",
    "batch=5 in_flight=3 queues=3 transfer=zero_copy wait=poll",
]


def measure(gputune: Gputune, workload: Path, setting: str, code: int = 0) -> Any:
    choices = [word for choice in setting.split() for word in ("--set", choice)]
    return gputune.json("measure", workload, "--time", "30ms", *choices, code=code)


def changed(gputune: Gputune, name: str, old: str, new: str) -> Path:
    text = (CUDA / name).read_text()
    assert old in text
    return gputune.write(Path(name).name, text.replace(old, new))


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_mode_and_wait_gives_fresh_results(gputune: Gputune, setting: str) -> None:
    assert measure(gputune, FIXTURES / "blend-cuda.yaml", setting)["result"]["verified"]


@pytest.mark.parametrize("setting", SETTINGS[1:])
@pytest.mark.parametrize("workload", ["blocks.yaml", "fills.yaml"])
def test_steps_give_the_expected_values(gputune: Gputune, workload: str, setting: str) -> None:
    assert measure(gputune, CUDA / workload, setting)["result"]["verified"]


def test_cpp_names_structs_and_vectors(gputune: Gputune) -> None:
    assert measure(gputune, CUDA / "names.yaml", SETTINGS[1])["result"]["verified"]
    gputune.copy("cuda/names.cu")
    twin = changed(gputune, "names.yaml", "{short: -3}", "{short: -4}")
    assert measure(gputune, twin, "", code=1)["status"] == "wrong_output"


@pytest.mark.parametrize("kind", ["ptx", "cubin"])
def test_compiled_files(gputune: Gputune, kind: str) -> None:
    command = ["nvcc", f"-{kind}", "-arch=native", str(CUDA / "names.cu")]
    subprocess.run(command, cwd=gputune.folder, check=True)
    workload = changed(gputune, "names.yaml", "names.cu", f"names.{kind}")
    assert measure(gputune, workload, SETTINGS[1])["result"]["verified"]


def test_a_block_too_large_is_unsupported(gputune: Gputune) -> None:
    gputune.copy("blend.cu")
    workload = changed(gputune, "../blend-cuda.yaml", "local: 256", "local: batch * 1024")
    assert measure(gputune, workload, "batch=2", code=1)["status"] == "unsupported"


@pytest.mark.parametrize("modes", ["transfer=pageable", "transfer=pinned transfer_out=pageable"])
def test_threads_that_the_drivers_lock_keeps_out_stall_nothing(gputune: Gputune,
                                                               modes: str) -> None:
    setting = f"batch=1024 in_flight=4 queues=4 host_threads=4 {modes}"
    assert measure(gputune, FIXTURES / "blend-cuda.yaml", setting)["status"] == "ok"


def test_a_sticky_error_costs_one_trial(gputune: Gputune) -> None:
    gputune.copy("cuda/trap.yaml", "cuda/blocks.cu")
    entry = gputune.json("run", "trap.yaml", "--exhaustive")
    assert entry["trials"]["failed"] == 1
    assert entry["explanations"]["variant"]["relative"]["2"] > 0

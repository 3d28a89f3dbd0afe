"""Which of NVIDIA's libraries is used, and what is made of its answers, on stand-ins."""

import subprocess

import pytest

from harness import BUILD, ROOT, Gputune


@pytest.fixture(autouse=True)
def stand_ins(pocl_alone: None, gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(gputune.folder))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{BUILD}/tests/cuda:{BUILD}/tests/nvml", prepend=":")


def test_a_slot_that_holds_the_card_back_is_a_slow_link(gputune: Gputune) -> None:
    advice = gputune.json("doctor", "--budget=10min", env={"STAND_IN_OLD_SLOT": "1"})["advice"]
    (finding,) = [each for each in advice if each["id"] == "slow-link"]
    assert "PCIe 9 x16, and could at PCIe 10 x16" in finding["summary"]


def test_the_newest_nvrtc_that_knows_the_card_is_used_with_its_headers(
    gputune: Gputune, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The card is sm_80. The folders are those of CUDA 12's wheels."""
    folder = gputune.write("nvidia/cuda_nvrtc/lib/empty", "").parent
    headers = gputune.write("nvidia/cuda_runtime/include/cuda_fp16.h", "").parent
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder), prepend=":")
    monkeypatch.setenv("STAND_IN_API", "13000")
    gputune.copy("blend-cuda.yaml", "blend.cu")

    def install(version: str, oldest: int) -> None:
        subprocess.run(["cc", "-shared", "-fPIC", ROOT / "tests/nvrtc/nvrtc.c",
                        f"-DOLDEST={oldest}", "-o", folder / f"libnvrtc.so.{version}"], check=True)

    for version in ("13", "12", "11.2"):
        install(version, 90)
    assert "no longer compiles" in gputune("measure", "blend-cuda.yaml", code=3).stderr
    install("12", 80)
    said = gputune("measure", "blend-cuda.yaml", code=None).stderr
    assert "from sm_80 on" in said and "-arch=sm_80" in said
    assert f"-I{folder.parent}/../cuda_runtime/{headers.name}" in said

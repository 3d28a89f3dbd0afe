"""Which of NVIDIA's libraries is used, and what is made of its answers, on stand-ins."""

import pytest

from harness import BUILD, Gputune


@pytest.fixture(autouse=True)
def stand_ins(pocl_alone: None, gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(gputune.folder))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{BUILD}/tests/cuda:{BUILD}/tests/nvml", prepend=":")


def test_a_slot_that_holds_the_card_back_is_a_slow_link(gputune: Gputune) -> None:
    advice = gputune.json("doctor", "--budget=10min", env={"STAND_IN_OLD_SLOT": "1"})["advice"]
    (finding,) = [each for each in advice if each["id"] == "slow-link"]
    assert "PCIe 9 x16, and could at PCIe 10 x16" in finding["summary"]

"""Captures of real programs, moved and tuned. scripts/test-programs runs this."""

import re
from typing import Sequence

import pytest
import yaml

from harness import Gputune, Word
from real_programs import FFMPEG, PYTHON, SCRIPTS

ROUND_TRIP = "sobel_opencl,hwdownload,format=rgba,hwupload,avgblur_opencl=3"


@pytest.mark.parametrize("command, outputs", [
    (FFMPEG.format("testsrc2=s=320x240:r=30", 60, "avgblur_opencl=3,sobel_opencl").split(), 1),
    (FFMPEG.format("smptebars=s=320x240", 30, ROUND_TRIP).split(), 2),
    ("clFFT-client -c -x 1024 -b 16 -p 20".split(), 1),
    ([PYTHON, SCRIPTS / "sharpen.py"], None),
    ([PYTHON, SCRIPTS / "decay.py"], 1),
], ids=["ffmpeg", "round-trip", "clfft", "opencv", "pyopencl"])
def test_it_is_captured_and_tuned(gputune: Gputune, command: Sequence[Word], outputs: int) -> None:
    gputune("capture", "--", *command, env={"OPENCV_OPENCL_DEVICE": ":CPU:"})
    folder = (gputune.folder / "captured").rename(gputune.folder / "moved")
    for path in folder.iterdir():
        assert not re.search(rb"/(tmp|usr|home|root)/", path.read_bytes()), path
    buffers = yaml.safe_load((folder / "workload.yaml").read_text())["buffers"]
    assert outputs in (None, sum("verify" in buffer for buffer in buffers.values()))
    assert gputune.json("run", "moved/workload.yaml", "--budget=15s")["result"]["verified"]

"""Captures of real programs, moved and tuned, and others that compile for long.
scripts/test-programs runs this."""

import re
from typing import Sequence

import pytest
import yaml

from harness import Gputune, Word
from real_programs import FFMPEG, PYTHON, SCRIPTS
from test_capture import LOOPS, capture

ROUND_TRIP = "sobel_opencl,hwdownload,format=rgba,hwupload,avgblur_opencl=3"


@pytest.mark.parametrize("command, outputs", [
    (FFMPEG.format("testsrc2=s=320x240:r=30", 60, "avgblur_opencl=3,sobel_opencl").split(), 1),
    (FFMPEG.format("smptebars=s=320x240", 30, ROUND_TRIP).split(), 2),
    (FFMPEG.replace("rgba", "yuv420p").format("testsrc2=s=160x120", 8, "nlmeans_opencl=r=3:p=3")
     .split(), 4),
    ("clFFT-client -c -x 1024 -b 16 -p 20".split(), 1),
    ([PYTHON, SCRIPTS / "sharpen.py"], None),
    ([PYTHON, SCRIPTS / "decay.py"], 1),
], ids=["ffmpeg", "round-trip", "planes", "clfft", "opencv", "pyopencl"])
def test_it_is_captured_and_tuned(gputune: Gputune, command: Sequence[Word], outputs: int) -> None:
    gputune("capture", "--", *command, env={"OPENCV_OPENCL_DEVICE": ":CPU:"})
    folder = (gputune.folder / "captured").rename(gputune.folder / "moved")
    for path in folder.iterdir():
        assert not re.search(rb"/(tmp|usr|home|root)/", path.read_bytes()), path
    buffers = yaml.safe_load((folder / "workload.yaml").read_text())["buffers"]
    assert outputs in (None, sum("verify" in buffer for buffer in buffers.values()))
    assert gputune.json("run", "moved/workload.yaml", "--budget=15s")["result"]["verified"]


def test_a_binary_names_no_folder(gputune: Gputune) -> None:
    cache = gputune.folder / "cache"
    capture(gputune, "--", LOOPS, "library", "1", env={"POCL_CACHE_DIR": str(cache)})
    assert bytes(cache) not in (gputune.folder / "captured" / "clip.bin").read_bytes()


def test_kernels_stand_in_for_copies_of_images_and_rectangles(gputune: Gputune) -> None:
    steps = capture(gputune, "--", LOOPS, "regions", env={})["steps"]
    assert len(steps) == 6 and steps[-1] == {
        "kernel": "move_rectangle_chars", "args": ["to", 712, 32, 128, "from", 21, 16, 64],
        "global": [9, 2, 2]}


def test_an_item_clears_only_its_own_sums(gputune: Gputune) -> None:
    workload = capture(gputune, "--batch=0", "--", LOOPS, "cleared", env={})
    assert workload["steps"][0]["steps"][0]["args"][0] == {"buffer": "sum", "item": "item"}

"""Real programs alone, watched and with every fix on. scripts/test-programs runs this."""

import os
from typing import Dict, Sequence, Set

import pytest

from harness import BUILD, ROOT, Gputune, Word
from watching import ALL_FIXES, LIBRARY, Report, alone, applied, counts, drive, findings, watch

# Wheels from PyPI bundle a loader of their own, so they are worth a run too.
PYTHON = os.environ.get("GPUTUNE_TEST_PYTHON", "/usr/bin/python3")
SCRIPTS = ROOT / "tests" / "programs"
FFMPEG = (
    "ffmpeg -nostdin -v error -init_hw_device opencl=ocl:0.0 -filter_hw_device ocl -f lavfi "
    "-i {} -frames:v {} -vf format=rgba,hwupload,{},hwdownload,format=rgba -f framemd5 -"
)
OWN_LIBRARY = {"GPUTUNE_WATCH_LIBRARY": str(BUILD / LIBRARY)}


def same_every_way(
    gputune: Gputune,
    command: Sequence[Word],
    env: Dict[str, str],
    acting: Set[str],
    prints_times: bool = False,
) -> Report:
    plain = alone(gputune, *command, env=env)
    watched = gputune("watch", "--trace=trace.json", "--", *command, env=env).stdout
    _, unmended = drive(gputune, "digest", "", *command, env=env | OWN_LIBRARY)
    assert prints_times or watched == plain
    for way, more in (("digest", "wait=sleep,flush=each"), ("absent", "wait=poll,flush=late")):
        printed, mended = drive(
            gputune, way, f"{ALL_FIXES},{more}", *command, env=env | OWN_LIBRARY
        )
        assert (prints_times or printed == plain) and applied(mended) >= acting
        assert way != "digest" or mended["digest"] == unmended["digest"]
    return watch(gputune, *command, env=env)


def test_ffmpeg_waits_after_its_launches(gputune: Gputune) -> None:
    command = FFMPEG.format("testsrc2=s=320x240:r=30", 60, "avgblur_opencl=3,sobel_opencl").split()
    report = same_every_way(gputune, command, {}, {"wait"})
    assert (
        counts(report).items()
        >= {
            "clEnqueueNDRangeKernel": 180,
            "clFinish": 120,
            "clEnqueueWriteImage": 60,
            "clEnqueueReadImage": 60,
        }.items()
    )
    assert report["loop"]["iterations"] == 60
    assert findings(report)["needless-sync"]["evidence"].startswith("120 waits")
    assert not {"repeated-upload", "round-trip"} & set(findings(report))


def test_ffmpeg_makes_a_round_trip(gputune: Gputune) -> None:
    filters = "sobel_opencl,hwdownload,format=rgba,hwupload,avgblur_opencl=3"
    command = FFMPEG.format("smptebars=s=320x240", 30, filters).split()
    found = findings(same_every_way(gputune, command, {}, {"wait"}))
    assert found["repeated-upload"]["evidence"].startswith("58 of the run's 60")
    assert found["round-trip"]["evidence"].startswith("30 of the run's 60")


def test_opencv_allocates_in_its_loop(gputune: Gputune) -> None:
    report = same_every_way(
        gputune,
        [PYTHON, SCRIPTS / "sharpen.py"],
        {"OPENCV_OPENCL_DEVICE": ":CPU:"},
        {"reuse_buffers"},
    )
    assert report["loop"]["iterations"] == 30
    assert findings(report)["allocation-churn"]["where"].startswith("sharpen.py:")


def test_opencv_falls_back_without_its_variable(gputune: Gputune) -> None:
    (finding,) = same_every_way(gputune, [PYTHON, SCRIPTS / "sharpen.py"], {}, set())["advice"]
    assert finding["id"] == "device-unused" and "OPENCV_OPENCL_DEVICE" in finding["action"]


def test_pyopencl_repeats_an_upload(gputune: Gputune) -> None:
    acting = {"reuse_buffers", "skip_repeats", "copy_threads"}
    found = findings(same_every_way(gputune, [PYTHON, SCRIPTS / "decay.py"], {}, acting))
    assert found["repeated-upload"]["where"] == "decay.py:11"
    assert "MemoryPool" in found["allocation-churn"]["action"]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_pool_s_workers_share_one_loop(gputune: Gputune, start: str) -> None:
    command = [PYTHON, SCRIPTS / "workers.py", start]
    report = same_every_way(gputune, command, {"PYOPENCL_NO_CACHE": "1"}, {"reuse_programs"})
    assert report["loop"]["iterations"] == 24
    assert findings(report)["rebuilds"]["where"] == "workers.py:18"


@pytest.mark.parametrize(
    "command, launches, finishes",
    [
        ("clpeak --kernel-latency", 20002, 20001),
        ("clFFT-client -c -x 1024 -b 16 -p 20", 21, 2),
    ],
)
def test_benchmarks_have_nothing_to_mend(
    gputune: Gputune, command: str, launches: int, finishes: int
) -> None:
    report = same_every_way(gputune, command.split(), {}, {"wait"}, prints_times=True)
    assert (
        counts(report).items() >= {"clEnqueueNDRangeKernel": launches, "clFinish": finishes}.items()
    )
    assert set(findings(report)) <= {"launch-bound", "cold-start"}

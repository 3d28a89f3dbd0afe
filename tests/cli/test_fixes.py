"""A fix changes nothing that a program can see. The cases check their own results."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Optional

import pytest

from harness import ROOT, Gputune
from layer import logged, named, planted, read_log
from watching import ALL_FIXES, CASES, LIBRARY, TOOLS, alone, applied, drive, preloaded

APIS = ["opencl", "cuda", "cuda-per-thread"]
KEEPERS = {"reuse_programs", "reuse_buffers", "skip_repeats", "copy_threads"}


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "seed, way, more",
    [
        (100, "digest", "wait=sleep,flush=each"),
        (200, "switch", "wait=sleep,flush=late"),
        (300, "details", "wait=poll,flush=late"),
    ],
)
def test_random_calls_read_back_the_same(
    gputune: Gputune, api: str, seed: int, way: str, more: str
) -> None:
    threads = 1 if way == "details" else 3
    command = [TOOLS / "sequences", api, str(seed), str(threads), str(900 // threads)]
    plain, unmended = drive(gputune, "digest", "", *command)
    # A driver that starts work as late as it may shows memory that is handed out too soon.
    printed, mended = drive(gputune, way, f"{ALL_FIXES},{more}", *command, env=planted("hold"))
    assert printed == plain and len(set(plain.split())) == threads
    assert applied(mended) >= ({"copy_threads"} if way == "switch" else KEEPERS | {"wait"})
    if way == "digest":
        assert (mended["digest"], mended["reads"]) == (unmended["digest"], unmended["reads"])
        assert mended["reads"] > 100 and mended["unseen"] == 0


@pytest.mark.parametrize(
    "api, way", [("opencl", "details"), ("cuda", "details"), ("cuda", "switch")]
)
def test_thread_sanitizer_is_silent(gputune: Gputune, api: str, way: str) -> None:
    env = {
        "GPUTUNE_WATCH_LIBRARY": str(TOOLS / "threads" / LIBRARY),
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:halt_on_error=1",
    }
    _, result = drive(
        gputune,
        way,
        f"{ALL_FIXES},wait=sleep,flush=late",
        TOOLS / "threads" / "sequences",
        api,
        "7",
        "3",
        "80",
        env=env,
    )
    assert result["calls"] > 240 and "copy_threads" in applied(result)


# The fix that each case tries, and how often it must act: None is at least once.
@pytest.mark.parametrize(
    "case, fix, times",
    [
        ("opencl lookalikes", "skip_repeats", 9),
        ("cuda lookalikes", "skip_repeats", 9),
        ("cuda lookalikes stream", "skip_repeats", 9),
        ("opencl huge", "copy_threads", 2),
        ("cuda huge", "copy_threads", 2),
        ("opencl forks 5 churn", "reuse_buffers", None),
        ("cuda forks 5 churn twins", "reuse_buffers", None),
        ("opencl headers", "reuse_programs", 2),
        ("opencl handles", "reuse_programs", 2),
        ("opencl linked", "reuse_programs", 1),
        ("opencl variables", "reuse_programs", 0),
        ("opencl fails", "reuse_programs", 0),
        ("opencl survivors", "reuse_buffers", 0),
        ("opencl gated", "reuse_buffers", 0),
        ("opencl gated released", "reuse_buffers", 0),
        ("opencl context", "reuse_buffers", 3),
        ("opencl answers", "skip_repeats", 3),
        ("opencl callbacks", "reuse_buffers", 3),
        ("opencl relay", "copy_threads", 2),
        ("opencl unordered", "wait", 2),
        ("cuda graph", "skip_repeats", 3),
        ("cuda frees", "reuse_buffers", 2),
        ("cuda resets", "reuse_buffers", 6),
        ("cuda modules", "reuse_programs", 0),
        ("cuda loop 4 rebuild", "reuse_programs", 4),
    ],
)
def test_work_that_only_looks_repeated_or_unused(
    gputune: Gputune, case: str, fix: str, times: Optional[int]
) -> None:
    env = {"STAND_IN_FREE_BYTES": str(1 << 29), "POCL_MAX_PTHREAD_COUNT": "1"}
    printed, result = drive(
        gputune, "absent", f"{ALL_FIXES},wait=sleep,flush=late", CASES, *case.split(), env=env
    )
    assert printed == alone(gputune, CASES, *case.split(), env=env)
    assert result["applied"][fix] > 0 if times is None else result["applied"][fix] == times


@pytest.mark.parametrize(
    "case", ["opencl answers", "opencl gated", "opencl context", "cuda graph", "cuda resets"]
)
def test_sampling_and_timing_are_unseen_too(gputune: Gputune, case: str) -> None:
    assert drive(gputune, "details", "flush=each", CASES, *case.split())[1]["calls"] > 10


@pytest.mark.parametrize("api", ["opencl", "cuda"])
def test_what_is_kept_is_given_up_before_an_allocation_fails(gputune: Gputune, api: str) -> None:
    free = 4 << 20
    env = {"STAND_IN_FREE_BYTES": str(free), **planted(f"free_bytes={free}")}
    _, result = drive(gputune, "absent", ALL_FIXES, CASES, api, "full", str(free), env=env)
    assert applied(result) >= {"reuse_buffers", "skip_repeats"}


def test_the_driver_is_spared_the_work(gputune: Gputune) -> None:
    log = gputune.folder / "calls.jsonl"
    drive(
        gputune,
        "absent",
        "reuse_programs=true,reuse_buffers=true,skip_repeats=true",
        CASES,
        "opencl",
        "loop",
        "20",
        "rebuild",
        "churn",
        "repeat",
        env=logged(log),
    )
    calls = read_log(log)
    assert len(named(calls, "BuildProgram")) == 1
    assert len(named(calls, "CreateBuffer")) == len(named(calls, "EnqueueWriteBuffer")) == 3


def test_a_build_for_one_device_keeps_those_for_the_others(gputune: Gputune) -> None:
    log = gputune.folder / "calls.jsonl"
    env = {"POCL_DEVICES": "basic basic basic", **logged(log)}
    drive(gputune, "absent", "reuse_programs=true", CASES, "opencl", "apart", env=env)
    builds = named(read_log(log), "BuildProgram")
    last = [build["device"] for build in builds if build["program"] == builds[-1]["program"]]
    assert len(set(last)) == 3


def test_late_flushes_reach_a_driver_that_holds_work(gputune: Gputune) -> None:
    command = [TOOLS / "sequences", "opencl", "5", "1", "200"]
    printed, result = drive(gputune, "absent", "flush=late", *command, env=planted("hold"))
    assert printed == alone(gputune, *command) and applied(result) == {"flush"}
    _, result = drive(
        gputune, "absent", "flush=late", CASES, "opencl", "callbacks", env=planted("hold")
    )
    assert not applied(result)


@pytest.mark.parametrize(
    "way, call", [("block", "wait sleeping"), ("poll", "query"), ("sleep", "query")]
)
def test_cuda_waits_in_the_chosen_way(gputune: Gputune, way: str, call: str) -> None:
    log = gputune.folder / "calls"
    drive(
        gputune,
        "absent",
        f"wait={way}",
        CASES,
        "cuda",
        "loop",
        "2",
        "sync",
        env={"STAND_IN_LOG": str(log)},
    )
    assert {"wait sleeping", "query"} & set(log.read_text().splitlines()) == {call}


def test_fixes_need_no_gputune_beside_them(gputune: Gputune) -> None:
    log = gputune.folder / "calls.jsonl"
    command = [CASES, "opencl", "loop", "3", "rebuild"]
    mended = alone(gputune, *command, env=preloaded(ALL_FIXES) | logged(log))
    assert mended == alone(gputune, *command) and len(named(read_log(log), "BuildProgram")) == 1


def test_the_named_device_comes_first(gputune: Gputune) -> None:
    env = {"POCL_DEVICES": "basic pthread"}
    listed = json.loads(gputune("devices", "--json", env=env).stdout)["devices"]
    assert len(listed) == 2
    for device in listed:
        env["GPUTUNE_FIX_DEVICE"] = f"0\t{device['platform']}\t{device['name']}"
        env |= preloaded("device=named")
        assert alone(gputune, CASES, "opencl", "device", env=env).strip() == device["name"]


def test_the_digest_has_every_way_of_reading_and_no_byte_more(gputune: Gputune) -> None:
    one, again, other = (
        drive(gputune, "digest", "", CASES, "opencl", "reads", seed)[1] for seed in "112"
    )
    assert one["digest"] == again["digest"] != other["digest"]
    assert (one["reads"], one["unseen"]) == (6, 0)


def test_the_digest_shows_a_wrong_result_and_admits_what_it_missed(gputune: Gputune) -> None:
    loop = [CASES, "opencl", "loop", "6", "async"]
    right, stale = (
        drive(gputune, "digest", "", *loop, env=planted(faults))[1]
        for faults in ("", "stale_from=4")
    )
    assert right["digest"] != stale["digest"] and right["reads"] == stale["reads"] == 6
    assert drive(gputune, "digest", "", CASES, "opencl", "gated")[1]["unseen"] == 1
    assert drive(gputune, "digest", "", CASES, "cuda", "graph")[1]["unseen"] == 1


def test_screening_times_each_set_within_one_run(gputune: Gputune) -> None:
    _, result = drive(gputune, "screen", "reuse_buffers=true", CASES, "cuda", "loop", "-1", "churn")
    assert [len(turns) for turns in result["turns"]] == [2, 2] and min(
        map(min, result["turns"])
    ) > 0
    assert 0 < result["applied"]["reuse_buffers"] < result["iterations"]


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="needs the CUDA toolkit's headers")
def test_the_cuda_table_agrees_with_the_toolkit() -> None:
    headers = Path(str(shutil.which("nvcc"))).resolve().parents[1] / "include"
    version = re.search(r"define CUDA_VERSION (\d+)", (headers / "cuda.h").read_text())
    if version is None or int(version[1]) < 13000:
        pytest.skip("the table has functions of CUDA 13")
    subprocess.run(
        [
            "cc",
            "-fsyntax-only",
            "-w",
            "-I",
            headers,
            "-I",
            ROOT / "tuner",
            "-xc",
            ROOT / "tests/watch/signatures.in",
        ],
        check=True,
    )

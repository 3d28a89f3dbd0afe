"""`gputune watch`. What depends on how long calls take is in tests/unit/test_ledger.c."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import List, Set

import pytest

from harness import BUILD, PATIENCE_SECONDS, PROGRAM, ROOT, Gputune
from layer import planted
from watching import (CASES, LIBRARY, STAND_IN, TOOLS, alone, counts, drive, findings, preloaded,
                      watch)

PLAIN = TOOLS / "plain"
STATIC = TOOLS / "plain-static"
HABITS = {"rebuilds", "allocation-churn", "repeated-upload", "round-trip", "needless-sync"}
EXAMPLE = ROOT / "profiles" / "slow-program" / "slow-program.c"


def line_of(path: Path, text: str) -> str:
    (number,) = [i for i, line in enumerate(path.read_text().splitlines(), 1) if text in line]
    return f"{path.name}:{number}"


def test_the_example_s_faults_are_found_at_their_lines(gputune: Gputune) -> None:
    report = watch(gputune, TOOLS / "slow-program", "8")
    assert (report["exit"], report["apis"], report["loop"]["iterations"]) == (0, ["opencl"], 9)
    assert (
        counts(report).items() >= {"clBuildProgram": 9, "clCreateBuffer": 27, "clFinish": 9}.items()
    )
    assert list(report["time"]) == "build allocate upload download launch wait host".split()
    assert sum(report["time"].values()) == pytest.approx(1, abs=1e-9)
    shares = [finding["share"] for finding in report["advice"]]
    assert shares == sorted(shares, reverse=True)
    found = findings(report)
    for name, text in {
        "rebuilds": "clBuildProgram",
        "allocation-churn": "clCreateBuffer",
        "repeated-upload": "BYTES, dark,",
        "needless-sync": "clFinish",
    }.items():
        assert found[name]["where"] == line_of(EXAMPLE, text) and found[name]["predicted_gain"] >= 1
    assert found["rebuilds"]["called_from"] == line_of(EXAMPLE, "prepare(&self)")
    assert "/" not in json.dumps([report["program"], *(f.get("where") for f in report["advice"])])
    assert not HABITS & set(findings(watch(gputune, TOOLS / "slow-program", "8", "mended")))


@pytest.mark.parametrize("api", ["opencl", "cuda", "cuda-per-thread"])
@pytest.mark.parametrize(
    "words, expected",
    [
        ("", set()),
        ("rebuild churn repeat sync", HABITS - {"round-trip"}),
        ("trip", {"round-trip"}),
        ("trip async pinned stream", {"round-trip"}),
    ],
)
def test_each_habit_is_found_and_no_other(
    gputune: Gputune, api: str, words: str, expected: Set[str]
) -> None:
    report = watch(gputune, CASES, api, "loop", "12", *words.split())
    assert HABITS & set(findings(report)) == expected
    assert report["loop"]["iterations"] == 12 and report["apis"] == [api.split("-")[0]]


def test_the_text_says_what_to_do_on_its_first_screen(gputune: Gputune) -> None:
    done = gputune("watch", "--", TOOLS / "slow-program", "4")
    assert done.stdout.split()[-1] == alone(gputune, TOOLS / "slow-program", "4").split()[-1]
    lines = done.stderr.splitlines()
    assert "What to change first" in lines[:6] and max(map(len, lines)) <= 80
    assert f"Where   {line_of(EXAMPLE, 'clBuildProgram')} (clBuildProgram)" in done.stderr
    assert "Predicted: " in done.stderr


@pytest.mark.parametrize(
    "api, launch", [("opencl", "clEnqueueNDRangeKernel"), ("cuda", "cuLaunchKernel")]
)
def test_the_trace_and_the_page_have_calls_and_device_work(
    gputune: Gputune, api: str, launch: str
) -> None:
    program = shutil.copy(CASES, gputune.folder / "<b>")
    gputune(
        "watch",
        "--html=page.html",
        "--trace=trace.json",
        "--",
        program,
        api,
        "loop",
        "6",
        "sync",
        env=STAND_IN,
    )
    page, trace = ((gputune.folder / name).read_text() for name in ("page.html", "trace.json"))
    events = json.loads(trace)["traceEvents"]
    tracks = {
        event["args"]["name"]: [e for e in events if e["ph"] == "X" and e["tid"] == event["tid"]]
        for event in events
        if event["name"] == "thread_name"
    }
    assert list(tracks) == ["thread 0", "queue 0"]
    assert [e["name"] for e in tracks["thread 0"]].count(launch) == 6
    assert [e["cat"] for e in tracks["queue 0"]] == ["upload", "launch", "download"] * 6
    assert all(
        a["ts"] + a["dur"] <= b["ts"] for track in tracks.values() for a, b in zip(track, track[1:])
    )
    # Which marks are drawn depends on the times.
    lanes = re.findall(r"<span>([\w ]+)</span><svg.*\n<rect.*<title>(\w+): ", page)
    assert "queue 0" in dict(lanes) and "needless-sync" in page
    assert all(name in {e["name"] for e in tracks[lane]} for lane, name in lanes)
    assert "<b>" not in page and "<script" not in page and str(gputune.folder) not in page + trace


def test_what_drivers_do_with_pages_and_held_work_is_seen(gputune: Gputune) -> None:
    for faults, flag in (("hold", True), ("", False)):
        _, result = drive(
            gputune, "details", "", CASES, "opencl", "loop", "4", "sync", env=planted(faults)
        )
        assert (result["held"] > 0, result["untouched"]) == (flag, 0)
    _, result = drive(gputune, "details", "", CASES, "cuda", "loop", "200", "fresh")
    assert result["untouched"] == 200


def test_a_program_that_launches_nothing_is_told_so(gputune: Gputune) -> None:
    assert (
        "lists devices"
        in findings(watch(gputune, CASES, "opencl", "device"))["device-unused"]["evidence"]
    )
    failed = findings(watch(gputune, CASES, "opencl", "fails"))["device-unused"]
    assert failed["call"] == "clBuildProgram" and "build failed" in failed["evidence"]
    assert "device-unused" not in findings(watch(gputune, CASES, "cuda", "graph"))


def test_children_and_forks_are_watched_too(gputune: Gputune) -> None:
    script = '"$0" opencl loop 3 twins && exec "$0" cuda forks 2'
    report = watch(gputune, "sh", "-c", script, CASES)
    assert report["apis"] == ["opencl", "cuda"] and "could_not_attach" not in report
    assert counts(report).items() >= {"clEnqueueNDRangeKernel": 6, "cuLaunchKernel": 4}.items()


def test_captured_commands_and_newer_functions_pass_through(gputune: Gputune) -> None:
    graph = watch(gputune, CASES, "cuda", "graph")
    assert counts(graph)["cuGraphLaunch"] == graph["loop"]["iterations"] == 5
    newer = counts(watch(gputune, CASES, "cuda", "newer"))
    assert newer["cuStreamQuery"] == 1 and "cuCtxSynchronize" not in newer


def test_a_loader_is_found_wherever_it_is(gputune: Gputune) -> None:
    linked = alone(gputune, "ldd", TOOLS / "slow-program")
    (loader,) = [line.split()[2] for line in linked.splitlines() if "libOpenCL" in line]
    bundled = shutil.copy(loader, gputune.folder / "libOpenCL-bundled.so.1")
    assert counts(watch(gputune, PLAIN, "open", bundled))["clGetPlatformIDs"] >= 1
    assert counts(watch(gputune, PLAIN, "module", "module.so")) == {
        "clGetPlatformIDs": 1,
        "cuInit": 1,
        "cuDeviceGetCount": 1,
    }
    assert watch(gputune, PLAIN, "absent", "-")["calls"] == {}
    env = preloaded("") | {"LD_PRELOAD": loader}
    assert counts(watch(gputune, PLAIN, "module", "module.so", env=env))["clGetPlatformIDs"] == 1
    report = watch(gputune, "sh", "-c", f'LD_PRELOAD={loader}:$LD_PRELOAD "$0"', PLAIN)
    assert "loaded before" in report["could_not_attach"][0]["reason"]


def test_python_s_own_line_is_named(gputune: Gputune) -> None:
    script = gputune.write(
        "lister.py",
        """
        import ctypes
        def count():
            return ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, (ctypes.c_uint * 1)())
        count()
    """,
    )
    found = findings(watch(gputune, sys.executable, script))["device-unused"]
    assert (found["where"], found["called_from"]) == ("lister.py:3", "lister.py:4")


def test_without_debugging_information_the_function_is_named(gputune: Gputune) -> None:
    subprocess.run(["strip", "-g", "-o", gputune.folder / "bare", CASES], check=True)
    found = findings(watch(gputune, "./bare", "opencl", "loop", "4", "churn"))
    function, _, file = found["allocation-churn"]["where"].partition(" in ")
    assert file == "bare"
    renaming = f"--redefine-sym={function}=_ZN4pool4takeIfEEvPFvvE"
    subprocess.run(["objcopy", renaming, gputune.folder / "bare"], check=True)
    found = findings(watch(gputune, "./bare", "opencl", "loop", "4", "churn"))
    assert found["allocation-churn"]["where"] == "void pool::take<float> in bare"


def test_a_buffer_that_is_made_from_the_host_s_bytes_is_an_upload(gputune: Gputune) -> None:
    found = findings(watch(gputune, CASES, "opencl", "made"))["repeated-upload"]
    assert found["call"] == "clCreateBuffer"
    assert found["evidence"].startswith("7 of the run's 8 uploads")


@pytest.mark.parametrize(
    "command, program, reason",
    [
        ([STATIC], "plain-static", "linked statically"),
        (["./script"], "script", "linked statically"),
        ([PLAIN, "execl", STATIC], "plain-static", "linked statically"),
        (["env", "-i", PLAIN], "plain", "environment"),
        (["env", "-u", "GPUTUNE_WATCH", "true"], "true", "environment"),
        ([PLAIN, "execle", "/bin/true"], "true", "environment"),
        ([PLAIN, "spawn", "/bin/true"], "true", "environment"),
        ([PLAIN, "system", "true"], "sh", "environment"),
        ([PLAIN, "deep", TOOLS / "module.so"], "module.so", "RTLD_DEEPBIND"),
        ([PLAIN, "loader", "libpocl.so.2"], "the OpenCL loader", "linked statically"),
    ],
)
def test_could_not_attach_says_why(
    gputune: Gputune, command: List[str], program: str, reason: str
) -> None:
    gputune.write("script", f"#!{STATIC}\n").chmod(0o755)
    (obstacle,) = watch(gputune, *command)["could_not_attach"]
    assert obstacle["program"] == program and reason in obstacle["reason"]


def test_could_not_attach_is_never_no_calls(gputune: Gputune) -> None:
    assert "made no calls" in gputune("watch", "--", "true").stderr
    text = gputune("watch", "--", STATIC).stderr
    assert "could not attach to plain-static" in text and "no calls" not in text


def test_a_setgid_program_is_out_of_reach(gputune: Gputune) -> None:
    groups = {1} if os.geteuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not groups:
        pytest.skip("needs a second group")
    program = Path(shutil.copy(PLAIN, gputune.folder / "privileged"))
    os.chown(program, -1, min(groups))
    program.chmod(0o2755)
    assert "setgid" in watch(gputune, "env", program)["could_not_attach"][0]["reason"]


def test_the_program_keeps_its_streams_and_exit_code(gputune: Gputune) -> None:
    script = "cat; echo wrong >&2; ls /proc/$$/fd; exit 7"
    plain = subprocess.run(["sh", "-c", script], input="in\n", capture_output=True, text=True)
    done = subprocess.run(
        [PROGRAM, "watch", "--json", "--", "sh", "-c", script],
        input="in\n",
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert (done.returncode, done.stdout) == (7, plain.stdout) and done.stderr.startswith("wrong\n")
    assert json.loads(done.stderr.removeprefix("wrong\n"))["exit"] == 7


def test_a_crash_still_gets_its_report(gputune: Gputune) -> None:
    report = watch(gputune, CASES, "cuda", "loop", "5", "abort", code=-signal.SIGABRT)
    assert (report["exit"], report["signal"], report["loop"]["iterations"]) == (134, 6, 5)


TRAPPING = "trap 'echo caught; exit 9' INT TERM; echo ready; while :; do sleep 0.01; done"


def test_a_signal_to_gputune_reaches_the_program(gputune: Gputune) -> None:
    with subprocess.Popen(
        [PROGRAM, "watch", "--", "sh", "-c", TRAPPING],
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as running:
        assert running.stdout is not None and running.stdout.readline() == "ready\n"
        running.terminate()
        output, report = running.communicate(timeout=PATIENCE_SECONDS)
    assert (running.returncode, output) == (9, "caught\n") and "exited with code 9" in report


def test_the_terminal_is_the_program_s(gputune: Gputune) -> None:
    terminal, theirs = pty.openpty()
    command = [
        "setsid",
        "--ctty",
        "--wait",
        "env",
        "--default-signal=INT",
        PROGRAM,
        "watch",
        "--",
        "sh",
        "-c",
        f"read word </dev/tty; echo $word$word; {TRAPPING}",
    ]
    with subprocess.Popen(
        command, stdin=theirs, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as running:
        os.write(terminal, b"ab\n")
        assert running.stdout is not None
        assert [running.stdout.readline(), running.stdout.readline()] == ["abab\n", "ready\n"]
        os.write(terminal, b"\x03")
        output, report = running.communicate(timeout=PATIENCE_SECONDS)
    os.close(terminal)
    os.close(theirs)
    assert (running.returncode, output) == (9, "caught\n") and "exited with code 9" in report


def test_for_ends_a_server_and_its_children(gputune: Gputune) -> None:
    # The pipes that the harness reads close only once the child has gone too.
    done = gputune("watch", "--for=200ms", "--json", "--", "sh", "-c", "sleep 1000 & wait")
    assert json.loads(done.stderr)["time_up"]


def test_a_reader_that_never_reads_blocks_nothing_and_loses_no_count(gputune: Gputune) -> None:
    few, many = (
        drive(gputune, "absent", "", CASES, "opencl", "flushes", str(count))[1]
        for count in (0, 400_000)
    )
    assert (
        many["calls"] - few["calls"] == 400_000
        and many["dropped"] > 250_000
        and few["dropped"] == 0
    )


def test_memory_does_not_grow_with_the_calls(gputune: Gputune) -> None:
    few, many = (
        drive(gputune, "digest", "", CASES, "opencl", "flushes", str(count))[1]
        for count in (1000, 1_000_000)
    )
    assert many["calls"] - few["calls"] == 999_000 and many["peak_kib"] - few["peak_kib"] < 2048


@pytest.mark.parametrize(
    "words, env, code, message",
    [
        (["ran"], {}, 2, "after '--'"),
        (["--", "no-such-program"], {}, 3, "can't run no-such-program"),
        (["--report=nowhere/report", "--", "touch", "ran"], {}, 2, "nowhere"),
        (["--report=ran", "--", "touch", "ran"], {}, 2, "would overwrite"),
        (["--for=soon", "--", "touch", "ran"], {}, 2, "--for"),
        (["--", "touch", "ran"], {"GPUTUNE_FIXES": "copy_threads=3"}, 2, "names no fix"),
        (["--", "touch", "ran"], {"GPUTUNE_WATCH_LIBRARY": "none.so"}, 3, "isn't there"),
    ],
)
def test_mistakes_are_refused_before_the_program_runs(
    gputune: Gputune, words: List[str], env: dict[str, str], code: int, message: str
) -> None:
    assert message in gputune("watch", *words, env=env, code=code).stderr
    assert not (gputune.folder / "ran").exists()


def test_the_library_is_found_in_a_prefix_with_a_space(gputune: Gputune) -> None:
    prefix = gputune.folder / "a b"
    for folder in ("bin", "lib/gputune"):
        (prefix / folder).mkdir(parents=True)
    gputune.program = Path(shutil.copy(PROGRAM, prefix / "bin"))
    assert "neither beside gputune" in gputune("watch", "--", "true", code=3).stderr
    shutil.copy(BUILD / LIBRARY, prefix / "lib/gputune")
    assert counts(watch(gputune, CASES, "cuda", "loop", "1", env=STAND_IN))["cuLaunchKernel"] == 1


def test_the_library_needs_only_libc_and_exports_only_what_it_watches() -> None:
    dynamic = subprocess.check_output(["readelf", "-d", BUILD / LIBRARY], text=True)
    needed = {line.split("[")[1].split(".")[0] for line in dynamic.splitlines() if "NEEDED" in line}
    assert {name for name in needed if not name.startswith("ld-")} <= {
        "libc",
        "libdl",
        "libpthread",
    }
    symbols = subprocess.check_output(
        ["nm", "-Dj", "--defined-only", BUILD / LIBRARY], text=True
    ).split()
    assert "dlsym" in symbols and all(
        name.startswith(
            ("cl", "cu", "nvrtc", "exec", "posix_spawn", "system", "popen", "dlsym", "dlopen")
        )
        for name in symbols
    )

"""Programs that are already there, measured and tuned as commands."""

import json
import os
import signal
import subprocess
from typing import Any

import pytest

from harness import BUILD, PATIENCE_SECONDS, PROGRAM, Gputune
from jobs import processes_in, start, wait_until

RATE = {"throughput": {"regex": r"rate ([\d.]+)"}}
CORES = os.sched_getaffinity(0)


def write_script(gputune: Gputune, script: str, words: str = "", metrics: Any = RATE,
                 env: Any = None, **keys: Any) -> None:
    gputune.write("job/job.sh", script)
    command = {"run": f"sh job.sh {words}", "metrics": metrics, "env": env}
    workload = {"command": {key: value for key, value in command.items() if value}, **keys}
    gputune.write("job/job.yaml", json.dumps(workload))


def measure(gputune: Gputune) -> Any:
    return gputune.json("measure", "job/job.yaml", "--time", "1ms")["result"]


def left_behind(gputune: Gputune, name: str) -> str:
    return (gputune.folder / "job" / name).read_text()


def open_fifo(gputune: Gputune) -> int:
    """A pipe for the script to hold. It reads as ended once all that held it are gone."""
    os.mkfifo(gputune.folder / "job/held")
    reader = os.open(gputune.folder / "job/held", os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(reader, True)
    return reader


def test_values_reach_the_program_as_words(gputune: Gputune) -> None:
    write_script(gputune, """printf '[%s]' "$@" "$MODE" > seen; echo rate 1""",
                 "{name} -b{batch * 2} {batch > 9 ? '--big' : ''} {{x",
                 env={"MODE": "m{batch}"}, parameters={"name": ["a b; $(touch made)"]},
                 sweep={"batch": [3]})
    measure(gputune)
    assert left_behind(gputune, "seen") == "[a b; $(touch made)][-b6][{x][m3]"


def test_the_last_match_in_either_stream_counts(gputune: Gputune) -> None:
    write_script(gputune, r"""
        echo rate 1; echo rate 2 >&2; echo rate 3; printf 'rate \033[1m4,500\033[0m\r\n' >&2
        yes 'a long log that follows the figure' | head -c 5000000
    """)
    result = measure(gputune)
    assert (result["throughput"], result["verified"]) == (4500, False)


def test_json_is_read_from_stdout_alone(gputune: Gputune) -> None:
    write_script(gputune, """
        echo '{"runs": [{"ms":'; echo 'rate 7' >&2; echo '2.5}]}'; echo '{"runs": [{"ms": 9}]}' >&2
    """, metrics={**RATE, "latency_p50": {"json": "runs.0.ms", "unit": "ms"}})
    result = measure(gputune)
    assert (result["throughput"], result["latency_p50_us"]) == (7, 2500)


@pytest.mark.skipif("sanitized" in BUILD.name, reason="ASan keeps freed memory")
def test_a_large_document_takes_bounded_memory(gputune: Gputune) -> None:
    """The script's last run sees what gputune took to read the runs before it."""
    write_script(gputune, "cat $1; grep VmHWM /proc/$PPID/status > peak", "{file}",
                 metrics={"throughput": {"json": "rate"}}, parameters={"file": ["small", "large"]},
                 sweep={"affinity": "inherit"})
    gputune.write("job/small", '{"rate": 7}')
    gputune.write("job/large", '{"rate": 9, "runs": [' + "{}," * 340000 + "{}]}")
    gputune("measure", "job/job.yaml", "--time", "1ms")
    usual_kib = int(left_behind(gputune, "peak").split()[1])
    assert gputune.json("run", "job/job.yaml")["result"]["throughput"] == 9
    assert int(left_behind(gputune, "peak").split()[1]) < usual_kib + 128 * 1024


def test_without_metrics_throughput_is_items_over_wall_time(gputune: Gputune) -> None:
    gputune.write("job/job.yaml", "command: {run: sleep 0.01, items: 1000000}")
    result = measure(gputune)
    assert 1e6 / PATIENCE_SECONDS < result["throughput"] <= 1e6 / 0.01
    assert result["latency_p50_us"] >= 10000
    assert result["host_cores"] > 0


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
def test_copies_get_their_own_cores_and_their_figures_are_joined(gputune: Gputune) -> None:
    write_script(gputune, """
        echo "$2 $(grep Cpus_allowed_list /proc/self/status | cut -f2)" > cores$1
        echo "rate $((100 + $1 * 50)), wait $((5 - $1)) ms"
    """, "{copy} {cores}", metrics={**RATE, "latency_p50": {"regex": r"wait (\d+) (ms)"}},
                 sweep={"copies": 2, "affinity": "one_core"})
    result = measure(gputune)
    assert (result["throughput"], result["latency_p50_us"]) == (250, 5000)
    seen = {left_behind(gputune, f"cores{copy}") for copy in (0, 1)}
    assert len(seen) == 2 and seen <= {f"1 {core}\n" for core in CORES}


@pytest.mark.parametrize("ending, status, complaint", [
    ("echo rate 1; exit 3", "failed", "exited with code 3"),
    ("kill -KILL $$", "crashed", "signal 9"),
    ("echo speed 1", "failed", "throughput is missing"),
    ("yes 'last words'", "failed", "more than the limit"),
])
def test_a_failure_shows_the_end_of_the_output(gputune: Gputune, ending: str, status: str,
                                               complaint: str) -> None:
    write_script(gputune, f"exec 9> held; sleep 999 & echo last words >&2; {ending}")
    held = open_fifo(gputune)
    done = gputune("measure", "job/job.yaml", "--json", code=1)
    assert json.loads(done.stdout)["status"] == status
    assert complaint in done.stderr and "last words" in done.stderr
    assert os.read(held, 1) == b""


def test_a_time_out_ends_the_whole_group(gputune: Gputune) -> None:
    write_script(gputune, "exec 9> held; trap '' TERM; sleep 999 & wait", timeout="200ms")
    held = open_fifo(gputune)
    assert gputune.json("measure", "job/job.yaml", code=1)["status"] == "timed_out"
    assert os.read(held, 1) == b""


@pytest.mark.skipif(not os.path.exists("/proc/thread-self/children"),
                    reason="the kernel doesn't list children")
@pytest.mark.parametrize("ending, code", [("echo rate 1", 0), ("exit 1", 1),
                                          ("kill -INT $PPID; wait", 130)])
def test_processes_that_leave_the_group_end_too(gputune: Gputune, ending: str, code: int) -> None:
    write_script(gputune, f"""
        exec 9> held; rm -f ready; mkfifo ready
        timeout 60 setsid sh -c 'echo > ready; sleep 60' &
        read line < ready; {ending}
    """)
    held = open_fifo(gputune)
    gputune("measure", "job/job.yaml", "--time", "1ms", code=code)
    os.set_blocking(held, False)
    assert os.read(held, 1) == b""


def test_a_child_that_gputune_came_with_is_left_alone(gputune: Gputune) -> None:
    write_script(gputune, "echo rate 1")
    gputune("measure", "job/job.yaml", "--time", "1ms",
            under=["sh", "-c", 'sleep 60 >&- 2>&- & echo $! > job/elder; exec "$@"', "sh"])
    elder = int(left_behind(gputune, "elder"))
    with open(f"/proc/{elder}/stat") as stat:
        assert stat.read().split()[2] != "Z"
    os.kill(elder, signal.SIGKILL)


@pytest.mark.parametrize("number, code", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_nothing_outlives_gputune(gputune: Gputune, number: int, code: int) -> None:
    write_script(gputune, "exec 9> held; sleep 999 & echo >&9; wait", timeout="1h")
    os.mkfifo(gputune.folder / "job/held")
    with subprocess.Popen([PROGRAM, "measure", "job/job.yaml"], cwd=gputune.folder) as tuner:
        with open(gputune.folder / "job/held") as held:
            held.readline()
            tuner.send_signal(number)
            assert held.read() == ""
    assert tuner.returncode == code


def test_a_process_that_left_the_group_does_not_outlive_a_kill(gputune: Gputune) -> None:
    write_script(gputune, "setsid sh -c 'sleep 300 & : > ready; wait' & wait", timeout="1h")
    bystander = subprocess.Popen(["sleep", "300"], env={"GPUTUNE_TRIAL_1": "1", **os.environ})
    with start(gputune, "measure", "job/job.yaml") as tuner:
        wait_until((gputune.folder / "job/ready").exists)
        tuner.kill()
    wait_until(lambda: not processes_in(gputune.folder / "job") + processes_in(gputune.folder))
    bystander.terminate()
    assert bystander.wait() == -signal.SIGTERM


def test_a_missing_program_stops_the_run_unless_a_setting_names_it(gputune: Gputune) -> None:
    gputune.write("workload.yaml", "command: {run: not-installed}")
    assert "can't run not-installed" in gputune("run", code=3).stderr
    gputune.write("workload.yaml", "{command: {run: '{tool}'}, parameters: {tool: [gone, ls]}}")
    assert gputune.json("measure", "workload.yaml", code=1)["status"] == "failed"


@pytest.mark.parametrize("first_line, mode, remedy", [
    ("#!/bin/sh\n", 0o644, "chmod +x"),
    ("", 0o755, "Start a script with a #! line"),
    ("#!/bin/sh\r\n", 0o755, "CRLF"),
])
def test_a_script_that_cannot_start_gets_its_own_remedy(gputune: Gputune, first_line: str,
                                                        mode: int, remedy: str) -> None:
    gputune.write("job/job.sh", f"{first_line}true\n").chmod(mode)
    gputune.write("job/job.yaml", "command: {run: ./job.sh}")
    assert remedy in gputune("measure", "job/job.yaml", code=3).stderr


def test_pwd_names_the_folder_that_the_command_runs_in(gputune: Gputune) -> None:
    command = {"run": "printenv PWD", "metrics": {"throughput": {"regex": r"^/.*/job(\d+)$"}}}
    gputune.write("job7/job.yaml", json.dumps({"command": command}))
    assert gputune.json("measure", "job7/job.yaml", "--time", "1ms")["result"]["throughput"] == 7


def test_the_winner_is_confirmed_and_its_line_can_be_pasted(gputune: Gputune) -> None:
    write_script(gputune, """
        [ "$1" = 8 ] && exit 1
        printf '[%s]' "$@" "$MODE" > seen$3; echo rate $(($1 * 100))
    """, "{batch} {name} {copy}", env={"MODE": "a b"}, parameters={"name": ["it's $HOME"]},
                 sweep={"batch": [1, 2, 4, 8], "copies": [1, 2], "affinity": "inherit"})
    entry = gputune.json("run", "job/job.yaml", "--exhaustive")
    assert (entry["settings"]["batch"], entry["settings"]["copies"]) == (4, 2)
    assert (entry["result"]["throughput"], entry["result"]["confirmed"]) == (800, True)
    for path in gputune.folder.glob("job/seen*"):
        path.unlink()
    subprocess.run(["sh", "-c", entry["command"]], cwd=gputune.folder / "job", check=True)
    assert left_behind(gputune, "seen1") == "[4][it's $HOME][1][a b]"

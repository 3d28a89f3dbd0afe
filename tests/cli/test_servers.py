"""A command's server is started when it is needed, awaited, and always ended."""

import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Iterator, List

import pytest

from harness import PATIENCE_SECONDS, PROGRAM, Gputune

SERVER = f"{sys.executable} -SE server.py {{port}} {{manner}} {{rate}}"


def write(gputune: Gputune, manners: List[str], rates: List[int], timeout: str = "30s",
          **server: Any) -> None:
    gputune.copy("server.py")
    gputune.write("client.sh", 'exec 3<>/dev/tcp/127.0.0.1/$1; echo hello >&3; cat <&3; sleep $2')
    gputune.write("workload.yaml", json.dumps({
        "command": {"server": {"run": SERVER, **server}, "run": "bash client.sh {port} {pause}",
                    "metrics": {"throughput": {"regex": r"rate (\d+)"}}},
        "parameters": {"manner": manners, "rate": rates, "pause": [0, 0.001]},
        "sweep": {"affinity": "inherit"}, "timeout": timeout, "budget": "60s"}))


def starts(gputune: Gputune) -> List[List[str]]:
    log = gputune.folder / "starts"
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def left(gputune: Gputune) -> List[str]:
    def runs(pid: str) -> bool:
        try:
            return b"server.py" in Path(f"/proc/{pid}/cmdline").read_bytes()
        except OSError:
            return False
    return [pid for pid, _, _ in starts(gputune) if runs(pid)]


@pytest.fixture(autouse=True)
def none_is_left(gputune: Gputune) -> Iterator[None]:
    yield
    assert left(gputune) == []


def measure(gputune: Gputune, code: int = 0) -> Any:
    return gputune.json("measure", "workload.yaml", "--time=1ms", code=code)["result"]


def search(gputune: Gputune) -> None:
    gputune("run", "--exhaustive", "--shard=0/1", "-o", "log")


def test_it_starts_once_for_each_setting_of_its_own(gputune: Gputune) -> None:
    write(gputune, ["plain"], [100, 300, 200])
    entry = gputune.json("run", "--exhaustive")
    assert entry["result"]["throughput"] == 300
    assert sorted(rate for _, _, rate in starts(gputune)) == ["100", "200", "300"]
    assert "server.py 8080 plain 300  # measured with: bash client.sh 8080" in entry["command"]
    (gputune.folder / "server.py").write_text("")
    assert "server.py" in gputune("check", "--workload-only", "workload.profile.yaml",
                                  code=1).stdout


def test_one_that_starts_again_is_warmed_up_again(gputune: Gputune) -> None:
    write(gputune, ["plain"], [100, 300], keep=1)
    entry = gputune.json("run", "--set=pause=0", "--budget=8s")
    assert len(starts(gputune)) > 2
    assert (entry["result"]["throughput"], entry["baseline"]["result"]["throughput"]) == (300, 100)


def test_idle_ones_give_way_to_one_that_needs_what_they_hold(gputune: Gputune) -> None:
    write(gputune, ["exclusive"], [100, 200, 300])
    search(gputune)
    assert "failed" not in (gputune.folder / "log").read_text()
    assert [rate for _, _, rate in starts(gputune)][:4] == ["100", "200", "200", "300"]


@pytest.mark.parametrize("manner, tries, status",
                         [("dies", 2, "failed"), ("hangs", 1, "timed_out")])
def test_one_that_is_never_ready_costs_its_settings_alone(gputune: Gputune, manner: str, tries: int,
                                                          status: str) -> None:
    write(gputune, ["plain", manner], [100], timeout="2s")
    entry = gputune.json("run", "--exhaustive")
    assert entry["result"]["throughput"] == 100 and entry["trials"][status] >= 2
    assert [started for _, started, _ in starts(gputune)].count(manner) == tries
    assert "no such model" not in (gputune.folder / "workload.profile.yaml").read_text()


@pytest.mark.parametrize("manner, told", [("dies", "exited with code 1 before it was ready"),
                                          ("crashes", "was killed by signal 9"),
                                          ("exposed", "listens beyond loopback")])
def test_its_failure_is_told_as_its_own(gputune: Gputune, manner: str, told: str) -> None:
    write(gputune, [manner], [100])
    assert told in measure(gputune, code=1)["detail"].split("the server ")[1]


@pytest.mark.parametrize("manner, ready", [("loading", {"http": "/health"}), ("talks", {}),
                                           ("stubborn", {"port": "{port}"})])
def test_it_is_awaited_listened_to_and_ended(gputune: Gputune, manner: str, ready: Any) -> None:
    write(gputune, [manner], [100], ready=ready)
    assert measure(gputune)["throughput"] == 100


def test_a_pattern_is_awaited(gputune: Gputune) -> None:
    line = f"sh -c 'echo loaded; exec {SERVER}'"
    write(gputune, ["plain"], [100], run=line, ready={"regex": "^loaded$"})
    assert measure(gputune)["throughput"] == 100
    write(gputune, ["plain"], [100], timeout="300ms", run=line, ready={"regex": "^warm$"})
    assert "did not print" in measure(gputune, code=1)["detail"]


def test_a_port_of_its_own_must_be_free(gputune: Gputune) -> None:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        write(gputune, ["plain"], [100, 200], ready={"port": holder.getsockname()[1]})
        assert "cannot have port" in gputune("run", code=3).stderr
        holder.setblocking(False)
        with pytest.raises(BlockingIOError):
            holder.accept()
    search(gputune)
    assert "failed" not in (gputune.folder / "log").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_ends_with_gputune(gputune: Gputune, number: int) -> None:
    write(gputune, ["stubborn"], [100])
    until = time.monotonic() + PATIENCE_SECONDS / 20
    with subprocess.Popen([PROGRAM, "run", "--set=pause=50"], cwd=gputune.folder) as run:
        while len(starts(gputune)) < 2 and time.monotonic() < until:
            time.sleep(0.02)
        run.send_signal(number)
    while number == signal.SIGKILL and left(gputune) and time.monotonic() < until:
        time.sleep(0.02)
    assert len(starts(gputune)) == 2


@pytest.mark.parametrize("server, code, told", [
    ({"run": "sleep 9"}, 2, "isn't told where to listen"),
    ({"ready": {"port": 70000}}, 2, "from 1 to 65535"),
    ({"ready": {"http": "http://localhost/health"}}, 2, "like /health"),
    ({"keep": 0}, 2, "from 1 to 64"),
    ({"run": "no-such-server {port}"}, 3, "can't run no-such-server"),
])
def test_mistakes_are_named(gputune: Gputune, server: Any, code: int, told: str) -> None:
    write(gputune, ["plain"], [100], **server)
    assert told in gputune("run", code=code).stderr

"""`gputune get` and `gputune exec`."""

import json
import os
import signal
import subprocess
import sys
from typing import List

import pytest

from harness import PROGRAM, Gputune
from layer import planted
from team import entry, own_entry, write_profile

CPUS = sorted(os.sched_getaffinity(0))
EXEC = ("exec", "p.yaml", "--machine=a")


def test_get_prints_this_machines_value(gputune: Gputune) -> None:
    own = own_entry(gputune, {}, in_flight=4, gain=0.5)
    write_profile(gputune, "p.yaml", entry("a", in_flight=2), own)
    assert gputune("get", "p.yaml", "in-flight").stdout == "4\n"
    assert gputune("get", "p.yaml", "in_flight", "--machine", "a").stdout == "2\n"
    assert gputune.json("get", "p.yaml", "gain") == {
        "machine": own["id"], "knob": "gain", "value": 0.5}
    assert "Did you mean 'batch'?" in gputune("get", "p.yaml", "bach", "--machine=a", code=2).stderr
    assert "a knob is missing" in gputune("get", "p.yaml", code=2).stderr


def test_without_an_entry_nothing_is_printed_or_run(gputune: Gputune) -> None:
    write_profile(gputune, "p.yaml", entry("a"))
    for words in (["get", "p.yaml", "batch"], ["exec", "p.yaml", "--", "echo", "ran"]):
        done = gputune(*words, code=1)
        assert done.stdout == "" and "It has a." in done.stderr and "--machine" in done.stderr


def test_device_picks_a_card_of_the_entrys_model(gputune: Gputune) -> None:
    cards = {**planted("discrete,addresses"), "POCL_DEVICES": "pthread pthread"}
    own = own_entry(gputune, cards)
    first, second = [card["pci"] for card in gputune.json("devices", env=cards)["devices"]]
    write_profile(gputune, "p.yaml", own)
    assert gputune("get", "p.yaml", "device", env=cards).stdout == own["match"]["device"] + "\n"
    assert gputune("get", "p.yaml", "device", "--device", first, env=cards).stdout == first + "\n"
    plan = gputune.json("exec", "p.yaml", "--device", second[5:], "--", "x", "{device}", env=cards)
    assert plan["command"] == ["x", second] and plan["environment"]["GPUTUNE_DEVICE"] == second
    refused = gputune("get", "p.yaml", "device", "--device=0000:77:00.0", env=cards, code=3)
    assert "names no card here" in refused.stderr


@pytest.mark.parametrize("words, filled", [
    (["-b{batch}x{batch}", "{note}"], ["-b8x8", "a b; $(touch pwned) {batch}"]),
    (["{empty}", "", "--json", "--help"], ["", "--json", "--help"]),
    (["{{batch}}", "{{{batch}}}", "${HOME}", "{}"], ["{batch}", "{8}", "${HOME}", "{}"]),
    (['{"a": {"b": {batch}}}', "{print $1}"], ['{"a": {"b": 8}}', "{print $1}"]),
])
def test_words_are_filled_in_and_no_shell_sees_them(
    gputune: Gputune, words: List[str], filled: List[str]
) -> None:
    write_profile(gputune, "p.yaml", entry("a", note="a b; $(touch pwned) {batch}", empty=""))
    assert gputune(*EXEC, "--", "printf", "%s\\n", *words).stdout.splitlines() == filled
    assert os.listdir(gputune.folder) == ["p.yaml"]


def test_what_cannot_be_run_is_refused(gputune: Gputune) -> None:
    write_profile(gputune, "p.yaml", entry("a"), entry("far", affinity="cpus:99999"),
                  entry("bad", affinity="one_cor"))
    assert "Did you mean 'batch'?" in gputune(*EXEC, "--", "echo", "{bach}", code=2).stderr
    assert "no expressions" in gputune(*EXEC, "--", "echo", "{batch * 2}", code=2).stderr
    assert "a command is missing" in gputune(*EXEC, code=2).stderr
    assert "copies is 1" in gputune(*EXEC, "--copy=1", "--", "true", code=2).stderr
    assert "can't run absent" in gputune(*EXEC, "--", "absent", code=3).stderr
    gputune.write("script", "echo a shell ran this").chmod(0o755)
    assert "Exec format error" in gputune(*EXEC, "--", "./script", code=3).stderr
    assert "none of the cores" in gputune(*EXEC, "--machine=far", "--", "true", code=3).stderr
    assert "'one_core'?" in gputune(*EXEC, "--machine=bad", "--", "true", code=2).stderr


def test_the_process_becomes_the_command(gputune: Gputune) -> None:
    write_profile(gputune, "p.yaml", own_entry(gputune, {}, affinity=f"cpus:{CPUS[-1]}"))
    script = """if True:
        import json, os, sys
        print(json.dumps([os.getpid(), list(os.sched_getaffinity(0)), os.environ["GPUTUNE_BATCH"],
                          input(), sorted(os.listdir("/proc/self/fd"))]), flush=True)
        sys.stdin.read()"""
    with subprocess.Popen([PROGRAM, "exec", "p.yaml", "--", sys.executable, "-c", script],
                          cwd=gputune.folder, env={**os.environ, "GPUTUNE_BATCH": "old"},
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin is not None and process.stdout is not None
        process.stdin.write(b"typed\n")
        seen = json.loads(process.stdout.readline())
        process.terminate()
    assert seen == [process.pid, CPUS[-1:], "8", "typed", ["0", "1", "2", "3"]]
    assert process.returncode == -signal.SIGTERM
    gputune("exec", "p.yaml", "--", "sh", "-c", "exit {batch}", code=8)


def test_each_copy_gets_its_share_of_the_cores(gputune: Gputune) -> None:
    write_profile(gputune, "p.yaml", entry("a", copies=2, affinity="one_core"))
    eight = {"HWLOC_SYNTHETIC": "package:2 core:4 pu:1"}
    plan = gputune.json(*EXEC, "--copy=1", "--", "x", "{copy}/{copies}", "{cores}", env=eight)
    assert plan["cpus"] == "4" and plan["command"] == ["x", "1/2", "1"]
    assert gputune.json(*EXEC, "--", "x", env=eight)["cpus"] == "0,4"

"""What is private stays out of the files that are meant for sharing."""

import csv
import json
import os
import shutil
from typing import Dict, Set

from harness import FIXTURES, Gputune
from watching import CASES, STAND_IN
from workloads import NO_RACE, write_variants

MARKER = "zq7private"
PIN = "731904462"
OUTPUTS = ["--report=out.txt", "--html=out.html", "--csv=out.csv", "--trace=out.json", "-o"]

# Each way but the first fails, with the marker in all that it prints.
SCRIPT = """
    echo "$TOKEN in $PWD" | tee /dev/stderr
    case $1 in
    works) echo '{"rate": 5}'; echo "took 1 ms" ;;
    exits) exit 3 ;;
    crashes) kill -SEGV $$ ;;
    hangs) exec sleep 600 ;;
    floods) yes "$TOKEN" ;;
    silent) ;;
    text) echo "{\\"rate\\": \\"it's' $TOKEN\\"}" ;;
    comma) echo "{\\"rate\\": \\"1,5 $TOKEN\\"}" ;;
    broken) echo "{\\"rate\\": $TOKEN}" ;;
    other) echo "{$TOKEN}" ;;
    unit) echo '{"rate": 5}'; echo "took 1 $TOKEN" ;;
    esac
"""
WAYS = "works exits crashes hangs floods silent text comma broken other unit absent".split()


def tune(gputune: Gputune, workload: str, env: Dict[str, str]) -> Set[str]:
    """Returns the statuses that the run met."""
    profile = f"{os.path.dirname(workload)}/out.yaml"
    said = gputune("run", workload, "--exhaustive", *OUTPUTS, profile, env=env).stderr
    assert MARKER in said
    for name in ("out.txt", "out.html", "out.csv", "out.json", profile):
        text = (gputune.folder / name).read_text()
        assert MARKER not in text and PIN not in text and str(gputune.folder) not in text, name
    with open(gputune.folder / "out.csv", newline="") as file:
        return {row["status"] for row in csv.DictReader(file)}


def test_no_failure_carries_a_marker_into_a_shared_file(gputune: Gputune) -> None:
    name = f"my {MARKER} folder"
    inside = Gputune(gputune.folder / name)
    inside.write("job.sh", SCRIPT)
    (inside.folder / "tmp").mkdir()
    env = {"TOKEN": MARKER, "TMPDIR": str(inside.folder / "tmp")}
    inside.write("job.yaml", json.dumps({
        "command": {"run": [f"{{way == 'absent' ? '{inside.folder}/absent' : 'sh'}}",
                            f"{inside.folder}/job.sh", "{way}", "{8 / size}"],
                    "metrics": {"throughput": {"json": "rate"},
                                "latency_p50": {"regex": r"took (\d+) (\w+)"}}},
        "parameters": {"way": WAYS, "size": [1, 0]},
        "sweep": {"affinity": "inherit"}, "timeout": "4s"}))
    met = tune(gputune, f"{name}/job.yaml", env)
    assert met >= {"ok", "failed", "crashed", "timed_out", "unsupported"}

    (inside.folder / "out.yaml").unlink()
    write_variants(inside, 7, 1, 3, 8, goal=NO_RACE)
    inside.write("faulty.cl", '#if VARIANT == 8\n#include "bad.h"\n#endif\n'
                 + (FIXTURES / "faulty.cl").read_text())
    inside.write("bad.h", f'#include "{inside.folder}/absent.h"\n')
    met = tune(gputune, str(inside.folder / "workload.yaml"), env)
    assert met >= {"ok", "wrong_output", "crashed", "build_failed"}


# The marker stands beside quotes of every kind, and so does the number that is compared.
KEYED = """
    echo "it's '$TOKEN' \\"$TOKEN' x'y" | tee /dev/stderr
    [ "$1-$2" != prepare-unprepared ] || exit 3
    [ "$1-$2" != run-unwritten ] && [ $1 = run ] && echo same >"bob's 'out"
    case $2 in
    file) echo "'$TOKEN" >"bob's 'out" ;;
    word) echo "sum $TOKEN'" ;;
    number) echo "sum $PIN" ;;
    esac
    case $2 in word | number | unmatched) ;; *) echo "sum 1" ;; esac
    [ $2 != quoted ] && echo '{"rate": 5}' || echo "{\\"rate\\": '$TOKEN's}"
"""


def test_nor_does_a_failure_of_prepare_outputs_or_scale(gputune: Gputune) -> None:
    tools = gputune.folder / f"their {MARKER}, 'tools"
    gputune.write(f"{tools.name}/job", "#!/bin/sh" + KEYED).chmod(0o700)
    ways = "works unprepared unwritten file word number unmatched quoted unscaled".split()
    gputune.write("work/job.yaml", json.dumps({
        "command": {"prepare": [f"{tools}/job", "prepare", "{way}"],
                    "run": ["sh", "-c", '"$TOOLS/job" run $0', "{way}"],
                    "metrics": {"throughput": {"json": "rate", "scale": "way != 'unscaled'"}},
                    "outputs": ["bob's 'out", {"regex": r"sum (\S+)", "verify": {"rtol": 0.1}}]},
        "parameters": {"way": ways}, "sweep": {"affinity": "inherit"}}))
    met = tune(gputune, "work/job.yaml", {"TOKEN": MARKER, "PIN": PIN, "TOOLS": str(tools)})
    assert met == {"ok", "failed", "wrong_output", "unsupported"}


def test_nor_does_a_watched_program(gputune: Gputune) -> None:
    folder = gputune.folder / f"my {MARKER} folder"
    folder.mkdir()
    program = shutil.copy(CASES, folder)
    names = ["report", "html", "trace"]
    gputune("watch", *(f"--{name}={name}" for name in names),
            "--", "sh", "-c", 'echo $TOKEN | tee /dev/stderr; "$0" cuda loop 50; exit 3', program,
            env={**STAND_IN, "TOKEN": MARKER}, code=3)
    for name in names:
        text = (gputune.folder / name).read_text()
        assert "cuLaunchKernel" in text and MARKER not in text and "/tests/" not in text, name


def test_logs_are_their_owners_alone(gputune: Gputune) -> None:
    gputune.write("job.yaml", "command: {run: 'true'}\nsweep: {affinity: inherit}\n")
    gputune.write("old.jsonl", "").chmod(0o644)
    for log in ("new.jsonl", "old.jsonl"):
        gputune("run", "job.yaml", "--shard=0/1", "-o", log)
        assert (gputune.folder / log).stat().st_mode & 0o777 == 0o600


def test_the_command_line_works_without_naming_the_home(gputune: Gputune) -> None:
    home = gputune.write("o'hara/a b/rate", "rate 7").parent.parent
    gputune.write("work/job.yaml", json.dumps({
        "command": {"run": ["cat", f"{home}/a b/rate"],
                    "metrics": {"throughput": {"regex": r"rate (\d+)"}}},
        "sweep": {"affinity": "inherit"}}))
    line = gputune.json("run", "work/job.yaml", env={"HOME": f"{home}/"})["command"]
    assert line == """cat ''"$HOME"'/a b/rate'"""


def test_a_profile_outside_the_home_does_not_name_it(gputune: Gputune) -> None:
    workload = gputune.write(f"{MARKER}/work/job.yaml", "command: {run: 'true'}\n")
    env = {"HOME": str(gputune.folder / MARKER)}
    gputune("run", workload, "--set=affinity=inherit", "-o", "p.yaml", env=env)
    assert 'file: "~/work/job.yaml"' in (gputune.folder / "p.yaml").read_text()
    gputune("check", "p.yaml", "--workload-only", env=env)


def test_a_users_names_leave_gputunes_own_alone(gputune: Gputune) -> None:
    names = ["trial", "status", "seconds", "detail", "knob_trial", "score", "throughput"]
    gputune.write("job.yaml", json.dumps({
        "command": {"run": "echo 5 7 9",
                    "metrics": {"throughput": {"regex": "(5)"}, "score": {"regex": "(7)"},
                                "requests": {"regex": "(9)"}}},
        "parameters": {name: [f"my {name}"] for name in names}, "sweep": {"affinity": "inherit"}}))
    gputune("run", "job.yaml", "--csv=out.csv")
    with open(gputune.folder / "out.csv", newline="") as file:
        header, first, *_ = csv.reader(file)
    row = dict(zip(header, first))
    assert len(row) == len(header) and (row["trial"], row["status"]) == ("0", "ok")
    assert (row["knob_status"], row["knob_trial"]) == ("my status", "my knob_trial")
    assert (row["score"], row["metric_score"], row["metric_requests"]) == ("my score", "7.0", "9.0")
    assert (row["throughput"], row["knob_throughput"]) == ("5.0", "my throughput")


def test_a_metric_never_takes_the_key_of_another(gputune: Gputune) -> None:
    metrics = {"latency_p50": {"json": "a", "unit": "ms"}, "latency_p50_us": {"json": "b"}}
    gputune.write("job.yaml", json.dumps({"command": {"run": "app", "metrics": metrics},
                                          "goal": {"minimize": "latency_p50"}}))
    assert "would have the key of another" in gputune("run", "job.yaml", code=2).stderr

"""What is private stays out of the files that are meant for sharing."""

import csv
import json
import os
from typing import Dict, Set

from harness import FIXTURES, Gputune
from workloads import write_variants

MARKER = "zq7private"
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
        assert MARKER not in text and str(gputune.folder) not in text, name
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
    write_variants(inside, 7, 1, 3, 8)
    inside.write("faulty.cl", '#if VARIANT == 8\n#include "bad.h"\n#endif\n'
                 + (FIXTURES / "faulty.cl").read_text())
    inside.write("bad.h", f'#include "{inside.folder}/absent.h"\n')
    met = tune(gputune, str(inside.folder / "workload.yaml"), env)
    assert met >= {"ok", "wrong_output", "crashed", "build_failed"}


def test_logs_are_their_owners_alone(gputune: Gputune) -> None:
    gputune.write("job.yaml", "command: {run: 'true'}\nsweep: {affinity: inherit}\n")
    gputune.write("old.jsonl", "").chmod(0o644)
    for log in ("new.jsonl", "old.jsonl"):
        gputune("run", "job.yaml", "--shard=0/1", "-o", log)
        assert (gputune.folder / log).stat().st_mode & 0o777 == 0o600


def test_the_command_line_works_without_naming_the_home(gputune: Gputune) -> None:
    home = gputune.write("home/a b/rate", "rate 7").parent.parent
    gputune.write("work/job.yaml", json.dumps({
        "command": {"run": ["cat", f"{home}/a b/rate"],
                    "metrics": {"throughput": {"regex": r"rate (\d+)"}}},
        "sweep": {"affinity": "inherit"}}))
    line = gputune.json("run", "work/job.yaml", env={"HOME": str(home)})["command"]
    assert line == """cat ''"$HOME"'/a b/rate'"""


def test_a_users_names_leave_gputunes_own_alone(gputune: Gputune) -> None:
    names = ["trial", "status", "seconds", "detail", "knob_trial", "score"]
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


def test_a_metric_never_takes_the_key_of_another(gputune: Gputune) -> None:
    metrics = {"latency_p50": {"json": "a", "unit": "ms"}, "latency_p50_us": {"json": "b"}}
    gputune.write("job.yaml", json.dumps({"command": {"run": "app", "metrics": metrics},
                                          "goal": {"minimize": "latency_p50"}}))
    assert "would have the key of another" in gputune("run", "job.yaml", code=2).stderr

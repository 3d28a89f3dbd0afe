"""`run` on a watched command, and `exec` of what it found.

The script prints a rate that follows from its fixes, so no verdict here rests on a time.
"""

import json
import shutil
from typing import Any, List

import jsonschema
import pytest
import yaml

from harness import BUILD, ROOT, Gputune
from watching import CASES, LIBRARY, STAND_IN, TOOLS

SCRIPT = """
    echo "$GPUTUNE_FIXES" >> runs
    rate=100 frames=5
    case $GPUTUNE_FIXES in *reuse_buffers*) rate=$((rate * 3));; esac
    {twist}
    "$CASES" cuda loop $frames {habits}
    echo "$rate frames/s"
"""
WORKLOAD = """
    command:
      run: sh app.sh {words}
      watch: true
      metrics: {{throughput: {{regex: '(\\d+) frames/s'}}}}
    {keys}
"""
ENV = {**STAND_IN, "CASES": str(CASES)}
PROFILE = "workload.profile.yaml"


def mend(gputune: Gputune, habits: str = "churn repeat", twist: str = "", keys: str = "",
         words: str = "") -> Any:
    gputune.write("app.sh", SCRIPT.format(twist=twist, habits=habits))
    gputune.write("workload.yaml", WORKLOAD.format(keys=keys, words=words))
    return gputune.json("run", env=ENV)


def runs(gputune: Gputune) -> List[str]:
    return (gputune.folder / "runs").read_text().splitlines()


def test_the_fixes_that_are_called_for_are_confirmed_in_twelve_runs(gputune: Gputune) -> None:
    entry = mend(gputune)
    assert len(runs(gputune)) == sum(entry["trials"].values()) == 12
    assert not any(knob in "".join(runs(gputune)) for knob in ("reuse_programs", "wait", "flush"))
    assert entry["settings"]["reuse_buffers"] == entry["settings"]["skip_repeats"] == "true"
    result = entry["result"]
    assert (result["speedup"], result["confirmed"], result["verified"]) == (3, True, True)
    assert not entry["baseline"]["assumed"]
    churn = next(finding for finding in entry["advice"] if finding["id"] == "allocation-churn")
    assert churn["fix"] == "reuse_buffers" and churn["predicted_gain"] >= 1
    assert "gain" not in churn
    text = (gputune.folder / PROFILE).read_text()
    jsonschema.validate(yaml.safe_load(text),
                        json.loads((ROOT / "docs/schemas/profile.schema.json").read_text()))
    assert str(ROOT) not in text and str(gputune.folder) not in text
    assert "gputune exec" in gputune("report", PROFILE).stdout

    assert gputune("exec", PROFILE, env=ENV).stdout.endswith("300 frames/s\n")
    other = gputune("exec", PROFILE, "--", "sh", "-c", "echo $GPUTUNE_FIXES $LD_PRELOAD", env=ENV)
    assert other.stdout.split() == [runs(gputune)[-1], str(BUILD.resolve() / LIBRARY)]


def test_a_fix_that_changes_what_is_read_back_is_left_out(gputune: Gputune) -> None:
    entry = mend(gputune, twist="case $GPUTUNE_FIXES in *skip_repeats*) rate=900 frames=4;; esac")
    assert (entry["settings"]["reuse_buffers"], entry["settings"]["skip_repeats"]) == (
        "true", "false")
    assert (entry["result"]["speedup"], entry["result"]["verified"]) == (3, True)
    assert [(group["status"], group["when"]["skip_repeats"])
            for group in entry["evidence"]["failures"]] == [("wrong_output", ["true"])]


def test_a_program_that_differs_from_itself_is_not_verified(gputune: Gputune) -> None:
    result = mend(gputune, twist="frames=$((4 + $(wc -l < runs)))")["result"]
    assert (result["speedup"], result["verified"]) == (3, False)
    assert "differs from run to run" in result["unverified_reason"]
    assert len(runs(gputune)) <= 12


def test_fixes_that_lose_in_whole_runs_are_not_advised(gputune: Gputune) -> None:
    entry = mend(gputune, twist='[ -z "$GPUTUNE_FIXES" ] || rate=50')
    assert entry["settings"] == entry["baseline"]["settings"] and entry["result"]["confirmed"]
    assert "LD_PRELOAD" not in gputune.json("exec", PROFILE, env=ENV)["environment"]


def test_other_knobs_are_searched_beside_the_fixes(gputune: Gputune) -> None:
    entry = mend(gputune, "pinned churn", twist="rate=$((rate * $1)) frames=$((4 + $1))",
                 words="{copy_threads} {wait}",
                 keys="parameters: {copy_threads: [1, 3]}\n    sweep: {wait: spin}\n    budget: 6s")
    assert (entry["settings"]["copy_threads"], entry["result"]["throughput"]) == (3, 900)
    assert entry["exec"]["run"] == ["sh", "app.sh", "3", "spin"]
    assert entry["exec"]["fixes"] == ["reuse_programs", "reuse_buffers", "skip_repeats", "flush"]
    assert "but copy_threads may" in entry["result"]["unverified_reason"]


def test_a_command_is_drafted_once_and_timed_by_its_loop(gputune: Gputune) -> None:
    command = ["--", str(CASES), "cuda", "loop", "5", "pinned"]
    assert "can't run ./mistyped" in gputune("run", "--", "./mistyped", code=3).stderr
    entry = gputune.json("run", *command, env=STAND_IN)
    draft = (gputune.folder / "workload.yaml").read_text()
    assert draft == gputune("init", "-o", "-", *command).stdout
    assert yaml.safe_load(draft)["command"]["watch"] is True
    result = entry["result"]
    assert result["throughput"] > 3e6 / result["latency_p50_us"] and result["verified"]
    assert "is there already" in gputune("run", *command, "sync", code=2).stderr
    assert (gputune.folder / "workload.yaml").read_text() == draft


@pytest.mark.parametrize("later, said", [("5 fresh", "another of its"), ("1", "repeated less")])
def test_the_rate_of_another_loop_is_no_figure(gputune: Gputune, later: str, said: str) -> None:
    gputune.write("app.sh", f"""
        words=5
        [ -e runs ] && words='{later}'
        touch runs
        "$CASES" cuda loop $words
    """)
    gputune.write("workload.yaml", "command: {run: sh app.sh, watch: true}\n")
    done = gputune("measure", "workload.yaml", "--time=1ms", env=ENV, code=1)
    assert said in " ".join(done.stderr.split())


def test_a_program_out_of_reach_is_tuned_as_any_command(gputune: Gputune) -> None:
    gputune.write("workload.yaml", f"""
        command: {{run: {TOOLS / "plain-static"}, watch: true}}
        sweep: {{affinity: inherit}}
        budget: 2s
    """)
    entry = gputune.json("run")
    assert entry["settings"] == entry["baseline"]["settings"]
    assert "could not attach to plain-static" in str(entry["evidence"]["unmeasured"])


@pytest.mark.parametrize("keys, said", [
    ("command: {run: x, watch: true}\nsweep: {copy_threads: 3}", "It takes 0, 1, 2, 4 or 8"),
    ("command: {run: x, watch: true}\nbaseline: {wait: spin}", "program, block, poll or sleep"),
    ("command: {run: x}\nsweep: {reuse_buffers: true}", "is no built-in knob"),
    ("command: {run: x, watch: often}", "watch"),
    ("command: {run: x, watch: true, server: {run: y}}", "ends by itself"),
])
def test_mistakes_are_refused(gputune: Gputune, keys: str, said: str) -> None:
    gputune.write("workload.yaml", keys + "\n")
    assert said in " ".join(gputune("run", "--dry-run", code=2).stderr.split())


def test_a_device_is_put_first_by_its_name(gputune: Gputune) -> None:
    gputune.write("workload.yaml", """
        command:
          run: sh -c 'echo "$GPUTUNE_FIXES" > seen'
          watch: true
    """)
    gputune("measure", "workload.yaml", "--time=1ms", "--set=device=cpu", "--set=wait=sleep")
    assert (gputune.folder / "seen").read_text() == "wait=sleep,device=named\n"
    done = gputune("measure", "workload.yaml", "--set=device=abacus", code=1)
    assert "names none here" in done.stderr


def test_exec_runs_the_stored_command_wherever_the_folder_has_moved(gputune: Gputune) -> None:
    home = gputune.folder / "home"
    gputune.write("old/app.sh", 'echo "$DATA|$1|$2|$3|$(ls app.*)"; echo "${DATA##*/}0 items/s"')
    gputune.write("old/w.yaml", f"""
        command:
          run: [sh, app.sh, "two words", "$HOME", "{home}/x"]
          env: {{DATA: "{gputune.folder}/old/{{n}}"}}
          metrics: {{throughput: {{regex: '(\\d+) items/s'}}}}
        parameters: {{n: [1, 7]}}
        sweep: {{affinity: inherit}}
        budget: 2s
    """)
    gputune("run", "old/w.yaml", env={"HOME": str(home)})
    new = shutil.move(gputune.folder / "old", gputune.folder / "new")
    assert str(gputune.folder) not in (gputune.folder / "new/w.profile.yaml").read_text()
    printed = gputune("exec", "new/w.profile.yaml", env={"HOME": "/h"}).stdout
    assert printed.startswith(f"{new}/7|two words|$HOME|/h/x|app.sh\n")
    assert gputune("exec", "new/w.profile.yaml", "--", "printenv", "DATA").stdout == f"{new}/7\n"

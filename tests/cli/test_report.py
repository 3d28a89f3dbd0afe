"""`gputune report`, and the profile and report that a real run leaves."""

import csv
import re

import yaml

from harness import Gputune

TWO_MACHINES = """
    gputune_profile: 1
    workload: {name: toy}
    machines:
      - id: first
        settings: {batch: 8}
        result: {throughput: 1000, verified: true, confirmed: true}
        from_a_later_version: {kept: [1, true]}
      - id: second
        settings: {batch: 16}
        result: {throughput: 2000, verified: true, confirmed: true}
"""


def test_machine_picks_an_entry(gputune: Gputune) -> None:
    gputune.write("p.yaml", TWO_MACHINES)
    report = gputune("report", "p.yaml", "--machine", "second").stdout
    assert report.startswith("toy on second\n")
    assert "2,000 items/s" in report and "batch=16" in report and "batch=8" not in report
    entry = gputune.json("report", "p.yaml", "--machine", "first")
    assert entry["from_a_later_version"] == {"kept": [1, True]}
    refused = gputune("report", "p.yaml", "--machine", "third", code=1)
    assert "no entry for 'third'. It has first and second." in refused.stderr


def test_all_entries_are_printed_if_none_is_this_machines(gputune: Gputune) -> None:
    gputune.write("p.yaml", TWO_MACHINES)
    no_devices = {"OCL_ICD_VENDORS": str(gputune.folder)}
    report = gputune("report", "p.yaml", env=no_devices).stdout
    assert "toy on first" in report and "toy on second" in report
    entries = gputune.json("report", "p.yaml", env=no_devices)["machines"]
    assert [entry["id"] for entry in entries] == ["first", "second"]


def test_a_bad_profile_gets_its_place_and_cause(gputune: Gputune) -> None:
    gputune.write("p.yaml", TWO_MACHINES.replace("2000", "fast"))
    assert "p.yaml:10:26: 'throughput' needs a number" in gputune("report", "p.yaml", code=2).stderr
    gputune.copy("blend.yaml")
    assert "is not a gputune profile" in gputune("report", "blend.yaml", code=2).stderr
    assert "can't read absent.yaml" in gputune("report", "absent.yaml", code=2).stderr


def write_command(gputune: Gputune, goal: str = "{}") -> None:
    """A program whose figures are fixed: twice as fast, and twice as late, at batch 2."""
    gputune.write("app.sh", 'test "$1" != 3 && echo "rate ${1}00 late ${1}0 ms"\n')
    gputune.write(
        "toy.yaml",
        f"""
        command:
          run: sh app.sh {{batch}} {{tag}}
          metrics:
            throughput: {{regex: 'rate (\\d+)'}}
            latency_p50: {{regex: 'late (\\d+) (ms)'}}
        parameters: {{tag: ["no"]}}
        sweep: {{batch: [1, 2, 3], affinity: inherit}}
        baseline: {{batch: 1}}
        goal: {goal}
        """,
    )


def test_the_profile_the_json_and_both_reports_agree(gputune: Gputune) -> None:
    write_command(gputune)
    printed = gputune.json("run", "toy.yaml", "--report", "run.txt", "--csv", "trials.csv")
    text = (gputune.folder / "toy.profile.yaml").read_text()
    profile = yaml.safe_load(text)
    assert profile["workload"] == {"name": "toy", "file": "toy.yaml"}
    assert str(gputune.folder) not in text
    (entry,) = profile["machines"]
    assert entry == {key: printed[key] for key in printed if key not in ("trials", "seconds")}
    assert entry == gputune.json("report", "toy.profile.yaml")
    assert entry["settings"]["tag"] == "no" and entry["result"]["speedup"] == 2
    assert entry["explanations"]["batch"] == {
        "why": "batch=1 is 2 times slower. batch=3 failed.",
        "relative": {"1": 0.5, "2": 1},
    }
    report = gputune("report", "toy.profile.yaml").stdout
    assert report == (gputune.folder / "run.txt").read_text()
    assert "\n  sh app.sh 2 no\n" in report and "outputs were not verified" in report
    with open(gputune.folder / "trials.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == sum(printed["trials"].values())
    assert {(row["batch"], row["status"]) for row in rows} == {
        ("1", "ok"),
        ("2", "ok"),
        ("3", "failed"),
    }


def test_a_teams_profile_keeps_its_bytes_and_reports_this_machine(gputune: Gputune) -> None:
    write_command(gputune)
    path = gputune.write("toy.profile.yaml", "    # Ours." + TWO_MACHINES)
    theirs = path.read_text()
    machine = gputune.json("run", "toy.yaml")["id"]
    joined = path.read_text()
    assert joined.startswith(theirs)
    assert re.findall(r"^toy on (.*)", gputune("report", path).stdout, re.M) == [machine]

    nudged = joined.replace("result: {throughput: 200,", "result: {throughput: 205,")
    assert nudged != joined
    path.write_text(nudged)
    gputune("run", "toy.yaml")
    assert path.read_text() == nudged
    gputune("run", "toy.yaml", "--rewrite")
    assert path.read_text().startswith(theirs)
    assert "result: {throughput: 200," in path.read_text()


def test_a_missed_goal_is_reported_and_not_stored(gputune: Gputune) -> None:
    write_command(gputune, "{limits: {latency_p50: 5ms}}")
    report = " ".join(gputune("run", "toy.yaml", code=1).stdout.split())
    assert "its latency_p50 is 10 ms, over the limit of 5 ms" in report
    assert not (gputune.folder / "toy.profile.yaml").exists()

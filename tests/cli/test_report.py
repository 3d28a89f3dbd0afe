"""`gputune report`, and the profile and report that a real run leaves."""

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

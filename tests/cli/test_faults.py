"""A driver that fails costs its device or its trial alone."""

import json
import os
from pathlib import Path

import pytest
import yaml

import faults
from harness import FIXTURES, Gputune
from layer import logged, measure, planted, read_log


@pytest.mark.parametrize("place", ["load", "platforms", "devices"])
def test_a_driver_that_crashes_in_listing_is_left_out(gputune: Gputune, place: str) -> None:
    done = gputune("devices", "--json", env=faults.beside_bad_driver(f"crash_{place}"))
    assert [device["type"] for device in json.loads(done.stdout)["devices"]] == ["cpu"]
    assert f"{faults.BAD_DRIVER} failed while listing" in done.stderr and "signal 6" in done.stderr


def test_workers_do_not_load_it(gputune: Gputune) -> None:
    faults.check_bad_driver_is_left_out(gputune, "crash_load", "--exhaustive")


def test_a_driver_with_no_devices_is_no_loss(gputune: Gputune) -> None:
    assert gputune("devices", env=faults.beside_bad_driver("")).stderr == ""


def test_the_only_driver_is_named(gputune: Gputune) -> None:
    for entry in Path(os.environ["OCL_ICD_VENDORS"]).iterdir():
        entry.unlink()
    done = gputune("measure", FIXTURES / "blend.yaml", "--json", code=3,
                   env=faults.beside_bad_driver("crash_devices"))
    assert str(faults.BAD_DRIVER) in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("fault", ["crash_close", "hang_close"])
def test_a_bad_shutdown_costs_nothing(gputune: Gputune, fault: str) -> None:
    assert measure(gputune, "blend.yaml", {}, env=planted(fault))["status"] == "ok"
    faults.check_no_process_stays(gputune)


@pytest.mark.parametrize("transfer, first", [("pinned", 1), ("mapped", 12)])
def test_some_call_fails(gputune: Gputune, transfer: str, first: int) -> None:
    faults.write_workload(gputune, transfer=transfer)
    assert 1 in {faults.check_measure(gputune, f"fail_call={n}") for n in range(first, 120, 23)}


def test_a_failed_query_is_not_blamed_on_the_workload(gputune: Gputune) -> None:
    log = gputune.folder / "calls.jsonl"
    measure(gputune, "blend.yaml", {}, env=logged(log))
    calls = [call for call in read_log(log) if call["call"][0].isupper()]
    names = [call["call"] for call in calls if call["pid"] == calls[-1]["pid"]]
    last = len(names) - names[::-1].index("GetKernelArgInfo")
    done = gputune("measure", FIXTURES / "blend.yaml", env=planted(f"fail_call={last}"), code=1)
    assert "clGetKernelArgInfo" in done.stdout + done.stderr


@pytest.mark.parametrize("baseline, cause", [(3, "for the reference"), (6, "does not build")])
def test_without_a_reference_the_run_ends_soon(gputune: Gputune, baseline: int, cause: str) -> None:
    gputune.copy("faulty.cl")
    workload = yaml.safe_load((FIXTURES / "faulty.yaml").read_text())
    workload["parameters"]["variant"] = [baseline, *range(7, 100)]
    gputune.write("workload.yaml", yaml.safe_dump(workload))
    done = gputune("run", "--exhaustive", "--budget=10m", "--json", "--report=report.txt", code=1)
    assert sum(json.loads(done.stdout)["trials"].values()) <= 4
    assert cause in " ".join((gputune.folder / "report.txt").read_text().split())

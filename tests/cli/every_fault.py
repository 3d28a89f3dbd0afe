"""The faults that take too long for every run of the tests. scripts/test-faults runs this."""

import pytest

import faults
from harness import Gputune

SHARES = 8
FIRST_CALLS = 240


@pytest.mark.parametrize("place", ["load", "platforms", "devices"])
def test_a_hang_in_listing_is_outside_the_budget(gputune: Gputune, place: str) -> None:
    faults.check_bad_driver_is_left_out(gputune, f"hang_{place}", "--budget=20s")


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize("transfer", ["pinned", "mapped"])
def test_each_call_of_a_measure_fails(gputune: Gputune, transfer: str, share: int) -> None:
    calls = range(1 + share, faults.count_calls(gputune, transfer) + 1, SHARES)
    codes = [faults.check_measure(gputune, f"fail_call={n}") for n in calls]
    print(f"{len(codes)} calls, exit codes {sorted(set(codes))}")
    assert 1 in codes


@pytest.mark.parametrize("share", range(SHARES))
def test_calls_of_a_run_fail(gputune: Gputune, share: int) -> None:
    """Each of its first calls, and ever fewer of the thousands after them."""
    faults.write_workload(gputune, transfer=["pinned", "mapped"])
    gputune("run")
    calls = [*range(1, FIRST_CALLS), *(int(FIRST_CALLS * 1.1**n) for n in range(32))]
    codes = [faults.check_run(gputune, f"fail_call={n}") for n in calls[share::SHARES]]
    print(f"{len(codes)} calls, exit codes {sorted(set(codes))}")
    assert 0 in codes and 1 in codes

"""What must hold under a driver's faults. The quick tests try a few, and every_fault.py all."""

import json
import os
from pathlib import Path
from typing import Any, Dict, List

from harness import BUILD, Gputune
from jobs import processes_in, wait_until
from layer import logged, measure, planted, read_log
from workloads import blend

BAD_DRIVER = BUILD / "tests/icd/bad.so"
WORK_SECONDS = 0.001  # of each request, so no true figure is above a thousand requests a second


def write_workload(gputune: Gputune, **sweep: Any) -> Path:
    return blend(gputune, {"in_flight": 2, **sweep}, host={"work": f"{WORK_SECONDS}s"})


def check_no_process_stays(gputune: Gputune) -> None:
    """One that has been killed may take a moment to go."""
    wait_until(lambda: processes_in(gputune.folder) == [])


def beside_bad_driver(fault: str) -> Dict[str, str]:
    Path(os.environ["OCL_ICD_VENDORS"], "bad.icd").write_text(f"{BAD_DRIVER}\n")
    return {"GPUTUNE_BAD_DRIVER": fault}


def check_bad_driver_is_left_out(gputune: Gputune, fault: str, how: str) -> None:
    write_workload(gputune)
    done = gputune("run", "--json", how, env=beside_bad_driver(fault))
    assert f"{BAD_DRIVER} {'hung' if 'hang' in fault else 'failed'} while listing" in done.stderr
    entry = json.loads(done.stdout)
    assert entry["result"]["verified"] and entry["trials"]["crashed"] == 0
    check_no_process_stays(gputune)


def check_figures(result: Dict[str, Any]) -> None:
    """A window can count the two requests in flight at its start, whose work was done before."""
    assert result["verified"] and 0 < result["throughput"] < 3 / WORK_SECONDS


def count_calls(gputune: Gputune, transfer: str) -> int:
    """The most that one process makes in a short `measure`."""
    log = gputune.folder / "calls.jsonl"
    measure(gputune, write_workload(gputune, transfer=transfer), {}, env=logged(log))
    pids: List[int] = [call["pid"] for call in read_log(log) if call["call"][0].isupper()]
    return max(pids.count(pid) for pid in set(pids))


def check_measure(gputune: Gputune, fault: str) -> int:
    """Of workload.yaml. Returns the exit code."""
    done = gputune("measure", "workload.yaml", "--time=20ms", "--json", env=planted(fault),
                   code=None)
    answer = json.loads(done.stdout)
    assert done.returncode in (0, 1, 3), (fault, done.stderr)
    if done.returncode == 0:
        check_figures(answer["result"])
    else:
        assert answer.get("status") != "wrong_output" and done.stderr, (fault, done.stderr)
        assert not (answer.get("result") or {}).get("throughput"), fault
    check_no_process_stays(gputune)
    return done.returncode


def check_run(gputune: Gputune, fault: str) -> int:
    """Of workload.yaml, which has a profile already. Returns the exit code."""
    profile = gputune.folder / "workload.profile.yaml"
    before = profile.read_bytes()
    done = gputune("run", "--budget=2s", "--rewrite", "--json", env=planted(fault), code=None)
    entry = json.loads(done.stdout)
    assert done.returncode in (0, 1, 3), (fault, done.stderr)
    assert entry.get("trials", {}).get("wrong_output", 0) == 0, (fault, done.stderr)
    if done.returncode == 0:
        check_figures(entry["result"])
        gputune("report", profile, "--machine", entry["id"])
    else:
        assert profile.read_bytes() == before, fault
    check_no_process_stays(gputune)
    return done.returncode

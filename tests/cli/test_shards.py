"""One space searched in parts, and the profile written from their logs."""

import os
from pathlib import Path
from typing import Any, List, Tuple

import pytest

from harness import Gputune
from jobs import VALUES, journals, kill_at, read_log, take_runs, write_job
from workloads import blend


@pytest.fixture(autouse=True)
def job(gputune: Gputune) -> None:
    write_job(gputune)


def shard(gputune: Gputune, index: int, count: int, *words: str, **options: Any) -> Path:
    gputune("run", "job.yaml", "--shard", f"{index}/{count}", *words, **options)
    return gputune.folder / f"job.shard-{index}-of-{count}.jsonl"


def searched(log: Path, *knobs: str) -> List[Tuple[int, ...]]:
    """Each setting once, although a command runs twice."""
    return list({tuple(line["setting"][knob] for knob in knobs): None for line in read_log(log)
                 if line.get("phase") == "search"})


@pytest.mark.parametrize("how", [["--exhaustive"], ["--trials", "100"]])
def test_shards_split_what_is_allowed_disjointly_and_evenly(gputune: Gputune,
                                                            how: List[str]) -> None:
    write_job(gputune, parameters={"x": VALUES, "y": [1, 2, 3]}, where=["x % y == 0"])
    parts = [searched(shard(gputune, index, 3, *how), "x", "y") for index in range(3)]
    allowed = [(x, y) for x in VALUES for y in (1, 2, 3) if x % y == 0]
    assert sorted(sum(parts, [])) == allowed[1:]  # each has the first as its baseline
    assert all(len(part) in (3, 4, 5) for part in parts) and max(map(len, parts)) == 5
    assert not (gputune.folder / "job.profile.yaml").exists() and journals() == []


def test_a_space_too_large_to_list_is_split_too(gputune: Gputune) -> None:
    write_job(gputune, parameters={"x": VALUES, "y": list(range(100)), "z": list(range(100))},
              where=["y == 0", "z < 2"])
    parts = [searched(shard(gputune, index, 2, "--exhaustive"), "x", "z") for index in range(2)]
    assert sorted(sum(parts, [])) == [(x, z) for x in VALUES for z in (0, 1)][1:]
    assert sorted(map(len, parts)) == [7, 8]


def test_the_profile_is_written_from_the_logs_without_a_search(gputune: Gputune) -> None:
    whole = gputune.json("run", "job.yaml", "--exhaustive", "-o", "whole.yaml")
    logs = [shard(gputune, index, 2, "--exhaustive") for index in range(2)]
    take_runs(gputune)
    entry = gputune.json("run", "job.yaml", "--from", *logs, "--csv=trials.csv")
    assert len(gputune.trials("search")) == 2 * (len(VALUES) - 1)  # those of the logs
    assert len(gputune.trials("search", "baseline", "confirm", "explain", "advise")) == (
        2 * (len(VALUES) - 1) + len(take_runs(gputune)) - 1)  # but for the cold start
    assert entry["settings"] == whole["settings"] and entry["result"]["confirmed"]
    assert entry["shards"] == {"count": 2, "missing": [], "unfinished": []}
    assert "x: 8" in (gputune.folder / "job.profile.yaml").read_text()


def test_a_pipeline_is_tuned_in_shards(gputune: Gputune) -> None:
    blend(gputune, {"batch": [1, 2, 4], "transfer": ["pageable", "pinned"]})
    logs = [gputune.json("run", "--shard", f"{index}/2", "--exhaustive")["log"]
            for index in range(2)]
    first, second = (searched(gputune.folder / log, "batch", "transfer") for log in logs)
    assert len({*first, *second}) == len(first) + len(second) == 5
    entry = gputune.json("run", "--exhaustive", "--from", *logs)
    assert entry["result"]["verified"] and entry["result"]["confirmed"]


def test_missing_and_unfinished_shards_are_reported_and_the_rest_kept(gputune: Gputune) -> None:
    write_job(gputune, parameters={"x": list(range(1, 21))})
    kept = kill_at(gputune, 4, "--shard", "1/5", "--exhaustive")
    cut = shard(gputune, 2, 5, "--exhaustive", "--trials", "2")
    empty = gputune.write("empty.jsonl", "")
    logs = ["job.shard-1-of-5.jsonl", cut, empty]
    done = gputune("run", "job.yaml", "--json", "--csv", "all.csv", "--from", *logs, code=1)
    assert "cut_short: true" in (gputune.folder / "job.profile.yaml").read_text()
    for note in ("Shard 0 is missing", "Shards 3 to 4 are missing", "empty.jsonl is empty",
                 "Shard 1 is unfinished; its 1 trial is kept", "2 is unfinished, as its budget"):
        assert note in done.stderr
    assert '"missing":[0,3,4],"unfinished":[1,2]' in "".join(done.stdout.split())
    rows = (gputune.folder / "all.csv").read_text().splitlines()
    assert f",{kept[2]}," in rows[1] and "search" in rows[1]


def test_a_killed_shard_goes_on_from_its_log(gputune: Gputune) -> None:
    before = kill_at(gputune, 3, "--shard", "0/1", "--exhaustive")
    log = shard(gputune, 0, 1, "--exhaustive")
    runs = [1, *VALUES, *VALUES[1:]]
    assert before + take_runs(gputune) == runs
    assert read_log(log)[-1] == {"finished": True, "cut": False}
    shard(gputune, 0, 1, "--exhaustive", "--restart")
    assert take_runs(gputune) == runs and len(read_log(log)) == len(runs) + 2


@pytest.mark.parametrize("old, new, complaint", [
    ('"workload_digest":"', '"workload_digest":"0', "is of another workload"),
    ('"machine":"', '"machine":"other+', "is of another kind of machine: other+"),
    ('"x":"1,2,', '"x":"2,', "is of another sweep: it has x=2,3"),
    ('"shards":2', '"shards":3', "is one of 3 shards"),
    ('"shard":1', '"shard":0', "holds shard 0, and so does"),
    ('"gputune_trials":1', '"gputune_trials":2', "is a trial log of format 2"),
    ('{"gputune', 'gputune', "is no trial log"),
])
def test_a_log_that_does_not_belong_is_refused_by_name(gputune: Gputune, old: str, new: str,
                                                       complaint: str) -> None:
    logs = [shard(gputune, index, 2, "--trials", "1") for index in range(2)]
    logs[1].write_text(logs[1].read_text().replace(old, new, 1))
    assert f"{logs[1]} {complaint}" in gputune("run", "job.yaml", "--from", *logs, code=2).stderr
    assert not (gputune.folder / "job.profile.yaml").exists()


def test_a_shard_overwrites_no_other_file(gputune: Gputune) -> None:
    for path in (shard(gputune, 0, 2, "--trials", "1"), gputune.folder / "job.yaml"):
        before = path.read_bytes()
        shard(gputune, 1, 2, "-o", path.name, code=2)
        assert path.read_bytes() == before
    shard(gputune, 1, 2, "-o", "job.yaml", "--restart", code=2)


def test_a_shard_stops_when_its_log_cannot_grow(gputune: Gputune) -> None:
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 3; exec "$@"', "sh"]
    done = gputune("run", "job.yaml", "--shard", "0/1", "--exhaustive", under=limited, code=3)
    assert "can't write job.shard-0-of-1.jsonl" in done.stderr
    assert len(take_runs(gputune)) < len(VALUES)


@pytest.mark.parametrize("words", ["2/2", "1", "0/0", "-1/2", "0/2x", "0/2 --report r.txt",
                                   "0/2 --from log"])
def test_bad_shards_are_refused(gputune: Gputune, words: str) -> None:
    assert "--shard" in gputune("run", "job.yaml", "--shard", *words.split(), code=2).stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_batch_job_stays_on_its_cores(gputune: Gputune) -> None:
    gputune.write("job.sh", "nproc > cores; echo rate 1")
    one_core = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]

    def cores(*under: str) -> int:
        gputune("measure", "job.yaml", "--time", "1ms", "--set", "affinity=all", under=under)
        return int((gputune.folder / "cores").read_text())

    assert cores("env", "-u", "SLURM_JOB_ID", *one_core) > 1
    assert cores("env", "SLURM_JOB_ID=7", *one_core) == 1

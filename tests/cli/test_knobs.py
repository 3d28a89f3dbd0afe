"""Every knob acts: the calls that reach the driver, as the test layer saw them."""

import csv
import os
from itertools import accumulate
from typing import Any, Dict, List, Sequence, Set, Tuple

import pytest

from harness import FIXTURES, Gputune, Word
from layer import Call, logged, measure, named, read_log

WRITE, LAUNCH, READ = "EnqueueWriteBuffer", "EnqueueNDRangeKernel", "EnqueueReadBuffer"
MAP, UNMAP = "EnqueueMapBuffer", "EnqueueUnmapMemObject"
FLUSH, WAIT, POLL = "Flush", "WaitForEvents", "GetEventInfo"
MOVES = (WRITE, READ, MAP, UNMAP)
USE_HOST_PTR, ALLOC_HOST_PTR, FORCE_HOST_MEMORY_INTEL = 1 << 3, 1 << 4, 1 << 20
PLACEMENT = USE_HOST_PTR | ALLOC_HOST_PTR | FORCE_HOST_MEMORY_INTEL
QUEUE_PROFILING = 1 << 1
CORES = sorted(os.sched_getaffinity(0))


def places(calls: List[Call], *names: str) -> List[int]:
    return [place for place, call in enumerate(calls) if call["call"] in names]


def trace_memory(calls: List[Call]) -> None:
    """Gives each command the record of its buffer, and whether its host memory is a mapping."""
    buffers, mappings = {}, set()
    for call in calls:
        if call["call"] == "buffer":
            buffers[call["memory"]] = call
        elif call["call"] == "mapped":
            mappings.add(call["host"])
        elif call["call"] in MOVES:
            call.update(buffer=buffers[call["memory"]], mapping=call["host"] in mappings)
            if call["call"] == UNMAP:
                mappings.discard(call["host"])


def timed_calls(
    gputune: Gputune,
    faults: str = "",
    under: Sequence[Word] = (),
    workload: Word = "blend.yaml",
    **knobs: Any,
) -> List[Call]:
    """Measures a setting, and gives the calls of its last window, between two drainings.
    The reference run and the link's measurement, which have other settings, are left out."""
    log = gputune.folder / "calls.jsonl"
    answer = measure(gputune, workload, knobs, env=logged(log, faults), under=under)
    assert answer["status"] == "ok" and answer["result"]["verified"]
    calls = read_log(log)
    trace_memory(calls)
    last, ends = places(calls, LAUNCH)[-1], places(calls, "Finish")
    start = max(place for place in ends if place < last)
    return calls[start:min(place for place in ends if place > last)]


def steady(calls: List[Call]) -> List[Call]:
    """Whole turns of the request loop, from one launch to just before another."""
    launches = places(calls, LAUNCH)
    return calls[launches[0]:launches[-1]]


def moved_buffers(calls: List[Call]) -> List[Call]:
    return list({call["memory"]: call["buffer"] for call in named(steady(calls), *MOVES)}.values())


def values(calls: List[Call], key: str) -> Set[Any]:
    return {call[key] for call in calls}


def pairs(calls: List[Call]) -> Set[Tuple[str, str]]:
    return {(first["call"], second["call"]) for first, second in zip(calls, calls[1:])}


@pytest.mark.parametrize("batch", [1, 3])
def test_batch_sizes_the_copies(gputune: Gputune, batch: int) -> None:
    copies = named(timed_calls(gputune, batch=batch), WRITE, READ)
    assert values(copies, "bytes") == {4096 * batch}


@pytest.mark.parametrize("in_flight, queues, threads", [(1, 1, 1), (4, 1, 2), (4, 2, 1), (3, 3, 3)])
def test_queues_and_host_threads(
    gputune: Gputune, in_flight: int, queues: int, threads: int
) -> None:
    calls = timed_calls(gputune, in_flight=in_flight, queues=queues, host_threads=threads,
                        transfer="pinned")
    for name in (WRITE, LAUNCH, READ):
        assert len(values(named(calls, name), "queue")) == queues
        assert len(values(named(calls, name), "thread")) == threads
    assert len(values(named(calls, WAIT), "thread")) == threads


@pytest.mark.parametrize("queues, made", [(3, 3), (18, 16 + 5 * 2)])
def test_sixteen_queues_are_kept_through_the_five_windows(gputune: Gputune, queues: int,
                                                          made: int) -> None:
    timed_calls(gputune, in_flight=queues, queues=queues)
    assert len(named(read_log(gputune.folder / "calls.jsonl"), "CreateCommandQueue")) == made


@pytest.mark.parametrize("in_flight", [1, 2, 5])
def test_requests_in_flight(gputune: Gputune, in_flight: int) -> None:
    calls = timed_calls(gputune, in_flight=in_flight, transfer="pinned")
    events = named(calls[places(calls, LAUNCH)[0]:], LAUNCH, WAIT)
    assert max(accumulate(1 if call["call"] == LAUNCH else -1 for call in events)) == in_flight
    assert len(values(named(calls, READ), "host")) == in_flight
    assert values(named(calls, WRITE, READ), "blocking") == {0}


@pytest.mark.parametrize(
    "host, knobs, blocking",
    [
        ("", {}, {WRITE, READ}),
        ("", {"transfer_out": "pinned"}, {WRITE}),
        ("", {"in_flight": 2}, set()),
        ("", {"wait": "poll"}, set()),
        ("blocking: downloads", {}, {READ}),
        ("work: 1us", {}, set()),
        ("work: 1us, blocking: uploads", {}, {WRITE}),
    ],
)
def test_pageable_copies_block_a_thread_that_has_nothing_else_to_do(
    gputune: Gputune, host: str, knobs: Dict[str, Any], blocking: Set[str]
) -> None:
    gputune.write("blend.cl", (FIXTURES / "blend.cl").read_text())
    gputune.write("own.yaml", (FIXTURES / "blend.yaml").read_text() + f"host: {{{host}}}\n")
    calls = steady(timed_calls(gputune, workload=gputune.folder / "own.yaml", **knobs))
    assert {(copy["call"], copy["blocking"]) for copy in named(calls, WRITE, READ)} == {
        (name, name in blocking) for name in (WRITE, READ)}


@pytest.mark.parametrize(
    "transfer, transfer_out, faults, placements, moves",
    [
        ("pageable", "same", "", [0, 0], {WRITE, READ}),
        ("pinned", "same", "", [0, 0], {WRITE, READ}),
        ("mapped", "same", "", [ALLOC_HOST_PTR] * 2, {MAP, UNMAP}),
        ("host_ptr", "same", "", [USE_HOST_PTR] * 2, {MAP, UNMAP}),
        ("zero_copy", "same", "", [ALLOC_HOST_PTR] * 2, {MAP, UNMAP}),
        ("zero_copy", "same", "intel", [FORCE_HOST_MEMORY_INTEL] * 2, {MAP, UNMAP}),
        ("pageable", "host_ptr", "", [0, USE_HOST_PTR], {WRITE, MAP, UNMAP}),
        ("mapped", "pageable", "", [0, ALLOC_HOST_PTR], {MAP, UNMAP, READ}),
    ],
)
def test_each_transfer_mode_makes_its_own_calls(
    gputune: Gputune,
    transfer: str,
    transfer_out: str,
    faults: str,
    placements: List[int],
    moves: Set[str],
) -> None:
    calls = timed_calls(gputune, faults, transfer=transfer, transfer_out=transfer_out)
    buffers = moved_buffers(calls)
    assert sorted(call["flags"] & PLACEMENT for call in buffers) == placements
    assert {call["host"] % os.sysconf("SC_PAGESIZE") for call in buffers} == {0}
    assert values(named(steady(calls), *MOVES), "call") == moves


@pytest.mark.parametrize(
    "transfer, transfer_out, pinned",
    [
        ("pageable", "same", set()),
        ("pinned", "same", {WRITE, READ}),
        ("pinned", "pageable", {WRITE}),
        ("pageable", "pinned", {READ}),
    ],
)
def test_pinned_copies_use_the_drivers_memory(
    gputune: Gputune, transfer: str, transfer_out: str, pinned: Set[str]
) -> None:
    calls = timed_calls(gputune, transfer=transfer, transfer_out=transfer_out)
    copies = {(copy["call"], copy["mapping"]) for copy in named(steady(calls), WRITE, READ)}
    assert copies == {(WRITE, WRITE in pinned), (READ, READ in pinned)}


def test_zero_copy_on_nvidia_asks_for_host_memory(gputune: Gputune) -> None:
    calls = timed_calls(gputune, "nvidia", transfer="zero_copy")
    assert [buffer["nvidia_flags"] for buffer in moved_buffers(calls)] == [1, 1]
    assert not named(calls, WRITE, READ)


def test_a_blocking_wait_never_polls(gputune: Gputune) -> None:
    calls = timed_calls(gputune, wait="block", in_flight=2)
    assert values(named(calls, WAIT, POLL), "call") == {WAIT}


@pytest.mark.parametrize("wait, naps", [("poll", False), ("sleep", True)])
def test_only_sleep_naps_between_polls(gputune: Gputune, wait: str, naps: bool) -> None:
    calls = timed_calls(gputune, "pending_polls=9", wait=wait)
    napped = [
        second["naps"] > first["naps"]
        for first, second in zip(calls, calls[1:])
        if first["call"] == second["call"] == POLL
    ]
    assert napped and (sum(napped) > len(napped) / 2) == naps
    assert (POLL, WAIT) in pairs(calls)  # polling alone makes no result visible


def test_flush_each_follows_every_request(gputune: Gputune) -> None:
    calls = timed_calls(gputune, flush="each", in_flight=2, queues=2)
    assert {second for first, second in pairs(calls) if first == READ} == {FLUSH}


def test_flush_late_leaves_it_until_the_wait(gputune: Gputune) -> None:
    calls = steady(timed_calls(gputune, flush="late", in_flight=2, queues=2))
    assert {second for first, second in pairs(calls) if first == FLUSH} == {WAIT}
    assert (READ, WRITE) in pairs(calls)


def test_measuring_leaves_profiling_off(gputune: Gputune) -> None:
    calls = timed_calls(gputune, in_flight=2, queues=2)
    assert {call["properties"] & QUEUE_PROFILING for call in named(calls, LAUNCH)} == {0}
    assert not named(calls, "GetEventProfilingInfo")


def test_ranking_leaves_profiling_off(gputune: Gputune) -> None:
    log, table = gputune.folder / "calls.jsonl", gputune.folder / "trials.csv"
    sweep = ["batch=1", "in_flight=1", "queues=1", "transfer=pageable", "transfer_out=same",
             "affinity=inherit", "wait=block", "flush=each", "host_threads=1"]
    settings = [f"--set={values}" for values in sweep]
    gputune("run", FIXTURES / "blend.yaml", *settings, "--exhaustive", "--csv", table,
            env=logged(log))
    with table.open() as rows:
        kinds = [row["kind"] for row in csv.DictReader(rows)]
    queues = named(read_log(log), "CreateCommandQueue")
    profiled = [queue for queue in queues if queue["properties"] & QUEUE_PROFILING]
    assert len(queues) > len(profiled) == kinds.count("timeline") > 0


@pytest.mark.skipif(len(CORES) < 2, reason="every affinity is the same on one core")
@pytest.mark.parametrize(
    "affinity, inherited, allowed",
    [
        ("inherit", CORES, [CORES]),
        ("inherit", CORES[-1:], [CORES[-1:]]),
        ("one_core", CORES, [[core] for core in CORES]),
        ("one_core", CORES[-1:], [CORES[-1:]]),
        (f"cpus:{CORES[0]}", CORES, [CORES[:1]]),
        (f"cpus:{CORES[-1]}", CORES, [CORES[-1:]]),
    ],
)
def test_affinity_binds_every_thread_of_the_worker(
    gputune: Gputune, affinity: str, inherited: List[int], allowed: List[List[int]]
) -> None:
    taskset = ["taskset", "-c", ",".join(map(str, inherited))]
    calls = timed_calls(gputune, under=taskset, affinity=affinity, in_flight=2, host_threads=2)
    threads = named(calls, "affinity")
    # The driver's own threads too, not only the two that submit.
    assert values(threads, "thread") > values(named(calls, LAUNCH), "thread")
    assert threads[0]["cores"] in allowed
    assert all(thread["cores"] == threads[0]["cores"] for thread in threads)


def test_affinity_all_leaves_the_inherited_mask(gputune: Gputune) -> None:
    calls = timed_calls(gputune, under=["taskset", "-c", str(CORES[0])], affinity="all")
    assert {set(thread["cores"]) >= set(CORES) for thread in named(calls, "affinity")} == {True}
